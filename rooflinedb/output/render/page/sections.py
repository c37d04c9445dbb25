"""The sections of a page, each with the data that the browser draws it from."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rooflinedb.output.model import (
    Chart,
    Document,
    KernelMap,
    Medium,
    RooflineChart,
    Stacks,
    Table,
    TrendChart,
    Waterfall,
)
from rooflinedb.output.render.page.bars import Bars, bars_of
from rooflinedb.output.render.page.charts import map_data, trend_data
from rooflinedb.output.render.page.roofline import roofline_data
from rooflinedb.output.render.page.tables import table_data
from rooflinedb.text import slug

_MOST_SMALL_COLUMNS = 6


@dataclass(frozen=True)
class Section:
    """One card of a page: bars, a chart, a table, or a chart with its table."""

    id: str
    title: str
    table: Table[Any] | None = None
    chart: Chart | KernelMap | TrendChart | None = None
    bars: Bars | None = None
    data: dict[str, Any] | None = None

    @property
    def is_small(self) -> bool:
        """Whether half the width of a page is enough."""
        if self.data is None or self.table is None:
            return self.bars is not None
        columns = [c for c in self.data["table"]["columns"] if not c.get("extra")]
        is_wide = any(c.get("prose") or c.get("namesKernel") for c in columns)
        return len(columns) <= _MOST_SMALL_COLUMNS and not is_wide


def sections_of(document: Document, place: int, part: str) -> Iterator[Section]:
    """The numbered table joins its chart, and goes where the first of them stood.

    `place` is the document's position on the page. `part` is empty, or a number that
    keeps its parameters in the address apart from the others'.
    """
    sections, tables = document.sections, document.tables_in(Medium.PAGE)
    kernels = next((table for table in tables if table.numbered), None)
    others = [id(table) for table in tables if table is not kernels]
    chart = next(
        (s for s in sections if isinstance(s, RooflineChart | KernelMap)), None
    )
    joined = [s for s in sections if s is kernels or s is chart]
    prefix = f"{part}." if part else ""
    for position, section in enumerate(sections):
        key = f"section-{place}-{position}"
        if kernels and section is joined[0]:
            data = {"type": "explorer", "id": key, "part": part, "prefix": prefix}
            yield _explorer(document, kernels, chart, data)
        elif isinstance(section, Table) and id(section) in others:
            data = {"type": "table", "id": key, "part": part}
            data["prefix"] = f"{prefix}{slug(section.title) or position}."
            embedded = {**data, "table": table_data(section) | {"numbered": False}}
            yield Section(key, section.title, table=section, data=embedded)
        elif isinstance(section, TrendChart):
            embedded = {"type": "trend", "id": key, "chart": trend_data(section)}
            yield Section(key, section.title, chart=section, data=embedded)
        elif isinstance(section, Waterfall | Stacks):
            yield Section(key, section.title, chart=section, bars=bars_of(section))


def _explorer(
    document: Document,
    kernels: Table[Any],
    chart: RooflineChart | KernelMap | None,
    data: dict[str, Any],
) -> Section:
    data = data | {"table": table_data(kernels), "historyHref": document.history_href}
    if isinstance(chart, RooflineChart):
        data["chart"] = roofline_data(chart)
    elif chart:
        data["chart"] = map_data(chart)
    return Section(data["id"], kernels.title, kernels, chart, data=data)
