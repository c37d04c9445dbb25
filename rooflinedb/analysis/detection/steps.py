"""The lasting steps of a series, found in hindsight."""

import numpy as np

from rooflinedb.analysis.detection.effects import measure
from rooflinedb.analysis.detection.findings import Step
from rooflinedb.analysis.detection.levels import LASTING, Levels, fit_levels
from rooflinedb.analysis.detection.signals import PACE, SENSITIVITY, extract_signals
from rooflinedb.analysis.detection.timings import Timings

CLEAR = 4.0  # standard errors by which two levels must differ


def find_steps(timings: Timings, min_change_pct: float = 2.0) -> list[Step]:
    """Steps up and down, those that move a run's time most first."""
    if timings.runs < LASTING:
        return []
    signals = extract_signals(timings)
    levels = fit_levels(signals, timings.runs)

    # Blips are passed over. The latest stretch, like a regression, needs two runs.
    needed = np.where(levels.last == levels.last[:, -1:], 2, LASTING)
    starts = levels.first == np.arange(timings.runs)
    rows, runs = np.nonzero(starts & (levels.runs >= needed))
    pairs = np.flatnonzero(rows[:-1] == rows[1:])
    rows, old_runs, new_runs = rows[pairs], runs[pairs], runs[pairs + 1]
    old = Levels(*(field[rows, old_runs] for field in levels))
    new = Levels(*(field[rows, new_runs] for field in levels))

    move = new.value - old.value
    pace = levels.value[PACE]
    slack = SENSITIVITY * np.abs(pace[new_runs] - pace[old_runs])
    unexplained = np.abs(move) - slack * signals.is_kernel[rows]
    clear = unexplained > CLEAR * np.sqrt(old.variance + new.variance)

    steps = []
    for i in np.flatnonzero(clear):
        before, after = (slice(int(s.first[i]), int(s.last[i]) + 1) for s in (old, new))
        kernel, cause, delta_pct, delta_us = measure(signals, rows[i], before, after)
        if np.sign(move[i]) * delta_pct >= min_change_pct:
            step = Step(
                kernel, cause, before.stop - 1, after.start, delta_pct, delta_us
            )
            steps.append(step)
    return sorted(steps, key=lambda step: -abs(step.delta_us))
