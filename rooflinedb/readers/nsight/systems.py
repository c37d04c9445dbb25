"""Nsight Systems: the kernel summary and GPU trace as CSV, and the SQLite export."""

import re
from pathlib import Path

from rooflinedb.errors import InputError
from rooflinedb.readers.profilers import sqlite
from rooflinedb.readers.profilers.activity import GpuEvent, one_device
from rooflinedb.readers.profilers.companions import is_superseded
from rooflinedb.readers.profilers.streams import dated
from rooflinedb.readers.profilers.tables import Header, find_header
from rooflinedb.readers.profilers.timed import report_of_events, report_of_summary
from rooflinedb.readers.tabular.table import Columns, Row
from rooflinedb.records import Report

_FORMAT, _ADVICE = "nsight-systems", "Nsight Compute"
_UNITS = {"ns": 1e-3, "nsec": 1e-3, "us": 1, "ms": 1e3, "msec": 1e3, "s": 1e6}
_UNITS |= {"sec": 1e6}
_RICHER = {
    "_cuda_gpu_trace.csv": (".sqlite",),
    "_cuda_gpu_kern_sum.csv": (".sqlite", "_cuda_gpu_trace.csv"),
    "_gputrace.csv": (".sqlite",),
    "_gpukernsum.csv": (".sqlite", "_gputrace.csv"),
}


def _timed(*names: str, bare: bool = True) -> dict[str, float]:
    """A column in each unit. Releases that name no unit write nanoseconds."""
    spellings = {f"{n} ({unit})": us for n in names for unit, us in _UNITS.items()}
    return spellings | (dict.fromkeys(names, 1e-3) if bare else {})


_SUMMARY: Columns = {
    "op": ("Name", "Kernel Name"),
    "share": ("Time (%)",),
    "calls": {"Instances": 1},
    "total_us": _timed("Total Time"),
    "median_us": _timed("Med", "Median"),
    "std_us": _timed("StdDev"),
    "min_us": _timed("Min", "Minimum"),
    "max_us": _timed("Max", "Maximum"),
}
_TRACE: Columns = {
    "op": ("Name",),
    "start": _timed("Start", bare=False),
    "duration": _timed("Duration"),
    "grid": ("GrdX",),
    "device": ("Device",),
}
# The reports of `nsys stats` that time the host, ranges or copies. Old releases leave
# out the underscores.
_OTHER_TABLE = re.compile(
    r"_(cuda_?api(_gpu)?|cuda_kern_exec|(cuda_)?gpu_?mem_?(time|size)|osrt|mpi_event"
    r"|nvtx_?(kern|gpu_proj|pushpop|startend|pp)?)_?(sum|trace)\.csv(\.gz)?$"
)
_HOST_SUMMARY: Columns = {**_SUMMARY, "calls": {"Num Calls": 1}}
_DEVICE_NUMBER = re.compile(r"\s*\(\d+\)$")

# Only these tables are read. Others hold the environment of the profiled process.
_KERNELS = "CUPTI_ACTIVITY_KIND_KERNEL"
_GRAPHS = "CUPTI_ACTIVITY_KIND_GRAPH_TRACE"
_COPIES = "CUPTI_ACTIVITY_KIND_MEMCPY"
_SEEN_GPUS = "TARGET_INFO_CUDA_DEVICE"
_NAMES = {
    _KERNELS: "(SELECT value FROM StringIds WHERE id = demangledName)",
    _GRAPHS: "'[CUDA graph ' || graphId || ']'",
    "CUPTI_ACTIVITY_KIND_MEMSET": "'[CUDA memset]'",
    # The names that the GPU trace gives them.
    _COPIES: """'[CUDA memcpy' || CASE copyKind
        WHEN 1 THEN ' Host-to-Device' WHEN 2 THEN ' Device-to-Host'
        WHEN 8 THEN ' Device-to-Device' WHEN 10 THEN ' Peer-to-Peer'
        WHEN 11 THEN ' Unified Host-to-Device' WHEN 12 THEN ' Unified Device-to-Host'
        ELSE '' END || ']'""",
}
_WHOLE_GRAPHS = (
    "CUDA graphs were traced whole, so each is one row named [CUDA graph N]. Profile "
    "with --cuda-graph-trace=node to see their kernels."
)


def recognises(path: Path) -> bool:
    """Whether this is one of the three exports, or another table of `nsys stats`."""
    if tables := sqlite.tables_in(path):
        return "StringIds" in tables
    return bool(_trace_header(path) or _summary_header(path) or _is_other(path))


def is_companion(file: Path) -> bool:
    """Whether a folder's file adds nothing to the run that another there gives."""
    return bool(_OTHER_TABLE.search(file.name)) or is_superseded(file, _RICHER)


def read(path: Path) -> Report:
    """The times of the GPU kernels; and a timeline, unless this is a summary."""
    if header := _trace_header(path):
        return _read_trace(header)
    if header := _summary_header(path):
        return report_of_summary(path, _FORMAT, header.table(_SUMMARY), _ADVICE)
    if _is_other(path):
        raise InputError(
            f"{path} is Nsight Systems' table of API calls, NVTX ranges or copies, and "
            "not of kernels. Give its report cuda_gpu_kern_sum or cuda_gpu_trace."
        )
    with sqlite.opened(path) as export:
        return _read_database(path, export)


def _is_other(path: Path) -> bool:
    """By its name; or by its header, in the output of `nsys stats` under any name."""
    columns = ("op", "share", "calls", "total_us", "std_us")
    return bool(
        _OTHER_TABLE.search(path.name) or find_header(path, _HOST_SUMMARY, columns)
    )


def _summary_header(path: Path) -> Header | None:
    return find_header(path, _SUMMARY, ("op", "share", "calls", "total_us"))


def _trace_header(path: Path) -> Header | None:
    return find_header(path, _TRACE, ("op", "start", "duration", "grid"))


def _read_trace(header: Header) -> Report:
    table = header.table(_TRACE)
    table.keep([row for row in table.rows if _is_event(row)])
    events = []
    for row, name, start_us, duration_us, device in zip(
        table.rows,
        table.texts("op"),
        table.numbers("start"),
        table.numbers("duration"),
        table.texts("device"),
        strict=True,
    ):
        if start_us is None or duration_us is None:
            row.fail("start" if start_us is None else "duration", "the time is missing")
        if not name:
            row.fail("op", "the name is missing")
        is_copy = name.startswith("[CUDA") and "memcpy" in name.lower()
        events.append(GpuEvent(name, start_us, duration_us, device, is_copy))
    used = {str(event.device) for event in events if not event.is_copy}
    device_name = one_device(_DEVICE_NUMBER.sub("", device) for device in used)
    return report_of_events(header.path, _FORMAT, events, _ADVICE, device=device_name)


def _is_event(row: Row) -> bool:
    """As against a line of the program's output, or a total."""
    return bool(row.raw("op") and row.raw("duration")) or (
        row.is_number("start") and bool(row.raw("op") or row.raw("device"))
    )


def _read_database(path: Path, export: sqlite.Export) -> Report:
    events = {
        table: export.events(
            f'SELECT {name}, start, "end", {_gpu_from(export, table)}',
            table == _COPIES,
        )
        for table, name in _NAMES.items()
        if table in export.tables
    }
    if not (events.get(_KERNELS) or events.get(_GRAPHS)):
        raise InputError(
            f"{path} is an export of Nsight Systems without GPU kernels. Profile "
            "with --trace=cuda."
        )
    report = report_of_events(
        path,
        _FORMAT,
        [event for of_table in events.values() for event in of_table],
        _ADVICE,
        device=_device(export),
        notes=[_WHOLE_GRAPHS] if events.get(_GRAPHS) else [],
    )
    if "TARGET_INFO_SESSION_START_TIME" in export.tables:
        query = "SELECT utcEpochNs / 1e3 FROM TARGET_INFO_SESSION_START_TIME"
        for (epoch_us,) in export.rows(query):
            return dated(report, epoch_us or 0)
    return report


def _gpu_from(export: sqlite.Export, table: str) -> str:
    """SQL for an event's GPU. Each process numbers the GPUs that it sees from 0."""
    if not (export.has(table, "globalPid") and export.has(_SEEN_GPUS, "pid", "gpuId")):
        return f"deviceId FROM {table}"
    return f"""coalesce(gpu, deviceId) FROM {table} LEFT JOIN
        (SELECT pid, cudaId, min(gpuId) AS gpu FROM {_SEEN_GPUS} GROUP BY pid, cudaId)
        ON cudaId = deviceId AND pid = (globalPid >> 24) & 0xFFFFFF"""


def _device(export: sqlite.Export) -> str | None:
    """Of all the machine's GPUs, as CUDA_VISIBLE_DEVICES renumbers those in use."""
    if "TARGET_INFO_GPU" not in export.tables:
        return None
    names = export.rows("SELECT CAST(name AS TEXT) FROM TARGET_INFO_GPU")
    return one_device(name for (name,) in names)
