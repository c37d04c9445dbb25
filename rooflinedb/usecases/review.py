"""Reads all that the site says of one series."""

from collections.abc import Sequence

from rooflinedb.analysis.series.amounts import amounts_in
from rooflinedb.analysis.series.lineages import lineages_in
from rooflinedb.analysis.series.review import Review
from rooflinedb.analysis.series.shifts import Check
from rooflinedb.analysis.series.tracks import Series
from rooflinedb.records import Run
from rooflinedb.settings import Settings
from rooflinedb.store import Store
from rooflinedb.store.analyses import load_analysis
from rooflinedb.usecases.gate import Gate
from rooflinedb.usecases.select import Line
from rooflinedb.usecases.series import StoredSource, changes_among

_RUNS_BEFORE = 10  # that show the level from which a finding rose


def review_of(
    store: Store, line: Line, runs: Sequence[Run], settings: Settings
) -> Review:
    """The gate judges the latest run that is not excluded."""
    source = StoredSource(store)
    with store.reading() as connection:
        latest = load_analysis(connection, runs[-1])
    judged = next((run for run in reversed(runs) if run.excluded is None), None)
    gate = Gate.of(store, line, settings)
    check = gate.judge(judged, None, source) if judged else None
    recent = runs[-_depth(runs, check, settings.depth) :]
    series = Series(recent, source)
    return Review(
        runs=runs,
        recent=recent,
        recent_amounts=amounts_in(series),
        lineages=lineages_in(series),
        detected=changes_among(recent, source, settings.min_change),
        check=check,
        latest=latest,
    )


def _depth(runs: Sequence[Run], check: Check | None, usual: int) -> int:
    """More runs than usual, if that lets the charts show where a finding began."""
    depths = [
        _RUNS_BEFORE + sum(run.place() >= finding.runs[1].place() for run in runs)
        for finding in ((*check.findings, *check.overdue) if check else ())
    ]
    return max([usual, *(depth for depth in depths if depth <= 2 * usual)])
