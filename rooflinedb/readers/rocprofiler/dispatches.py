"""The dispatches in a workload's counter files, read as a stream.

A file has a row for each dispatch and a column for each counter, or a row for each
dispatch and counter: some 2,000 rows a dispatch, of which a few dozen are kept.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from itertools import groupby, islice
from operator import itemgetter
from statistics import median
from typing import NamedTuple

from rooflinedb.readers import limits
from rooflinedb.readers.profilers.activity import kernel_name
from rooflinedb.readers.tabular.delimited import CsvFiles
from rooflinedb.readers.tabular.headers import has_table, stream_table
from rooflinedb.readers.tabular.table import Columns, Line, Row, Table

_COLUMNS: Columns = {
    "op": ("Kernel_Name",),
    "dispatch": ("Dispatch_ID", "Index"),
    "gpu": {"GPU_ID": 1},
    "grid": {"Grid_Size": 1, "grd": 1},
    "workgroup": {"Workgroup_Size": 1, "wgr": 1},
    "lds": {"LDS_Per_Workgroup": 1, "lds": 1},
    "start": {"Start_Timestamp": 1, "BeginNs": 1},
    "end": {"End_Timestamp": 1, "EndNs": 1},
    "counter": ("Counter_Name",),
    "value": {"Counter_Value": 1},
}
_REQUIRED = ("op", "dispatch")
_SAME_RUN = ("op", "dispatch", "gpu", "grid", "workgroup", "lds", "start", "end")
_MERGED = re.compile("pmc_perf", re.IGNORECASE)
_PASS = re.compile("(results|pmc_perf|SQC?)_.*", re.IGNORECASE)

Number = tuple[float, float]  # of a dispatch, and of its GPU


class Launch(NamedTuple):
    """A kernel at one size."""

    kernel: str
    grid: float | None
    workgroup: float | None
    lds: float | None


@dataclass(slots=True)
class Dispatch:
    """What all passes say about one dispatch number."""

    grid: float | None = None
    counters: dict[str, float] = field(default_factory=dict)
    rows_by_ns: Counter[float] = field(default_factory=Counter)

    @property
    def duration_us(self) -> float | None:
        """The median over its rows, as the passes time it differently."""
        known = [ns for ns in self.rows_by_ns.elements() if ns > 0]
        return median(known) / 1e3 if known else None


class Workload:
    """The dispatches of each launch, by their numbers, with the wanted counters."""

    def __init__(self, book: CsvFiles, wanted: Collection[str]) -> None:
        self._launches: dict[Launch, dict[Number, Dispatch]] = defaultdict(dict)
        self.collected: set[str] = set()
        # Whether the program ran several times, each time for some of the counters.
        self.has_passes = False
        self._book = book
        self._wanted = {name: name for name in wanted}  # one string for all dispatches
        self._starts: dict[Number, tuple[Launch, float | None]] = {}
        self._count = 0

        merged, passes = _files(book)
        for sheet in merged or passes:
            self._read(sheet, is_timed=True)
        # Some versions leave counters out of the merged file, but its times stand.
        for sheet in passes if merged else []:
            self._wanted = {name: name for name in wanted if name not in self.collected}
            if self._may_add_counters(sheet):
                self._read(sheet, is_timed=False)

    def alike(self) -> Iterator[tuple[str, list[Dispatch]]]:
        """Each kernel's dispatches that may stand in for one another, in their order.

        Passes are joined by a kernel's name alone, as the vendor joins them. Within one
        run of the program, only dispatches of the same size are alike.
        """
        groups: dict[tuple[str, Launch | None], list[tuple[Number, Dispatch]]]
        groups = defaultdict(list)
        for launch, numbered in self._launches.items():
            size = None if self.has_passes else launch
            groups[launch.kernel, size] += numbered.items()
        for (kernel, _), group in groups.items():
            dispatches = [dispatch for _, dispatch in sorted(group, key=itemgetter(0))]
            if any(dispatch.rows_by_ns for dispatch in dispatches):
                yield kernel, dispatches

    def _may_add_counters(self, sheet: str) -> bool:
        columns = {**_COLUMNS, "wanted": (*self._wanted, "Counter_Name")}
        required = (*_REQUIRED, "wanted")
        return bool(self._wanted) and has_table(self._book, sheet, columns, required)

    def _read(self, sheet: str, is_timed: bool) -> None:
        columns = {**_COLUMNS, **{name: {name: 1.0} for name in self._wanted}}
        table, lines = stream_table(self._book, sheet, columns, _REQUIRED)
        in_file: set[str] = set()
        for row, rows, counters in _runs(table, lines, self._wanted):
            dispatch = self._dispatch(row)
            dispatch.counters |= counters
            in_file |= counters.keys()
            if is_timed:
                dispatch.rows_by_ns[_duration_ns(row)] += rows
                if dispatch.rows_by_ns.total() > limits.MAX_DISPATCH_ROWS:
                    row.fail("dispatch", _too_many(limits.MAX_DISPATCH_ROWS, "rows"))
        if self.collected and in_file and self.collected.isdisjoint(in_file):
            self.has_passes = True
        self.collected |= in_file

    def _dispatch(self, row: Row) -> Dispatch:
        launch = Launch(
            kernel_name(row.text("op")), *map(row.figure, ("grid", "workgroup", "lds"))
        )
        key = row.number("dispatch") or 0, row.figure("gpu") or 0
        run = launch, row.number("start")
        if self._starts.setdefault(key, run) != run:
            self.has_passes = True
        dispatches = self._launches[launch]
        if key not in dispatches:
            self._count += 1
            if self._count > limits.MAX_DISPATCHES:
                row.fail("dispatch", _too_many(limits.MAX_DISPATCHES, "dispatches"))
            dispatches[key] = Dispatch(launch.grid)
        return dispatches[key]


def has_counters(book: CsvFiles) -> bool:
    """Whether a file has the name and the header of a counter file."""
    merged, passes = _files(book)
    return any(has_table(book, name, _COLUMNS, _REQUIRED) for name in merged + passes)


def _files(book: CsvFiles) -> tuple[list[str], list[str]]:
    """The merged file, if there is one, and the file of each pass."""
    merged = list(filter(_MERGED.fullmatch, book.names))
    passes = filter(_PASS.fullmatch, book.names)
    return merged, [name for name in passes if not book.is_blank(name)]


def _runs(
    table: Table, lines: Iterable[Line], wanted: dict[str, str]
) -> Iterator[tuple[Row, int, dict[str, float]]]:
    """For each run of a dispatch: its first row, its number of rows, its counters."""
    in_columns = [name for name in wanted if name in table]
    cells_of_run = itemgetter(
        *(table.columns[f].index for f in _SAME_RUN if f in table)
    )
    counter = table.columns.get("counter")

    def run_of(line: Line) -> object:
        return cells_of_run(line[1])

    for _, alike in groupby(lines, run_of):
        run = list(islice(alike, limits.MAX_DISPATCH_ROWS + 1))
        row = Row(table, *run[0])
        if not _is_dispatch(row):
            continue
        values = {name: row.number(name) for name in in_columns}
        if counter:
            for line, cells in run:
                if name := wanted.get(cells[counter.index].strip()):
                    values[name] = Row(table, line, cells).number("value")
        yield row, len(run), {name: n for name, n in values.items() if n is not None}


def _is_dispatch(row: Row) -> bool:
    """False for a total or a remark."""
    if not row.is_number("dispatch") and not (row.text("op") and row.is_number("end")):
        return False
    for name in _REQUIRED:
        if not row.text(name):
            row.fail(name, "the cell is empty")
    return True


def _duration_ns(row: Row) -> float:
    """Zero where unknown. Timestamps pass 2^53, where floats lose nanoseconds."""
    start, end = row.number("start"), row.number("end")
    if start is None or end is None:
        return 0
    try:
        return float(Decimal(row.text("end")) - Decimal(row.text("start")))
    except InvalidOperation:
        return end - start


def _too_many(limit: int, things: str) -> str:
    return (
        f"it passes the limit of {limit:,} {things}. Profile fewer with --kernel or "
        "--dispatch"
    )
