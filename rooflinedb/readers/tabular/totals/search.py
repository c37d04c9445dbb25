"""Finds the rows that have the most evidence of being totals, a level at a time."""

from collections.abc import Iterator, Sequence
from math import inf, log10
from operator import attrgetter
from typing import NamedTuple

from rooflinedb.readers.tabular.totals.entries import LABELLED, Entry
from rooflinedb.readers.tabular.totals.sums import Sums

_MOST_LEVELS = 5
_MOST_FOOTER_ROWS = 7


class Level(NamedTuple):
    """Totals that stand side by side, such as a table's subtotals."""

    evidence: float
    totals: set[Entry]
    outside: set[Entry]  # the other rows that may be totals, and that no total includes


class _Chain(NamedTuple):
    """The rows from `start` and their total at `end`, after the groups before them."""

    evidence: float  # of them all
    start: int
    end: int
    before: "_Chain | None"

    def up_to(self, row: int) -> float:
        """Real groups follow each other, so each gap before this row costs evidence."""
        return self.evidence - 3 * log10(row - self.end)


def levels_of(entries: Sequence[Entry]) -> Iterator[Level]:
    """Each is looked for without the ones before, until all rows are in a total."""
    outside = {entry for entry in entries if entry.may_be_total}
    for _ in range(_MOST_LEVELS):
        if not outside:
            return
        found = _subtotals(entries), _subtotals(entries[::-1]), *_footers(entries)
        level = max(found, key=attrgetter("evidence"))
        if level.evidence < -LABELLED:  # no grand total would make up for it
            return
        outside = outside & level.outside
        yield level._replace(outside=outside)
        entries = [entry for entry in entries if entry not in level.totals]


def _subtotals(rows: Sequence[Entry]) -> Level:
    """The best chain of groups that each have their total below them.

    The best chain that ends at a row is that row's group, after the best chain before
    the group's start. Only a few starts are tried, so the time is linear.
    """
    sums = Sums([entry.figures for entry in rows])
    chains = [_Chain(0, 0, -1, None)]
    best_before = chains[:]  # for each row
    for end, entry in enumerate(rows):
        options = []
        for start in {0, chains[-1].end + 1, *sums.likely_starts(end)}:
            if start >= end or not entry.may_be_total:
                continue
            digits = sums.as_total(entry.figures, start, end)
            if digits > -inf:
                before = best_before[start]
                evidence = before.up_to(start) + entry.looks + digits
                options.append(_Chain(evidence, start, end, before))
        if options:
            chains.append(_best(options, end + 1))
        best_before.append(_best([best_before[end], chains[-1]], end + 1))
    if len(chains) == 1:
        return Level(-inf, set(), set())
    return _level(_best(chains[1:], len(rows)), rows)


def _best(chains: Sequence[_Chain], row: int) -> _Chain:
    return max(chains, key=lambda chain: chain.up_to(row))


def _level(chain: _Chain, rows: Sequence[Entry]) -> Level:
    level = Level(chain.up_to(len(rows)), set(), set(rows))
    while chain.before:
        level.totals.add(rows[chain.end])
        level.outside.difference_update(rows[chain.start : chain.end + 1])
        chain = chain.before
    return level


def _footers(rows: Sequence[Entry]) -> Iterator[Level]:
    """The last rows as the sum, mean, minimum and so on of all the others."""
    sums = Sums([entry.figures for entry in rows])
    for end in range(len(rows) - 1, 1, -1)[:_MOST_FOOTER_ROWS]:
        if not rows[end].may_be_total:
            return
        footer = rows[end:]
        digits = sums.as_statistics([entry.figures for entry in footer], end)
        yield Level(digits + sum(entry.looks for entry in footer), set(footer), set())
