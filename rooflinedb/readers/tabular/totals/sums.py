"""How well a row's figures agree with the sum, or a statistic, of some kernels.

Agreement is counted in digits: 3 is what chance does once in 1,000 times. It is minus
infinity where the time does not add up.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf, log10
from operator import add, sub
from typing import NamedTuple

from rooflinedb.decimals import last_place

Figures = Sequence[float | None]  # time, calls, FLOPs and bytes; None for a blank
Statistic = Callable[[list[float]], float]
_Expected = Iterable[tuple[float, float]]  # values, each with its rounded terms
_TIME, _CALLS = 0, 1
MOST_ROUNDING = 0.02  # as a share of the total
_MISMATCH = 3  # digits, for each figure but the time that does not add up


class Sums(NamedTuple):
    """Some kernels, added up."""

    kernels: int = 0
    # A figure of one call may count once, or for each call.
    once: Sequence[float] = (0, 0, 0, 0)
    per_call: Sequence[float] = (0, 0, 0, 0)
    last: Figures = ()

    @property
    def time(self) -> float:
        """The sum of the column of times."""
        return self.once[_TIME]

    def plus(self, row: Figures) -> "Sums":
        """With one more kernel."""
        cells, calls = [cell or 0 for cell in row], row[_CALLS] or 1
        once = [*map(add, self.once, cells)]
        per_call = [*map(add, self.per_call, [cell * calls for cell in cells])]
        return Sums(self.kernels + 1, once, per_call, row)

    def since(self, first: "Sums") -> "Sums":
        """Without the first kernels."""
        once = [*map(sub, self.once, first.once)]
        per_call = [*map(sub, self.per_call, first.per_call)]
        return Sums(self.kernels - first.kernels, once, per_call, self.last)

    def may_give(self, row: Figures, first: "Sums") -> bool:
        """A quick look at the time since the first kernels. It rules out most rows.

        It must try each value that `as_sum` and `as_mean` expect.
        """
        time, kernels = row[_TIME] or 0, self.kernels - first.kernels
        once = self.once[_TIME] - first.once[_TIME]
        per_call = self.per_call[_TIME] - first.per_call[_TIME]
        calls = self.once[_CALLS] - first.once[_CALLS] or kernels
        means = once / kernels, per_call / calls
        for value in once, per_call, per_call / (row[_CALLS] or 1), *means:
            if abs(time - value) <= time * MOST_ROUNDING:
                return True
        return False

    def as_sum(self, row: Figures) -> float:
        """A row's agreement with their sum."""
        calls, own_calls = self.once[_CALLS] or self.kernels, row[_CALLS] or 1
        sums = (
            [(once, self.kernels), (per_call, calls), (per_call / own_calls, 1)]
            for once, per_call in zip(self.once, self.per_call, strict=True)
        )
        return _agreement(row, sums, self.last)

    def as_mean(self, row: Figures) -> float:
        """A row's agreement with their mean, plain or weighted by calls."""
        calls = self.once[_CALLS] or self.kernels
        means = (
            [(once / self.kernels, 1), (per_call / calls, 1)]
            for once, per_call in zip(self.once, self.per_call, strict=True)
        )
        return _agreement(row, means, self.last)


def as_statistic(
    row: Figures, kernels: Sequence[Figures], statistics: Iterable[Statistic]
) -> float:
    """A row's agreement with any of these statistics of these kernels."""
    time = row[_TIME] or 0
    nearest = min(kernels, key=lambda kernel: abs((kernel[_TIME] or 0) - time))
    columns = [[*filter(None, cells)] for cells in zip(*kernels, strict=True)]
    expected = (([(f(c) if c else 0, 1)] for c in columns) for f in statistics)
    return max(_agreement(row, values, nearest) for values in expected)


def together(rows: Iterable[Figures]) -> Figures:
    """Several rows as one."""
    return [sum(filter(None, cells)) or None for cells in zip(*rows, strict=True)]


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
        if (error := abs(figure - value)) <= figure * MOST_ROUNDING:
            place = max(last_place(figure), last_place(term))
            if error <= place / 2 * (1 + terms):
                yield error


def _digits(figure: float, error: float, term: float) -> float:
    """Kernels are often alike, so digits that it shares with this one do not count."""
    error = max(error, min(last_place(figure), last_place(term)) / 2)
    return log10(max(abs(figure - term) / error, 1))
