"""Tables: rows of any type, and columns that say how each medium shows them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Flag, auto
from typing import Any, Generic, TypeVar

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.output.model.units import Unit

T = TypeVar("T")


class Medium(Flag):
    """Where a table or a column appears."""

    BRIEF = auto()  # terminal and Markdown
    PAGE = auto()
    SHEET = auto()
    NARROW = BRIEF | PAGE
    WIDE = PAGE | SHEET
    ALL = BRIEF | PAGE | SHEET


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
