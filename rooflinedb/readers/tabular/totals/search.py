"""Finds the way to read a table's rows as totals that has the most evidence."""

from collections.abc import Iterator, Sequence
from math import inf, log10
from typing import NamedTuple

from rooflinedb.readers.tabular.totals.looks import KERNEL, PLAIN, Entry
from rooflinedb.readers.tabular.totals.sums import Sums

_GAP = 3  # the digits that it costs to pass over ten rows that are in no group
_MOST_FOOTER_ROWS = 7


class Reading(NamedTuple):
    """Some rows as totals, and the rows that they sum up."""

    evidence: float
    totals: Sequence[Entry] = ()
    summed: Sequence[Entry] = ()


class _Group(NamedTuple):
    """The rows from `start` and their total at `end`, after the groups before them."""

    evidence: float  # of them all
    start: int
    end: int
    before: "_Group | None"

    def up_to(self, row: int) -> float:
        """Real groups follow each other, where chance puts them anywhere."""
        return self.evidence - _GAP * log10(max(row - self.end - 1, 1))


def best_reading(entries: Sequence[Entry]) -> Reading:
    """Of one level of totals, below or above their rows."""
    readings = [Reading(-inf)]
    for rows in (entries, entries[::-1]) if entries else ():
        sums = Sums([entry.figures for entry in rows])
        readings += [*_footers(rows, sums), _groups(rows, sums)]
    return max(readings, key=lambda reading: reading.evidence)


def _groups(rows: Sequence[Entry], sums: Sums) -> Reading:
    """Each row tries a few starts, and goes on from the best reading before them."""
    top = leader = latest = _Group(0, 0, -1, None)
    ending_at: dict[int, _Group] = {}
    leaders = []  # for each row, the best reading of those before it
    for end, entry in enumerate(rows):
        leaders.append(leader)
        if entry.looks == KERNEL:
            continue
        groups = [
            _Group(before.up_to(start) + entry.looks + digits, start, end, before)
            for start in {0, latest.end + 1, *sums.likely_starts(end)}
            if start < end and (digits := sums.as_sum(entry.figures, start, end)) > -inf
            for before in (top, leaders[start], ending_at.get(start - 1, top))
        ]
        if groups:
            latest = ending_at[end] = max(groups, key=lambda group: group.evidence)
            leader = max(leader, latest, key=lambda group: group.up_to(end + 1))
    if not ending_at:
        return Reading(-inf)
    group = max(ending_at.values(), key=lambda group: group.up_to(len(rows)))
    evidence, totals, summed = group.up_to(len(rows)), [], list[Entry]()
    while group.before:
        totals.append(rows[group.end])
        summed += rows[group.start : group.end]
        group = group.before
    return Reading(evidence, totals, summed)


def _footers(rows: Sequence[Entry], sums: Sums) -> Iterator[Reading]:
    """The last rows as the sum, mean and so on of the others: one proves the rest."""
    for end in range(len(rows) - 1, 1, -1)[:_MOST_FOOTER_ROWS]:
        footer = rows[end:]
        if len(footer) > 1 and footer[0].looks <= PLAIN:
            return
        evidence = [
            e.looks
            + max(sums.as_sum(e.figures, 0, end), sums.as_statistic(e.figures, end))
            for e in footer
        ]
        totals = [
            e for e, digits in zip(footer, evidence, strict=True) if digits > -inf
        ]
        yield Reading(max(evidence), totals, rows[:end])
