"""The page of a series: its verdict, its totals over commits, and every kernel."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from rooflinedb.analysis.series.amounts import for_equal_work
from rooflinedb.analysis.series.review import Review, Shift
from rooflinedb.output.documents import verdicts
from rooflinedb.output.documents.common import Links, ceilings_table
from rooflinedb.output.documents.history import (
    coverage,
    runs_table,
    span,
    unequal_work,
)
from rooflinedb.output.documents.lineages import kernel_sections
from rooflinedb.output.documents.run import run_figures
from rooflinedb.output.documents.timeline import run_events, run_points
from rooflinedb.output.model import (
    Column,
    Curve,
    Document,
    Figure,
    Lane,
    Table,
    TrendChart,
    Unit,
)
from rooflinedb.text import counted


def series_document(review: Review, title: str, links: Links) -> Document:
    """Leads with the gate's verdict on the latest run."""
    runs, check, latest = review.runs, review.check, review.latest
    subtitle = [span(runs, review.amounts)]
    verdict = list(verdicts.check_answer(check)) if check else []
    if not (check and check.baseline):  # there is no verdict to lead with
        verdict.insert(0, subtitle.pop())
    if len(review.recent) < len(runs):
        recent = counted(len(review.recent), "run")
        subtitle.append(f"Kernels, changes and equal work cover the last {recent}.")
    return Document(
        title=title,
        subtitle=subtitle,
        answer=[
            *verdict,
            *unequal_work(runs, review.amounts),
            *verdicts.changes_answer(review.changes),
            *coverage(runs),
        ],
        figures=[
            Figure("Verdict", Unit.TEXT, verdicts.verdict_of(check)),
            *run_figures(latest),
        ],
        warnings=[
            *(check.warnings if check else ()),
            *(f"{runs[-1].label}: {note}" for note in latest.warnings),
        ],
        sections=[
            *_findings(review, links),
            *([_trend(review, links)] if runs[1:] and not runs[-1].suite else []),
            *kernel_sections(review, links),
            _changes(review, links),
            runs_table(runs, review.amounts, links),
            ceilings_table([(latest.profile, latest.ceilings)]),
        ],
    )


def _with_comparisons(table: Table[Any], links: Links) -> Table[Any]:
    def href(shift: Shift) -> str | None:
        page = links.comparison(shift.runs[1])
        return f"{page}#kernel={shift.id}" if page and shift.id else page

    column = Column("Details", Unit.TEXT, lambda s: href(s) and "compare", link=href)
    return replace(table, columns=[*table.columns, column])


def _findings(review: Review, links: Links) -> Iterator[Table[Any]]:
    if review.check:
        yield _with_comparisons(verdicts.findings_table(review.check, links), links)
        yield _with_comparisons(verdicts.overdue_table(review.check, links), links)


def _changes(review: Review, links: Links) -> Table[Any]:
    note = (
        "A change is measured between the runs before it and the runs after it, so a "
        "comparison of just two runs can differ a little."
    )
    if review.findings:
        note += " A change that is also a finding has the finding's size."
    columns = verdicts.shift_columns(links)
    table = Table("Lasting changes", review.changes.changes, columns, note=note)
    return _with_comparisons(table, links)


def _trend(review: Review, links: Links) -> TrendChart:
    note = (
        "The axes do not start at zero. Each run's efficiency is against the ceilings "
        "that it was stored with."
    )
    return TrendChart(
        "Trend over commits",
        run_points(review.runs, links),
        list(_lanes(review)),
        run_events(review),
        note,
    )


def _lanes(review: Review) -> Iterator[Lane]:
    runs, amounts = review.runs, review.amounts
    is_scaled = any(amount.steps != 1 for amount in amounts)
    suffix = ", for equal work" if is_scaled else ""

    def times(name: str, colour: str, values: Sequence[float | None]) -> Curve:
        return Curve(name + suffix, colour, for_equal_work(values, amounts))

    measured = [run.kernel_time_us for run in runs]
    kernel_time = [times("Kernel time", "ink", measured)]
    if is_scaled:
        kernel_time.append(Curve("as measured", "rest", measured))
    wall = [run.timeline.total_us if run.timeline else None for run in runs]
    by_bound = [
        times("Compute-bound", "compute", [run.compute_bound_us for run in runs]),
        times("Memory-bound", "memory", [run.memory_bound_us for run in runs]),
    ]
    efficiency = Curve("Efficiency", "colour-0", [run.efficiency_pct for run in runs])
    lanes = [
        Lane(f"Kernel time{suffix}", Unit.TIME, kernel_time),
        Lane(f"Wall time{suffix}", Unit.TIME, [times("Wall time", "colour-1", wall)]),
        Lane(f"Time by bound{suffix}", Unit.TIME, by_bound),
        Lane("Efficiency", Unit.PERCENT, [efficiency]),
    ]
    for lane in lanes:
        if any(value is not None for value in lane.lines[0].values):
            yield lane
