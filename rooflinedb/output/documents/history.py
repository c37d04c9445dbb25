"""A series over its commits, for the terminal and as a page of the site."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline.summary import share
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.analysis.series.history import History, Mark, Trend
from rooflinedb.analysis.series.shifts import Changes, Check
from rooflinedb.formatting import duration, percent
from rooflinedb.output.documents import verdicts
from rooflinedb.output.documents.common import (
    NO_LINKS,
    Links,
    annotation,
    arrow,
    brief,
    ceilings_table,
    kernel_columns,
    metric,
    run_columns,
)
from rooflinedb.output.documents.run import run_figures
from rooflinedb.output.model import (
    Column,
    Document,
    Figure,
    Medium,
    Table,
    TrendChart,
    Unit,
)
from rooflinedb.records import Run
from rooflinedb.text import counted

_TERMINAL_TREND = 24
_PAGE_MARKS = 300


def history_document(history: History, chosen: bool) -> Document:
    """`chosen` says that the user asked for these kernels, and so wants their runs."""
    runs = history.runs
    detail = [_points(history.kernels[0])] if chosen else [_runs(runs, NO_LINKS)]
    return Document(
        title=f"History of {runs[-1].model} on {runs[-1].hardware}",
        answer=[_span(runs), *_coverage(runs)],
        sections=[
            _totals(runs),
            _kernels(history, _TERMINAL_TREND),
            _marks(history.marks, NO_LINKS),
            *detail,
        ],
    )


def series_document(
    runs: Sequence[Run],
    latest: RunAnalysis,
    history: History,
    changes: Changes,
    check: Check | None,
    links: Links,
    steps: Links,
) -> Document:
    """`steps` leads to each run's comparison with the one before."""
    last = runs[-1]
    position = {run.id: index for index, run in enumerate(runs)}
    chart = TrendChart(
        "Trend over commits",
        labels=[run.label for run in runs],
        times={
            "kernel time": [run.kernel_time_us for run in runs],
            "compute-bound": [run.compute_bound_us for run in runs],
            "memory-bound": [run.memory_bound_us for run in runs],
        },
        efficiency=[run.efficiency_pct for run in runs],
        events={
            "lasting change": sorted(
                {position[change.runs[1].id] for change in changes.changes}
            ),
            "accepted": [i for i, run in enumerate(runs) if run.accepted is not None],
            "excluded": [i for i, run in enumerate(runs) if run.excluded is not None],
        },
        note=(
            "Each run's efficiency is against the ceilings that it was stored with. "
            "The latest run's are listed below."
        ),
    )
    covered = f"Kernels and changes cover the last {counted(len(history.runs), 'run')}."
    return Document(
        title=f"{last.model} on {last.hardware}",
        subtitle=[
            _span(runs) + (f" {covered}" if len(history.runs) < len(runs) else "")
        ],
        answer=[
            *(verdicts.check_answer(check) if check else ()),
            *verdicts.changes_answer(changes),
            *_coverage(runs),
        ],
        figures=[
            Figure("Verdict", Unit.TEXT, verdicts.verdict_of(check)),
            *run_figures(latest),
        ],
        warnings=[f"{last.label}: {note}" for note in latest.warnings],
        sections=[
            *([chart] if len(runs) > 1 else []),
            *([verdicts.findings_table(check, links)] if check else []),
            Table("Lasting changes", changes.changes, verdicts.shift_columns(links)),
            _kernels(history, len(history.runs)),
            _marks(history.marks, links, _PAGE_MARKS),
            _runs(runs, links, steps),
            ceilings_table([(latest.profile, latest.ceilings)]),
        ],
    )


def history_rows(history: History, chosen: bool) -> list[dict[str, Any]]:
    """One row per run, or per chosen kernel and run, for a CSV file."""

    def about(run: Run) -> dict[str, Any]:
        return {"run": run.label, "commit": run.commit, "date": run.date.isoformat()}

    totals = (
        "kernel_time_us",
        "compute_bound_us",
        "memory_bound_us",
        "efficiency_pct",
        "accepted",
        "excluded",
    )
    if not chosen:
        return [
            about(run) | {name: getattr(run, name) for name in totals}
            for run in history.runs
        ]
    marks = grouped(history.marks, lambda mark: (mark.run, mark.id))
    return [
        about(run)
        | {"id": kernel.id, "op": kernel.op, "shape": kernel.shape, **point}
        | {
            "marks": " ".join(
                mark.kind for mark in marks.get((run.label, kernel.id), [])
            )
        }
        for trend in history.kernels
        for (run, kernel), point in zip(trend.present, trend.points, strict=True)
    ]


def _span(runs: Sequence[Run]) -> str:
    first, last = runs[0], runs[-1]
    if len(runs) == 1:
        return (
            f"One run, {last.label}, with {duration(last.kernel_time_us)} of kernel "
            "time."
        )
    return (
        f"{counted(len(runs), 'run')} from {first.date:%Y-%m-%d} to "
        f"{last.date:%Y-%m-%d}. Kernel time went from "
        f"{duration(first.kernel_time_us)} to {duration(last.kernel_time_us)}."
    )


def _coverage(runs: Sequence[Run]) -> list[str]:
    shares = [share(run.modelled_time_us, run.kernel_time_us) or 0 for run in runs]
    if max(shares) - min(shares) < 5:
        return []
    return [
        f"The modelled share of the time varies from {percent(min(shares))} to "
        f"{percent(max(shares))}, which by itself moves efficiency and time per bound."
    ]


def _thinned(values: Sequence[float | None], most: int) -> list[float | None]:
    """Evenly spaced, with the first and the last."""
    if len(values) <= most:
        return list(values)
    return [values[round(i * (len(values) - 1) / (most - 1))] for i in range(most)]


def _totals(runs: Sequence[Run]) -> Table[Any]:
    quantities = {
        "kernel time": ("kernel_time_us", duration),
        "compute-bound": ("compute_bound_us", duration),
        "memory-bound": ("memory_bound_us", duration),
        "collectives": ("collective_time_us", duration),
        "efficiency": ("efficiency_pct", percent),
    }
    rows = [
        (
            title,
            _thinned(values, 2 * _TERMINAL_TREND - 8),
            form(values[0]),
            form(values[-1]),
        )
        for title, (name, form) in quantities.items()
        if any(values := [getattr(run, name) for run in runs])
    ]
    titles = {
        "Total": Unit.TEXT,
        "Trend": Unit.TREND,
        "First": Unit.TEXT,
        "Last": Unit.TEXT,
    }
    return Table(
        "Totals",
        rows,
        [Column(t, unit, itemgetter(i)) for i, (t, unit) in enumerate(titles.items())],
    )


def _kernels(history: History, width: int) -> Table[Trend]:
    def per_call(trend: Trend) -> list[float | None] | None:
        values = [
            kernel.median_us or kernel.mean_us if kernel else None
            for kernel in trend.kernels
        ]
        return _thinned(values, width) if len(values) > 1 else None

    def change(trend: Trend) -> float | None:
        first = trend.present[0][1]
        return (
            share(trend.latest.mean_us - first.mean_us, first.mean_us)
            if trend.present[1:]
            else None
        )

    def efficiency(trend: Trend) -> str | None:
        first = trend.present[0][1]
        return arrow(first.efficiency_pct, trend.latest.efficiency_pct, percent)

    wide = Medium.WIDE
    columns: list[Column[Trend]] = [
        *kernel_columns(lambda trend: trend.latest),
        Column("Time per call", Unit.TREND, per_call),
        Column("Last", Unit.TIME, lambda trend: trend.latest.mean_us),
        Column("Change", Unit.CHANGE, change),
        Column("Time", Unit.TIME, lambda trend: trend.latest.total_us, wide),
        Column(
            "Bound",
            Unit.TEXT,
            lambda t: arrow(t.present[0][1].bound_type, t.latest.bound_type),
            wide,
            facet=True,
        ),
        Column("Efficiency", Unit.TEXT, efficiency, wide),
    ]
    return Table(
        "Kernels",
        history.kernels,
        columns,
        note="Change is from a kernel's first run here to its last.",
    )


def _marks(marks: Sequence[Mark], links: Links, most: int | None = None) -> Table[Mark]:
    columns: list[Column[Mark]] = [
        metric("Run", Unit.TEXT, "run", link=lambda mark: links.run(mark.at)),
        metric("Event", Unit.TEXT, "kind", facet=True),
        *kernel_columns(lambda mark: mark.kernel),
        metric("Detail", Unit.NAME, "detail"),
    ]
    newest = sorted(marks, key=lambda mark: mark.at.place(), reverse=True)
    note = f"The newest {most} of {len(marks):,}." if most and len(marks) > most else ""
    return Table("Kernel events", newest[:most], columns, long=True, note=note)


def _runs(runs: Sequence[Run], links: Links, steps: Links = NO_LINKS) -> Table[Run]:
    columns: list[Column[Run]] = [
        *run_columns(lambda run: run, links),
        metric("Kernel time", Unit.TIME, "kernel_time_us"),
        metric("Compute-bound", Unit.TIME, "compute_bound_us", Medium.WIDE),
        metric("Memory-bound", Unit.TIME, "memory_bound_us", Medium.WIDE),
        metric("Efficiency", Unit.PERCENT, "efficiency_pct"),
        Column("Note", Unit.NAME, annotation),
        Column(
            "Against the one before",
            Unit.TEXT,
            lambda run: steps.run(run) and "compare",
            link=steps.run,
        ),
    ]
    return Table("Runs, newest first", runs[::-1], columns, long=True)


def _points(trend: Trend) -> Table[Any]:
    columns: list[Column[Any]] = [
        *run_columns(itemgetter(0), NO_LINKS)[:2],
        Column("Calls", Unit.COUNT, lambda row: row[1].calls),
        Column("Time", Unit.TIME, lambda row: row[1].total_us),
        Column("Per call", Unit.TIME, lambda row: row[1].mean_us),
        Column("Bound", Unit.TEXT, lambda row: row[1].bound_type),
        Column("Efficiency", Unit.PERCENT, lambda row: row[1].efficiency_pct),
    ]
    return Table(
        f"{brief(trend.latest)}, newest first", trend.present[::-1], columns, long=True
    )
