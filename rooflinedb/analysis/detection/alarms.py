"""Weighs the evidence that the latest runs are slower than their baseline."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rooflinedb.analysis.detection.effects import measure
from rooflinedb.analysis.detection.findings import Alarm
from rooflinedb.analysis.detection.levels import LASTING, Levels
from rooflinedb.analysis.detection.robust import last_true, median, pick, surprise
from rooflinedb.analysis.detection.signals import PACE, SENSITIVITY, Signals
from rooflinedb.analysis.detection.timings import Bools, Floats, Ints

# The log-likelihood ratio that each state needs, on top of the log of the number of
# signals: the more there are, the more often one of them strays by chance.
SUSPECT = 3.0
REGRESSION = 0.2

ONE_RUN = 0.6  # the most of a regression's evidence that one run can supply
SLOW = 2.5  # standard deviations above the baseline at which a run counts as slow
SURE = 3.0  # standard errors that are taken off a settled rise
FADING = 0.5  # a run with less of the previous one's excess is the tail of a spike
RECENT = 5  # runs from which the size of a regression is taken


class Excess(NamedTuple):
    """[row, run] Log time above the baseline, NaN before the runs in question."""

    measured: Floats
    own: Floats  # less what the run's pace, or an error in the baseline, may explain
    settled: Floats  # the same for the level of each run that has one


def find_alarms(
    signals: Signals,
    levels: Levels,
    baseline: Levels,
    start: int,
    min_change_pct: float,
) -> Iterator[Alarm]:
    """Alarms for the last run, of slowdowns that began at run `start` or later."""
    min_change = np.log1p(min_change_pct / 100)
    excess = _excess(signals, levels, baseline, start, min_change)
    slow = _slow(signals, excess, min_change)
    chance = np.log(len(slow))

    z = np.maximum(excess.own[:, -1], 0) / signals.noise
    suspected = slow[:, -1] & (surprise(z) > SUSPECT + chance)

    previous = last_true(np.isfinite(excess.own[:, :-1]))
    evidence, onset = _weigh_rise(signals, excess, previous, REGRESSION + chance)
    confirmed = slow[:, -1] & pick(slow, previous) & (evidence > 1)

    # After several steps up, the slowdown dates from the first.
    raised = excess.settled > min_change
    onset = np.where(raised[:, -1], np.minimum(onset, last_true(~raised) + 1), onset)
    since = np.where(confirmed, onset, signals.timings.runs - 1)

    for row in np.flatnonzero(confirmed | suspected).tolist():
        timed = np.flatnonzero(np.isfinite(excess.own[row]))
        runs = timed[timed >= since[row]].tolist()
        first = int(baseline.first[row])
        last = min(int(baseline.last[row]), runs[0] - 1)
        before, after = slice(first, last + 1), slice(min(runs[-RECENT:]), None)
        effect = measure(signals, row, before, after)
        if effect.delta_pct >= min_change_pct:
            yield Alarm(
                **effect._asdict(),
                state="regression" if confirmed[row] else "suspect",
                since=runs[0],
                baseline=(first, last),
            )


def _excess(
    signals: Signals, levels: Levels, baseline: Levels, start: int, min_change: float
) -> Excess:
    runs = np.arange(signals.timings.runs)
    within = (baseline.first[:, None] <= runs) & (runs <= baseline.last[:, None])
    old_pace = median(np.where(within, signals.values[PACE], np.nan))

    def above(values: Floats) -> tuple[Floats, Floats]:
        net = values - baseline.value[:, None]
        net[:, :start] = np.nan
        pace = (values[PACE] - old_pace[:, None]) * signals.is_kernel[:, None]
        doubt = SENSITIVITY * np.abs(pace) + np.sqrt(baseline.variance)[:, None]
        return net + pace, net - doubt

    measured, own = above(signals.values)
    _, settled = above(levels.value)
    # Segmentation splits noise now and then, so only what is beyond doubt has settled.
    settled -= SURE * np.sqrt(levels.variance + baseline.variance[:, None])
    # A lasting return to the baseline closes the case on every run before it.
    recovered = (levels.runs >= LASTING) & (settled <= min_change)
    closed = runs <= np.where(recovered, levels.first, -1).max(axis=1)[:, None]
    measured[closed] = own[closed] = np.nan
    return Excess(measured, own, settled)


def _slow(signals: Signals, excess: Excess, min_change: float) -> Bools:
    """[row, run] Where a slow level has settled, recovery means coming halfway back."""
    settled = excess.settled[:, -1]
    halfway = np.where(settled > min_change, settled / 2, np.inf)
    bar = np.maximum(np.clip(halfway, signals.noise, SLOW * signals.noise), min_change)
    return np.asarray(excess.measured > bar[:, None])


def _weigh_rise(
    signals: Signals, excess: Excess, previous: Ints, needed: float
) -> tuple[Floats, Ints]:
    """[row] The evidence for a rise, as a share of that `needed`, and its onset.

    The rise takes in at least the last run and the `previous` one with a value.
    """
    own, runs = excess.own, np.arange(excess.own.shape[1])
    # Its size is what both of these show, or what history has already settled on.
    shown = np.minimum(own[:, -1], pick(own, previous))
    rise = np.maximum(np.fmax(shown, excess.settled[:, -1]), 0)[:, None]
    # Where one of the two is slower still, that says no more about this rise.
    capped = np.where(runs >= previous[:, None], np.minimum(own, rise), own)

    noise = np.hypot(signals.noise[:, None], signals.disturbance)
    tail = signals.tail[:, None]
    gain = surprise(capped / noise, tail) - surprise((capped - rise) / noise, tail)
    fading = np.zeros(own.shape, dtype=bool)
    fading[:, 1:] = own[:, 1:] < FADING * own[:, :-1]
    gain = np.nan_to_num(np.minimum(gain / needed, np.where(fading, 0, ONE_RUN)))

    evidence = gain[:, ::-1].cumsum(axis=1)[:, ::-1]
    evidence[np.isnan(own) | (runs > previous[:, None])] = -np.inf
    return evidence.max(axis=1), evidence.argmax(axis=1)
