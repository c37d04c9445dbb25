"""A series over its commits: the totals, chosen kernels, and what changed where."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from rooflinedb.analysis.compare.matching import match
from rooflinedb.analysis.compare.pairs import launches_differ
from rooflinedb.analysis.compare.search import Hit
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.series.amounts import Amount, amounts_in
from rooflinedb.analysis.series.tracks import Series
from rooflinedb.records import Public, Result, Run, to_frame
from rooflinedb.text import shorten

if TYPE_CHECKING:
    import pandas as pd

_STEADY = 0.02  # measured ceilings vary a little from day to day
_POINT = ("calls", "total_us", "mean_us", "median_us", "bound_type", "efficiency_pct")


@dataclass(frozen=True)
class Mark(Result):
    """Something other than its time that changed about a kernel."""

    at: Run
    kind: Public[str]  # appeared, vanished, renamed, shape, bound or gpu_kernel
    kernel: Kernel
    detail: Public[str] = ""
    before: Kernel | None = None  # in the run before, where both runs have it

    @property
    def run(self) -> Public[str]:
        """The label of the first run with the change."""
        return self.at.label

    @property
    def id(self) -> Public[str]:
        return self.kernel.id

    @property
    def op(self) -> Public[str]:
        return self.kernel.op

    @property
    def shape(self) -> Public[str]:
        return self.kernel.shape


@dataclass(frozen=True)
class Trend(Result):
    """One kernel in every run that has it, under its latest name."""

    runs: tuple[Run, ...]
    kernels: tuple[Kernel | None, ...]

    @property
    def present(self) -> list[tuple[Run, Kernel]]:
        """The runs that have the kernel, each with it."""
        return [(r, k) for r, k in zip(self.runs, self.kernels, strict=True) if k]

    def new_ceilings(self) -> Iterator[Run]:
        """The runs that were stored with another ridge for the same kind of work."""
        for (_, old), (run, new) in pairwise(self.present):
            a, b = old.ai_ridge_maf, new.ai_ridge_maf
            is_alike = old.compute_spec == new.compute_spec
            if a and b and is_alike and not math.isclose(a, b, rel_tol=_STEADY):
                yield run

    @property
    def latest(self) -> Kernel:
        """The kernel in the last run that has it."""
        return self.present[-1][1]

    @property
    def id(self) -> Public[str]:
        return self.latest.id

    @property
    def op(self) -> Public[str]:
        return self.latest.op

    @property
    def shape(self) -> Public[str]:
        return self.latest.shape

    @property
    def points(self) -> Public[list[dict[str, Any]]]:
        """Its figures in each run that has it."""
        return [
            {"run": run.label} | {name: getattr(kernel, name) for name in _POINT}
            for run, kernel in self.present
        ]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each run that has the kernel."""
        return to_frame([Hit(run, kernel) for run, kernel in self.present])


@dataclass(frozen=True)
class History(Result):
    """The runs of a series, some of its kernels, and their marks."""

    runs: Public[tuple[Run, ...]]
    kernels: Public[tuple[Trend, ...]]
    marks: Public[tuple[Mark, ...]]
    amounts: tuple[Amount, ...]  # of work, in each run
    matching: int  # how many kernels there were to choose from

    def to_frame(self) -> "pd.DataFrame":
        """A row for each run."""
        return to_frame(self.runs)


def history_of(series: Series, op: str | None, top: int) -> History:
    """Follows the `top` heaviest kernels that match `op`."""
    met = every_kernel(series)
    text = (op or "").casefold()
    matching = {
        t for t, kernel in met if text in kernel.op.casefold() or text == kernel.id
    }
    weight = dict.fromkeys(matching, 0.0)
    weight |= {track: kernel.total_us for track, kernel in met if track in matching}
    # Kernels that the latest run still has come first.
    current = set(series.tracks[-1].tolist())
    chosen = sorted(matching, key=lambda t: (t not in current, -weight[t], t))[:top]

    runs = tuple(series.runs)
    columns = [series.kernels(column, chosen) for column in range(len(runs))]
    wanted = {kernel.id for track, kernel in met if track in matching}
    return History(
        runs=runs,
        kernels=tuple(
            Trend(runs, tuple(c.get(track) for c in columns)) for track in chosen
        ),
        marks=tuple(mark for mark in marks_in(series) if mark.id in wanted),
        amounts=tuple(amounts_in(series)),
        matching=len(matching),
    )


def every_kernel(series: Series) -> list[tuple[int, Kernel]]:
    """Each identity with its track, as it was in the last run that has it."""
    met: list[tuple[int, Kernel]] = []
    seen = np.empty(0, dtype=np.int32)
    for column in reversed(range(len(series.runs))):
        ids = series.nights[column].ids
        new = ~np.isin(ids, seen)
        if new.any():
            met += series.kernels(column, series.tracks[column][new].tolist()).items()
            seen = np.union1d(seen, ids)
    return met[::-1]


def marks_in(series: Series) -> list[Mark]:
    """The marks of every kernel, run by run."""
    columns = range(1, len(series.runs))
    return [mark for column in columns for mark in _marks(series, column)]


def _marks(series: Series, column: int) -> Iterator[Mark]:
    a, b = series.nights[column - 1 : column + 1]
    shared, i, j = np.intersect1d(a.ids, b.ids, assume_unique=True, return_indices=True)
    was, now = series.states[column - 1 : column + 1]
    steady = shared[(was.traits[i] == now.traits[j]) & (was.bounds[i] == now.bounds[j])]
    before, after = (
        series.source.kernels(
            run, np.setdiff1d(night.ids, steady, True).tolist()
        ).values()
        for run, night in zip(series.runs[column - 1 : column + 1], (a, b), strict=True)
    )
    marks = (
        Mark(series.runs[column], kind, kernel, detail, old if new else None)
        for old, new, level in match(before, after, series.source.aliases)
        for kind, kernel, detail in _differences(old, new, level)
    )
    yield from sorted(marks, key=lambda mark: -mark.kernel.total_us)


def _differences(
    old: Kernel | None, new: Kernel | None, level: str | None
) -> Iterator[tuple[str, Kernel, str]]:
    if old and not new:
        yield "vanished", old, ""
    if new and not old:
        yield "appeared", new, ""
    if not (old and new):
        return
    if level == "reshaped":
        yield "shape", new, f"was {old.shape}"
    elif old.op != new.op:
        yield "renamed", new, f"was {shorten(old.op, 60)}"
    if old.bound_type and new.bound_type and old.bound_type != new.bound_type:
        yield "bound", new, f"{old.bound_type} → {new.bound_type}"
    if launches_differ(old, new):
        came = set(new.gpu_kernels) - set(old.gpu_kernels)
        went = set(old.gpu_kernels) - set(new.gpu_kernels)
        how = "now" if came and went else "also" if came else "no longer"
        yield "gpu_kernel", new, f"{how} {shorten(min(came or went), 60)}"
