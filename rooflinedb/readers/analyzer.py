"""roofline_analyzer's configuration, and the one sheet that it names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rooflinedb.decimals import parse_numbers
from rooflinedb.errors import InputError
from rooflinedb.readers.source import check_exists
from rooflinedb.readers.tabular import Book, open_book
from rooflinedb.readers.tabular.headers import find_table
from rooflinedb.readers.tabular.table import Columns, Row, Table, cell_text, spelling
from rooflinedb.readers.tracelens.spellings import RENAMED_COLUMNS, RENAMED_SHEETS
from rooflinedb.text import listing


@dataclass(frozen=True)
class SheetPoints:
    """A sheet as it is, and each row's place on a roofline."""

    name: str
    header: list[str]
    rows: list[list[Any]]
    names: list[str]
    intensities: list[float | None]
    rates: list[float | None]
    notes: list[str]


def read_sheet(path: Path, sheet: str, intensity: str, rate: str) -> SheetPoints:
    """The sheet and the two columns of these names, or of their newer spellings."""
    check_exists(path)
    book = open_book(path)
    found = _first(_spellings(sheet, RENAMED_SHEETS), book.names)
    if found is None:
        raise InputError(
            f"{path} has no sheet '{sheet}'. It has {listing(book.names, 50)}."
        )
    wanted = {"intensity": intensity, "rate": rate}
    columns: Columns = {
        **{
            f: dict.fromkeys(_spellings(name, RENAMED_COLUMNS), 1)
            for f, name in wanted.items()
        },
        "op": ("name",),
    }
    table = find_table(book, found, columns, list(wanted)) or _refuse(
        book, found, wanted.values()
    )
    rows = [row for row in table.rows if _is_kernel(row)]
    if not rows:
        raise InputError(f"{table.where} lists no kernels.")
    used = {sheet: found} | {
        name: table.columns[f].header for f, name in wanted.items()
    }
    kept = [index for index, name in enumerate(table.header) if name]
    cells = [_typed([row.cells[index] for row in rows], table.mark) for index in kept]
    return SheetPoints(
        name=found,
        header=[table.header[index] for index in kept],
        rows=[*map(list, zip(*cells, strict=True))],
        names=[row.text("op") for row in rows],
        intensities=[row.number("intensity") for row in rows],
        rates=[row.number("rate") for row in rows],
        notes=[
            f"Using '{new}' for '{old}'." for old, new in used.items() if new != old
        ],
    )


def _typed(column: list[Any], mark: str | None) -> list[Any]:
    """A CSV file's numbers are text, which a spreadsheet would sum up to 0."""
    try:
        numbers = parse_numbers(column, mark)
    except ValueError:
        return column
    pairs = zip(column, numbers, strict=True)
    return [cell if number is None else number for cell, number in pairs]


def _spellings(name: str, renamed: Iterable[Sequence[str]]) -> list[str]:
    groups = (group for group in renamed if spelling(name) in map(spelling, group))
    return [name, *next(groups, ())]


def _first(spellings: Iterable[str], names: Sequence[str]) -> str | None:
    found = (
        name
        for wanted in spellings
        for name in names
        if spelling(name) == spelling(wanted)
    )
    return next(found, None)


def _is_kernel(row: Row) -> bool:
    if "op" not in row.table:
        return True
    return spelling(row.text("op")) not in ("", "total")


def _refuse(book: Book, sheet: str, wanted: Iterable[str]) -> Table:
    rows = [[*filter(None, map(cell_text, row))] for row in next(book.tops(sheet)).rows]
    header = max(rows[:10], key=len, default=[])
    missing = [
        name for name in wanted if not _first(_spellings(name, RENAMED_COLUMNS), header)
    ]
    raise InputError(
        f"{book.where(sheet)} has no column {listing(repr(name) for name in missing)}. "
        f"It has {listing(header, 80) or 'no columns'}."
    )
