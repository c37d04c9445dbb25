"""Tells the rows that sum up other rows from kernels, by their arithmetic.

A total's time is the sum of the rows beside it, it has no shape, and each of its other
figures is blank or such a sum too. Round figures also add up by chance, as 10, 20 and
30 do, so then the row must stand out as well: by a blank cell, or by its label.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from math import isclose
from typing import NamedTuple

from rooflinedb.decimals import BLANKS
from rooflinedb.readers.tabular.table import Row, cell_text, spelling
from rooflinedb.text import shorten

_AMOUNTS = ("calls", "flops", "bytes")
_ARGUMENTS = ("shape", "input_dims", "k")
_ROUNDED, _EXACT = 2e-3, 1e-5  # how far a total may be from the sum, relative to it
_COARSE = 2e-2  # and a labelled last row, whose figures may have few digits
_ROUND_DIGITS = 3  # figures with no more significant digits add up by chance
_TOTAL = re.compile(r"(grand|sub)?totals?")


class Entry(NamedTuple):
    """A row, with the figures that every row is asked for."""

    row: Row
    name: str
    time_us: float  # 0 where it has none
    calls: float

    @property
    def says_total(self) -> bool:
        """Whether the label is Total; without a name, any cell may hold the label."""
        if self.name:
            return _TOTAL.fullmatch(spelling(self.name[:20])) is not None
        texts = (spelling(cell_text(cell)[:20]) for cell in self.row.cells)
        return any(map(_TOTAL.fullmatch, texts))


class _Sums:
    """What a total under some rows could show."""

    def __init__(self) -> None:
        self.rows = 0
        self.plain: dict[str, float] = defaultdict(float)
        self.by_calls: dict[str, float] = defaultdict(float)
        self.filled: dict[str, int] = defaultdict(int)

    def including(self, entries: Sequence[Entry]) -> "_Sums":
        """The sums of these rows and those together."""
        sums = deepcopy(self)
        sums.rows += len(entries)
        for entry in entries:
            for field, value in _figures(entry).items():
                sums.plain[field] += value
                sums.by_calls[field] += value * entry.calls
                sums.filled[field] += 1
        return sums

    def error(self, entry: Entry) -> float:
        """How far the row's worst figure is from the sum of its column."""
        return max(
            min(_error(value, self.plain[field]), _error(value, self.by_calls[field]))
            for field, value in _figures(entry).items()
        )

    def error_of_mean(self, entry: Entry) -> float:
        """How far the row's worst figure is from the mean of its column."""
        return max(
            _error(value * self.filled[field], self.plain[field])
            for field, value in _figures(entry).items()
        )

    def leaves_gap(self, entry: Entry) -> bool:
        """Whether the row is blank in a column that all the others fill."""
        complete = {field for field, rows in self.filled.items() if rows == self.rows}
        return not complete <= _figures(entry).keys()


def without_totals(entries: Sequence[Entry]) -> list[Entry]:
    """Leaves out totals and subtotals, below or above their rows, and a last mean."""
    kernels = list(_not_sums(entries))
    if len(kernels) > 2 and _is_mean(kernels[-1], kernels[:-1]):
        _note(kernels.pop(), "is the mean of the rows above it, and was left out")
    kernels = list(_not_sums(kernels[::-1]))[::-1]
    return [entry for entry in kernels if not _is_stale_total(entry)]


def _not_sums(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Holds each row against the rows since the last total, and against all so far."""
    group: list[Entry] = []
    group_us = all_calls_us = 0.0
    earlier = _Sums()  # the groups that have had their total
    neighbour = None
    for entry in entries:
        is_last = entry is entries[-1]
        is_footer = is_last and neighbour and _reads_as_label(entry, neighbour)
        margin = _COARSE if is_footer else _ROUNDED
        # A kernel that passes this doubles the sum, so few do, and time stays linear.
        if neighbour and entry.time_us > group_us * (1 - margin):
            times = (
                group_us,
                all_calls_us,
                group_us + earlier.plain["time"],
                all_calls_us + earlier.by_calls["time"],
            )
            if any(_error(entry.time_us, us) < margin for us in times):
                so_far = earlier.including(group)
                candidates = [_Sums().including(group)] if earlier.rows else []
                candidates.append(so_far)
                close = (sums for sums in candidates if sums.error(entry) < margin)
                if any(_is_total(entry, sums, neighbour, is_last) for sums in close):
                    earlier, group, group_us, all_calls_us = so_far, [], 0.0, 0.0
                    continue
        group.append(entry)
        group_us += entry.time_us
        all_calls_us += entry.time_us * entry.calls
        neighbour = entry
        yield entry


def _is_total(entry: Entry, sums: _Sums, neighbour: Entry, is_last: bool) -> bool:
    error = sums.error(entry)
    if _has_arguments(entry):
        return False
    if entry.says_total or not entry.name:
        return True
    signs = [sums.leaves_gap(entry), _reads_as_label(entry, neighbour)]
    if error < _EXACT and not _same_but_for_digits(entry, neighbour):
        signs.append(not _is_round(entry.time_us) or (is_last and sums.rows > 2))
    # That two rows are equal is far more common than that several add up.
    if sum(signs) < (2 if sums.rows == 1 else 1):
        if sums.rows > 1 and error < _EXACT and is_last:
            _note(entry, "may be a total, but was counted; delete it if it is one")
        return False
    _note(entry, "is the sum of the rows beside it, and was left out")
    return True


def _is_mean(entry: Entry, others: Sequence[Entry]) -> bool:
    mean_us = sum(other.time_us for other in others) / len(others)
    if _error(entry.time_us, mean_us) > _ROUNDED or _has_arguments(entry):
        return False
    if all(_error(other.time_us, mean_us) < 10 * _ROUNDED for other in others):
        return False  # any further kernel would be the mean of these
    sums = _Sums().including(others)
    stands_out = sums.leaves_gap(entry) or _reads_as_label(entry, others[-1])
    return stands_out and sums.error_of_mean(entry) < _ROUNDED


def _is_stale_total(entry: Entry) -> bool:
    """A row labelled Total that no longer adds up, since rows were added or deleted."""
    if entry.name.islower() or not entry.says_total or _has_arguments(entry):
        return False
    _note(entry, "is not the sum of the other rows, but was left out as a total")
    return True


def _figures(entry: Entry) -> dict[str, float]:
    figures = {field: entry.row.figure(field) for field in _AMOUNTS}
    known = {field: value for field, value in figures.items() if value is not None}
    return known | {"time": entry.time_us}


def _error(value: float, expected: float) -> float:
    return abs(value - expected) / (max(abs(value), abs(expected)) or 1)


def _has_arguments(entry: Entry) -> bool:
    return any(entry.row.text(field).lower() not in BLANKS for field in _ARGUMENTS)


def _reads_as_label(entry: Entry, neighbour: Entry) -> bool:
    """Words that begin as a sentence does, or in another script, beside a function."""
    return _is_words(entry.name) and not _is_words(neighbour.name)


def _is_words(name: str) -> bool:
    starts_as_sentence = name[:1].isupper() and name[1:2].islower()
    is_prose = starts_as_sentence or not name.isascii() or " " in name
    return is_prose and not re.search(r"_|::|<|[a-z][A-Z\d]", name)


def _same_but_for_digits(entry: Entry, neighbour: Entry) -> bool:
    """In a sweep whose size doubles, each row is nearly the sum of those before."""
    return re.sub(r"\d", "", entry.name) == re.sub(r"\d", "", neighbour.name)


def _is_round(value: float) -> bool:
    return isclose(float(f"{value:.{_ROUND_DIGITS}g}"), value)


def _note(entry: Entry, finding: str) -> None:
    label = f" ('{shorten(entry.name, 40)}')" if entry.name else ""
    entry.row.table.notes.append(f"Row {entry.row.line}{label} {finding}.")
