"""The rule that confirms a slowdown, and how long one then lasts."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rooflinedb.analysis.detection.baseline import (
    HISTORY,
    MIN_HISTORY,
    RAISED,
    Baseline,
)
from rooflinedb.analysis.detection.findings import Alarm, Effect
from rooflinedb.analysis.detection.robust import median
from rooflinedb.analysis.detection.signals import FIRST_KERNEL, Signals
from rooflinedb.analysis.detection.timings import Bools, Floats, Ints


class Rule(NamedTuple):
    """So many runs in a row must be slower than the slowest similar baseline run.

    They must be so by the largest of three margins. Times are logs.
    """

    runs: int
    margin: float
    in_noise: float  # a margin, in median moves from one run to the next
    in_spread: float  # a margin, in distances from the median run to the slowest
    rise: float  # what they must also lie above the median run
    outliers: float = 0.0  # the share of slowest runs that do not count


SUSPECT = Rule(runs=1, margin=0.04, in_noise=4, in_spread=1.5, rise=0.07)
REGRESSION = (
    Rule(runs=2, margin=0.02, in_noise=2.5, in_spread=1.25, rise=0.07),
    Rule(runs=3, margin=0.005, in_noise=0.75, in_spread=0.25, rise=0.05),
    # For a small step, or behind a spike in the baseline.
    Rule(runs=5, margin=0.01, in_noise=2.5, in_spread=0, rise=0, outliers=0.1),
    # For a slow mode that has come to stay, as when a reverted commit lands again.
    Rule(runs=10, margin=0.04, in_noise=2.5, in_spread=0, rise=0, outliers=0.35),
)
BURST = 2  # so few runs may be a burst of a known slow mode
RECOVERY = 3  # so many normal runs in a row end a slowdown
TRIAL = 5  # it pauses while it has more than one normal run for so many slow ones
SIDE = 3  # the runs on either side that must all show a further step
LUCK = 8  # mean falls from run to run, by which a short baseline may be too fast
PATIENCE = 12  # the runs that a rule may take, as a kernel may be missing from some


@dataclass(frozen=True)
class Slowdown:
    """One row's slow runs, from their onset until it recovers."""

    row: int
    baseline: Baseline
    runs: list[int]
    suspected: bool  # whether its first run alone was reason for a warning
    confirmed: int | None  # the run that made it a regression
    rises: Floats  # [row, run since the onset] the whole run's rows, then this one

    @property
    def onset(self) -> int:
        """The first run that met a rule. The step may lie a few runs from it."""
        return self.runs[0]

    def is_confirmed(self, run: int) -> bool:
        """Whether it was known to be a regression by that run."""
        return self.confirmed is not None and run >= self.confirmed

    def is_known(self, run: int) -> bool:
        """Whether that run showed it. A replay knows more, from the runs after it."""
        return self.is_confirmed(run) or (self.suspected and run in self.runs[:TRIAL])

    def repeats(self, run: int, baseline: Baseline) -> bool:
        """Whether a slowdown from that run on would only be this one again."""
        same_level = baseline is self.baseline or run - self.onset < TRIAL
        return same_level and self.is_confirmed(run)

    def alarm(self, run: int) -> Alarm:
        """As of one of its runs, sized by the median of its latest ones."""
        count = self.runs.index(run) + 1
        earliest = self.runs[: min(count, TRIAL)]
        first, last = self.baseline.span(self.row)
        before, since = self._step(earliest)
        effect = self._effect(self.runs[max(count - TRIAL, 0) : count])
        is_sure = self.is_confirmed(run) and not self._may_be_luck(run, effect)
        return Alarm(
            **vars(effect),
            state="regression" if is_sure else "suspect",
            before=before,
            since=since,
            baseline=(first, min(last, before)),
            first_pct=self._effect(earliest).delta_pct,
            further=self._further_step(self.runs[:count]),
        )

    def _further_step(self, runs: list[int]) -> tuple[int, int] | None:
        """The runs around the last step that gives over half of its growth, if any."""
        if len(runs) < 2 * SIDE:
            return None
        rises = self.rises[-1, np.subtract(runs, self.onset)]
        first, last = median(rises[:TRIAL]), median(rises[-TRIAL:])
        sides = sliding_window_view(np.clip(rises, first, last), SIDE)
        steps = sides[SIDE:].min(axis=1) - sides[:-SIDE].max(axis=1)
        for place in SIDE + np.flatnonzero(steps > abs(last - first) / 2)[::-1]:
            # The end of a dip is no new level.
            if median(rises[:place]) < (first + last) / 2 < median(rises[place:]):
                return runs[place - 1], runs[place]
        return None

    def _may_be_luck(self, run: int, effect: Effect) -> bool:
        """Whether a baseline too short to show noise may only have been a fast one."""
        if len(self.baseline.runs) >= MIN_HISTORY:
            return False
        times = self.baseline.signals.values[self.row, : run + 1][-HISTORY:]
        # Only falls show noise, and not the largest: it may end a spike or be a fix.
        falls = np.sort(np.maximum(-np.diff(times[np.isfinite(times)]), 0))[:-1]
        return bool(np.log1p(effect.delta_pct / 100) * len(falls) < LUCK * falls.sum())

    def _effect(self, runs: list[int]) -> Effect:
        rises = median(self.rises[:, np.subtract(runs, self.onset)])
        return self.baseline.signals.effect(self.row, rises, runs)

    def _step(self, slow: list[int]) -> tuple[int, int]:
        """The runs between which the row gets halfway to the level of these runs.

        A step's first run may just miss a rule, and the run before a step just meet it.
        """
        rise = self._lead | {run: self.rises[-1, run - self.onset] for run in slow}
        halfway = statistics.median(rise[run] for run in slow) / 2
        runs, place = list(rise), len(self._lead)
        while place > 1 and rise[runs[place - 1]] > halfway:
            place -= 1
        while rise[runs[place]] < halfway:
            place += 1
        return runs[place - 1], runs[place]

    @cached_property
    def _lead(self) -> dict[int, float]:
        """The rise of each of the last runs before the onset."""
        runs = self.baseline.latest(self.row)
        # Runs lie between a pinned baseline and the onset. If they were mostly slow
        # too, the onset is only the end of a dip, and the step is not known.
        between = np.arange(self.baseline.end, self.onset)[-PATIENCE:]
        times = self.baseline.signals.values[self.row, between]
        if timed := between[np.isfinite(times)].tolist():
            usual = statistics.median(self._rises_in(timed).values())
            runs += timed[-1:] if usual < self.rises[-1, 0] / 2 else []
        return self._rises_in(runs)

    def _rises_in(self, runs: list[int]) -> dict[int, float]:
        excess = self.baseline.excess(np.array([self.row]), np.array(runs))
        return dict(zip(runs, excess.over_median[0], strict=True))


def rising(signals: Signals, run: int, min_change: float) -> Ints:
    """The rows that may begin a slowdown at this run. Most cannot, which saves time.

    No baseline lies below the fastest of its latest runs, so a rule must hold there.
    """
    floor = signals.values[:, max(run - RAISED, 0) : run].min(axis=1, initial=np.inf)
    ahead = signals.values[:, run : run + PATIENCE]
    rise = np.fmin.accumulate(ahead, axis=1) - floor[:, None]
    possible = np.isnan(floor)
    for rule in (SUSPECT, *REGRESSION):
        if rule.runs <= rise.shape[1]:
            possible |= rise[:, rule.runs - 1] > max(rule.margin, rule.rise, min_change)
    possible &= np.isfinite(ahead[:, 0])
    return np.intersect1d(signals.judged, np.flatnonzero(possible), assume_unique=True)


def find_slowdowns(
    baseline: Baseline, rows: Ints, span: range, min_change: float
) -> Iterator[Slowdown]:
    """The slowdowns of these rows that begin with the first run of the `span`."""
    runs = np.array(span)
    # Each stage looks further ahead, at the few rows that are left.
    first = _Test(baseline, rows, runs[:1], min_change)
    slow = np.any([first.passes(rule)[:, 0] for rule in REGRESSION], axis=0)
    rows, suspected = rows[slow], first.passes(SUSPECT)[slow, 0]
    if not len(rows):
        return
    confirming = _Test(baseline, rows, runs[:PATIENCE], min_change).confirming()
    found = suspected | confirming.any(axis=1)
    if not found.any():
        return

    ahead = runs if confirming.any() else runs[:PATIENCE]
    whole_run = baseline.excess(np.arange(FIRST_KERNEL), ahead).over_median
    course = _Test(baseline, rows[found], ahead, min_change)
    for row, is_suspected, proofs, rise, plainly_slow in zip(
        rows[found].tolist(),
        suspected[found].tolist(),
        confirming[found],
        course.excess.over_median,
        course.plainly_slow(),
        strict=True,
    ):
        proof = int(proofs.argmax())
        halfway = np.nanmin(rise[: proof + 1]) / 2
        places = _until_recovery(plainly_slow | (rise > halfway), np.isfinite(rise))
        yield Slowdown(
            row=row,
            baseline=baseline,
            runs=runs[places].tolist(),
            suspected=is_suspected,
            confirmed=span[proof] if proofs.any() else None,
            rises=np.vstack([whole_run, rise]),
        )


class _Test:
    """Holds some rows, in some consecutive runs, against a baseline."""

    def __init__(
        self, baseline: Baseline, rows: Ints, runs: Ints, min_change: float
    ) -> None:
        self.excess = baseline.excess(rows, runs)
        self._timed = np.isfinite(self.excess.over_median)
        self._noise = baseline.noise[rows, None]
        self._widening = baseline.widening[rows, None]
        self._min_change = min_change

    def passes(self, rule: Rule) -> Bools:
        """[row, run] Whether each run, taken alone, is as slow as a rule demands."""
        excess, widening = self.excess, self._widening
        # A short baseline cannot tell an outlier from a second mode.
        over = excess.over_slowest(rule.outliers / widening)
        spread = excess.over_median - over
        margin = np.maximum(rule.in_noise * self._noise, rule.in_spread * spread)
        passed: Bools = over > np.maximum(margin, rule.margin) * widening
        passed &= excess.over_median > rule.rise * np.sqrt(widening)
        passed &= excess.over_median > self._min_change
        if rule.runs <= BURST:
            passed &= excess.over_known > self._noise / 2
        return passed

    def plainly_slow(self) -> Bools:
        """[row, run] Whether a run is slow, however far it has come back.

        Noise meets the rule for three runs now and then, so that must be unbroken.
        """
        return np.asarray(self._unbroken(REGRESSION[1]) | self.passes(REGRESSION[-1]))

    def confirming(self) -> Bools:
        """[row, run] Whether the runs up to each one satisfy any rule."""
        runs = self._timed.cumsum(axis=1)
        met = [self._unbroken(rule) & (runs >= rule.runs) for rule in REGRESSION]
        return np.asarray(np.any(met, axis=0))

    def _unbroken(self, rule: Rule) -> Bools:
        """[row, run] Whether every timed run up to each one passes a rule."""
        return np.asarray((self._timed & ~self.passes(rule)).cumsum(axis=1) == 0)


def _until_recovery(slow: Bools, timed: Bools) -> list[int]:
    """The places of a row's slow runs, until it recovers.

    While too many runs have been normal, it may be a slow mode, and none counts.
    """
    places: list[int] = []
    normal = normal_in_a_row = 0
    for earlier, place in enumerate(np.flatnonzero(timed).tolist()):
        if slow[place]:
            normal_in_a_row = 0
            if normal * TRIAL <= earlier - normal:
                places.append(place)
            continue
        normal += 1
        normal_in_a_row += 1
        if normal_in_a_row == RECOVERY:
            break
    return places
