"""A document: an answer, then its evidence, in no particular medium."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum, Flag, auto
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from rooflinedb import formatting
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.roofline.geometry import Line, Plot
from rooflinedb.text import shorten

if TYPE_CHECKING:  # it loads NumPy
    from rooflinedb.analysis.series.lineages import Lineage

T = TypeVar("T")

_PALETTE_SIZE = 6
# These keep their colour from chart to chart.
_USUAL_CATEGORIES = ("GEMM", "elementwise", "SDPA_fwd")


class Medium(Flag):
    """Where a table or a column appears."""

    BRIEF = auto()  # terminal and Markdown
    PAGE = auto()
    SHEET = auto()
    NARROW = BRIEF | PAGE
    WIDE = PAGE | SHEET
    ALL = BRIEF | PAGE | SHEET


class Unit(Enum):
    """What kind of value a cell holds, which decides how it is written."""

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
        """Whether the values are single numbers."""
        return self not in (Unit.TEXT, Unit.NAME, Unit.TREND)

    @property
    def suffix(self) -> str:
        """What a header adds where the cells are bare numbers."""
        if self in (Unit.TIME, Unit.DELTA):
            return " (µs)"
        return " (%)" if self in (Unit.PERCENT, Unit.CHANGE) else ""

    def format(self, value: Any) -> str:
        """The value as people read it. templates/scripts/format.js does the same."""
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


def _count(count: float) -> str:
    return f"{count:,.0f}" if count == int(count) else formatting.number(count)


_FORMATS: dict[Unit, Callable[[Any], str]] = {
    Unit.COUNT: _count,
    Unit.NUMBER: formatting.number,
    Unit.TIME: formatting.duration,
    Unit.DELTA: partial(formatting.duration, signed=True),
    Unit.PERCENT: formatting.percent,
    Unit.CHANGE: partial(formatting.percent, signed=True),
    Unit.FACTOR: formatting.factor,
    Unit.TREND: _blocks,
}


class Ranked(str):
    """Text that a page sorts by a number, as `12.5% → 40.1%` sorts by 40.1."""

    rank: float | None

    def __new__(cls, text: str, rank: float | None) -> "Ranked":
        ranked = super().__new__(cls, text)
        ranked.rank = rank
        return ranked


@dataclass(frozen=True)
class Column(Generic[T]):
    """One value of every row. A page shows as many columns as fit, from the left."""

    title: str
    unit: Unit
    value: Callable[[T], Any]
    media: Medium = Medium.ALL
    _: KW_ONLY
    facet: bool = False  # a page offers to filter by it
    shaded: bool = False  # it gets a colour scale or a bar; higher is better
    essential: bool = False  # a page keeps it on the narrowest screen
    extra: bool = False  # a page shows it only on request, and in an opened row
    beneath: bool = False  # on a phone it goes under the column before it
    summed: bool = False  # a page adds it up over the rows that a filter leaves
    link: Callable[[T], str | None] | None = None
    details: Callable[[T], Mapping[str, str | None]] | None = None  # in an opened row
    kernels: Callable[[T], Sequence[Kernel]] | None = None  # that the cell names


@dataclass(frozen=True)
class Table(Generic[T]):
    """Rows of any type, and the columns that read them."""

    title: str
    rows: Sequence[T]
    columns: Sequence[Column[T]]
    media: Medium = Medium.ALL
    _: KW_ONLY
    note: str = ""
    numbered: bool = False  # the document's kernels, as its chart numbers them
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
    """Kernels as dots under their roofs. A page joins it to the numbered table."""

    plot: Plot
    dots: Mapping[tuple[int, str], Dot]  # by side and kernel id
    sides: Sequence[str]
    devices: Sequence[str]
    note: str = ""
    title: str = "Roofline"
    label_all: bool = False

    @cached_property
    def by_level(self) -> bool:
        """Whether a kernel has a dot for each memory level, which then colours it."""
        return any(point.level != "hbm" for point in self.plot.points)

    @cached_property
    def colours(self) -> dict[str, int]:
        """The place in the palette of each level, or of the heaviest categories."""
        if self.by_level:
            return {"HBM": 0, "L2": 1, "L1": 2}
        weights: Counter[str] = Counter()
        for point in self.plot.points:
            dot = self.dots[point.side, point.id]
            weights[dot.category] += round(dot.share * 1e6)
        heaviest = [name for name, _ in weights.most_common(_PALETTE_SIZE)]
        usual = {n: i for i, n in enumerate(_USUAL_CATEGORIES) if n in heaviest}
        spare = (i for i in range(_PALETTE_SIZE) if i not in usual.values())
        return {n: usual[n] if n in usual else next(spare) for n in heaviest}

    @property
    def two_sets_of_roofs(self) -> bool:
        """Whether the two sides have different ceilings."""
        return any(line.side for line in self.plot.lines)

    def device_of(self, line: Line) -> str:
        """What goes before a roof's name, where the sides have roofs of their own."""
        if not self.two_sets_of_roofs:
            return ""
        differ = len(set(self.devices)) > 1
        names = self.devices if differ else ("baseline", "candidate")
        return f"{shorten(names[line.side], 16)} "


@dataclass(frozen=True)
class Waterfall:
    """The changes that lead from one time to another."""

    title: str
    start: tuple[str, float]
    steps: Sequence[tuple[str, float]]
    end: str
    note: str = ""


@dataclass(frozen=True)
class Stacks:
    """Times as bars, each split into the same parts."""

    title: str
    bars: Sequence[tuple[str, Mapping[str, float]]]
    note: str = ""


Chart = RooflineChart | Waterfall | Stacks


class RunPoint(NamedTuple):
    """A run on the axis of a chart over commits, and where it leads."""

    label: str
    date: str
    href: str | None
    commit: str | None
    commit_href: str | None
    commits: str | None  # since the run before
    commits_href: str | None
    comparison_href: str | None


class Event(NamedTuple):
    """Something that a chart over commits marks at a run."""

    run: int  # its position
    kind: str
    label: str  # on the chart
    text: str


class Curve(NamedTuple):
    """A value for each run."""

    name: str
    colour: str  # a class of templates/styles/theme.css
    values: Sequence[float | None]


class Lane(NamedTuple):
    """Curves that share an axis of values."""

    title: str
    unit: Unit
    lines: Sequence[Curve]


@dataclass(frozen=True)
class TrendChart:
    """Totals over commits. Only a page draws it."""

    title: str
    runs: Sequence[RunPoint]
    lanes: Sequence[Lane]
    events: Sequence[Event]
    note: str = ""


@dataclass(frozen=True)
class KernelMap:
    """Each row of the numbered table over commits. Only a page draws it."""

    title: str
    runs: Sequence[RunPoint]
    lineages: Sequence["Lineage"]
    events: Sequence[Sequence[Event]]
    note: str = ""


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

    kind: str  # regression, suspect or slower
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
