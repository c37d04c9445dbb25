"""The change points of a series, found in hindsight."""

from itertools import pairwise

import numpy as np

from rooflinedb.analysis.detection.findings import Effect, Step
from rooflinedb.analysis.detection.robust import median, noise_of, ranked, shared_move
from rooflinedb.analysis.detection.signals import (
    COMMON,
    FIRST_KERNEL,
    SENSITIVITY,
    SHIFT_MEMORY,
    Signals,
    extract_signals,
)
from rooflinedb.analysis.detection.timings import Floats, Ints, Timings
from rooflinedb.defaults import MIN_CHANGE_PCT

NOISE_FLOOR = 0.002  # no timing is trusted to be steadier than this
LEVELS = 32  # the quantiles of a row that a segment may sit at
OUTLIER = 4.0  # a run that is further from its level, in noise, costs no more
PENALTY = 24.0  # the squared error, in noise, that a change point must save

LASTING = 3  # runs that make a segment a level; the latest segment needs one fewer
BURST = 10  # a shorter segment may be a burst of a known mode
KNOWN = 3  # it is one if so many stray runs nearby reach its level
NEARBY = 30  # runs on either side

CLEAR = 4.5  # mean errors of their medians by which two levels must differ
MODE = 0.1  # they are two modes if this share of each one's runs is at the other


def find_steps(timings: Timings, min_change_pct: float = MIN_CHANGE_PCT) -> list[Step]:
    """Steps up and down, those that move a run's time most first."""
    signals = extract_signals(timings)
    net = np.where(signals.complete, signals.values, np.nan)
    net[FIRST_KERNEL:] -= signals.shift
    noise = np.fmax(noise_of(net), NOISE_FLOOR)

    steps: list[Step] = []
    shifts: list[int] = []  # their row is the first
    for row, starts in _segment(net / noise[:, None]).items():
        if row not in signals.judged:
            continue
        timed = np.flatnonzero(np.isfinite(net[row]))
        segments = np.split(timed, np.searchsorted(timed, starts))
        levels = _merge(net[row], _lasting(net[row], segments), noise[row])
        for before, after in pairwise(levels):
            old, new = before[-NEARBY:], after[:NEARBY]
            if row >= FIRST_KERNEL:
                early, late = _between_shifts(old, new, shifts)
                if _separation(net[row, early], net[row, late], noise[row]) >= CLEAR:
                    old, new = early, late
            move = _move(net[row], old, new)
            explained = SENSITIVITY * abs(_move(signals.shift, old, new))
            if row >= FIRST_KERNEL and abs(move) <= explained:
                continue
            step = _step(signals, row, old, new)
            if np.sign(move) * step.delta_pct >= min_change_pct:
                steps.append(step)
                shifts += [step.run] if row == COMMON else []
    return sorted(steps, key=lambda step: -abs(step.delta_us))


def _between_shifts(old: Ints, new: Ints, shifts: list[int]) -> tuple[Ints, Ints]:
    """A step's runs, without those beyond a common shift that came at another time."""
    start = max((run for run in shifts if run <= old[-LASTING:][0]), default=0)
    end = min((run for run in shifts if run > new[:LASTING][-1]), default=new[-1] + 1)
    return old[old >= start], new[new < end]


def _segment(values: Floats) -> dict[int, list[int]]:
    """The runs at which a new segment starts, for each row that has any.

    This is optimal partitioning under a capped squared error. For each row and level,
    it keeps the least cost of the runs so far, if the last segment is at that level.
    """
    rows, runs = values.shape
    ordered, count = np.sort(values), np.isfinite(values).sum(axis=1)
    ranks = np.outer(np.linspace(0, 1, LEVELS), count - 1).round().astype(np.intp)
    levels = np.array([ranked(ordered, rank) for rank in ranks])
    cost, start = np.zeros(levels.shape), np.zeros(levels.shape, dtype=np.intp)
    best_start = np.zeros((runs, rows), dtype=np.intp)
    for run in range(runs):
        afresh = cost.min(axis=0) + PENALTY
        start[cost > afresh] = run
        error = np.minimum((values[:, run] - levels) ** 2, OUTLIER**2)
        error[:, np.isnan(values[:, run])] = 0.0
        cost = np.minimum(cost, afresh) + error
        best_start[run] = start[cost.argmin(axis=0), np.arange(rows)]

    found: dict[int, list[int]] = {}
    for row in np.flatnonzero(best_start[-1:].any(axis=0)).tolist():
        run = int(best_start[-1, row])
        while run:
            found.setdefault(row, []).insert(0, run)
            run = int(best_start[run - 1, row])
    return found


def _lasting(values: Floats, segments: list[Ints]) -> list[Ints]:
    """Leaves out blips, and bursts of a mode that the row visits at other times too."""
    long = [runs for runs in segments if len(runs) >= BURST]
    return [
        runs
        for runs in segments
        if len(runs) >= (LASTING - 1 if runs is segments[-1] else LASTING)
        and (len(runs) >= NEARBY or not _recurs(values, runs, long or segments))
    ]


def _recurs(values: Floats, runs: Ints, levels: list[Ints]) -> bool:
    """Whether other runs nearby stray from the nearest level as far as these do."""
    others = [other for other in levels if other is not runs]
    if not others:
        return False
    usual = min(others, key=lambda other: np.abs(other - runs[0]).min())
    away = values - median(values[usual])
    level = median(away[runs])
    alike = np.abs(away - level) < abs(level) / 3
    alike[runs] = False
    for other in others:
        if alike[other].mean() > 1 - MODE:  # a level of its own, and no straying
            alike[other] = False
    strays = alike[max(runs[0] - NEARBY, 0) : runs[-1] + NEARBY].sum()
    return bool(strays >= (KNOWN if len(runs) < BURST else len(runs)))


def _merge(values: Floats, segments: list[Ints], noise: float) -> list[Ints]:
    """Joins neighbours, the most alike first, until all are clearly apart."""

    def separation(at: int) -> float:
        old, new = segments[at][-NEARBY:], segments[at + 1][:NEARBY]
        return _separation(values[old], values[new], noise)

    segments = list(segments)
    apart = [separation(at) for at in range(len(segments) - 1)]
    while apart and min(apart) < CLEAR:
        at = int(np.argmin(apart))
        segments[at : at + 2] = [np.append(segments[at], segments[at + 1])]
        del apart[at]
        for near in range(max(at - 1, 0), min(at + 1, len(apart))):
            apart[near] = separation(near)
    return segments


def _separation(old: Floats, new: Floats, noise: float) -> float:
    """The distance between two medians, in mean errors; 0 for a mixture of modes."""
    old_error, new_error = old - median(old), new - median(new)
    move = median(new) - median(old)
    if not move or (_visits(old_error / move) and _visits(-new_error / move)):
        return 0.0
    spread = max(noise, np.abs(np.append(old_error, new_error)).mean())
    return float(abs(move) / spread / np.sqrt(1 / len(old) + 1 / len(new)))


def _visits(way: Floats) -> bool:
    """Whether runs jump to another level, given the share of the way that each goes."""
    there, between = np.mean(way > 0.75), np.mean(np.abs(way - 0.5) < 0.25)
    return bool(there >= MODE and there > between)


def _move(values: Floats, old: Ints, new: Ints) -> Floats:
    """Of each row, from the median of some runs to that of others."""
    return median(values[..., new]) - median(values[..., old])


def _step(signals: Signals, row: int, old: Ints, new: Ints) -> Step:
    """A row's step from some runs to those after them, in measured time."""
    if row == COMMON:
        effect = _common_effect(signals, old, new)
    else:
        rises = _move(signals.values[[*range(FIRST_KERNEL), row]], old, new)
        effect = signals.effect(row, rises, new.tolist())
    values = np.where(signals.complete, signals.values[row], np.nan)
    before, run = _boundary(values, old, new)
    return Step(**vars(effect), before=before, run=run)


def _common_effect(signals: Signals, old: Ints, new: Ints) -> Effect:
    """Afresh from the kernels, as the tracked shift wanders a little over many runs."""
    kernels = signals.values[FIRST_KERNEL:]
    shared = shared_move(_move(kernels, old, new))
    # What a kernel moves beyond the shift, against it or later is a step of its own.
    old, new = old[-SHIFT_MEMORY:], new[:SHIFT_MEMORY]
    furthest = (1 + SENSITIVITY) * shared
    followed = np.clip(_move(kernels, old, new), min(furthest, 0), max(furthest, 0))
    times_us = median(signals.base_us[FIRST_KERNEL:, new])
    delta_us = np.nansum(-np.expm1(-followed) * times_us)
    return Effect(None, "all_kernels", float(100 * np.expm1(shared)), float(delta_us))


def _boundary(values: Floats, old: Ints, new: Ints) -> tuple[int, int]:
    """The runs on either side of a step, moved if the measured times clearly say so.

    Segments are net of the common shift and skip blips, which can displace a step.
    """
    runs = old[0] + np.flatnonzero(np.isfinite(values[old[0] : new[-1] + 1]))
    from_old, from_new = (np.abs(values[runs] - median(values[s])) for s in (old, new))
    error = (from_old - from_new).cumsum()[:-1]  # with the step after each run
    place = np.searchsorted(runs, new[0]) - 1
    if error[place] - error.min() > abs(_move(values, old, new)) / 2:
        place = error.argmin()
    return int(runs[place]), int(runs[place + 1])
