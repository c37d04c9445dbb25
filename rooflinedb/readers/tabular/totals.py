"""Tells the rows that sum up other rows from kernels, by their arithmetic.

A total has no shape, and each of its figures is blank or the sum of its column over
the rows beside it. Figures also add up by chance, as 10, 20 and 30 do, so it needs one
more sign: a blank cell, a label for a name, or too many digits for chance.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from decimal import Decimal
from math import prod
from typing import NamedTuple

from rooflinedb.readers.tabular.table import Row, cell_text, spelling
from rooflinedb.text import shorten

_LEAST_ROUNDING, _MOST_ROUNDING = 0.002, 0.02  # as shares of a total
_NO_CHANCE = 5e-5  # kernels' figures add up more closely than this too seldom to matter
_TOTAL = re.compile(r"(grand|sub)?totals?")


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
    def figures(self) -> dict[str, float]:
        """Those that are not blank."""
        named = ((field, getattr(self, field)) for field in self._fields[3:])
        return {field: value for field, value in named if value is not None}


@dataclass
class _Sum:
    """One column over some rows. A figure of one call may count once or for all."""

    cells: int = 0
    plain: float = 0
    by_calls: float = 0

    def error(self, figure: float) -> float:
        return min(abs(figure - self.plain), abs(figure - self.by_calls))


Sums = defaultdict[str, _Sum]


def without_totals(entries: Sequence[Entry]) -> list[Entry]:
    """Leaves out totals and subtotals, below or above their rows, and a last mean."""
    kernels = list(_not_sums(entries))
    if len(kernels) > 2 and _is_mean(kernels[-1], kernels[:-1]):
        kernels.pop()
    kernels = list(_not_sums(kernels[::-1]))[::-1]
    return [entry for entry in kernels if not _is_stale_total(entry)]


def _not_sums(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Holds each row against the rows since the last total, and against all so far."""
    earlier: Sums = defaultdict(_Sum)  # of the groups that have had their total
    group: list[Entry] = []
    group_time, neighbour = 0.0, None
    for entry in entries:
        # A kernel that passes this doubles the sum, so few do, and time stays linear.
        is_large = entry.time > group_time * (1 - _MOST_ROUNDING)
        if neighbour and is_large and not entry.has_shape:
            so_far = _summed(group, deepcopy(earlier))
            spans = [_summed(group), so_far] if earlier else [so_far]
            if any(_sums_up(entry, sums, neighbour) for sums in spans):
                earlier, group, group_time = so_far, [], 0.0
                continue
        group.append(entry)
        group_time, neighbour = group_time + entry.time, entry
        yield entry


def _is_mean(entry: Entry, others: Sequence[Entry]) -> bool:
    if entry.has_shape or not _is_label(entry, others[-1]):
        return False
    means = _summed(others)
    for column in means.values():
        column.plain = column.by_calls = column.plain / column.cells
    return _sums_up(entry, means, others[-1], "mean")


def _summed(entries: Iterable[Entry], start: Sums | None = None) -> Sums:
    sums = start or defaultdict(_Sum)
    for entry in entries:
        for field, figure in entry.figures.items():
            sums[field].cells += 1
            sums[field].plain += figure
            sums[field].by_calls += figure * (entry.calls or 1)
    return sums


def _sums_up(entry: Entry, sums: Sums, neighbour: Entry, how: str = "sum") -> bool:
    """Whether the row adds up, and not by chance. A note tells of any doubt."""
    figures, rows = entry.figures, sums["time"].cells
    errors = {field: sums[field].error(figure) for field, figure in figures.items()}
    if any(errors[field] > _rounding(figures[field], rows) for field in figures):
        return False
    if _says_total(entry) or not entry.name:
        return True
    chance = prod(
        max(errors[field], _last_place(figure) / 2) / figure
        for field, figure in figures.items()
        if figure
    )
    # That two rows are equal is far more common than that several add up.
    is_copy = abs(entry.time - neighbour.time) <= errors["time"]
    signs = (
        any(sums[field].cells == rows and field not in figures for field in sums),
        _is_label(entry, neighbour),
        chance < _NO_CHANCE and not is_copy,
    )
    if sum(signs) > is_copy:
        _note(entry, f"is the {how} of the rows beside it, and was left out")
        return True
    if not is_copy and entry.row is entry.row.table.rows[-1]:
        _note(entry, "may be a total, but was counted; delete it if it is one")
    return False


def _is_stale_total(entry: Entry) -> bool:
    """A row called Total that no longer adds up, since rows were added or deleted."""
    if entry.has_shape or entry.name.islower() or not _says_total(entry):
        return False
    _note(entry, "is not the sum of the other rows, but was left out as a total")
    return True


def _rounding(figure: float, rows: int) -> float:
    """How far a total may be off, if it and its rows are rounded to the same place."""
    rounding = _last_place(figure) * (rows + 1) / 2
    return min(max(rounding, figure * _LEAST_ROUNDING), figure * _MOST_ROUNDING)


def _last_place(figure: float) -> float:
    """What its last digit stands for: 0.01 for 2.25, and 1,000 for 3,000."""
    return 10.0 ** int(Decimal(f"{figure:.9g}").normalize().as_tuple().exponent)


def _says_total(entry: Entry) -> bool:
    """Without a name, any cell may hold the word."""
    texts = [entry.name] if entry.name else map(cell_text, entry.row.cells)
    return any(_TOTAL.fullmatch(spelling(text[:20])) for text in texts)


def _is_label(entry: Entry, neighbour: Entry) -> bool:
    """Words that begin as a sentence does, or in another script, beside a function."""
    return _is_words(entry.name) and not _is_words(neighbour.name)


def _is_words(name: str) -> bool:
    starts_as_sentence = name[:1].isupper() and name[1:2].islower()
    is_prose = starts_as_sentence or not name.isascii() or " " in name
    return is_prose and not re.search(r"_|::|<|[a-z][A-Z\d]", name)


def _note(entry: Entry, finding: str) -> None:
    label = f" ('{shorten(entry.name, 40)}')" if entry.name else ""
    entry.row.table.notes.append(f"Row {entry.row.line}{label} {finding}.")
