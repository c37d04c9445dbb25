"""How much work each run of a series covers, so that totals can be for equal work."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rooflinedb.analysis.compare.overlap import SAME_WORKLOAD_PCT
from rooflinedb.analysis.compare.steps import step_ratio
from rooflinedb.analysis.series.tracks import Series


class Amount(NamedTuple):
    """The work of one run."""

    steps: float = 1  # as a multiple of the first run's
    new_workload: bool = False  # it mostly does other work than the run before


def amounts_in(series: Series) -> list[Amount]:
    """Each run is held against the one before, by the rule that a comparison uses."""
    if series.runs[-1].suite:  # it has no steps, and no total to scale
        return [Amount()] * len(series.runs)
    amounts = [Amount()]
    for column in range(1, len(series.runs)):
        ratio = _ratio_to_previous(series, column)
        if ratio is None:  # only stated steps can be compared across workloads
            stated = series.runs[0].steps, series.runs[column].steps
            steps = step_ratio(stated, [], []) or 1
        else:
            steps = amounts[-1].steps * ratio
        is_as_first = math.isclose(steps, 1, rel_tol=0.01)
        amounts.append(Amount(1 if is_as_first else steps, new_workload=ratio is None))
    return amounts


def for_equal_work(
    times_us: Sequence[float | None], amounts: Sequence[Amount]
) -> list[float | None]:
    """Each run's time, had it profiled as many steps as the first."""
    return [
        None if us is None else us / amount.steps
        for us, amount in zip(times_us, amounts, strict=True)
    ]


def _ratio_to_previous(series: Series, column: int) -> float | None:
    """None where the two runs are different workloads."""
    before, after = series.nights[column - 1 : column + 1]
    _, old, new = np.intersect1d(
        series.tracks[column - 1], series.tracks[column], return_indices=True
    )
    for night, shared in ((before, old), (after, new)):
        matched_us = night.total_us[shared].sum()
        if 100 * matched_us < SAME_WORKLOAD_PCT * night.total_us.sum():
            return None
    ratio = step_ratio(
        (series.runs[column - 1].steps, series.runs[column].steps),
        (after.calls[new] / before.calls[old]).tolist(),
        (before.total_us[old] + after.total_us[new]).tolist(),
    )
    return 1 if ratio and math.isclose(ratio, 1, rel_tol=0.01) else ratio
