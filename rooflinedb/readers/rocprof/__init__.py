"""rocprof: version 3's statistics, trace, JSON and rocpd, and version 1's CSV files."""

from pathlib import Path

from rooflinedb.readers.profilers import sqlite
from rooflinedb.readers.profilers.companions import is_superseded
from rooflinedb.readers.profilers.streams import start_of_json
from rooflinedb.readers.rocprof import tables
from rooflinedb.readers.rocprof.rocpd import read_rocpd
from rooflinedb.readers.rocprof.tables import OTHER_STATISTICS
from rooflinedb.records import Report

_FULLEST_FIRST = ("_results.db", "_results.json", "_kernel_trace.csv")
_RICHER = {
    "_results.json": _FULLEST_FIRST[:1],
    "_kernel_trace.csv": _FULLEST_FIRST[:2],
    "_kernel_stats.csv": _FULLEST_FIRST,
    "_counter_collection.csv": _FULLEST_FIRST,
    ".csv": (".stats.csv",),
    ".json": (".stats.csv",),
}


def recognises(path: Path) -> bool:
    """Whether this is one of rocprof's files with GPU kernels or statistics."""
    if names := sqlite.tables_in(path):
        return "rocpd_kernel_dispatch" in names or {"kernels", "top_kernels"} <= names
    return _is_json(path) or bool(
        tables.trace_header(path) or tables.statistics_header(path)
    )


def is_companion(file: Path) -> bool:
    """Whether a folder's file adds nothing to the run that another there gives."""
    return bool(OTHER_STATISTICS.search(file.name)) or is_superseded(file, _RICHER)


def read(path: Path) -> Report:
    """The times of the GPU kernels; and a timeline, unless these are statistics."""
    if _is_json(path):
        from rooflinedb.readers.rocprof.results import read_results  # needs msgspec

        return read_results(path)
    if header := tables.trace_header(path):
        return tables.read_trace(header)
    if header := tables.statistics_header(path):
        return tables.read_statistics(header)
    return read_rocpd(path)


def _is_json(path: Path) -> bool:
    return b'"rocprofiler-sdk-tool"' in start_of_json(path)
