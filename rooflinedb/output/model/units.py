"""The kinds of value that a document holds, and how each is written."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial
from typing import Any

from rooflinedb import formatting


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
