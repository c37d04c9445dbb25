"""A plain table, CSV or XLSX, with a row per kernel and units in its headers."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from rooflinedb.analysis.opmodels.names import category
from rooflinedb.analysis.pooling import grouped, pool
from rooflinedb.errors import InputError
from rooflinedb.readers.tabular import Book, open_book
from rooflinedb.readers.tabular.rows import kernel_rows, require_kernels, timings
from rooflinedb.readers.tabular.table import Columns, Row, Table, find_table, spelling
from rooflinedb.records import Arguments, Gemm, Observation, Report, Reported, Timing
from rooflinedb.records.precisions import compute_spec, precision
from rooflinedb.text import listing

_SECONDS = {"us": 1, "ms": 1e3, "ns": 1e-3, "s": 1e6, "sec": 1e6, "seconds": 1e6}
_SECONDS |= {"msec": 1e3, "milliseconds": 1e3, "nanoseconds": 1e-3}
_PREFIXES = {"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}
_BYTES = {
    "bytes": 1,
    "kb": 1e3,
    "mb": 1e6,
    "gb": 1e9,
    "kib": 2**10,
    "mib": 2**20,
    "gib": 2**30,
}


def _named(units: dict[str, float], *words: str) -> dict[str, float]:
    return {
        f"{word} {unit}": factor for word in words for unit, factor in units.items()
    }


COLUMNS: Columns = {
    "op": ("name", "kernel", "kernel name", "op", "op name", "operation", "benchmark"),
    "mean_us": _named(
        _SECONDS, "time", "mean", "mean time", "duration", "latency", "runtime", ""
    ),
    "total_us": _named(_SECONDS, "total", "total time"),
    "median_us": _named(_SECONDS, "median", "median time"),
    "std_us": _named(_SECONDS, "std", "std time"),
    "calls": dict.fromkeys(
        ("calls", "count", "num calls", "n calls", "iterations", "iters", "reps"), 1
    ),
    "flops": {
        f"{p}flop{s}": factor for p, factor in _PREFIXES.items() for s in ("s", "")
    },
    "bytes": _named(_BYTES, "", "bytes", "data moved", "traffic", "size", "memory")
    | {"bytes moved": 1},
    "precision": ("precision", "dtype", "compute spec"),
    "category": ("category",),
    "shape": ("shape",),
}

# Headers that mean one of our quantities, and the spellings that say in which unit.
_QUANTITIES = {
    ("mean_us", "total_us"): (
        r"time|duration|latency|elapsed|seconds",
        "time_us, time_ms, time_ns or seconds for one call, or total_us or total_ms "
        "for all",
    ),
    ("flops",): (
        r"flop",
        "flops, mflops, gflops or tflops: the work of one call, not a rate",
    ),
    ("bytes",): (
        r"byte|traffic|moved",
        "bytes, kb, mb, gb, kib, mib or gib, for one call",
    ),
}
_ANY_TIME = r"(total|mean|avg|kernel)?(time|duration|latency|elapsed|runtime)[a-z]{0,8}"


def recognises(path: Path) -> bool:
    return not path.is_dir() and _table(open_book(path)) is not None


def read(path: Path) -> Report:
    book = open_book(path)
    table = _table(book)
    assert table, "recognised"
    _check_units(table)
    lines = kernel_rows(table)
    rows = list(map(_observation, lines, timings(table, lines)))
    require_kernels(table, len(rows))
    table.notes += _doubts(table, rows)
    return book.report(
        format="table",
        bytes_kind="given",
        observations=pool(rows),
        notes=tuple(table.notes),
    )


def _table(book: Book) -> Table | None:
    """The first table with names and times, even in a unit that we must refuse."""
    for required in (["op", "mean_us"], ["op", "total_us"], ["op"]):
        for sheet in book.names:
            table = find_table(book, sheet, COLUMNS, required)
            if table and len(required) > 1:
                return table
            if table and any(
                re.fullmatch(_ANY_TIME, spelling(h)) for h in table.header
            ):
                return table
    return None


def _check_units(table: Table) -> None:
    used = {column.header for column in table.columns.values()}
    for fields, (pattern, accepted) in _QUANTITIES.items():
        unclear = [
            h for h in table.header if h not in used and re.search(pattern, spelling(h))
        ]
        if unclear and not any(field in table for field in fields):
            raise InputError(
                f"{table.where}: the unit of column '{unclear[0]}' is unclear. "
                f"Name it {accepted}."
            )


def _doubts(table: Table, rows: list[Observation]) -> Iterator[str]:
    if all(row.reported.flops is None for row in rows):
        yield (
            "The table gives no FLOPs, so it has no roofline. Add a column flops or "
            "gflops, with 0 for kernels that only move data."
        )
    elif all(row.reported.bytes is None for row in rows):
        yield (
            "The table gives no bytes, so it has no roofline. Add a column bytes, mb "
            "or gb."
        )
    elif "calls" not in table and "mean_us" not in table:
        yield (
            "The table gives total times but no calls, so each total is taken for "
            "one call. Add a column calls if it is not."
        )
    alike = grouped(rows, lambda row: row.id).values()
    if mixed := [group[0].op for group in alike if _differ_in_work(group)]:
        yield (
            f"Rows of {listing(mixed, 3)} differ in their work, but were pooled into "
            "one kernel. A column shape keeps them apart."
        )


def _differ_in_work(rows: list[Observation]) -> bool:
    return len({(row.reported.flops, row.reported.bytes) for row in rows}) > 1


def _reconciled(row: Row, timing: Timing) -> Timing:
    """A time per call beside a total gives the calls, or must agree with them."""
    mean_us, total_us = row.number("mean_us"), row.number("total_us")
    if not (mean_us and total_us):
        return timing
    if "calls" not in row.table:
        return timing._replace(calls=max(round(total_us / mean_us), 1))
    if not math.isclose(mean_us * timing.calls, total_us, rel_tol=0.05):
        row.fail("total_us", "it is not the time per call times the calls")
    return timing


def _observation(row: Row, timing: Timing) -> Observation:
    op, stated, shape = row.text("op"), row.text("precision"), row.text("shape")
    kind = row.text("category") or category(op)
    dtype = precision(
        (compute_spec(stated) or stated).removeprefix("matrix_").removeprefix("vector_")
    )
    if stated and not dtype:
        row.fail(
            "precision",
            f"'{stated}' is unknown; write fp32, bf16, matrix_fp8 or the like",
        )
    sizes = (
        re.findall(r"\d{1,18}", shape)
        if re.fullmatch(r"[\d\s,x×*()\[\]]+", shape, re.I)
        else []
    )
    dims = [int(size) for size in sizes]
    is_gemm = kind.casefold() == "gemm" and len(dims) in (3, 4)
    return Observation(
        op,
        Arguments.of(dims=[dims] if dims else shape, types=[dtype] if dtype else None),
        _reconciled(row, timing),
        Reported(
            category=row.text("category"),
            compute_spec=compute_spec(stated),
            gemm=Gemm(*[1, *dims][-4:]) if is_gemm else None,
            flops=row.number("flops"),
            bytes=row.number("bytes"),
        ),
    )
