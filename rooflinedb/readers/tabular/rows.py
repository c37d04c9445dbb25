"""What every table of kernels has: rows that people added, and times."""

import math
from collections.abc import Sequence

from rooflinedb.errors import InputError
from rooflinedb.readers.tabular.table import Row, Table, spelling
from rooflinedb.records import Timing

_TOTALS = {"total", "totals", "grandtotal", "subtotal", "average", "gesamt", "summe"}
_SUSPECT = {*_TOTALS, "sum"}  # but in lower case, sum is an op
_TIMES = ("total_us", "mean_us")
_SPREAD = ("median_us", "std_us", "min_us", "max_us")


def kernel_rows(table: Table) -> list[Row]:
    """The rows that are kernels: no totals, units or remarks."""
    numeric = [column.index for column in table.columns.values() if column.factor]
    rows = []
    for row, name in zip(table.rows, table.texts("op", table.rows), strict=True):
        if name and all(row.cells[index] == "" for index in numeric):
            table.notes.append(
                f"Row {row.line} ('{name[:40]}') has no numbers and was left out."
            )
        elif name == "sum" or (name and spelling(name[:20]) not in _SUSPECT):
            rows.append(row)
        elif not _is_addition(row):
            rows.append(row if name else row.fail("op", "the name is missing"))
    return rows


def timings(table: Table, rows: Sequence[Row]) -> list[Timing]:
    """The timing of each row."""
    counts = table.numbers("calls", rows) if "calls" in table else [1] * len(rows)
    columns = (table.numbers(field, rows) for field in (*_TIMES, *_SPREAD))
    found = []
    for row, calls, total_us, mean_us, *spread in zip(
        rows, counts, *columns, strict=True
    ):
        if not calls:
            row.fail("calls", "the number of calls must be above zero")
        calls = int(calls) if calls % 1 == 0 else calls
        if total_us is None:
            if mean_us is None:
                row.fail(next(f for f in _TIMES if f in table), "the time is missing")
            total_us = mean_us * calls
        median_us, std_us, min_us, max_us = spread
        found.append(Timing(calls, total_us, median_us, std_us, min_us, max_us))
    return found


def require_kernels(table: Table, count: int) -> None:
    if not count:
        raise InputError(f"{table.where} lists no kernels. Export the report again.")


def _is_addition(row: Row) -> bool:
    """For a row with no name, or with one that a total might have."""
    labelled = any(type(c) is str and spelling(c[:20]) in _TOTALS for c in row.cells)
    field = next((field for field in _TIMES if row.is_number(field)), None)
    if field is None:
        return labelled or not row.text("op")
    others = [r for r in row.table.rows if r is not row and r.is_number(field)]
    their_sum = sum(other.number(field) or 0 for other in others)
    adds_up = math.isclose(row.number(field) or 0, their_sum, rel_tol=1e-3)
    if labelled != adds_up:
        row.table.notes.append(f"Row {row.line} was taken for a summary, and left out.")
    return labelled or adds_up
