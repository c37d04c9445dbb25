"""Follows each kernel through a series of runs, across changes of its name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from rooflinedb.analysis.compare.matching import match
from rooflinedb.analysis.compare.pairs import is_regrouped
from rooflinedb.analysis.detection import Floats, Timings
from rooflinedb.analysis.detection.robust import median
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.opmodels.names import Aliases
from rooflinedb.records import Run

Ids = NDArray[np.int32]

BOUND_CODES = {"memory": 1, "compute": 2}
# A new name is held against the kernels that vanished within this many runs.
_REMEMBERED_RUNS = 3


@dataclass(frozen=True)
class Night:
    """One run's kernels as parallel arrays, in the order of their ids."""

    ids: Ids
    calls: Floats
    total_us: Floats
    median_us: Floats  # NaN where the report gives none


@dataclass(frozen=True)
class States:
    """What else is known of a night's kernels. Detection needs none of it."""

    traits: Ids
    bounds: Ids
    efficiency_pct: Floats  # NaN where unknown


class Source(Protocol):
    """Where a series gets its data. Whole kernels are costly, and seldom needed."""

    aliases: Aliases

    def night(self, run: Run) -> Night:
        """The run's times."""

    def states(self, run: Run) -> States:
        """The states of the run's kernels."""

    def kernels(self, run: Run, ids: Iterable[int]) -> dict[int, Kernel]:
        """Some of the run's kernels in full, by their ids."""


class Series:
    """Runs in order, with each kernel on a track that it keeps from run to run."""

    def __init__(self, runs: Sequence[Run], source: Source) -> None:
        self.runs, self.source = runs, source
        self.nights = [source.night(run) for run in runs]
        self.tracks: list[Ids] = []  # for each night, the track of each of its kernels
        self._track_of: dict[int, int] = {}
        self._unused = count()
        for column in range(len(runs)):
            self.tracks.append(self._follow(column))

    @cached_property
    def states(self) -> list[States]:
        """For each night."""
        return [self.source.states(run) for run in self.runs]

    def kernels(self, column: int, tracks: Iterable[int]) -> dict[int, Kernel]:
        """The kernels on these tracks in one run, where they are present."""
        here = np.isin(self.tracks[column], list(tracks))
        ids = self.nights[column].ids[here].tolist()
        found = self.source.kernels(self.runs[column], ids)
        present = self.tracks[column][here].tolist()
        return {track: found[i] for track, i in zip(present, ids, strict=True)}

    def timings(self) -> tuple[Timings, list[int]]:
        """The matrices for detection, and the track of each of their rows.

        Shapes that differ every night would add rows without end, so a track that is in
        one run alone only counts towards its run's total.
        """
        seen = np.zeros(max(self._track_of.values()) + 1, dtype=int)
        for tracks in self.tracks:
            seen[tracks] += 1
        kept = np.flatnonzero(seen > 1)
        row_of = np.full(len(seen), -1)
        row_of[kept] = np.arange(len(kept))

        def matrix(name: str) -> Floats:
            values = np.full((len(kept), len(self.runs)), np.nan)
            for column, night in enumerate(self.nights):
                rows = row_of[self.tracks[column]]
                values[rows[rows >= 0], column] = getattr(night, name)[rows >= 0]
            return values

        rare = zip(self.nights, self.tracks, strict=True)
        timelines = [run.timeline for run in self.runs]
        median_us, calls, total_us = map(matrix, ("median_us", "calls", "total_us"))
        timings = Timings(
            typical_us=_filled(median_us, total_us / calls),
            calls=calls,
            total_us=total_us,
            other_us=np.array(
                [n.total_us[row_of[tracks] < 0].sum() for n, tracks in rare]
            ),
            collective_us=np.array([_collective_us(run) for run in self.runs]),
            idle_us=np.array([_idle_us(run) for run in self.runs]),
            wall_us=np.array([t.total_us if t else np.nan for t in timelines]),
            steps=[run.steps for run in self.runs],
            accepted={i for i, run in enumerate(self.runs) if run.accepted is not None},
            suite=self.runs[-1].suite,
        )
        return timings, kept.tolist()

    def _follow(self, column: int) -> Ids:
        """The track of each kernel of a run, given those of the runs before it."""
        ids = self.nights[column].ids
        if column and np.array_equal(ids, self.nights[column - 1].ids):
            return self.tracks[-1]
        # Two spellings that turn up in one run were two kernels after all.
        taken = {self._track_of[i]: i for i in ids.tolist() if i in self._track_of}
        new = set(ids.tolist()) - set(taken.values())
        for earlier in reversed(range(max(column - _REMEMBERED_RUNS, 0), column)):
            gone = set(self.tracks[earlier].tolist()) - taken.keys()
            if new and gone:
                heirs = self._heirs(self.kernels(earlier, gone), column, new)
                taken |= heirs
                new -= set(heirs.values())
        taken |= {next(self._unused): i for i in sorted(new)}
        self._track_of |= {i: track for track, i in taken.items()}
        return np.array([self._track_of[i] for i in ids.tolist()], dtype=np.int32)

    def _heirs(
        self, gone: dict[int, Kernel], column: int, new: set[int]
    ) -> dict[int, int]:
        """For each vanished track, the new kernel that does the same work."""
        arrived = self.source.kernels(self.runs[column], new)
        track_of = {kernel.id: track for track, kernel in gone.items()}
        id_of = {kernel.id: i for i, kernel in arrived.items()}
        return {
            track_of[a.id]: id_of[b.id]
            for a, b, level in match(
                gone.values(), arrived.values(), self.source.aliases
            )
            if a and b and level != "reshaped" and not is_regrouped(a, b)
        }


def _filled(median_us: Floats, mean_us: Floats) -> Floats:
    """[kernel, run] Medians, or else means raised to where the median usually lies.

    A new layout may bring medians, and that is no slowdown. The means are never
    lowered, as one stalled call would then make all earlier runs look fast.
    """
    lacking = np.isnan(median_us) & np.isfinite(mean_us)
    if not lacking.any():
        return median_us
    skew = median(median_us / np.where(mean_us > 0, mean_us, np.nan))
    return np.where(lacking, mean_us * np.fmax(skew, 1)[:, None], median_us)


def _idle_us(run: Run) -> float:
    """With the copies that no row has, as in a file that does not trace them."""
    return run.timeline.idle_us + run.unlisted_copy_us if run.timeline else np.nan


def _collective_us(run: Run) -> float:
    """NaN for a run that communicated, but whose report lists no collectives."""
    has_communicated = run.timeline and run.timeline.communication_us
    return run.collective_time_us or (np.nan if has_communicated else 0.0)
