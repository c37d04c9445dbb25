"""The earlier runs that a run is held against, and how far it lies above them."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from rooflinedb.analysis.detection.robust import median, noise_of, ranked
from rooflinedb.analysis.detection.signals import COMMON, FIRST_KERNEL, Signals
from rooflinedb.analysis.detection.timings import Floats, Ints

HISTORY = 30  # the runs in a full baseline
MIN_HISTORY = 5  # the fewest that make one, unless a user has vouched for a run
ASSUMED_NOISE = 0.0125  # where there are fewer
SETTLED = 25  # margins widen while a baseline is shorter than this
MAX_WIDENING = 4.0
CROWD = 300  # they also widen with more signals than this

SIMILAR = 12  # the baseline runs that a kernel is compared with
MIN_WITNESSES = 8  # the fewest kernels that can tell which runs are similar
MAX_WITNESSES = 128

RAISED = 3  # slow runs that make a new level
IMPROVED = 10  # fast runs that do, as a lucky streak must not become the baseline
IMPROVED_FROM = 5  # the runs before them, all of which they must beat
CLEAR_GAIN = 0.02


class Excess(NamedTuple):
    """[row, run] How far some runs lie above a baseline, in logs."""

    over_known: Floats  # above the slowest time that two of its runs have reached
    over_median: Floats  # above the median of its similar runs
    over_each: Floats  # [row, run, rank] above each similar run, the slowest first

    def over_slowest(self, outliers: Floats) -> Floats:
        """Above the slowest similar run, once that share of them is set aside."""
        count = np.isfinite(self.over_each).sum(axis=2)
        return ranked(self.over_each, np.rint(outliers * count).astype(np.intp))


class Baseline:
    """The complete runs among the `HISTORY` before run `end`, to judge some rows."""

    def __init__(
        self,
        signals: Signals,
        rows: Ints,
        end: int,
        accepted: Collection[int] = (),
        pinned: bool = False,
    ) -> None:
        """The level of an `accepted` run is right, as is the last one's if `pinned`."""
        start = max(end - HISTORY, 0)
        self.signals, self.end = signals, end
        self.runs = start + np.flatnonzero(signals.complete[start:end])
        anchors = [run for run in accepted if start <= run < end]
        self._accepted = max(anchors, default=start)
        if pinned:
            anchors.append(end - 1)
        self._vouched = max(anchors, default=start)
        needed = max(min(len(self.runs), MIN_HISTORY), 1) if anchors else MIN_HISTORY
        self.exists = len(self.runs) >= needed

        values = signals.values[:, self.runs]
        count = np.isfinite(values).sum(axis=1)
        self.covers = count >= needed  # the rows that have a baseline
        values[~self.covers] = np.nan
        rows = np.r_[:FIRST_KERNEL, rows[rows >= FIRST_KERNEL]]
        self.noise = np.full(len(values), np.nan)
        self.noise[rows] = noise_of(values[rows])
        self.noise[count < MIN_HISTORY] = ASSUMED_NOISE
        # A short baseline has seen less noise; of many kernels, more stray by chance.
        shortness = np.clip((SETTLED / np.maximum(count, 1)) ** 2, 1, MAX_WIDENING)
        self.widening = shortness * max(np.count_nonzero(count) / CROWD, 1) ** 0.25
        self._witnesses = _witnesses(values)
        values[rows] = _since_improvement(values[rows])
        self._values = values

        # After a rise, most of the baseline is still at the old level. The new level is
        # at least that of the latest runs, and the fewer they are, the less certain.
        latest = signals.values[:, max(end - RAISED, 0, *anchors) : end]
        self._floor = latest.min(axis=1, initial=np.inf)
        self._floor[~self.covers] = np.nan
        doubt = self.noise * RAISED / max(latest.shape[1], 1)
        self._least_slowest = np.fmax(self._floor + doubt, -np.inf)

    def span(self, row: int | None = None) -> tuple[int, int]:
        """The first and last run that set the level, of one row or of any."""
        runs = self.runs if row is None else self.runs[np.isfinite(self._values[row])]
        return int(np.clip(self._accepted, runs[0], runs[-1])), int(runs[-1])

    def share_covered(self, run: int) -> float:
        """The share of a run's kernel time that is in kernels with a baseline."""
        times_us = self.signals.base_us[:, run]
        covered_us = np.nansum(times_us[FIRST_KERNEL:][self.covers[FIRST_KERNEL:]])
        return float(covered_us / times_us[COMMON]) if times_us[COMMON] else 1

    def latest(self, row: int) -> list[int]:
        """A row's last few runs, back to one that a user has vouched for at most."""
        *earlier, last = self.runs[np.isfinite(self._values[row])][-RAISED:].tolist()
        return [*(run for run in earlier if run >= self._vouched), last]

    def excess(self, rows: Ints, runs: Ints) -> Excess:
        """Holds each of these runs against the baseline runs that are most like it."""
        order = self._by_similarity(runs)
        earlier = self._values[rows][:, order]  # [row, run, baseline run]
        now = self.signals.values[np.ix_(rows, runs)]
        is_kernel = (rows >= FIRST_KERNEL)[:, None, None]

        # A run that is slow throughout says nothing against any one kernel.
        shift = self.signals.shift[runs, None] - self.signals.shift[self.runs[order]]
        allowed = earlier + is_kernel * np.maximum(shift, 0)
        over = now[..., None] - np.maximum(
            allowed, self._least_slowest[rows, None, None]
        )
        over_known = np.sort(over)[..., min(1, len(self.runs) - 1)]

        if len(self._witnesses):
            unlike = is_kernel & (np.isfinite(earlier).cumsum(axis=2) > SIMILAR)
            earlier[unlike] = over[unlike] = np.nan
        level = np.fmax(median(earlier), self._floor[rows, None])
        return Excess(over_known, now - level, np.sort(over))

    def _by_similarity(self, runs: Ints) -> Ints:
        """[run, rank] Baseline runs by their kernels' median distance from each run.

        Where runners or clock states are mixed, like is then compared with like.
        """
        witnesses = self.signals.values[self._witnesses].T
        distance = median(np.abs(witnesses[runs, None] - witnesses[self.runs]))
        return np.argsort(distance, kind="stable")


def _witnesses(values: Floats) -> Ints:
    """The rows of a sample of kernels of all durations, or none if they are too few."""
    if not values.size:
        return np.arange(0)
    latest = values[FIRST_KERNEL:, -1]
    rows = FIRST_KERNEL + np.argsort(latest)[: np.isfinite(latest).sum()]
    if len(rows) < MIN_WITNESSES:
        return rows[:0]
    return rows[:: len(rows) // MAX_WITNESSES + 1]


def _since_improvement(values: Floats) -> Floats:
    """Blanks each row before a lasting improvement, so that losing it is noticed."""
    runs = values.shape[1]
    starts = np.arange(IMPROVED_FROM, runs - IMPROVED + 1)
    slowest_since = np.maximum.accumulate(values[:, ::-1], axis=1)[:, ::-1]
    before = [values[:, starts - back] for back in range(1, IMPROVED_FROM + 1)]
    improved = np.min(before, axis=0) > slowest_since[:, starts] + CLEAR_GAIN
    first = (improved * starts).max(axis=1, initial=0)
    return np.where(np.arange(runs) < first[:, None], np.nan, values)
