"""Tells the rows that sum up other rows from kernels.

Figures also add up by chance, as 10, 20 and 30 do. So the evidence for a total is the
number of digits to which it adds up, plus or minus a few for how its row looks.
"""

from collections.abc import Iterable, Iterator

from rooflinedb.readers.tabular.table import Row, Table
from rooflinedb.readers.tabular.totals.looks import (
    TOTAL,
    UNUSUAL,
    Entry,
    entries_of,
    may_have_totals,
)
from rooflinedb.readers.tabular.totals.search import Reading, best_reading
from rooflinedb.text import listing, shorten

__all__ = ["without_totals"]

_SURE, _POSSIBLE = 2, -1.7  # the evidence to leave rows out, and to warn of them
_MOST_LEVELS = 5  # of subtotals, their totals, and so on
_LEFT_OUT = "Left out, for summing up other rows: {}."
_STALE = "Left out as a total, though it does not add up: {}."
_IN_NO_TOTAL = "Counted, though no total includes it: {}. Delete what is no kernel."
_IN_DOUBT = "Counted, though it may be a total: {}. Delete what is no kernel."


def without_totals(table: Table) -> list[Row]:
    """The table's kernels. Its notes name the rows that are left out or in doubt."""
    if not may_have_totals(table):
        return table.rows
    rest = entries_of(table)
    totals: list[Entry] = []
    for _ in range(_MOST_LEVELS):
        reading = best_reading(rest)
        if reading.evidence <= _SURE:
            break
        totals += reading.totals
        rest = list(_after(reading, rest))
    _note(table, _LEFT_OUT, [e for e in totals if e.name and not e.is_called_total])

    # Rows were added or deleted since. In lower case, `total` may be a function.
    stale = {e.row: e for e in rest if e.is_called_total and not e.name.islower()}
    _note(table, _STALE, stale.values())
    rest = [entry for entry in rest if entry.row not in stale]

    if totals:
        _note(table, _IN_NO_TOTAL, [entry for entry in rest if not entry.is_kernel])
    else:
        near = {e.row for e in reading.totals if reading.evidence > _POSSIBLE}
        _note(table, _IN_DOUBT, [e for e in rest if e.row in near or e.looks > UNUSUAL])
    return [entry.row for entry in rest]


def _after(reading: Reading, entries: Iterable[Entry]) -> Iterator[Entry]:
    """Totals prove their rows to be kernels, and teach the table's word for a total."""
    totals = {entry.row for entry in reading.totals}
    summed = {entry.row for entry in reading.summed}
    names = {entry.name for entry in reading.totals}
    for entry in entries:
        if entry.row in totals:
            continue
        if entry.looks >= TOTAL or (entry.name in names and not entry.is_kernel):
            yield entry._replace(looks=TOTAL)
        else:
            yield entry._replace(is_kernel=True) if entry.row in summed else entry


def _note(table: Table, sentence: str, entries: Iterable[Entry]) -> None:
    longest_first = sorted(entries, key=lambda entry: -(entry.figures[0] or 0))
    if rows := [f"row {e.row.line} ('{shorten(e.name, 40)}')" for e in longest_first]:
        table.notes.append(sentence.format(listing(rows)))
