"""Chooses the level that each signal is held against."""

import numpy as np

from rooflinedb.analysis.detection.levels import LASTING, Levels
from rooflinedb.analysis.detection.robust import last_true, pick
from rooflinedb.analysis.detection.signals import PACE, SENSITIVITY, Signals

APART = 3.0  # standard deviations above its level at which a run stands for itself
CAUTION = 3.0  # standard errors that count against a level, lest luck should choose it
PROVEN = 5  # runs that an improvement must hold; a shorter one may be a lucky streak


def level_at(signals: Signals, levels: Levels, run: int) -> Levels:
    """[row] The level of one run.

    If the run is out of line, it is too early to tell a step from a blip, so the
    slower of the two readings counts. Neither can then raise a false alarm.
    """
    lasting = last_true(levels.runs[:, : run + 1] >= LASTING)
    column = np.where(lasting < 0, run, lasting)
    level = Levels(*(pick(field, column) for field in levels))
    level = level._replace(last=np.minimum(level.last, run))
    value = signals.values[:, run]
    alone = value > level.value + APART * signals.noise
    own = Levels.of_one_run(value, signals.noise**2, run)
    return Levels(*(np.where(alone, a, b) for a, b in zip(own, level, strict=True)))


def best_level(signals: Signals, levels: Levels, start: int, accepted: bool) -> Levels:
    """[row] The fastest lasting level from run `start` on, which may be `accepted`.

    Being the fastest, it cannot slide up after a regression.
    """
    options = np.array([field[:, start:] for field in levels])
    option = Levels(*options)
    option.value[option.runs < LASTING] = np.nan
    preceding = np.maximum(option.first - 1, 0).astype(np.intp)
    improved = option.value < np.take_along_axis(levels.value, preceding, axis=1)
    unproven = improved & (option.runs < PROVEN)
    # It still serves where nothing else does.
    proven = np.isfinite(option.value) & ~unproven
    option.value[unproven & proven.any(axis=1, keepdims=True)] = np.nan
    if accepted:
        option.value[:, :LASTING] = np.nan  # these may still be the old level's
        options[:, :, 0] = level_at(signals, levels, start)

    # A level from a time of another pace says less about a kernel today.
    pace = levels.value[PACE, start:]
    slack = SENSITIVITY * np.outer(signals.is_kernel, np.abs(pace - pace[-1]))
    ceiling = option.value + CAUTION * np.sqrt(option.variance) + slack
    column = np.nan_to_num(ceiling, nan=np.inf).argmin(axis=1)
    return Levels(*(pick(field, column) for field in option))
