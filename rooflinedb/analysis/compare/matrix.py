"""The latest run of every model on every accelerator, against a chosen one."""

from collections.abc import Sequence
from dataclasses import dataclass

from rooflinedb.analysis.compare.comparison import Comparison, compare
from rooflinedb.analysis.compare.pairs import Pair
from rooflinedb.analysis.opmodels.names import Aliases
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.records import Public, Result, Run

_LOSERS = 5


@dataclass(frozen=True)
class Cell(Result):
    analysis: RunAnalysis
    comparison: Comparison | None  # None for the reference, or where it has no run

    @property
    def run(self) -> Public[Run]:
        return self.analysis.run

    @property
    def speedup(self) -> Public[float | None]:
        """Of the whole kernel time, for equal work; None between unlike workloads."""
        found = self.comparison
        if not (found and found.same_workload and found.whole.candidate_us):
            return None
        return (
            found.whole.baseline_us * found.whole.call_ratio / found.whole.candidate_us
        )

    @property
    def modelled_speedup(self) -> Public[float | None]:
        return self.comparison.speedup if self.comparison and self.speedup else None

    @property
    def predicted_speedup(self) -> Public[float | None]:
        return (
            self.comparison.predicted_speedup
            if self.comparison and self.speedup
            else None
        )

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
        return self.comparison.warnings if self.comparison else []


@dataclass(frozen=True)
class Matrix(Result):
    reference: Public[str]
    cells: Public[tuple[Cell, ...]]


def tabulate(latest: Sequence[RunAnalysis], reference: str, aliases: Aliases) -> Matrix:
    bases = {a.run.model: a for a in latest if a.run.hardware == reference}

    def cell(analysis: RunAnalysis) -> Cell:
        base = bases.get(analysis.run.model)
        compared = (
            compare(base, analysis, aliases) if base and base is not analysis else None
        )
        return Cell(analysis, compared)

    ordered = sorted(
        latest, key=lambda a: (a.run.model, a.run.hardware != reference, a.run.hardware)
    )
    return Matrix(reference, tuple(map(cell, ordered)))
