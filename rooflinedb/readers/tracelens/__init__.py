"""TraceLens perf reports of every layout, as a workbook or a folder of CSV files."""

import re
from collections.abc import Sequence
from math import isclose
from pathlib import Path

from rooflinedb.analysis.opmodels.work import work_of
from rooflinedb.analysis.pooling import pool, pool_collectives
from rooflinedb.analysis.ranks import per_rank
from rooflinedb.errors import InputError
from rooflinedb.readers.profilers.activity import long_waits
from rooflinedb.readers.tabular import Book, open_book
from rooflinedb.readers.tabular.headers import find_table, has_table, require_table
from rooflinedb.readers.tabular.rows import require_kernels
from rooflinedb.readers.tabular.table import Table
from rooflinedb.readers.tracelens import spellings
from rooflinedb.readers.tracelens.families import damaged_families, family_rows
from rooflinedb.readers.tracelens.join import join, kernel_time, scaled
from rooflinedb.readers.tracelens.kernels import observations
from rooflinedb.readers.tracelens.sheets import (
    REQUIRED,
    TIMELINE_REQUIRED,
    damaged_side_tables,
    is_known,
    named,
    rival_sheets,
    side_table,
    time_sheet,
)
from rooflinedb.readers.tracelens.spellings import KERNEL_COLUMNS
from rooflinedb.readers.tracelens.timeline import TimelineSheet, read_collectives
from rooflinedb.records import Collective, Observation, Report
from rooflinedb.text import listing

# Also mangled, or in a namespace; but not after the op that launched it.
_COLLECTIVE_KERNEL = re.compile(
    r"[^<>]*?(?<![a-z])(nccl|rccl|msccl)\w*kernel", re.IGNORECASE
)
# Kernels that overlap add up to a few times the timeline, but never to this many.
_NANOSECONDS_FROM = 100

_TIMES_ONLY = (
    "The report has kernel times but no FLOPs or bytes, so it has no roofline. "
    "TraceLens derives those from op shapes, which torch.profiler records with "
    "record_shapes=True."
)
_NANOSECONDS = (
    "The kernel table holds nanoseconds under µs headers, as the timeline shows. Its "
    "times were divided by 1,000."
)
_UNIT_UNCHECKED = (
    "Reports made from rocprof may hold nanoseconds under µs headers, and this one has "
    "no gpu_timeline to tell by. Its times were taken as written."
)
_FROM_PERFETTO = (
    "By default, a report made from a Perfetto trace leaves out RCCL's kernels and all "
    "kernels under 5 µs. --kernel_summary_include_rccl and --min_event_ns 0 keep them."
)


def recognises(path: Path) -> bool:
    """Whether a sheet has the name or the columns of a table of time, or of GPUs."""
    book = open_book(path)
    return time_sheet(book) is not None or _perfetto_gpus(book) > 0


def is_own(file: Path) -> bool:
    """Whether a CSV file has the name of one of a report's sheets."""
    return is_known(file.name.partition(".")[0])


def read(path: Path) -> Report:
    """The kernels, timeline and collectives, each for one GPU."""
    book = open_book(path)
    table = _time_table(book)
    rows, notes = _kernels(book, table), table.notes

    timeline = side_table(
        book, spellings.TIMELINE_SHEETS, spellings.TIMELINE_COLUMNS, TIMELINE_REQUIRED
    )
    sheet = TimelineSheet.read(timeline) if timeline else TimelineSheet()
    if _holds_nanoseconds(table, rows, sheet):
        rows = [scaled(row, 1e-3) for row in rows]
        notes.append(_NANOSECONDS)
    elif not sheet.times and _is_from_rocprof(table):
        notes.append(_UNIT_UNCHECKED)

    perfetto_gpus = _perfetto_gpus(book)
    notes += [_FROM_PERFETTO] if perfetto_gpus else []
    if (gpus := perfetto_gpus or sheet.gpus) > 1:
        rows = [per_rank(row, gpus) for row in rows]
        notes.append(f"The report covers {gpus} GPUs. Calls and times are their mean.")

    notes += long_waits(rows)
    rows, collectives = _collectives_apart(book, rows)
    if collectives:
        sheet = sheet.with_collectives_apart(kernel_time(rows))
    if timeline and rows:
        notes += sheet.doubts(kernel_time(rows))
    notes += damaged_side_tables(book)
    return book.report(
        format="tracelens",
        observations=tuple(rows),
        timeline=sheet.timeline(),
        collectives=collectives,
        ranks=gpus,
        approximate_sites=True,
        notes=tuple(notes),
    )


def _time_table(book: Book) -> Table:
    sheet = time_sheet(book)
    if sheet is None:
        raise InputError(
            f"{book.path} was made from a Perfetto trace, but has no kernel_summary. "
            "Make the report again with that table."
        )
    try:
        return require_table(book, sheet, KERNEL_COLUMNS, REQUIRED)
    except InputError as error:
        if has_table(book, sheet, KERNEL_COLUMNS, REQUIRED):
            raise
        raise InputError(
            f"{error} Restore the header; or, if this is a comparison and no perf "
            "report, ingest the reports that it was made from."
        ) from error


def _kernels(book: Book, table: Table) -> Sequence[Observation]:
    rows = pool(observations(table))
    require_kernels(table, len(rows))
    if not any(row.reported.has_work for row in rows):
        rows = pool(join(rows, family_rows(book, table.notes)))
        table.notes += damaged_families(book)
    # Where there are arguments, our own models may still give the work.
    if not any(row.reported.has_work or work_of(row).source for row in rows):
        table.notes.append(_TIMES_ONLY)
    if rivals := rival_sheets(book):
        table.notes.append(
            f"Kernel time comes from {table.where} alone, and not from "
            f"{listing(rivals)}. Give each other run a file or folder of its own."
        )
    return rows


def _holds_nanoseconds(
    table: Table, rows: Sequence[Observation], sheet: TimelineSheet
) -> bool:
    busy_us = sheet.us("kernel", "compute", "all_communication")
    times_only = not any(row.reported.has_work for row in rows)
    return times_only and 0 < _NANOSECONDS_FROM * busy_us < _unfiltered_us(table, rows)


def _unfiltered_us(table: Table, rows: Sequence[Observation]) -> float:
    """The time of all kernels. The shares still tell it after rows were deleted."""
    left_pct = sum(filter(None, table.figures("share")))
    # A spreadsheet may have turned the percentages into fractions, which add up to 1.
    is_filtered = 0 < left_pct < 100 and not isclose(left_pct, 1, rel_tol=0.05)
    return kernel_time(rows) * (100 / left_pct if is_filtered else 1)


def _is_from_rocprof(table: Table) -> bool:
    return table.columns["total_us"].header == "Total Kernel Time (ms)"


def _perfetto_gpus(book: Book) -> int:
    """How many GPUs ran anything, in a report made from a Perfetto trace; else 0."""
    columns = spellings.GPU_COLUMNS
    for sheet in named(book, spellings.GPU_SHEETS):
        if table := find_table(book, sheet, columns, list(columns)):
            # The sheet also has rows for all GPUs together, without a number.
            gpus = {row.figure("gpu") for row in table.rows if row.figure("calls")}
            return max(len(gpus - {None}), 1)
    return 0


def _collectives_apart(
    book: Book, rows: Sequence[Observation]
) -> tuple[Sequence[Observation], tuple[Collective, ...]]:
    """From their own sheet, or else from among the GPU kernels in the table of time."""
    kernels = [row for row in rows if not _COLLECTIVE_KERNEL.match(row.op)]
    names, columns = spellings.COLLECTIVE_SHEETS, spellings.COLLECTIVE_COLUMNS
    table = side_table(book, names, columns, REQUIRED)
    if table and (collectives := read_collectives(table)):
        return kernels, collectives
    return kernels, pool_collectives(
        Collective(row.op, None, None, row.timing.calls, row.timing.total_us)
        for row in rows
        if _COLLECTIVE_KERNEL.match(row.op)
    )
