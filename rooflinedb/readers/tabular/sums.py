"""The arithmetic of a table's rows: what they add up to, and whether a row does."""

from bisect import bisect
from collections.abc import Callable, Sequence
from decimal import Decimal
from math import prod
from typing import NamedTuple

from rooflinedb.readers.tabular.table import Row

_LEAST_ROUNDING, _MOST_ROUNDING = 0.002, 0.02  # as shares of a total


class Entry(NamedTuple):
    """A row, with its figures as they are written, in their columns' own units."""

    row: Row
    name: str
    has_shape: bool
    time: float  # 0 where it has none
    calls: float | None
    flops: float | None
    bytes: float | None

    @property
    def figures(self) -> tuple[float | None, ...]:
        """None stands for a blank."""
        return self.time, self.calls, self.flops, self.bytes


class _Column(NamedTuple):
    """One column over some rows. A figure of one call may count once or for all."""

    cells: float = 0
    plain: float = 0
    by_calls: float = 0


class Fit(NamedTuple):
    """How a row agrees with some others."""

    time_error: float
    chance: float  # that unrelated figures would agree to as many digits
    has_gap: bool  # it is blank in a column that they all fill


class RunningSums:
    """Rows with their running sums, so that any last few are added in one step."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._sums = [[_Column()] * 4]

    def append(self, entry: Entry) -> None:
        """Adds a row at the end."""
        self.entries.append(entry)
        columns, calls = zip(self._sums[-1], entry.figures, strict=True), entry.calls
        self._sums.append([_plus(sums, figure, calls) for sums, figure in columns])

    def start_for(self, time: float) -> int:
        """From where the last rows come nearest to this time."""
        before = self._sums[-1][0].plain - time
        above = bisect(self._sums, before, key=lambda sums: sums[0].plain)
        nearest = {max(above - 1, 0), min(above, len(self.entries))}
        return min(nearest, key=lambda i: abs(self._sums[i][0].plain - before))

    def as_sum(self, entry: Entry, start: int) -> Fit | None:
        """Whether the row is the sum of those from `start`, in all or for one call."""
        columns = [
            _Column(*(b - a for a, b in zip(first, last, strict=True)))
            for first, last in zip(self._sums[start], self._sums[-1], strict=True)
        ]
        calls = entry.calls or 1
        expected = [(c.plain, c.by_calls, c.by_calls / calls) for c in columns]
        expected[1] = (columns[1].plain,) * 3  # the calls themselves only add up
        return _fit(entry, expected, [column.cells for column in columns])

    def as_statistic(
        self, entry: Entry, statistic: Callable[[Sequence[float]], float]
    ) -> Fit | None:
        """Whether the row is, say, the mean of them all."""
        columns = zip(*(other.figures for other in self.entries), strict=True)
        filled = [[cell for cell in column if cell is not None] for column in columns]
        expected = [[statistic(cells or [0])] for cells in filled]
        return _fit(entry, expected, list(map(len, filled)))


def _plus(sums: _Column, figure: float | None, calls: float | None) -> _Column:
    if figure is None:
        return sums
    cells, plain, by_calls = sums
    return _Column(cells + 1, plain + figure, by_calls + figure * (calls or 1))


def _fit(
    entry: Entry, expected: Sequence[Sequence[float]], cells: Sequence[float]
) -> Fit | None:
    """Each figure must be blank, or one of those expected of its column."""
    rows, errors = cells[0], []
    for figure, choices in zip(entry.figures, expected, strict=True):
        if figure is not None:
            error = min(abs(figure - choice) for choice in choices)
            if error > figure * _MOST_ROUNDING or error > _rounding(figure, rows):
                return None
            errors.append((figure, error))
    return Fit(
        time_error=errors[0][1],
        chance=prod(max(error, _last_place(f) / 2) / f for f, error in errors if f),
        has_gap=(None, rows) in zip(entry.figures, cells, strict=True),
    )


def _rounding(figure: float, rows: float) -> float:
    """How far a total may be off, if it and its rows are rounded to the same place."""
    return max(_last_place(figure) * (rows + 1) / 2, figure * _LEAST_ROUNDING)


def _last_place(figure: float) -> float:
    """What its last digit stands for: 0.01 for 2.25, and 1,000 for 3,000."""
    return 10.0 ** int(Decimal(f"{figure:.9g}").normalize().as_tuple().exponent)
