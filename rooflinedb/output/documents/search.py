"""Where a shape or an op runs, and where it runs best."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from rooflinedb.analysis.compare.search import Hit, Search
from rooflinedb.formatting import duration, factor, percent
from rooflinedb.output.documents.common import (
    NO_LINKS,
    Links,
    brief,
    kernel_columns,
    metric,
    series_name,
)
from rooflinedb.output.model import Column, Document, Medium, Table, Unit
from rooflinedb.text import counted


def search_document(found: Search, links: Links = NO_LINKS) -> Document:
    """The best place for the heaviest work, then every kernel that was found."""
    return Document(
        title="Kernels across runs",
        answer=list(_answer(found)),
        sections=[_table(found, links)],
    )


def _answer(found: Search) -> Iterator[str]:
    searched = counted(found.runs_searched, "run")
    if not found:
        yield f"No kernel in {searched} has {found.wanted or 'been stored'}."
        return
    shared = [group for group in found.groups if len({hit.run.id for hit in group}) > 1]
    yield _best(shared[0]) if shared else _only(found.groups[0][0])
    runs = len({hit.run.id for hit in found})
    yield f"Found {counted(len(found), 'kernel')} in {runs} of {searched}."


def _best(group: Sequence[Hit]) -> str:
    best, worst = group[0], group[-1]
    slower = worst.kernel.mean_us / best.kernel.mean_us if best.kernel.mean_us else None
    return (
        f"{brief(best.kernel)} runs fastest in {best.run.name}: {_speed(best)}. It is "
        f"slowest in {worst.run.name}, at {factor(slower)} that time."
    )


def _only(hit: Hit) -> str:
    return f"{brief(hit.kernel)} runs only in {hit.run.name}: {_speed(hit)}."


def _speed(hit: Hit) -> str:
    words, efficiency = (
        f"{duration(hit.kernel.mean_us)} a call",
        hit.kernel.efficiency_pct,
    )
    return (
        words if efficiency is None else f"{words}, {percent(efficiency)} of its roof"
    )


def _table(found: Search, links: Links) -> Table[Hit]:
    best_us = {
        id(hit): group[0].kernel.mean_us
        for group in found.groups
        if group[1:]
        for hit in group
    }
    several_of_a_series = len({hit.run.id for hit in found}) > len(
        {series_name(hit.run) for hit in found}
    )

    def against_best(hit: Hit) -> float | None:
        fastest_us = best_us.get(id(hit))
        return hit.kernel.mean_us / fastest_us if fastest_us else None

    op, shape = kernel_columns(attrgetter("kernel"))
    wide = Medium.WIDE
    one_op = len({hit.kernel.op for hit in found}) == 1
    one_shape = len({hit.kernel.shape for hit in found}) == 1
    columns: list[Column[Hit]] = [
        replace(
            op,
            link=lambda hit: links.kernel(hit.run, hit.kernel),
            media=wide if one_op else Medium.ALL,
        ),
        replace(shape, media=wide if one_shape else Medium.ALL),
        Column(
            "Series",
            Unit.NAME,
            lambda hit: series_name(hit.run),
            facet=True,
            essential=True,
        ),
        metric(
            "Run",
            Unit.NAME,
            "run.label",
            Medium.ALL if several_of_a_series else wide,
            link=lambda hit: links.run(hit.run),
            extra=not several_of_a_series,
        ),
        metric("Per call", Unit.TIME, "kernel.mean_us", essential=True),
        Column("× best", Unit.FACTOR, against_best),
        metric("Efficiency", Unit.PERCENT, "kernel.efficiency_pct", shaded=True),
        metric("Limiter", Unit.TEXT, "kernel.limiter", facet=True),
        Column("GPU kernel", Unit.NAME, lambda hit: "; ".join(hit.kernel.gpu_kernels)),
        metric("Calls", Unit.COUNT, "kernel.calls", wide),
        metric("Time", Unit.TIME, "kernel.total_us", wide),
        metric("Id", Unit.TEXT, "kernel.id", Medium.SHEET),
    ]
    note = (
        "Kernels that do the same work stand together, the fastest first. Each "
        "efficiency is against its own device's roof, so compare the times."
    )
    return Table("Kernels", found.rows, columns, note=note, long=True)
