"""Weighs the evidence that the latest runs are slower than their baseline."""

from collections.abc import Iterator

import numpy as np

from .effects import measure
from .findings import Alarm
from .levels import Levels
from .robust import last_true, median, pick, surprise
from .signals import PACE, SENSITIVITY, Signals
from .timings import Floats, Ints

# The log-likelihood ratio that each state needs, on top of the log of the number of
# signals: the more there are, the more often one of them strays by chance.
SUSPECT = 3.0
REGRESSION = 5.0

SLOW = 1.5  # standard deviations above the baseline at which a run counts as slow
FADING = 0.55  # a run with less of the previous one's excess is the tail of a spike
RECENT = 5  # runs from which the size of a regression is taken
MARGIN = 1.0


def find_alarms(
    signals: Signals,
    levels: Levels,
    baseline: Levels,
    start: int,
    min_change_pct: float,
) -> Iterator[Alarm]:
    """Alarms for the last run, of slowdowns that began at run `start` or later."""
    runs = np.arange(signals.timings.runs)
    min_change = np.log1p(min_change_pct / 100)
    measured, own = _excess(signals, baseline)
    own[:, :start] = np.nan
    slow = np.isfinite(own) & (
        measured > np.maximum(SLOW * signals.noise, min_change)[:, None]
    )
    previous = last_true(np.isfinite(own[:, :-1]))
    slow_twice = slow[:, -1] & (previous >= 0) & slow[np.arange(len(slow)), previous]

    # The rise to test for is what both runs show, or what history has established.
    shown = np.minimum(own[:, -1], pick(own, previous))
    settled = levels.value - baseline.value[:, None]
    settled = np.where(
        signals.is_kernel[:, None], settled - _slack(signals, levels, baseline), settled
    )
    rise = np.fmax(shown, settled[:, -1])
    evidence, onset = _evidence(signals, own, rise, previous)

    chance = np.log(len(own))
    confirmed = slow_twice & (rise > 0) & (evidence > REGRESSION + chance)
    striking = surprise(np.maximum(own[:, -1], 0) / signals.noise) > SUSPECT + chance
    suspected = slow[:, -1] & striking

    # After several steps up, the slowdown dates from the first.
    raised_from = last_true(~(settled > min_change)) + 1
    earlier = np.where(
        raised_from < settled.shape[1], np.maximum(raised_from, start), onset
    )
    since = np.where(confirmed, np.minimum(onset, earlier), runs[-1])

    for row in np.flatnonzero(confirmed | suspected):
        slow_runs = np.flatnonzero(np.isfinite(own[row]) & (runs >= since[row]))
        first_slow = int(slow_runs[0])
        first, last = (
            int(baseline.first[row]),
            min(int(baseline.last[row]), first_slow - 1),
        )
        after = slice(slow_runs[-RECENT:][0], None)
        kernel, cause, delta_pct, delta_us = measure(
            signals, row, slice(first, last + 1), after
        )
        if delta_pct >= min_change_pct:
            yield Alarm(
                kernel,
                cause,
                "regression" if confirmed[row] else "suspect",
                first_slow,
                delta_pct,
                delta_us,
                (first, last),
            )


def _slack(signals: Signals, levels: Levels, baseline: Levels) -> Floats:
    pace = levels.value[PACE]
    return SENSITIVITY * np.abs(pace - pace[baseline.last.astype(np.intp), None])


def _excess(signals: Signals, baseline: Levels) -> tuple[Floats, Floats]:
    """[row, run] Time above the baseline: as measured, and what pace cannot explain."""
    runs = np.arange(signals.timings.runs)
    pace = signals.values[PACE]
    within = (baseline.first[:, None] <= runs) & (runs <= baseline.last[:, None])
    drift = pace - median(np.where(within, pace, np.nan))[:, None]
    drift[~signals.is_kernel] = 0.0
    net = signals.values - baseline.value[:, None]
    doubt = SENSITIVITY * np.abs(drift) + MARGIN * np.sqrt(baseline.variance)[:, None]
    return net + drift, net - doubt


def _evidence(
    signals: Signals, excess: Floats, rise: Floats, previous: Ints
) -> tuple[Floats, Ints]:
    """[row] The log-likelihood ratio of a `rise` against none, and its best onset."""
    runs = np.arange(excess.shape[1])
    noise = np.hypot(signals.noise[:, None], signals.disturbance)
    fading = np.zeros(excess.shape, dtype=bool)
    fading[:, 1:] = excess[:, 1:] < FADING * excess[:, :-1]
    # Of the last two runs, the slower says no more than that it is slow too.
    excess = np.where(
        runs >= previous[:, None], np.minimum(excess, rise[:, None]), excess
    )
    gain = surprise(excess / noise) - surprise((excess - rise[:, None]) / noise)
    gain = np.where(fading, np.minimum(gain, 0), gain)
    from_here = np.nan_to_num(gain)[:, ::-1].cumsum(axis=1)[:, ::-1]
    from_here[np.isnan(excess) | (runs > previous[:, None])] = -np.inf
    return from_here.max(axis=1), from_here.argmax(axis=1)
