"""Splits each signal into stretches of constant level.

This is penalised segmentation under a heavy-tailed loss, solved in one pass. Each
row keeps a few guesses of where its current stretch began. Every run, a new guess
replaces the worst, so the cost is linear in the number of runs.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rooflinedb.analysis.detection.robust import credence, surprise
from rooflinedb.analysis.detection.signals import FIRST_KERNEL, PACE, Signals
from rooflinedb.analysis.detection.timings import Floats

PENALTY = 7.5  # the surprise that a new stretch must save
GUESSES = 4
LASTING = 3  # runs that make a stretch a level, and not a blip
PACE_STEP = 0.015  # a step in pace this large gives every kernel a new level


class Levels(NamedTuple):
    """[row, run] The stretch that each cell is in, or that a gap follows."""

    value: Floats  # NaN before a row's first value
    variance: Floats  # of `value`
    runs: Floats  # how many values it has
    first: Floats  # the run of its first value
    last: Floats  # and of its last

    @classmethod
    def of_one_run(cls, value: Floats, variance: Floats, run: int) -> "Levels":
        ones = np.ones(len(value))
        return cls(value, variance, ones, run * ones, run * ones)


def fit_levels(signals: Signals, runs: int) -> Levels:
    """The levels of the first `runs` runs."""
    # Stored run by run, as it is filled.
    levels = np.empty((len(Levels._fields), runs, len(signals.values))).swapaxes(1, 2)
    _segment(signals, slice(FIRST_KERNEL), range(runs), levels)
    pace = Levels(*levels).value[PACE]
    breaks = np.flatnonzero(np.abs(np.diff(pace)) >= PACE_STEP) + 1
    for start, stop in pairwise([0, *breaks, runs]):
        _segment(signals, slice(FIRST_KERNEL, None), range(start, stop), levels)
    return Levels(*levels)


def _segment(signals: Signals, rows: slice, runs: range, levels: Floats) -> None:
    """Fills that part of `levels`, which is [field of Levels, row, run]."""
    values, noise, levels = signals.values[rows], signals.noise[rows], levels[:, rows]
    each = np.arange(len(values))
    guesses = np.zeros((len(Levels._fields), GUESSES, len(values)))
    guess = Levels(*guesses)
    guess.value[:] = np.nan
    cost = np.full((GUESSES, len(values)), np.inf)
    best = np.zeros(len(values))

    for run in runs:
        value, variance = values[:, run], noise**2 + signals.disturbance[run] ** 2
        present = np.isfinite(value)

        # A Kalman update of every guess, in which an outlier counts for little.
        error = value - guess.value
        error[np.isnan(error)] = 0.0
        spread = guess.variance + variance
        z = error / np.sqrt(spread)
        cost += present * (surprise(z) + np.log(spread / variance) / 2)
        gain = present * guess.variance / (guess.variance + variance / credence(z))
        guess.value[:] += gain * error
        guess.variance[:] *= 1 - gain
        guess.runs[:] += present
        np.copyto(guess.last, run, where=present)

        # Cells of [guess, row] go by their flat index, which is much the fastest.
        worst = (cost.argmax(axis=0) * len(values) + each)[present]
        fresh = Levels.of_one_run(value[present], variance[present], run)
        for field, start in zip(guess, fresh, strict=True):
            field.put(worst, start)
        cost.put(worst, best[present] + PENALTY)

        winner = cost.argmin(axis=0) * len(values) + each
        np.copyto(best, cost.take(winner), where=present)
        levels[:, :, run] = [field.take(winner) for field in guess]

    # Hindsight: what won at the end of a stretch holds for all of it.
    first = Levels(*levels).first
    for run in reversed(runs[:-1]):
        continued = first[:, run + 1] <= run
        np.copyto(levels[:, :, run], levels[:, :, run + 1], where=continued)
