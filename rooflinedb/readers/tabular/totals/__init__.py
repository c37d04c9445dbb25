"""Tells the rows that sum up other rows from kernels.

Figures also add up by chance, as 10, 20 and 30 do. So the evidence for a total is the
number of digits to which it adds up, plus or minus a few for how its row looks.
"""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from rooflinedb.readers.tabular.table import Row, Table
from rooflinedb.readers.tabular.totals.entries import (
    LABELLED,
    PLAIN,
    UNUSUAL,
    Entry,
    entries_of,
)
from rooflinedb.readers.tabular.totals.search import Level, levels_of
from rooflinedb.text import listing, shorten

__all__ = ["without_totals"]

# If it adds up at all, an unusual row is left out, and a plain one gets a warning.
_SURE, _POSSIBLE = UNUSUAL, PLAIN

_LEFT_OUT = "Left out, for summing up other rows: {}."
_STALE = "Left out as a total, though it does not add up: {}."
_IN_DOUBT = "Counted, though it may be a total: {}. Delete what is no kernel."
_IN_NO_TOTAL = "Counted, though no total includes it: {}. Delete what is no kernel."


def without_totals(table: Table) -> list[Row]:
    """The table's kernels. Its notes name the rows that are left out or in doubt."""
    entries = entries_of(table)
    proven, unproven = _split(list(levels_of(entries)))
    totals = {entry for level in proven for entry in level.totals}
    stale = {entry for entry in entries if entry.is_called_total} - totals
    kernels = [entry for entry in entries if entry not in totals and entry not in stale]

    doubts = _by_looks_alone(kernels)
    for level in takewhile(lambda level: level.evidence > _POSSIBLE, unproven):
        doubts |= level.totals
    outside = proven[-1].outside if proven else set()
    _note(table, _LEFT_OUT, [e for e in totals if e.name and not e.is_called_total])
    _note(table, _STALE, stale)
    _note(table, _IN_DOUBT, doubts - stale)
    _note(table, _IN_NO_TOTAL, outside - stale - doubts)
    return [entry.row for entry in kernels]


def _split(levels: Sequence[Level]) -> tuple[Sequence[Level], Sequence[Level]]:
    """The proven levels and the rest. A grand total may prove doubtful subtotals."""
    count = max(
        range(len(levels) + 1),
        key=lambda count: sum(level.evidence - _SURE for level in levels[:count]),
    )
    return levels[:count], levels[count:]


def _by_looks_alone(kernels: Sequence[Entry]) -> set[Entry]:
    """Rows that may be totals, though rows were added or deleted since."""
    longest = max((entry.time for entry in kernels), default=0)
    last = {e for e in kernels[-1:] if e.looks == UNUSUAL and e.time == longest}
    return last | {entry for entry in kernels if entry.looks == LABELLED}


def _note(table: Table, sentence: str, entries: Iterable[Entry]) -> None:
    longest_first = sorted(entries, key=lambda entry: (-entry.time, entry.row.line))
    if rows := [f"row {e.row.line} ('{shorten(e.name, 40)}')" for e in longest_first]:
        table.notes.append(sentence.format(listing(rows)))
