"""How well a row's figures agree with the sum, or a statistic, of other rows."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import accumulate
from math import inf, log10
from operator import mul
from statistics import fmean, geometric_mean, median

Figures = Sequence[float | None]  # time, calls, FLOPs and bytes; None for a blank
_Expected = Iterable[tuple[float, float]]  # values, each with its rounded terms
_TIME, _CALLS = 0, 1
_MOST_ROUNDING = 0.02  # as a share of the total
_MISMATCH = 3  # digits, for each figure but the time that does not add up


class Sums:
    """Rows with their running sums, so that any group of them is added in one step.

    Agreement is counted in digits: 3 is what chance does once in 1,000 times. It is
    minus infinity where the time does not add up.
    """

    def __init__(self, rows: Sequence[Figures]) -> None:
        self._rows = rows
        self._calls = [row[_CALLS] or 1 for row in rows]
        columns = [[cell or 0 for cell in column] for column in zip(*rows, strict=True)]
        self._plain = [[0, *accumulate(column)] for column in columns]
        # A figure of one call may count once, or for each call.
        self._by_calls = [[0, *accumulate(map(mul, c, self._calls))] for c in columns]
        self._by_calls[_CALLS] = self._plain[_CALLS]

    def likely_starts(self, end: int) -> Iterator[int]:
        """Where the groups begin that come closest to the time of the row at `end`."""
        for sums in self._plain[_TIME], self._by_calls[_TIME]:
            above = bisect(sums, sums[end] - (self._rows[end][_TIME] or 0), 1, end)
            yield from (above - 1, above)

    def as_sum(self, row: Figures, start: int, end: int) -> float:
        """Its agreement with the sum of these rows, in all or for one call."""
        expected = self._sums(start, end, row[_CALLS] or 1)
        return _agreement(row, expected, self._rows[end - 1])

    def as_statistic(self, row: Figures, end: int) -> float:
        """Its agreement with a mean, the median or an extreme of those before `end`."""
        rows, time = self._rows[:end], row[_TIME] or 0
        nearest = min(rows, key=lambda other: abs((other[_TIME] or 0) - time))
        return _agreement(row, map(self._statistics, zip(*rows, strict=True)), nearest)

    def _sums(self, start: int, end: int, calls: float) -> Iterator[_Expected]:
        terms = self._plain[_CALLS][end] - self._plain[_CALLS][start]
        for plain, by_calls in zip(self._plain, self._by_calls, strict=True):
            all_calls = by_calls[end] - by_calls[start]
            once = plain[end] - plain[start]
            yield (once, end - start), (all_calls, terms), (all_calls / calls, 1)

    def _statistics(self, column: Figures) -> _Expected:
        weighted = fmean([cell or 0 for cell in column], self._calls[: len(column)])
        cells = [cell for cell in column if cell is not None] or [0]
        geometric = geometric_mean(cells) if all(cells) else 0
        means = fmean(cells), weighted, geometric
        return [(value, 1) for value in (*means, median(cells), min(cells), max(cells))]


def _agreement(row: Figures, expected: Iterable[_Expected], kernel: Figures) -> float:
    """Each figure should be blank, or one that is expected but for rounding.

    Kernels are often alike, so only the digits count that differ from this kernel's.
    """
    digits = 0.0
    for column, choices in enumerate(expected):
        if (figure := row[column]) is None:
            continue
        other = kernel[column] or figure
        errors = [
            error
            for value, terms in choices
            if (error := abs(figure - value)) <= figure * _MOST_ROUNDING
            and error <= max(_last_place(figure), _last_place(other)) * (terms + 1) / 2
        ]
        if not errors and column == _TIME:
            return -inf
        if not errors:
            digits -= _MISMATCH
        elif column in (_TIME, _CALLS):  # in a sweep of sizes, kernels' work adds up
            error = max(min(errors), min(_last_place(figure), _last_place(other)) / 2)
            digits += log10(max(abs(figure - other) / error, 1))
    return digits


@lru_cache(maxsize=1024)
def _last_place(figure: float) -> float:
    """What its last digit stands for: 0.01 for 2.25, and 1,000 for 3,000."""
    return 10.0 ** int(Decimal(f"{figure:.9g}").normalize().as_tuple().exponent)
