"""Finds the way to read a table's rows as totals that has the most evidence."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import inf, log10
from typing import NamedTuple

from rooflinedb.readers.tabular.totals.looks import PLAIN, Entry
from rooflinedb.readers.tabular.totals.sums import Sums

# Plain looks cost a total no more than this where it follows another, or repeats its
# only row. Many such totals have few digits to show, and a gap would cost more.
_BESIDE = -0.5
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
        """The evidence, if there is no further group before this row."""
        return self.evidence - _cost_of_gap(row - self.end - 1)


def best_reading(entries: Sequence[Entry]) -> Reading:
    """Of one level of totals, below or above their rows."""
    if all(entry.is_kernel for entry in entries):
        return Reading(-inf)
    sums = Sums([entry.figures for entry in entries])
    below = _groups(entries, sums)
    above = _groups(entries[::-1], Sums([entry.figures for entry in entries[::-1]]))
    chains = (_confirmed(chain, entries, sums) for chain in (below, above))
    return max(*_footers(entries, sums), *chains, key=lambda found: found.evidence)


def _confirmed(groups: Reading, rows: Sequence[Entry], sums: Sums) -> Reading:
    """If groups fill the table, a grand total under it is half of all rows' sum."""
    last, in_groups = rows[-1], [*groups.totals, *groups.summed]
    if not in_groups or len(in_groups) != len(rows) - 1 or last in in_groups:
        return groups
    proof = last.looks + sums.as_half(last.figures, len(rows) - 1)
    return groups._replace(evidence=groups.evidence + max(proof, 0))


def _cost_of_gap(rows: int) -> float:
    """Real groups follow each other, where chance puts them anywhere."""
    return 3 * log10(1 + rows)


def _groups(rows: Sequence[Entry], sums: Sums) -> Reading:
    """A chain of groups, each with its total below it, found in one pass.

    The best chain that ends at a row is that row's group, after the best chain before
    the group's start. Only a few starts and chains are tried, so the time is linear.
    """
    no_chain = best = _Group(0, 0, -1, None)
    best_before: list[_Group] = []
    ending_at: dict[int, _Group] = {}
    after_last_total = 0
    for end, entry in enumerate(rows):
        best_before.append(best)
        if entry.is_kernel:
            continue
        chains = []
        for start in {0, after_last_total, *sums.likely_starts(end)}:
            digits = sums.as_sum(entry.figures, start, end) if start < end else -inf
            if digits == -inf:
                continue
            for chain in (
                no_chain,
                best_before[start],
                ending_at.get(start - 1, no_chain),
            ):
                follows = chain.before is not None and chain.end == start - 1
                is_beside = follows or start == end - 1
                looks = max(entry.looks, _BESIDE) if is_beside else entry.looks
                evidence = chain.up_to(start) + looks + digits
                chains.append(_Group(evidence, start, end, chain))
        if chains:
            ending_at[end] = max(chains, key=lambda chain: chain.evidence)
            best = max(best, ending_at[end], key=lambda chain: chain.up_to(end + 1))
            after_last_total = end + 1
    readings = ((chain.up_to(len(rows)), end) for end, chain in ending_at.items())
    evidence, end = max(readings, default=(-inf, -1))
    groups = list(_links(ending_at.get(end, no_chain)))
    summed = [entry for group in groups for entry in rows[group.start : group.end]]
    return Reading(evidence, [rows[group.end] for group in groups], summed)


def _links(chain: _Group) -> Iterator[_Group]:
    while chain.before:
        yield chain
        chain = chain.before


def _footers(rows: Sequence[Entry], sums: Sums) -> Iterator[Reading]:
    """The last rows as the sum, mean and so on of the rest, each under its own name."""
    uses = Counter(entry.name for entry in rows if entry.name)
    for end in range(len(rows) - 1, 1, -1)[:_MOST_FOOTER_ROWS]:
        footer = rows[end:]
        if any(entry.is_kernel or uses[entry.name] > 1 for entry in footer):
            return
        if 1 < len(footer) < end:  # a total for each category, wherever its rows are
            looks = min(entry.looks for entry in footer)
            yield Reading(looks + sums.as_parts(end), footer, rows[:end])
        agreements = sums.as_statistics([entry.figures for entry in footer], end)
        totals = [e for e, d in zip(footer, agreements, strict=True) if d > -inf]
        if totals and (footer[0] is totals[0] or footer[0].looks > PLAIN):
            looks = totals[0].looks + sum(max(e.looks, _BESIDE) for e in totals[1:])
            digits = sum(digits for digits in agreements if digits > -inf)
            gap = _cost_of_gap(len(footer) - len(totals))
            yield Reading(looks + digits - gap, totals, rows[:end])
