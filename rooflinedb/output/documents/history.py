"""A series over its commits, as `history` prints it."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline.summary import share
from rooflinedb.analysis.series.amounts import Amount, for_equal_work
from rooflinedb.analysis.series.history import History, Mark, Trend
from rooflinedb.formatting import duration, percent
from rooflinedb.output.documents.common import (
    NO_LINKS,
    Links,
    annotation,
    brief,
    kernel_columns,
    metric,
    run_columns,
)
from rooflinedb.output.documents.timeline import MARK_WORDS
from rooflinedb.output.model import Column, Document, Medium, Table, Unit
from rooflinedb.records import Run
from rooflinedb.text import counted

_KERNEL_TREND, _TOTAL_TREND = 24, 40  # characters
_TOTALS = {
    "kernel time": "kernel_time_us",
    "compute-bound": "compute_bound_us",
    "memory-bound": "memory_bound_us",
    "collectives": "collective_time_us",
}
_CSV_TOTALS = (
    "kernel_time_us",
    "compute_bound_us",
    "memory_bound_us",
    "efficiency_pct",
    "accepted",
    "excluded",
)


def history_document(history: History, chosen: bool) -> Document:
    """`chosen` says that the user asked for these kernels, and so wants their runs."""
    runs, amounts = history.runs, history.amounts
    detail = _points(history.kernels[0]) if chosen else runs_table(runs, amounts)
    totals = [] if runs[-1].suite else [_totals(history)]
    return Document(
        title=f"History of {runs[-1].model} on {runs[-1].hardware}",
        answer=[
            span(runs, amounts),
            *unequal_work(runs, amounts),
            *coverage(runs),
            *_ceilings(history),
        ],
        sections=[*totals, _kernels(history), _marks(history.marks), detail],
    )


def history_rows(history: History, chosen: bool) -> list[dict[str, Any]]:
    """One row per run, or per chosen kernel and run, for a CSV file."""

    def about(run: Run) -> dict[str, Any]:
        return {"run": run.label, "commit": run.commit, "date": run.date.isoformat()}

    if not chosen:
        return [
            about(run) | {name: getattr(run, name) for name in _CSV_TOTALS}
            for run in history.runs
        ]
    marks_of = grouped(history.marks, lambda mark: (mark.run, mark.id))
    rows = []
    for trend in history.kernels:
        for (run, kernel), point in zip(trend.present, trend.points, strict=True):
            kinds = [mark.kind for mark in marks_of.get((run.label, kernel.id), [])]
            names = {"id": kernel.id, "op": kernel.op, "shape": kernel.shape}
            rows.append(about(run) | names | point | {"marks": " ".join(kinds)})
    return rows


def span(runs: Sequence[Run], amounts: Sequence[Amount]) -> str:
    """How many runs there are, and where their kernel time went."""
    first, last = runs[0], runs[-1]
    if len(runs) == 1:
        time = duration(last.kernel_time_us)
        return f"One run, {last.label}, with {time} of kernel time."
    dates = counted(len(runs), "run")
    dates += f" from {first.date:%Y-%m-%d} to {last.date:%Y-%m-%d}"
    if last.suite:
        return f"{dates}, of independent benchmarks whose sum means nothing."
    steps = amounts[-1].steps
    subject = "Kernel time" if steps == 1 else "For equal work, kernel time"
    before_us, after_us = first.kernel_time_us, last.kernel_time_us / steps
    change = f" ({percent(share(after_us - before_us, before_us), signed=True)})."
    if any(amount.new_workload for amount in amounts):
        change = ", but the workload or the reports' detail changed on the way."
    times = f"{duration(before_us)} to {duration(after_us)}"
    excluded = "" if last.excluded is None else " The last run is excluded."
    return f"{dates}. {subject} went from {times}{change}{excluded}"


def unequal_work(runs: Sequence[Run], amounts: Sequence[Amount]) -> Iterator[str]:
    """Why the latest run's own total is not the one that the trend shows."""
    last, steps = runs[-1], amounts[-1].steps
    if steps != 1:
        yield (
            f"{last.label} makes {steps:.3g}× the calls of earlier runs, so its "
            f"measured {duration(last.kernel_time_us)} is "
            f"{duration(last.kernel_time_us / steps)} for equal work."
        )


def coverage(runs: Sequence[Run]) -> Iterator[str]:
    """A caveat, where the runs differ in how much of their work is known."""
    shares = [share(run.modelled_time_us, run.kernel_time_us) or 0 for run in runs]
    if max(shares) - min(shares) >= 5:
        yield (
            "The share of the time whose work is known varies between the runs, by up "
            f"to {max(shares) - min(shares):.0f} points. That by itself moves "
            "efficiency and time per bound."
        )


def _ceilings(history: History) -> Iterator[str]:
    moved = (run for trend in history.kernels for run in trend.new_ceilings())
    if run := max(moved, key=Run.place, default=None):
        yield (
            f"{run.label} was stored with other ceilings than the run before it. That "
            "moves efficiency and bounds, and is no change in speed."
        )


def thinned(values: Sequence[float | None], most: int) -> list[float | None]:
    """Evenly spaced, with the first and the last."""
    if len(values) <= most:
        return list(values)
    return [values[round(i * (len(values) - 1) / (most - 1))] for i in range(most)]


def runs_table(
    runs: Sequence[Run], amounts: Sequence[Amount], links: Links = NO_LINKS
) -> Table[Run]:
    """Each run's totals as measured, and for equal work where that differs."""
    steps = {run.id: amount.steps for run, amount in zip(runs, amounts, strict=True)}
    is_scaled = set(steps.values()) != {1}

    def equal_work_us(run: Run) -> float | None:
        return run.kernel_time_us / steps[run.id] if is_scaled else None

    columns: list[Column[Run]] = [
        *run_columns(lambda run: run, links),
        metric("Kernel time", Unit.TIME, "kernel_time_us", essential=True),
        Column("For equal work", Unit.TIME, equal_work_us, essential=True),
        metric("Compute-bound", Unit.TIME, "compute_bound_us", Medium.WIDE),
        metric("Memory-bound", Unit.TIME, "memory_bound_us", Medium.WIDE),
        metric("Efficiency", Unit.PERCENT, "efficiency_pct", shaded=True),
        Column("Note", Unit.NAME, annotation),
        Column(
            "Against the one before",
            Unit.TEXT,
            lambda run: links.comparison(run) and "compare",
            link=links.comparison,
        ),
    ]
    return Table("Runs, newest first", runs[::-1], columns, long=True)


def _totals(history: History) -> Table[Any]:
    def row(title: str, values: Sequence[float | None], unit: Unit) -> list[Any]:
        ends = unit.format(values[0]), unit.format(values[-1])
        return [title, thinned(values, _TOTAL_TREND), *ends]

    rows = []
    for title, name in _TOTALS.items():
        measured = [getattr(run, name) for run in history.runs]
        if any(measured):
            rows.append(
                row(title, for_equal_work(measured, history.amounts), Unit.TIME)
            )
    efficiencies = [run.efficiency_pct for run in history.runs]
    if any(efficiencies):
        rows.append(row("efficiency", efficiencies, Unit.PERCENT))
    columns: list[Column[Any]] = [
        Column("Total", Unit.TEXT, itemgetter(0)),
        Column("Trend", Unit.TREND, itemgetter(1)),
        Column("First", Unit.TEXT, itemgetter(2)),
        Column("Last", Unit.TEXT, itemgetter(3)),
    ]
    is_scaled = any(amount.steps != 1 for amount in history.amounts)
    return Table("Totals, for equal work" if is_scaled else "Totals", rows, columns)


def _kernels(history: History) -> Table[Trend]:
    def per_call(trend: Trend) -> list[float | None] | None:
        has_medians = all(kernel.median_us for _, kernel in trend.present)
        name = "median_us" if has_medians else "mean_us"
        values = [getattr(kernel, name, None) for kernel in trend.kernels]
        return thinned(values, _KERNEL_TREND) if len(values) > 1 else None

    def change(trend: Trend) -> float | None:
        (_, first), *later = trend.present
        return (
            share(trend.latest.mean_us - first.mean_us, first.mean_us)
            if later
            else None
        )

    columns: list[Column[Trend]] = [
        *kernel_columns(lambda trend: trend.latest),
        Column("Time per call", Unit.TREND, per_call),
        metric("Last", Unit.TIME, "latest.mean_us"),
        Column("Change", Unit.CHANGE, change),
    ]
    note = (
        "Change is from a kernel's first run here to its last, noise included. "
        "`rooflinedb changes` measures between levels."
    )
    return Table("Kernels", history.kernels, columns, note=note)


def _marks(marks: Sequence[Mark]) -> Table[Mark]:
    columns: list[Column[Mark]] = [
        metric("Run", Unit.TEXT, "run"),
        Column("Event", Unit.TEXT, lambda mark: MARK_WORDS[mark.kind]),
        *kernel_columns(lambda mark: mark.kernel),
        metric("Detail", Unit.NAME, "detail"),
    ]
    newest = sorted(marks, key=lambda mark: mark.at.place(), reverse=True)
    return Table("Kernel events", newest, columns, long=True)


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
