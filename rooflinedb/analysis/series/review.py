"""All that is known of one series, for its page and its row on the front page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.analysis.series.amounts import Amount
from rooflinedb.analysis.series.lineages import Lineage
from rooflinedb.analysis.series.shifts import Change, Changes, Check, Finding
from rooflinedb.records import Run

Shift = Change | Finding

_SAME_STEP = 2  # runs by which the gate and hindsight may place one step apart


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
        changes = []
        for change in self.detected.changes:
            finding = self._finding_of(change)
            if finding and self.end_of(change) is None:
                sizes = {"delta_pct": finding.delta_pct, "delta_us": finding.delta_us}
                change = replace(change, **sizes)  # type: ignore[arg-type]
            changes.append(change)
        return replace(self.detected, changes=tuple(changes))

    @cached_property
    def shifts(self) -> list[Shift]:
        """The findings, then the lasting changes that are not among them."""
        others = (c for c in self.changes.changes if not self._finding_of(c))
        return [*self.findings, *others]

    @cached_property
    def steps(self) -> list[Shift]:
        """Each step once, at its own size: a finding may be the sum of several."""
        matched = self._beginnings.values()
        return [*(f for f in self.findings if f not in matched), *self.changes.changes]

    def end_of(self, shift: Shift) -> Run | None:
        """The run in which the same thing changed again, if it did."""
        began = shift.runs[1].place()
        starts = self._starts.get(_subject(shift), [])
        later = (run for run in starts if run.place() > began)
        return min(later, key=Run.place, default=None)

    def _finding_of(self, change: Change) -> Finding | None:
        """The finding that began with this change."""
        return self._beginnings.get((_subject(change), change.runs[1].id))

    @cached_property
    def _beginnings(self) -> dict[tuple[str, int | None], Finding]:
        position = {run.id: index for index, run in enumerate(self.runs)}
        rises = grouped((c for c in self.detected.changes if c.delta_pct > 0), _subject)
        beginnings = {}
        for finding in self.findings:
            began = position[finding.runs[1].id]
            starts = (change.runs[1].id for change in rises.get(_subject(finding), []))
            away = {abs(position[start] - began): start for start in starts}
            if away and min(away) <= _SAME_STEP:
                beginnings[_subject(finding), away[min(away)]] = finding
        return beginnings

    @cached_property
    def _starts(self) -> dict[str, list[Run]]:
        starts: dict[str, list[Run]] = {}
        for change in self.detected.changes:
            starts.setdefault(_subject(change), []).append(change.runs[1])
        return starts


def _subject(shift: Shift) -> str:
    return shift.id or shift.cause
