"""What every table of kernels has: rows that people added, and times."""

from typing import cast

from rooflinedb.errors import InputError
from rooflinedb.readers.tabular.table import Row, Table
from rooflinedb.readers.tabular.totals import without_totals
from rooflinedb.records import Timing
from rooflinedb.text import shorten

_TIMES = ("total_us", "mean_us")
_SPREAD = ("median_us", "std_us", "min_us", "max_us")
MOST_CALLS = 2**53  # up to here, a stored count is exact


def keep_kernels(table: Table) -> None:
    """Leaves out the rows that are no kernels: totals, units and remarks."""
    time = "total_us" if "total_us" in table else "mean_us"
    rows = zip(table.rows, table.figures(time), strict=True)
    table.keep([row for row, us in rows if us is not None or not _is_remark(row)])
    table.keep(without_totals(table))
    if "" in (names := table.texts("op")):
        table.rows[names.index("")].fail("op", "the name is missing")


def _is_remark(row: Row) -> bool:
    """For a row without a time: whether it is a remark or a row of units."""
    numeric = [field for field, column in row.table.columns.items() if column.factor]
    if not (name := row.text("op")):
        return not any(map(row.is_number, _TIMES))
    if any(map(row.text, numeric)):
        return False
    row.table.notes.append(
        f"Row {row.line} ('{shorten(name, 40)}') has no numbers and was left out."
    )
    return True


def timings(table: Table) -> list[Timing]:
    """The timing of each row."""
    rows = table.rows
    counts = table.numbers("calls") if "calls" in table else [1] * len(rows)
    totals, means, *spread = map(table.numbers, (*_TIMES, *_SPREAD))
    calls = list(map(_calls, rows, counts))
    if None in totals:
        totals = list(map(_total_us, rows, totals, means, calls))
    return list(map(Timing, calls, cast(list[float], totals), *spread))


def _calls(row: Row, count: float | None) -> float:
    if count is None:
        row.fail("calls", "the number of calls is missing")
    if not count:
        row.fail("calls", "the number of calls must be above zero")
    if count > MOST_CALLS:
        row.fail("calls", f"{count:g} calls are too many to store")
    return int(count) if count % 1 == 0 else count


def _total_us(
    row: Row, total_us: float | None, mean_us: float | None, calls: float
) -> float:
    if total_us is not None:
        return total_us
    if mean_us is None:
        row.fail(next(f for f in _TIMES if f in row.table), "the time is missing")
    return mean_us * calls


def require_kernels(table: Table, count: int) -> None:
    """Refuses a table that has a header and nothing under it."""
    if not count:
        raise InputError(f"{table.where} lists no kernels. Export the report again.")
