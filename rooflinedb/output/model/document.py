"""The document that holds an answer, its figures and its sections."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rooflinedb.output.model.charts import Chart, KernelMap, TrendChart
from rooflinedb.output.model.tables import Medium, Table
from rooflinedb.output.model.units import Unit


class Figure(NamedTuple):
    """One of the few numbers that a page leads with."""

    label: str
    unit: Unit
    value: Any


class Link(NamedTuple):
    """A way to another page."""

    text: str
    href: str


class Notice(NamedTuple):
    """Something that a page puts in a box of its own, with ways to look into it."""

    kind: str  # regression, suspect, overdue or slower
    text: str
    links: Sequence[Link] = ()


@dataclass(frozen=True, kw_only=True)
class Document:
    """What every medium is made from."""

    title: str
    subtitle: Sequence[str] = ()
    answer: Sequence[str] = ()
    figures: Sequence[Figure] = ()
    warnings: Sequence[str] = ()
    sections: Sequence[Table[Any] | Chart | TrendChart | KernelMap] = ()
    parts: Sequence["Document"] = ()
    # The rest is for pages only.
    links: Sequence[Link] = ()  # up to the pages above this one
    neighbours: Sequence[Link] = ()  # across to the pages beside it
    notices: Sequence[Notice] = ()
    history_href: str | None = None  # a kernel's history, once its id is appended

    def tables_in(self, medium: Medium) -> list[Table[Any]]:
        """The medium's tables that have rows."""
        tables = (section for section in self.sections if isinstance(section, Table))
        return [table for table in tables if table.rows and medium in table.media]

    @property
    def charts(self) -> list[Chart]:
        """The charts that can be drawn as images."""
        return [section for section in self.sections if isinstance(section, Chart)]

    def walk(self) -> Iterator["Document"]:
        """The document, then its parts."""
        yield self
        yield from self.parts
