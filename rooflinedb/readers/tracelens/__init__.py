"""TraceLens perf reports of every layout, as a workbook or a folder of CSV files."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rooflinedb.analysis.opmodels.names import family
from rooflinedb.analysis.pooling import pool
from rooflinedb.errors import InputError
from rooflinedb.readers.tabular import Book, open_book
from rooflinedb.readers.tabular.rows import require_kernels
from rooflinedb.readers.tabular.table import (
    Columns,
    Table,
    find_table,
    has_table,
    is_blank,
    require_table,
    spelling,
)
from rooflinedb.readers.tracelens import spellings
from rooflinedb.readers.tracelens.join import join, kernel_time
from rooflinedb.readers.tracelens.kernels import observations
from rooflinedb.readers.tracelens.spellings import KERNEL_COLUMNS, SIGNATURES
from rooflinedb.readers.tracelens.timeline import read_collectives, read_timeline
from rooflinedb.records import Observation, Report

_REQUIRED = ("op", "calls", "total_us")
_FAMILY = (*_REQUIRED, "family", "flops")
_CATEGORIES = {spelling(sheet): name for sheet, name in spellings.FAMILY_SHEETS.items()}
_TIMES_ONLY = (
    "The report has kernel times but no FLOPs or bytes, so it has no roofline. "
    "TraceLens derives those from op shapes: profile with record_shapes=True."
)


def recognises(path: Path) -> bool:
    return _time_sheet(open_book(path)) is not None


def read(path: Path) -> Report:
    book = open_book(path)
    sheet = _time_sheet(book)
    assert sheet is not None, "recognised"
    try:
        table = require_table(book, sheet, KERNEL_COLUMNS, _REQUIRED)
    except InputError as error:
        if has_table(book, sheet, KERNEL_COLUMNS, _REQUIRED):
            raise
        raise InputError(
            f"{error} Restore the header; or, if this is a comparison and no perf "
            "report, ingest the reports that it was made from."
        ) from error
    rows = pool(observations(table))
    require_kernels(table, len(rows))
    if not any(row.reported.has_work for row in rows):
        rows = pool(join(rows, _family_rows(book)))
        table.notes += _damaged_families(book)
    notes = table.notes + (
        [] if any(row.reported.has_work for row in rows) else [_TIMES_ONLY]
    )

    timeline = None
    if found := _side_table(
        book, spellings.TIMELINE_SHEETS, spellings.TIMELINE_COLUMNS, ("type", "time_us")
    ):
        timeline, doubts = read_timeline(found, kernel_time(rows))
        notes += doubts
    found = _side_table(
        book, spellings.COLLECTIVE_SHEETS, spellings.COLLECTIVE_COLUMNS, _REQUIRED
    )
    return book.report(
        format="tracelens",
        observations=rows,
        timeline=timeline,
        collectives=read_collectives(found) if found else (),
        notes=tuple(notes),
    )


def _named(book: Book, names: Iterable[str]) -> Iterable[str]:
    """The sheets of these names that have anything in them, in the order given."""
    sheets = {spelling(sheet): sheet for sheet in book.names}
    found = (
        sheets[key] for key in dict.fromkeys(map(spelling, names)) if key in sheets
    )
    return (sheet for sheet in found if not is_blank(book, sheet))


def _time_sheet(book: Book) -> str | None:
    # A renamed unified sheet still wins, or its run would get other kernel ids.
    searches = (
        (spellings.TIME_SHEETS[:1], (*_REQUIRED, "time_table", "flops")),
        (spellings.TIME_SHEETS[1:], (*_REQUIRED, "time_table")),
    )
    for names, columns in searches:
        for sheet in _named(book, names):
            return sheet
        for sheet in book.names:
            if has_table(book, sheet, SIGNATURES, columns):
                return sheet
    return None


def _side_table(
    book: Book, names: Sequence[str], columns: Columns, required: Sequence[str]
) -> Table | None:
    for sheet in _named(book, names):
        if table := find_table(book, sheet, columns, required):
            return table
    # It may have been renamed. Sheets that are known to be something else stay unread.
    known = {
        spelling(name) for name in (*spellings.TIME_SHEETS, *spellings.FAMILY_SHEETS)
    }
    others = (sheet for sheet in book.names if spelling(sheet) not in known)
    return next(
        filter(None, (find_table(book, s, columns, required) for s in others)), None
    )


def _family_rows(book: Book) -> list[Observation]:
    """From every sheet with a family's columns. A sheet's copy adds nothing."""
    rows: dict[str, Observation] = {}
    for sheet in sorted(book.names, key=lambda s: (spelling(s) not in _CATEGORIES, s)):
        if table := find_table(book, sheet, SIGNATURES, _FAMILY):
            category = _CATEGORIES.get(spelling(sheet), sheet)
            found = observations(table, category)
            if "bwd" in spelling(sheet):
                found = [_backward(row) for row in found]
            rows = {row.id: row for row in pool(found)} | rows
    return list(rows.values())


def _damaged_families(book: Book) -> list[str]:
    return [
        f"The sheet {sheet} lacks a family's columns, so its kernels have no roofline."
        for sheet in _named(book, spellings.FAMILY_SHEETS)
        if not has_table(book, sheet, SIGNATURES, _FAMILY)
    ]


def _backward(row: Observation) -> Observation:
    """Backward sheets list a row under its forward op's name and arguments."""
    name = family(row.op).casefold()
    if "backward" in name or "bwd" in name:
        return row
    return row._replace(op=f"{row.op}_backward")
