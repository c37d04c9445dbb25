"""Tells the rows that sum up other rows from kernels.

Figures also add up by chance, as 10, 20 and 30 do. So the evidence for a total is the
number of digits to which it adds up, plus or minus a few for how its row looks.
"""

from collections.abc import Iterable

from rooflinedb.readers.tabular.table import Row, Table
from rooflinedb.readers.tabular.totals.looks import (
    UNUSUAL,
    Entry,
    entries_of,
    may_have_totals,
)
from rooflinedb.readers.tabular.totals.search import best_reading
from rooflinedb.text import listing, shorten

__all__ = ["without_totals"]

_SURE, _POSSIBLE = 2, -2  # the evidence to leave rows out, and to warn of them
_LEFT_OUT = "Left out, for summing up other rows: {}."
_STALE = "Left out as a total, though it does not add up: {}."
_IN_NO_TOTAL = "Counted, though no total includes it: {}. Delete what is no kernel."
_IN_DOUBT = "Counted, though it may be a total: {}. Delete what is no kernel."


def without_totals(table: Table) -> list[Row]:
    """The table's kernels. Its notes name the rows that are left out or in doubt."""
    if not may_have_totals(table):
        return table.rows
    entries = entries_of(table)
    reading = best_reading(entries)
    found, evidence = reading.totals(), reading.final_evidence()
    totals = found if evidence > _SURE else []
    _note(table, _LEFT_OUT, [e for e in totals if e.name and not e.is_called_total])
    rest = _without(totals, entries)

    # Rows were added or deleted since. In lower case, `total` may be a function.
    stale = [e for e in rest if e.is_called_total and not e.name.islower()]
    _note(table, _STALE, stale)
    rest = _without(stale, rest)

    loose = [e for e in reading.loose() if not e.is_kernel] if totals else []
    _note(table, _IN_NO_TOTAL, _without(stale, loose))
    near = {entry.row for entry in found if evidence > _POSSIBLE}
    in_doubt = [e for e in _without(loose, rest) if e.row in near or e.looks > UNUSUAL]
    _note(table, _IN_DOUBT, in_doubt)
    return [entry.row for entry in rest]


def _without(these: Iterable[Entry], entries: Iterable[Entry]) -> list[Entry]:
    rows = {entry.row for entry in these}
    return [entry for entry in entries if entry.row not in rows]


def _note(table: Table, sentence: str, entries: Iterable[Entry]) -> None:
    longest_first = sorted(entries, key=lambda entry: -entry.time)
    if rows := [f"row {e.row.line} ('{shorten(e.name, 40)}')" for e in longest_first]:
        table.notes.append(sentence.format(listing(rows)))
