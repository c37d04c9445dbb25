"""Which kernels changed their bound, at which commit, and why."""

from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter

from rooflinedb.analysis.series.bounds import BoundChange, Bounds
from rooflinedb.formatting import number, percent
from rooflinedb.output.documents.common import (
    NO_LINKS,
    Links,
    arrow,
    brief,
    date_of,
    kernel_columns,
    metric,
    series_name,
    short_commit,
)
from rooflinedb.output.model import Column, Document, Medium, Table, Unit
from rooflinedb.text import counted

_CAUSES = {
    "shape": "a new shape",
    "precision": "a new precision",
    "shape and precision": "a new shape and precision",
    "scalars": "other scalar arguments",
    "ceilings": "a new profile",
    "FLOP model": "a new work model",
    "measured work": "other measured work",
}


def bounds_document(found: Bounds, links: Links = NO_LINKS) -> Document:
    """The latest change of bound, then all of them."""
    return Document(
        title="Changes of bound",
        answer=list(_answer(found)),
        sections=[_table(found, links)],
    )


def _answer(found: Bounds) -> Iterator[str]:
    runs = counted(found.runs_searched, "run")
    if found:
        latest = found[0]
        commit = f" (commit {short_commit(latest.run)})" if latest.run.commit else ""
        yield (
            f"{brief(latest.kernel)} went from {latest.before}-bound to "
            f"{latest.after}-bound in {latest.run.name}{commit}, through "
            f"{_cause(latest)}."
        )
        changes = counted(len(found), "change")
        yield f"That is the latest of {changes} of bound in {runs}."
    elif found.has_history:
        yield f"No kernel changed its bound in {runs}."
    else:
        yield "There is nothing to compare: that takes two runs of one series."
    if found.hovering:
        yield (
            f"Left out: {counted(found.hovering, 'kernel')} that crossed the ridge "
            "but stayed within 10% of it."
        )


def _cause(change: BoundChange) -> str:
    return _CAUSES[change.cause or ""]


def _table(found: Bounds, links: Links) -> Table[BoundChange]:
    def earlier_shape(change: BoundChange) -> str | None:
        return change.old.shape if change.old.shape != change.shape else None

    op, shape = kernel_columns(attrgetter("kernel"))
    wide = Medium.WIDE
    one_series = len({series_name(change.run) for change in found}) == 1
    columns: list[Column[BoundChange]] = [
        replace(op, link=lambda c: links.kernel(c.run, c.kernel)),
        shape,
        metric("Now bound by", Unit.TEXT, "after", facet=True, essential=True),
        Column("Cause", Unit.TEXT, lambda c: _cause(c).removeprefix("a "), facet=True),
        Column(
            "Series",
            Unit.NAME,
            lambda c: series_name(c.run),
            wide if one_series else Medium.ALL,
            facet=True,
        ),
        metric(
            "Since",
            Unit.NAME,
            "run.label",
            link=lambda c: links.run(c.run),
            essential=True,
        ),
        Column(
            "Commit",
            Unit.TEXT,
            lambda c: short_commit(c.run),
            link=lambda c: links.commits(c.earlier, c.run),
        ),
        Column("Date (UTC)", Unit.TEXT, lambda c: date_of(c.run), wide),
        Column("Shape before", Unit.NAME, earlier_shape, wide),
        Column(
            "FLOP/byte",
            Unit.TEXT,
            lambda c: arrow(c.old.intensity, c.kernel.intensity, number),
            wide,
        ),
        Column(
            "Ridge",
            Unit.TEXT,
            lambda c: arrow(c.old.ai_ridge_maf, c.kernel.ai_ridge_maf, number),
            wide,
        ),
        Column(
            "Efficiency",
            Unit.TEXT,
            lambda c: arrow(c.old.efficiency_pct, c.kernel.efficiency_pct, percent),
            wide,
        ),
        metric("Time", Unit.TIME, "kernel.total_us", wide),
        metric("Id", Unit.TEXT, "id", Medium.SHEET),
    ]
    return Table("Changes, newest first", found.rows, columns, long=True)
