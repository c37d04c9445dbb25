"""A document: an answer, then its evidence, in no particular medium."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum, Flag, auto
from typing import Any, Generic, NamedTuple, TypeVar

from rooflinedb import formatting
from rooflinedb.analysis.roofline.geometry import Plot

T = TypeVar("T")


class Medium(Flag):
    BRIEF = auto()  # terminal and Markdown
    PAGE = auto()
    SHEET = auto()
    NARROW = BRIEF | PAGE
    WIDE = PAGE | SHEET
    ALL = BRIEF | PAGE | SHEET


class Unit(Enum):
    TEXT = auto()
    NAME = auto()  # text that may be kilobytes long, and is shortened
    COUNT = auto()
    NUMBER = auto()
    TIME = auto()
    DELTA = auto()  # a signed time
    PERCENT = auto()
    CHANGE = auto()  # a signed percentage
    FACTOR = auto()
    TREND = auto()  # a list of numbers, drawn as a sparkline

    @property
    def numeric(self) -> bool:
        return self not in (Unit.TEXT, Unit.NAME, Unit.TREND)

    @property
    def suffix(self) -> str:
        """What a header adds where the cells are bare numbers."""
        if self in (Unit.TIME, Unit.DELTA):
            return " (µs)"
        return " (%)" if self in (Unit.PERCENT, Unit.CHANGE) else ""

    def format(self, value: Any) -> str:
        return formatting.UNKNOWN if value is None else _FORMATS.get(self, str)(value)


def trend_heights(values: Sequence[float | None]) -> list[float | None]:
    """From 0 to 1. The scale spans 10% at least, so that noise looks like noise."""
    known = [value for value in values if value is not None]
    low, high = min(known, default=0), max(known, default=0)
    span = max(high - low, high / 10) or 1
    return [None if v is None else (v - (low + high) / 2) / span + 0.5 for v in values]


def _blocks(values: Sequence[float | None]) -> str:
    # Not 8: a flat series would lie on the edge between two blocks, and flicker.
    heights = trend_heights(values)
    return "".join(
        " " if h is None else "▁▂▃▄▅▆▇█"[min(int(h * 8.5), 7)] for h in heights
    )


_FORMATS: dict[Unit, Callable[[Any], str]] = {
    Unit.COUNT: lambda n: f"{n:,.0f}" if n == int(n) else formatting.number(n),
    Unit.NUMBER: formatting.number,
    Unit.TIME: formatting.duration,
    Unit.DELTA: lambda us: formatting.duration(us, signed=True),
    Unit.PERCENT: formatting.percent,
    Unit.CHANGE: lambda pct: formatting.percent(pct, signed=True),
    Unit.FACTOR: formatting.factor,
    Unit.TREND: _blocks,
}


@dataclass(frozen=True)
class Column(Generic[T]):
    title: str
    unit: Unit
    value: Callable[[T], Any]
    media: Medium = Medium.ALL
    _: KW_ONLY
    facet: bool = False  # a page offers to filter by it
    shaded: bool = False  # a workbook gives it a colour scale; higher is better
    link: Callable[[T], str | None] | None = None
    details: Callable[[T], Mapping[str, str | None]] | None = None  # shown on expanding


@dataclass(frozen=True)
class Table(Generic[T]):
    title: str
    rows: Sequence[T]
    columns: Sequence[Column[T]]
    media: Medium = Medium.ALL
    _: KW_ONLY
    note: str = ""
    numbered: bool = False  # by position, as the chart numbers its points
    long: bool = False  # brief media show only its first rows

    def columns_in(self, medium: Medium) -> list[Column[T]]:
        """Without the columns that have nothing to say."""
        return [
            column
            for column in self.columns
            if medium in column.media
            and any(column.value(row) not in (None, "") for row in self.rows)
        ]


class Dot(NamedTuple):
    """What a roofline chart says about one kernel."""

    number: int  # its row in the numbered table
    category: str
    share: float  # of its run's kernel time, from 0 to 1


@dataclass(frozen=True)
class RooflineChart:
    plot: Plot
    dots: Mapping[tuple[int, str], Dot]  # by side and kernel id
    sides: Sequence[str]
    devices: Sequence[str]
    note: str = ""
    title: str = "Roofline"
    label_all: bool = False


@dataclass(frozen=True)
class Waterfall:
    title: str
    start: tuple[str, float]
    steps: Sequence[tuple[str, float]]
    end: str
    note: str = ""


@dataclass(frozen=True)
class Stacks:
    title: str
    bars: Sequence[tuple[str, Mapping[str, float]]]
    note: str = ""


@dataclass(frozen=True)
class TrendChart:
    title: str
    labels: Sequence[str]
    times: Mapping[str, Sequence[float | None]]
    efficiency: Sequence[float | None]
    events: Mapping[str, Sequence[int]]  # the positions of each kind of event
    note: str = ""


Chart = RooflineChart | Waterfall | Stacks | TrendChart


class Figure(NamedTuple):
    """One of the few numbers that a page leads with."""

    label: str
    unit: Unit
    value: Any


class Link(NamedTuple):
    text: str
    href: str


@dataclass(frozen=True, kw_only=True)
class Document:
    title: str
    subtitle: Sequence[str] = ()
    answer: Sequence[str] = ()
    figures: Sequence[Figure] = ()
    warnings: Sequence[str] = ()
    sections: Sequence[Table[Any] | Chart] = ()
    parts: Sequence["Document"] = ()
    links: Sequence[Link] = ()

    def sections_in(self, medium: Medium) -> list[Table[Any] | Chart]:
        return [
            section
            for section in self.sections
            if (
                section.rows and medium in section.media
                if isinstance(section, Table)
                else medium in Medium.WIDE
            )
        ]

    def tables_in(self, medium: Medium) -> list[Table[Any]]:
        return [
            section
            for section in self.sections_in(medium)
            if isinstance(section, Table)
        ]

    def walk(self) -> Iterator["Document"]:
        yield self
        yield from self.parts
