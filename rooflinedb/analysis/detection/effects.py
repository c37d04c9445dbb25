"""States a move of a signal as measured time, which is what a user can verify."""

from typing import NamedTuple

import numpy as np

from rooflinedb.analysis.detection.findings import Cause
from rooflinedb.analysis.detection.pace import shared_move
from rooflinedb.analysis.detection.robust import median
from rooflinedb.analysis.detection.signals import (
    COLLECTIVES,
    FIRST_KERNEL,
    PACE,
    WORK,
    Signals,
)
from rooflinedb.analysis.detection.timings import Floats


class Effect(NamedTuple):
    kernel: int | None
    cause: Cause
    delta_pct: float
    delta_us: float


def measure(signals: Signals, row: int, before: slice, after: slice) -> Effect:
    """How the runs `after` differ from the runs `before`, in one row."""

    def rise(series: Floats) -> float:
        return _middle(series[after]) - _middle(series[before])

    def effect(kernel: int | None, cause: Cause, move: float, us: Floats) -> Effect:
        delta_us = -np.expm1(-move) * _middle(us[after])
        return Effect(kernel, cause, float(100 * np.expm1(move)), float(delta_us))

    values, timings = signals.values, signals.timings
    if row == PACE:
        # Afresh from the kernels: over many runs, the tracked pace wanders a little.
        old, new = (values[FIRST_KERNEL:, s] + values[PACE, s] for s in (before, after))
        move = shared_move(median(new) - median(old))
        return effect(None, "all_kernels", move, signals.kernel_time_us)
    if row == WORK:
        by_kernels = abs(rise(signals.work.kernels)) >= abs(rise(signals.work.calls))
        cause: Cause = "new_kernels" if by_kernels else "more_calls"
        return effect(None, cause, rise(values[row]), signals.kernel_time_us)
    if row == COLLECTIVES:
        run_us = signals.kernel_time_us + timings.collective_us
        return effect(None, "collectives", rise(values[row]), run_us)
    kernel = int(signals.kernels[row - FIRST_KERNEL])
    move = rise(values[row] + values[PACE])
    return effect(kernel, "slower_calls", move, timings.total_us[kernel])


def _middle(values: Floats) -> float:
    """The median of one short series, without the overhead of NumPy's."""
    ordered = np.sort(values[np.isfinite(values)])
    half = len(ordered) // 2
    return float(ordered[half] + ordered[-half - 1]) / 2 if len(ordered) else np.nan
