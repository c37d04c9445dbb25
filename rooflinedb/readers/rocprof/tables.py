"""rocprof's CSV files: the statistics of each kernel, and the trace of each run."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rooflinedb.errors import InputError
from rooflinedb.readers.profilers.activity import GpuEvent, amd_device, one_device
from rooflinedb.readers.profilers.tables import Header, Line, find_header
from rooflinedb.readers.profilers.timed import report_of_summary
from rooflinedb.readers.rocprof.dispatches import ADVICE, FORMAT, report_of_dispatches
from rooflinedb.readers.tabular.table import Columns, Row
from rooflinedb.records import Report

_STATISTICS: Columns = {
    "op": ("Name",),
    "calls": {"Calls": 1},
    "total_us": {"TotalDurationNs": 1e-3},
    "std_us": {"StdDev": 1e-3},
    "min_us": {"MinNs": 1e-3},
    "max_us": {"MaxNs": 1e-3},
}
_TRACE: Columns = {
    "op": ("Kernel_Name",),
    "start": {"Start_Timestamp": 1, "BeginNs": 1},
    "end": {"End_Timestamp": 1, "EndNs": 1},
    "device": ("Agent_Id", "GPU_ID"),
    "counter": ("Counter_Name",),
    "id": {"Dispatch_Id": 1},
}
_AGENTS: Columns = {
    "name": ("Product_Name",),
    "type": ("Agent_Type",),
    "units": {"Cu_Count": 1},
}
_OTHER_NAME = re.compile(
    r"_*hip[A-Z]\w+|hsa_\w+|Copy(Host|Device)To\w+|KERNEL_DISPATCH"
    r"|(MEMORY|SCRATCH)_[A-Z_]+|[A-Z_]+_API(_EXT)?"
)
_ROUNDED = re.compile(r"\d[.,]?\d{0,10}[eE]\+?\d\d")
_KERNEL_FILE = re.compile(r"kernel_(trace|stats)\.csv(\.gz)?$")
# rocprof's statistics of API calls, copies and domains have the header of kernels'.
OTHER_STATISTICS = re.compile(
    r"(\.(hip|hsa|copy|roctx)|(^|_)(api|hip|hsa|domain|marker|scratch_memory"
    r"|memory_copy|memory_allocation))_stats\.csv"
)


def statistics_header(path: Path) -> Header | None:
    """The header of a `kernel_stats.csv` or `results.stats.csv`."""
    return find_header(path, _STATISTICS, ("op", "calls", "total_us"))


def trace_header(path: Path) -> Header | None:
    """The header of a `kernel_trace.csv`, or of version 1's `results.csv`."""
    return find_header(path, _TRACE, ("op", "start", "end"))


def read_statistics(header: Header) -> Report:
    """Calls and times, without a timeline."""
    path = header.path
    table = header.table(_STATISTICS, _with_whole_names(header))
    names = table.texts("op")
    if OTHER_STATISTICS.search(path.name) or (
        names and all(map(_OTHER_NAME.fullmatch, names))
    ):
        raise InputError(
            f"{path} holds rocprof's statistics of API calls, copies or domains, and "
            "not of kernels. Give kernel_stats.csv, or version 1's results.stats.csv."
        )
    report = report_of_summary(path, FORMAT, table, ADVICE)
    return replace(report, device=_device_beside(path))


def _with_whole_names(header: Header) -> Iterator[Line]:
    """Some releases of version 1 do not quote a signature, which has commas."""
    name_comes_first = header.index("Name") == 0
    for line, cells in header.rows():
        parts = len(cells) - len(header.names) + 1
        name = ", ".join(cells[:parts])
        is_split = (
            parts > 1 and re.search("[(<]", cells[0]) and not cells[parts - 1].isdigit()
        )
        yield line, [name, *cells[parts:]] if name_comes_first and is_split else cells


def read_trace(header: Header) -> Report:
    """Calls and times, and a timeline."""
    table = header.table(_TRACE)
    rows = list(filter(_is_dispatch, table.rows))
    origin_ns = _nanoseconds(rows[0], "start") if rows else 0
    events = []
    for row in rows:
        start_ns, end_ns = _nanoseconds(row, "start"), _nanoseconds(row, "end")
        events.append(
            GpuEvent(
                row.raw("op") or row.fail("op", "the name is missing"),
                (start_ns - origin_ns) / 1e3,
                (end_ns - start_ns) / 1e3,
                row.text("device"),
            )
        )
    if "counter" in table:  # such a file repeats a dispatch for each counter
        events = list(dict.fromkeys(events))
    ids = filter(None, (row.figure("id") for row in rows))
    return report_of_dispatches(header.path, events, _device_beside(header.path), ids)


def _is_dispatch(row: Row) -> bool:
    """As against a remark, a row of units or a total."""
    is_timed = row.raw("start") or row.raw("end")
    return bool(is_timed and (row.raw("op") or row.raw("device")))


def _nanoseconds(row: Row, field: str) -> int:
    """Timestamps pass 2^53, where floats lose nanoseconds."""
    text = row.raw(field).strip()
    if text.isdecimal() and len(text) < 25:
        return int(text)
    if _ROUNDED.fullmatch(text):
        row.fail(field, f"a spreadsheet rounded the timestamp to {text}")
    value = row.number(field)
    return row.fail(field, "the time is missing") if value is None else round(value)


def _device_beside(path: Path) -> str | None:
    """From the `agent_info.csv` that version 3 writes with the same prefix."""
    agents = path.with_name(_KERNEL_FILE.sub("agent_info.csv", path.name))
    header = find_header(agents, _AGENTS, ("name", "type"))
    if header is None:
        return None
    return one_device(
        amd_device(row.text("name"), row.number("units"))
        for row in header.table(_AGENTS).rows
        if row.text("type") == "GPU"
    )
