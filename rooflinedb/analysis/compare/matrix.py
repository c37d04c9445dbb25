"""The latest run of every model on every accelerator, against a chosen one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import geometric_mean
from typing import TYPE_CHECKING

from rooflinedb.analysis.compare.comparison import Comparison, Part, compare
from rooflinedb.analysis.compare.pairs import Pair
from rooflinedb.analysis.opmodels.names import Aliases
from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline.summary import time_of
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.formatting import duration, factor
from rooflinedb.records import Public, Result, Run, frame_of
from rooflinedb.text import shorten

if TYPE_CHECKING:
    import pandas as pd

_LOSERS = 5


@dataclass(frozen=True)
class Cell(Result):
    """One model on one accelerator. Its speed-ups are against the reference."""

    analysis: RunAnalysis
    comparison: Comparison | None  # None for the reference, or where it has no run

    @property
    def run(self) -> Public[Run]:
        return self.analysis.run

    @property
    def speedup(self) -> Public[float | None]:
        """Of the whole kernel time, for equal work; None between unlike workloads."""
        found = self.comparison
        if found and found.suite_speedup:
            return found.suite_speedup
        if not (found and found.overlap.same_workload):
            return None
        if found.may_lack_kernels:
            return _more_modest(_speedup(found.whole), _speedup(found.shared))
        return _speedup(found.whole)

    @property
    def is_undecided(self) -> bool:
        """Whether kernels that one report may lack decide who wins."""
        found = self.comparison
        is_doubted = found and found.overlap.same_workload and found.may_lack_kernels
        return bool(is_doubted and not self.speedup)

    @property
    def wall_speedup(self) -> Public[float | None]:
        """The same for wall time, which adds idling and exposed communication."""
        found = self.comparison
        if not (found and found.overlap.same_workload and found.wall):
            return None
        if self.run.suite or found.timelines_disagree:
            return None
        return _speedup(found.wall)

    @property
    def modelled_speedup(self) -> Public[float | None]:
        """As measured, of the kernels for which the rooflines predict one."""
        return self.comparison.speedup if self.comparison and self.speedup else None

    @property
    def predicted_speedup(self) -> Public[float | None]:
        """What the rooflines give for those kernels, at equal efficiency."""
        if self.comparison and self.speedup:
            return self.comparison.predicted_speedup
        return None

    @property
    def matched_time_pct(self) -> Public[float | None]:
        return self.comparison.matched_time_pct if self.comparison else None

    @property
    def losers(self) -> Public[list[Pair]]:
        """The shapes that lose the most time against the reference."""
        pairs = self.comparison.pairs if self.comparison else ()
        slower = (pair for pair in pairs if pair.status == "slower")
        return sorted(slower, key=lambda pair: -(pair.speed_effect_us or 0))[:_LOSERS]

    @property
    def warnings(self) -> Public[list[str]]:
        found = self.comparison
        return [*_surplus(found), *found.warnings] if found else []


@dataclass(frozen=True)
class Overall(Result):
    """One accelerator's geometric means, over the models that have a speed-up."""

    hardware: Public[str]
    speedup: Public[float | None]
    wall_speedup: Public[float | None]  # None unless all of those models have one
    models: Public[int]


@dataclass(frozen=True)
class Matrix(Result):
    """Models × accelerators."""

    reference: Public[str]
    cells: Public[tuple[Cell, ...]]

    @property
    def overall(self) -> Public[list[Overall]]:
        """For each accelerator but the reference, the fastest first."""
        rated = (cell for cell in self.cells if cell.speedup)
        means = [
            Overall(
                hardware,
                _mean([cell.speedup for cell in cells]),
                _mean([cell.wall_speedup for cell in cells]),
                len(cells),
            )
            for hardware, cells in grouped(
                rated, lambda cell: cell.run.hardware
            ).items()
        ]
        return sorted(means, key=lambda row: (-(row.speedup or 0), row.hardware))

    def to_frame(self) -> "pd.DataFrame":
        """A row for each cell."""
        return frame_of(self.cells, Cell)


def tabulate(latest: Sequence[RunAnalysis], reference: str, aliases: Aliases) -> Matrix:
    """Compares each run with its model's run on the reference."""
    bases = {a.run.model: a for a in latest if a.run.hardware == reference}

    def cell(analysis: RunAnalysis) -> Cell:
        base = bases.get(analysis.run.model)
        if base is None or base is analysis:
            return Cell(analysis, None)
        return Cell(analysis, compare(base, analysis, aliases))

    def order(analysis: RunAnalysis) -> tuple[str, bool, str]:
        run = analysis.run
        return run.model, run.hardware != reference, run.hardware

    return Matrix(reference, tuple(map(cell, sorted(latest, key=order))))


def _surplus(found: Comparison) -> Iterator[str]:
    """Kernels that only one accelerator runs are not among the shapes that lose."""
    overlap = found.overlap
    if not (overlap.is_subset and overlap.same_workload) or found.suite_speedup:
        return
    run = (found.after if overlap.has_more == "candidate" else found.before).run
    verdict = "That counts in the speed-up."
    if found.may_lack_kernels:
        whole, shared = (factor(_speedup(part)) for part in (found.whole, found.shared))
        verdict = (
            f"The speed-up is {whole} with that time and {shared} without it, and no "
            "timeline shows that the other report is complete."
        )
    yield (
        f"{run.hardware} spends {duration(time_of(overlap.surplus))} in kernels that "
        f"the other run lacks, most in {shorten(overlap.surplus[0].op, 48)}. {verdict}"
    )


def _speedup(part: Part) -> float | None:
    if not part.candidate_us:
        return None
    return part.baseline_us * part.call_ratio / part.candidate_us


def _more_modest(a: float | None, b: float | None) -> float | None:
    """Of two speed-ups, the nearer to 1; None if they disagree on the winner."""
    if not (a and b) or min(a, b) < 1 < max(a, b):
        return None
    return min(a, b, key=lambda speedup: abs(speedup - 1))


def _mean(speedups: Sequence[float | None]) -> float | None:
    known = [speedup for speedup in speedups if speedup]
    return geometric_mean(known) if known and len(known) == len(speedups) else None
