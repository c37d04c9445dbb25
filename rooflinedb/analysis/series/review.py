"""All that is known of one series, for its page and its row on the front page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.analysis.series.amounts import Amount
from rooflinedb.analysis.series.lineages import Lineage
from rooflinedb.analysis.series.shifts import Change, Changes, Check, Finding
from rooflinedb.records import Run

Shift = Change | Finding


@dataclass(frozen=True, kw_only=True)
class Review:
    """A series with its kernels, its lasting changes and the gate's verdict."""

    runs: Sequence[Run]
    recent: Sequence[Run]  # the last runs, which all that follows covers
    recent_amounts: Sequence[Amount]
    lineages: Sequence[Lineage]
    detected: Changes
    check: Check | None  # None where every run is excluded
    latest: RunAnalysis

    @property
    def amounts(self) -> list[Amount]:
        """For every run. Those before the recent ones are taken as measured."""
        return [Amount()] * (len(self.runs) - len(self.recent)) + [*self.recent_amounts]

    @property
    def findings(self) -> Sequence[Finding]:
        """What is slow in the latest run. Those too old to fail the gate come last."""
        return (*self.check.findings, *self.overdue) if self.check else ()

    @property
    def overdue(self) -> Sequence[Finding]:
        """The slowdowns that left the gate's window, neither mended nor accepted."""
        return self.check.overdue if self.check else ()

    @cached_property
    def changes(self) -> Changes:
        """The lasting changes. One that the gate reports too has the gate's size.

        The gate measures the latest runs, and detection in hindsight the whole level.
        Their figures differ by noise, and one regression should have one size.
        """
        found = {_identity(finding): finding for finding in self.findings}
        changes = []
        for change in self.detected.changes:
            finding = found.get(_identity(change))
            if finding and self.end_of(change) is None:
                sizes = {"delta_pct": finding.delta_pct, "delta_us": finding.delta_us}
                change = replace(change, **sizes)  # type: ignore[arg-type]
            changes.append(change)
        return replace(self.detected, changes=tuple(changes))

    @cached_property
    def shifts(self) -> list[Shift]:
        """The findings, then the lasting changes that are not among them."""
        found = set(map(_identity, self.findings))
        others = (c for c in self.changes.changes if _identity(c) not in found)
        return [*self.findings, *others]

    def end_of(self, shift: Shift) -> Run | None:
        """The run in which the same thing changed again, if it did."""
        began = shift.runs[1].place()
        starts = self._starts.get(_subject(shift), [])
        later = (run for run in starts if run.place() > began)
        return min(later, key=Run.place, default=None)

    @cached_property
    def _starts(self) -> dict[str, list[Run]]:
        starts: dict[str, list[Run]] = {}
        for change in self.detected.changes:
            starts.setdefault(_subject(change), []).append(change.runs[1])
        return starts


def _subject(shift: Shift) -> str:
    return shift.id or shift.cause


def _identity(shift: Shift) -> tuple[str, int | None]:
    return _subject(shift), shift.runs[1].id
