"""Tells the rows that sum up other rows from kernels, by their arithmetic.

A total has no shape, and each of its figures is blank or the sum of its column over
the rows beside it. Figures also add up by chance, as 10, 20 and 30 do, so it needs one
more sign: a blank cell, a label for a name, or too many digits for chance.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean, median

from rooflinedb.readers.tabular.sums import Entry, Fit, RunningSums
from rooflinedb.readers.tabular.table import cell_text, spelling
from rooflinedb.text import shorten

_NO_CHANCE = 5e-5  # kernels' figures add up more closely than this too seldom to matter
_FOOTER = 6  # the last rows, where a mean and its like may stand
_STATISTICS = (("mean", fmean), ("median", median), ("minimum", min), ("maximum", max))


def without_totals(entries: Sequence[Entry]) -> list[Entry]:
    """Leaves out totals and subtotals, below or above their rows, and a last mean."""
    doubtful: set[int] = set()
    rest = _Pass(doubtful, downwards=True).kernels(entries)
    kernels = _Pass(doubtful, downwards=False).kernels(rest[::-1])[::-1]
    if len(kernels) < len(rest):  # subtotals above their rows hide a total below them
        kernels = _Pass(doubtful, downwards=True).kernels(kernels)
    kernels = [entry for entry in kernels if not _is_stale_total(entry)]
    for entry in kernels:
        if entry.row.line in doubtful or _mentions_total(entry):
            _note(entry, "may be a total, but was counted; delete it if it is one")
    return kernels


class _Pass:
    """Holds each row against the kernels that came before it.

    A reading is a way in which a row adds up, with the signs that it has to spare.
    """

    def __init__(self, doubtful: set[int], downwards: bool) -> None:
        self.downwards = downwards
        self.doubtful = doubtful  # the lines that add up, and are one sign short
        self._kept = RunningSums()
        self._group_start = 0  # how many kernels came before the last total
        self._starts = {0}  # the same for each total so far

    def kernels(self, entries: Sequence[Entry]) -> list[Entry]:
        # A table that is sorted by time has no groups, and only its top is a total.
        is_sorted = not self.downwards and all(
            below.time <= above.time for below, above in pairwise(entries)
        )
        if not self.downwards and entries and _is_words(entries[0].name):
            self._starts.add(1)  # the last row may be the total of all
        for index, entry in enumerate(entries):
            rows_left = len(entries) - 1 - index
            is_in_place = not (is_sorted and rows_left) or _mentions_total(entry)
            is_candidate = index and is_in_place and not entry.has_shape
            spare, how = self._best(entry, rows_left) if is_candidate else (-2, "")
            if spare < 0:
                self._kept.append(entry)
            elif entry.name and not _says_total(entry):
                _note(entry, f"is the {how} of the rows beside it, and was left out")
            if spare == -1:
                self.doubtful.add(entry.row.line)
            if spare >= 0:
                self._group_start = len(self._kept.entries)
            if spare >= -1:
                self._starts.add(len(self._kept.entries))
        return self._kept.entries

    def _best(self, entry: Entry, rows_left: int) -> tuple[int, str]:
        readings = list(self._as_sum(entry))
        if self.downwards and rows_left < _FOOTER:
            follows_total = self._group_start == len(self._kept.entries)
            if follows_total or not rows_left or _is_words(entry.name):
                readings += self._as_statistic(entry, follows_total)
        return max(readings, default=(-2, ""), key=lambda reading: reading[0])

    def _as_sum(self, entry: Entry) -> Iterator[tuple[int, str]]:
        """A group begins at the top or after a total, or else needs a sign more."""
        kept, is_named = self._kept, _mentions_total(entry)
        starts = {0, self._group_start}
        nearest = kept.start_for(entry.time)
        if is_named or nearest in self._starts or _is_label(entry, kept.entries[-1]):
            starts.add(nearest)
        for start in starts - {len(kept.entries)}:
            if fit := kept.as_sum(entry, start):
                spare = self._spare_signs(entry, fit) - (start not in self._starts)
                yield 0 if is_named or not entry.name else spare, "sum"

    def _as_statistic(self, entry: Entry, is_footer: bool) -> Iterator[tuple[int, str]]:
        """To follow a total is a sign here. To agree with one row's digits is none."""
        if len(self._kept.entries) < 2:
            return
        # All but the mean may be the figures of one row, which kernels often repeat.
        if may_be_any := is_footer and _is_words(entry.name):
            yield -1, "spread"  # or any other that is not on our list
        for how, statistic in _STATISTICS if may_be_any else _STATISTICS[:1]:
            if fit := self._kept.as_statistic(entry, statistic):
                yield self._spare_signs(entry, fit._replace(chance=1)) + is_footer, how

    def _spare_signs(self, entry: Entry, fit: Fit) -> int:
        neighbour = self._kept.entries[-1]
        # That two rows are equal is far more common than that several add up.
        is_copy = abs(entry.time - neighbour.time) <= fit.time_error + entry.time * 1e-9
        is_exact = fit.chance < _NO_CHANCE and not is_copy
        return fit.has_gap + _is_label(entry, neighbour) + is_exact - 1 - is_copy


def _is_stale_total(entry: Entry) -> bool:
    """A row called Total that no longer adds up, since rows were added or deleted."""
    if entry.has_shape or entry.name.islower() or not _says_total(entry):
        return False
    _note(entry, "is not the sum of the other rows, but was left out as a total")
    return True


def _says_total(entry: Entry) -> bool:
    return _mentions_total(entry) and any(
        re.fullmatch(r"(grand|sub)?totals?", spelling(text)) for text in _labels(entry)
    )


def _mentions_total(entry: Entry) -> bool:
    """As `attention_total` does, and `total_norm` does not."""
    texts = [] if entry.has_shape else _labels(entry)
    return any(re.search(r"totals?\b", text.lower()) for text in texts)


def _labels(entry: Entry) -> list[str]:
    """Without a name, any cell may hold the label."""
    return [entry.name] if entry.name else list(map(cell_text, entry.row.cells))


def _is_label(entry: Entry, neighbour: Entry) -> bool:
    """Words beside a function's name. `Conv` beside `MaxPool` is one of its kind."""
    is_alike = all(re.fullmatch(r"[A-Z][A-Za-z]*", e.name) for e in (entry, neighbour))
    return _is_words(entry.name) and not _is_words(neighbour.name) and not is_alike


def _is_words(name: str) -> bool:
    """Written as a sentence begins, with spaces, or in another script."""
    starts_as_sentence = name[:1].isupper() and name[1:2].islower()
    is_prose = starts_as_sentence or not name.isascii() or " " in name
    return is_prose and not re.search(r"_|::|<|[a-z][A-Z\d]", name)


def _note(entry: Entry, finding: str) -> None:
    label = f" ('{shorten(entry.name, 40)}')" if entry.name else ""
    entry.row.table.notes.append(f"Row {entry.row.line}{label} {finding}.")
