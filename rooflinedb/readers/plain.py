"""A plain table, CSV or XLSX, with a row per kernel and units in its headers."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from rooflinedb.analysis.opmodels.names import category
from rooflinedb.analysis.pooling import grouped, pool
from rooflinedb.errors import InputError
from rooflinedb.readers.tabular import Book, open_book
from rooflinedb.readers.tabular.headers import (
    find_header,
    has_table,
    is_blank,
    require_table,
)
from rooflinedb.readers.tabular.rows import kernel_rows, require_kernels, timings
from rooflinedb.readers.tabular.shapes import sizes_in
from rooflinedb.readers.tabular.table import Columns, Row, Table, spelling
from rooflinedb.records import Arguments, Gemm, Observation, Report, Reported, Timing
from rooflinedb.records.precisions import compute_spec, precision
from rooflinedb.text import listing, shorten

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
_CALLS = [
    *("calls", "count", "iterations", "iters", "reps", "repeats", "repetitions"),
    *("launches", "invocations", "instances", "executions", "dispatches"),
    *("occurrences", "operations"),
]
_NUMBER_OF = ("", "num", "n", "number of", "# of", "no of", "nr", "total", "kernel")
# Several times the rate of any device. A rate that is read as work gives far more.
_IMPOSSIBLE_TFLOPS = 25_000
_LARGEST_SIZE = 2**63 - 1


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
    "calls": {f"{how} {what}": 1 for how in _NUMBER_OF for what in _CALLS}
    | {f"{what.removesuffix('s')} count": 1 for what in (*_CALLS, "launch", "op")},
    "flops": {
        f"{p}flop{s}": factor for p, factor in _PREFIXES.items() for s in ("s", "")
    },
    "bytes": _named(_BYTES, "", "bytes", "data moved", "traffic", "size", "memory")
    | {"bytes moved": 1},
    "precision": ("precision", "dtype", "compute spec"),
    "category": ("category",),
    "shape": ("shape",),
    "batch": {"b": 1, "batch": 1, "batch count": 1},
    **{size: {size: 1} for size in "mnk"},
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
    """Whether a sheet has names and times, even in a unit that must be refused."""
    book = open_book(path)
    return not path.is_dir() and bool(_timed_sheets(book) or _unclear_sheets(book))


def read(path: Path) -> Report:
    """The kernels of all sheets that have names and times."""
    book = open_book(path)
    rows: list[Observation] = []
    notes: list[str] = []
    used = []
    for sheet, required in (_timed_sheets(book) or _unclear_sheets(book)).items():
        table = require_table(book, sheet, COLUMNS, required)
        found = _observations(table)
        # Kernels that are all there already are a copy, or those of another run.
        if found and not (rows and _ids(found) <= _ids(rows)):
            rows += found
            used.append(sheet)
            doubts = [*table.notes, *_doubts(table, found)]
            notes += [f"{sheet}: {d}" for d in doubts] if len(used) > 1 else doubts
    require_kernels(table, len(rows))
    return book.report(
        format="table",
        bytes_kind="given",
        observations=pool(rows),
        notes=(*notes, *_sheet_notes(book, used)),
    )


def _timed_sheets(book: Book) -> dict[str, list[str]]:
    """The sheets with names and times, and the columns that each is found by."""
    return {
        sheet: required
        for sheet in book.names
        for required in (["op", "total_us"], ["op", "mean_us"])
        if has_table(book, sheet, COLUMNS, required)
    }


def _unclear_sheets(book: Book) -> dict[str, list[str]]:
    return {
        sheet: ["op"]
        for sheet in book.names
        if (header := find_header(book, sheet, COLUMNS, ["op"]))
        and any(re.fullmatch(_ANY_TIME, spelling(name)) for name in header.names)
    }


def _ids(rows: list[Observation]) -> set[str]:
    return {row.id for row in rows}


def _sheet_notes(book: Book, used: list[str]) -> Iterator[str]:
    if len(used) > 1:
        yield f"The sheets {listing(used)} were read together, as one run."
    if unused := [s for s in book.names if s not in used and not is_blank(book, s)]:
        yield (
            f"Left out, for having no further kernels with times: the sheet "
            f"{listing(unused)}."
        )


def _observations(table: Table) -> list[Observation]:
    _check_units(table)
    rows = kernel_rows(table)
    columns = (
        rows,
        timings(table, rows),
        sizes_in(table.texts("shape", rows)),
        table.numbers("flops", rows),
        table.numbers("bytes", rows),
    )
    found = list(map(_observation, *columns))
    _check_work(table, found)
    return found


def _check_work(table: Table, rows: list[Observation]) -> None:
    """Many tables call a rate `tflops`. As work, it gives a rate that nothing has."""
    rates = [
        row.reported.flops / row.timing.mean_us / 1e6
        for row in rows
        if row.reported.flops and row.timing.total_us
    ]
    header = table.columns["flops"].header if rates else ""
    if not spelling(header).endswith("s"):
        return
    advice = (
        "Multiply a rate by the seconds of one call, and name the column "
        f"{spelling(header).removesuffix('s')}."
    )
    if median(rates) > _IMPOSSIBLE_TFLOPS:
        raise InputError(
            f"{table.where}: column '{header}' must hold the work of one call, but "
            f"looks like a rate: as work it would mean {median(rates):,.0f} TFLOP/s. "
            f"{advice}"
        )
    if spelling(header) == "tflops":
        table.notes.append(
            f"Column '{header}' was read as the work of one call, not a rate. {advice}"
        )


def _check_units(table: Table) -> None:
    for fields, (pattern, accepted) in _QUANTITIES.items():
        unclear = [h for h in table.unknown_columns if re.search(pattern, spelling(h))]
        if unclear and not any(field in table for field in fields):
            raise InputError(
                f"{table.where}: the unit of column '{unclear[0]}' is unclear. "
                f"Name it {accepted}."
            )


def _doubts(table: Table, rows: list[Observation]) -> Iterator[str]:
    has_sizes = any(row.reported.gemm for row in rows)  # they give the work
    if not has_sizes and all(row.reported.flops is None for row in rows):
        yield (
            "The table gives no FLOPs, so it has no roofline. Add a column flops or "
            "gflops, with 0 for kernels that only move data; or M, N and K."
        )
    elif not has_sizes and all(row.reported.bytes is None for row in rows):
        yield (
            "The table gives no bytes, so it has no roofline. Add a column bytes, mb "
            "or gb."
        )
    if "calls" not in table and "mean_us" not in table:
        unknown = listing(table.unknown_columns)
        yield (
            "The table gives total times but no calls, so each total is taken for "
            "one call. Add a column calls if it is not."
            + (f" These columns were not used: {unknown}." if unknown else "")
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
    if "mean_us" not in row.table or "total_us" not in row.table:
        return timing
    mean_us, total_us = row.number("mean_us"), row.number("total_us")
    if not (mean_us and total_us):
        return timing
    if "calls" not in row.table:
        return timing._replace(calls=max(round(total_us / mean_us), 1))
    if not math.isclose(mean_us * timing.calls, total_us, rel_tol=0.05):
        row.fail("total_us", "it is not the time per call times the calls")
    return timing


def _observation(
    row: Row, timing: Timing, dims: list[int], flops: float | None, moved: float | None
) -> Observation:
    op, stated, shape = row.text("op"), row.text("precision"), row.text("shape")
    sizes = _product_sizes(row)
    kind = row.text("category") or ("GEMM" if sizes else category(op))
    dtype = precision(
        (compute_spec(stated) or stated).removeprefix("matrix_").removeprefix("vector_")
    )
    if stated and not dtype:
        row.fail(
            "precision",
            f"'{stated}' is unknown; write fp32, bf16, matrix_fp8 or the like",
        )
    if max(dims, default=0) > _LARGEST_SIZE:
        row.fail("shape", f"'{shorten(shape, 40)}' is too large to store")
    dims = dims if shape else sizes
    sizes = sizes or dims
    is_gemm = kind.casefold() == "gemm" and len(sizes) in (3, 4)
    return Observation(
        op,
        Arguments.of(dims=[dims] if dims else shape, types=[dtype] if dtype else None),
        _reconciled(row, timing),
        Reported(
            category=row.text("category"),
            compute_spec=compute_spec(stated),
            gemm=Gemm(*[1, *sizes][-4:]) if is_gemm else None,
            flops=flops,
            bytes=moved,
        ),
    )


def _product_sizes(row: Row) -> list[int]:
    """M, N and K from their columns, after any batch but 1; none if one is blank."""
    if not all(field in row.table and row.text(field) for field in "mnk"):
        return []
    sizes = []
    for field in ("batch", "m", "n", "k"):
        size = row.number(field)
        if size is None or (field == "batch" and size == 1):
            continue
        if not (size == int(size) and 1 <= size <= _LARGEST_SIZE):
            row.fail(field, "a size is a whole number from 1 up")
        sizes.append(int(size))
    return sizes if len(sizes) >= 3 else []
