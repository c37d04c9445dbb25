"""Finds the way to read a table's rows as totals that has the most evidence.

A row may add up by chance, and only later rows show it. So this is a beam search: the
few best readings are carried from row to row.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from heapq import nlargest
from itertools import takewhile
from statistics import geometric_mean, median

from rooflinedb.readers.tabular.totals.looks import Entry
from rooflinedb.readers.tabular.totals.reading import NO_ROWS, Reading
from rooflinedb.readers.tabular.totals.sums import Statistic, as_statistic, together

_MOST_READINGS = 16
_MOST_STEPS = 2000  # readings times rows: in a long table, fewer are carried
_HOPELESS = 8  # digits behind the best reading
_MOST_FOOTER_ROWS = 12
_CERTAIN = 3  # digits for the totals so far
_MOST_LEVELS = 6  # of kernels, their subtotals, and so on up to a grand total


def best_reading(rows: Sequence[Entry]) -> Reading:
    """Totals stand below or above their rows, and a grand total may stand anywhere."""
    readings = (reading for reading in _readings(rows) if reading.has_totals)
    return max(readings, key=Reading.final_evidence, default=NO_ROWS)


def _readings(rows: Sequence[Entry]) -> Iterator[Reading]:
    """Downwards and upwards, and each again with the longest row moved to the end."""
    longest = max(rows, key=lambda entry: entry.time)
    may_be_total = longest.time * _MOST_LEVELS > sum(entry.time for entry in rows)
    for in_order, footer in (rows, _footer(rows)), (rows[::-1], []):
        yield from _scan(in_order, footer)
        if may_be_total and not longest.is_kernel and longest is not in_order[-1]:
            for rest in _scan([e for e in in_order if e is not longest], footer):
                yield from _as_total(longest, rest, NO_ROWS)


def _footer(rows: Sequence[Entry]) -> list[Entry]:
    """The last rows, as far as each has a name of its own and may be no kernel."""
    uses = Counter(entry.name for entry in rows if entry.name)
    last = reversed(rows[-_MOST_FOOTER_ROWS:])
    return list(takewhile(lambda e: not e.is_kernel and uses[e.name] < 2, last))


def _scan(rows: Sequence[Entry], footer: Collection[Entry]) -> list[Reading]:
    """The reading without totals, which a grand total needs, and the best others."""
    width = min(_MOST_READINGS, 2 + _MOST_STEPS // len(rows))
    beam = [NO_ROWS]
    for entry in rows:
        plain, *found = (new for old in beam for new in _steps(entry, old, footer))
        best = nlargest(width, found, key=lambda reading: reading.evidence)
        beam = [plain, *(r for r in best if r.evidence > best[0].evidence - _HOPELESS)]
    return beam


def _steps(entry: Entry, rest: Reading, footer: Collection[Entry]) -> Iterator[Reading]:
    """Each way to read one more row."""
    yield rest.with_kernel(entry)
    if entry.is_kernel:
        return
    for start in rest.likely_starts(entry.time):
        yield from _as_total(entry, rest, start)
    if entry in footer and rest.sums.kernels > 1:
        yield from _as_statistic(entry, rest)
        yield from _as_last_category(entry, rest, footer)


def _as_total(entry: Entry, rest: Reading, start: Reading) -> Iterator[Reading]:
    """The row as the sum or the mean of the kernels since `start`."""
    if rest.sums.may_give(entry.figures, start.sums):
        group = rest.sums.since(start.sums)
        digits = max(group.as_sum(entry.figures), group.as_mean(entry.figures))
        yield rest.with_total(entry, start, digits + _looks(entry, rest, start))


def _as_statistic(entry: Entry, rest: Reading) -> Iterator[Reading]:
    """The row as the median, the minimum or the like of all kernels."""
    statistics: list[Statistic] = [geometric_mean]
    # The others are no proof that each row since the last total is a kernel.
    if not (rest.has_totals and rest.gap):
        statistics += [median, min, max]
    kernels = [kernel.figures for kernel in rest.kernels()]
    digits = as_statistic(entry.figures, kernels, statistics)
    yield rest.with_total(entry, NO_ROWS, digits + _looks(entry, rest, NO_ROWS))


def _as_last_category(
    entry: Entry, rest: Reading, footer: Collection[Entry]
) -> Iterator[Reading]:
    """The row and those just before it as totals that add up only together."""
    totals = [entry]
    while rest.gap and rest.entry in footer and len(totals) + 2 < rest.sums.kernels:
        totals.append(rest.entry)
        rest = rest.before
        digits = rest.sums.as_sum(together(total.figures for total in totals))
        share = (digits + min(total.looks for total in totals)) / len(totals)
        reading = rest
        for total in totals:
            reading = reading.with_total(total, NO_ROWS, share)
        yield reading


def _looks(entry: Entry, rest: Reading, start: Reading) -> float:
    """They count less against a total that follows another, or whose group does."""
    if not any(reading.has_totals and not reading.gap for reading in (rest, start)):
        return entry.looks
    return max(entry.looks, 0 if rest.evidence > _CERTAIN else -1)
