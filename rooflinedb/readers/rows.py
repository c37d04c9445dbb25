"""What every table of kernels has: rows that people added, and times."""

import math
from collections.abc import Iterator
from typing import Any

from rooflinedb.errors import InputError
from rooflinedb.readers.table import Row, Table, spelling

_TOTALS = {"total", "totals", "grandtotal", "subtotal", "average", "gesamt", "summe"}
_TIMES = ("total_us", "mean_us")


def kernel_rows(table: Table) -> Iterator[Row]:
    """The rows that are kernels: no totals, units or remarks."""
    numeric = [field for field, column in table.columns.items() if column.factor]
    for row in table.rows:
        name = row.text("op")
        if name and not any(row.raw(field) != "" for field in numeric):
            table.notes.append(
                f"Row {row.line} ('{name[:40]}') has no numbers and was left out."
            )
        elif name and spelling(name[:20]) not in (*_TOTALS, "sum"):
            yield row
        elif _is_addition(row):
            continue
        elif name:
            yield row  # an op that is really called sum
        else:
            row.fail("op", "the name is missing")


def timing(row: Row) -> dict[str, Any]:
    """The time fields of a measurement."""
    calls = row.number("calls") if "calls" in row.table else 1
    if not calls:
        row.fail("calls", "the number of calls must be above zero")
    total_us, mean_us = row.number("total_us"), row.number("mean_us")
    if total_us is None:
        if mean_us is None:
            row.fail(next(f for f in _TIMES if f in row.table), "the time is missing")
        total_us = mean_us * calls
    spread = {f: row.number(f) for f in ("median_us", "std_us", "min_us", "max_us")}
    return {"calls": calls, "total_us": total_us, **spread}


def require_kernels(table: Table, count: int) -> None:
    if not count:
        raise InputError(f"{table.where} lists no kernels. Export the report again.")


def _is_addition(row: Row) -> bool:
    field = next((field for field in _TIMES if row.is_number(field)), None)
    if field is None:
        return not row.text("op") or spelling(row.text("op")) in _TOTALS
    if any(isinstance(c, str) and spelling(c[:20]) in _TOTALS for c in row.cells):
        return True
    others = (
        r.number(field) or 0
        for r in row.table.rows
        if r is not row and r.is_number(field)
    )
    return math.isclose(row.number(field) or 0, sum(others), rel_tol=1e-3)
