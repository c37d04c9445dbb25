"""The dispatches in a workload's counter files, whichever way these are laid out."""

import re
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from statistics import median

from rooflinedb.readers.limits import MAX_COUNTER_ROWS
from rooflinedb.readers.tabular.book import Book
from rooflinedb.readers.tabular.table import Columns, Row, has_table, require_table

_COLUMNS: Columns = {
    "op": ("Kernel_Name",),
    "dispatch": ("Dispatch_ID", "Index"),
    "grid": ("Grid_Size", "grd"),
    "workgroup": ("Workgroup_Size", "wgr"),
    "lds": ("LDS_Per_Workgroup", "lds"),
    "start": {"Start_Timestamp": 1, "BeginNs": 1},
    "end": {"End_Timestamp": 1, "EndNs": 1},
    "counter": ("Counter_Name",),
    "value": {"Counter_Value": 1},
}
_REQUIRED = ("op", "dispatch")
_SUFFIX = re.compile(r"(\.kd| ?\[clone \.kd\]| ?\(\.kd\))$")


@dataclass
class Dispatch:
    kernel: str
    counters: dict[str, float] = field(default_factory=dict)
    durations_ns: list[float] = field(default_factory=list)  # one from each row

    @property
    def duration_us(self) -> float | None:
        """The median over its rows, as the passes time it differently."""
        known = [ns for ns in self.durations_ns if ns > 0]
        return median(known) / 1e3 if known else None


def counter_files(book: Book) -> list[str]:
    """The merged file if there is one; else the file of each pass."""
    for pattern in (r"pmc_perf", r"results_.*", r"pmc_perf_\d+"):
        if found := [name for name in book.names if re.fullmatch(pattern, name, re.I)]:
            return found
    return []


def has_counters(book: Book) -> bool:
    return any(
        has_table(book, name, _COLUMNS, _REQUIRED) for name in counter_files(book)
    )


def read_dispatches(book: Book, counters: Collection[str]) -> list[Dispatch]:
    columns = {**_COLUMNS, **{name: {name: 1.0} for name in counters}}
    dispatches: dict[Hashable, Dispatch] = {}
    for sheet in counter_files(book):
        table = require_table(book, sheet, columns, _REQUIRED, MAX_COUNTER_ROWS)
        in_columns = [name for name in counters if name in table]
        for row in table.rows:
            if not row.is_number("dispatch") and not (
                row.text("op") and row.is_number("end")
            ):
                continue  # a total or a remark
            for name in _REQUIRED:
                if not row.text(name):
                    row.fail(name, "the cell is empty")
            kernel = _SUFFIX.sub("", row.text("op"))
            key = kernel, *map(row.text, ("dispatch", "grid", "workgroup", "lds"))
            dispatch = dispatches.setdefault(key, Dispatch(kernel))
            dispatch.durations_ns.append(_duration_ns(row))
            values = {name: row.number(name) for name in in_columns}
            if (name := row.text("counter")) in counters:
                values[name] = row.number("value")
            dispatch.counters |= {
                name: n for name, n in values.items() if n is not None
            }
    return list(dispatches.values())


def _duration_ns(row: Row) -> float:
    """Zero where unknown. Timestamps pass 2^53, where floats lose nanoseconds."""
    start, end = row.number("start"), row.number("end")
    if start is None or end is None:
        return 0
    try:
        return float(Decimal(row.text("end")) - Decimal(row.text("start")))
    except InvalidOperation:
        return end - start
