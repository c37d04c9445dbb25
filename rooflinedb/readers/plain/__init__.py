"""A plain table, CSV or XLSX, with a row per kernel and units in its headers."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from rooflinedb.analysis.opmodels.names import category
from rooflinedb.analysis.pooling import pool
from rooflinedb.decimals import last_place
from rooflinedb.readers.plain.columns import ANY_TIME, COLUMNS, check_units
from rooflinedb.readers.plain.doubts import doubts_about, doubts_about_sheets
from rooflinedb.readers.plain.rates import amount_from_rate, check_work
from rooflinedb.readers.plain.shapes import Shape, shapes_in
from rooflinedb.readers.tabular import Book, open_book
from rooflinedb.readers.tabular.headers import (
    find_header,
    has_table,
    require_table,
)
from rooflinedb.readers.tabular.rows import (
    MOST_CALLS,
    keep_kernels,
    require_kernels,
    timings,
)
from rooflinedb.readers.tabular.table import Row, Table, spelling
from rooflinedb.records import Arguments, Gemm, Observation, Report, Reported, Timing
from rooflinedb.records.observation import LARGEST_SIZE
from rooflinedb.records.precisions import compute_spec, precision
from rooflinedb.text import listing, shorten


def recognises(path: Path) -> bool:
    """Whether a sheet has names and times, even in a unit that must be refused."""
    book = open_book(path)
    return not path.is_dir() and bool(_timed_sheets(book) or _unclear_sheets(book))


def read(path: Path) -> Report:
    """The kernels of all sheets that have names and times."""
    book = open_book(path)
    rows: list[Observation] = []
    notes: list[str] = []
    used: dict[str, list[Observation]] = {}
    repeats = []
    for sheet, required in (_timed_sheets(book) or _unclear_sheets(book)).items():
        table = require_table(book, sheet, COLUMNS, required)
        found = _observations(table)
        # Kernels that are all there already are a copy, or those of another run.
        if found and _ids(found) <= _ids(rows):
            repeats.append(sheet)
        elif found:
            rows += found
            used[sheet] = found
            doubts = [*table.notes, *doubts_about(table, found)]
            notes += [f"{sheet}: {d}" for d in doubts] if len(used) > 1 else doubts
    require_kernels(table, len(rows))
    return book.report(
        format="table",
        bytes_kind="given",
        observations=pool(rows),
        notes=(
            *notes,
            *_sheet_notes(book, list(used), repeats),
            *doubts_about_sheets(used),
        ),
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
        and any(re.fullmatch(ANY_TIME, spelling(name)) for name in header.names)
    }


def _ids(rows: list[Observation]) -> set[str]:
    return {row.id for row in rows}


def _sheet_notes(book: Book, used: list[str], repeats: list[str]) -> Iterator[str]:
    if len(used) > 1:
        yield f"The sheets {listing(used)} were read together, as one run."
    if repeats:
        yield (
            f"Left out, for repeating earlier kernels: the sheet {listing(repeats)}. "
            "If it is another run, save it as a file of its own."
        )
    others = [sheet for sheet in book.names if sheet not in (*used, *repeats)]
    if unused := [sheet for sheet in others if not book.is_blank(sheet)]:
        yield f"Left out, for having no timed kernels: the sheet {listing(unused)}."


def _observations(table: Table) -> list[Observation]:
    check_units(table)
    keep_kernels(table)
    columns = (
        table.rows,
        timings(table),
        shapes_in(table.texts("shape")),
        table.numbers("flops"),
        table.numbers("bytes"),
    )
    found = list(map(_observation, *columns))
    check_work(table, found)
    return found


def _reconciled(row: Row, timing: Timing) -> Timing:
    """A time per call beside a total gives the calls, or must agree with them."""
    if "mean_us" not in row.table or "total_us" not in row.table:
        return timing
    mean_us, total_us = row.number("mean_us"), row.number("total_us")
    if not (mean_us and total_us):
        return timing
    if "calls" not in row.table:
        if total_us / mean_us > MOST_CALLS:
            row.fail("total_us", "it means more calls than can be stored")
        return timing._replace(calls=max(round(total_us / mean_us), 1))
    unit_us = row.table.factor("mean_us")
    rounding_us = min(last_place(mean_us / unit_us), 1) * unit_us / 2
    exact_us = total_us / timing.calls
    if not math.isclose(mean_us, exact_us, rel_tol=0.05, abs_tol=rounding_us):
        row.fail("total_us", "it is not the time per call times the calls")
    return timing


def _observation(
    row: Row, timing: Timing, typed: Shape, flops: float | None, moved: float | None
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
    if max(typed.sizes, default=0) > LARGEST_SIZE:
        row.fail("shape", f"'{shorten(shape, 40)}' is too large to store")
    dims = typed.sizes if shape else sizes
    sizes = sizes or (dims if typed.is_one_list else [])
    is_gemm = kind.casefold() == "gemm" and len(sizes) in (3, 4)
    timing = _reconciled(row, timing)
    if not is_gemm:  # its sizes give the work exactly, where a rate is rounded
        flops = amount_from_rate(row, "flops_per_s", timing) if flops is None else flops
        moved = amount_from_rate(row, "bytes_per_s", timing) if moved is None else moved
    return Observation(
        op,
        Arguments.of(dims=[dims] if dims else shape, types=[dtype] if dtype else None),
        timing,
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
        if not (size == int(size) and 1 <= size <= LARGEST_SIZE):
            row.fail(field, "a size is a whole number from 1 up")
        sizes.append(int(size))
    return sizes if len(sizes) >= 3 else []
