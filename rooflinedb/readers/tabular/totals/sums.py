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
        """Its agreement with the sum or the mean of these rows."""
        sums = self._sums(start, end, row[_CALLS] or 1)
        means = ([((c[end] - c[start]) / (end - start), 1)] for c in self._plain)
        beside = self._rows[end - 1]
        # A mean lies among its rows, where a kernel may well lie too.
        return max(_agreement(row, sums, beside), _agreement(row, means, beside) - 1)

    def as_half(self, row: Figures, end: int) -> float:
        """Its agreement with half the sum of the rows before `end`."""
        halves = ([(column[end] / 2, end)] for column in self._plain)
        return _agreement(row, halves, self._rows[end - 1])

    def as_parts(self, end: int) -> float:
        """The agreement of the rows from `end` on, together, with those before."""
        together = [round(c[-1] - c[end], 9) or None for c in self._plain]
        sums = ([(column[end], len(self._rows))] for column in self._plain)
        # Any of several rows may be the first of them, which helps chance.
        return _agreement(together, sums, self._rows[end - 1]) - 1

    def as_statistics(self, rows: Sequence[Figures], end: int) -> list[float]:
        """Each one's agreement with the sum or a statistic of the rows before `end`."""
        others = self._rows[:end]
        columns = map(self._statistics, zip(*others, strict=True))
        statistics = list(zip(*columns, strict=True))
        agreements = []
        for row in rows:
            nearest = _nearest(row, others)
            digits = (_agreement(row, expected, nearest) for expected in statistics)
            agreements.append(max(self.as_sum(row, 0, end), *digits))
        return agreements

    def _sums(self, start: int, end: int, calls: float) -> Iterator[_Expected]:
        rows, terms = end - start, self._plain[_CALLS][end] - self._plain[_CALLS][start]
        for plain, by_calls in zip(self._plain, self._by_calls, strict=True):
            once, each = plain[end] - plain[start], by_calls[end] - by_calls[start]
            yield (once, rows), (each, terms), (each / calls, 1)

    def _statistics(self, column: Figures) -> list[_Expected]:
        weighted = fmean([cell or 0 for cell in column], self._calls[: len(column)])
        cells = [cell for cell in column if cell is not None] or [0]
        geometric = geometric_mean(cells) if all(cells) else 0
        means = fmean(cells), weighted, geometric
        values = *means, median(cells), min(cells), max(cells)
        return [[(value, 1)] for value in values]


def _nearest(row: Figures, others: Iterable[Figures]) -> Figures:
    return min(others, key=lambda other: abs((other[_TIME] or 0) - (row[_TIME] or 0)))


def _agreement(row: Figures, expected: Iterable[_Expected], kernel: Figures) -> float:
    """Each figure should be blank or expected. `kernel` is one of the summed rows."""
    digits = 0.0
    for column, choices in enumerate(expected):
        if (figure := row[column]) is None:
            continue
        term = kernel[column] or figure
        error = min(_rounding_errors(figure, choices, term), default=None)
        if error is None and column == _TIME:
            return -inf
        if error is None:
            digits -= _MISMATCH
        elif column in (_TIME, _CALLS):  # in a sweep of sizes, kernels' work adds up
            digits += _digits(figure, error, term)
    return digits


def _rounding_errors(figure: float, choices: _Expected, term: float) -> Iterator[float]:
    """The differences that rounding explains: half a place for it and for each term."""
    for value, terms in choices:
        if (error := abs(figure - value)) <= figure * _MOST_ROUNDING:
            place = max(_last_place(figure), _last_place(term))
            if error <= place / 2 * (1 + terms):
                yield error


def _digits(figure: float, error: float, term: float) -> float:
    """Kernels are often alike, so digits that it shares with this one do not count."""
    error = max(error, min(_last_place(figure), _last_place(term)) / 2)
    return log10(max(abs(figure - term) / error, 1))


@lru_cache(maxsize=1024)
def _last_place(figure: float) -> float:
    """What its last digit stands for: 0.01 for 2.25, and 1,000 for 3,000."""
    return 10.0 ** int(Decimal(f"{figure:.9g}").normalize().as_tuple().exponent)
