"""Finds a table in a sheet by its header, wherever a person has put it."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from rooflinedb.errors import InputError
from rooflinedb.readers.limits import MAX_COLUMNS, MAX_ROWS, check_columns
from rooflinedb.readers.tabular.book import TOP_ROWS, Book, Grid
from rooflinedb.readers.tabular.delimited import CsvFiles
from rooflinedb.readers.tabular.table import (
    Columns,
    Line,
    Row,
    Table,
    cell_text,
    spelling,
)

_LONGEST_NAME = 200


class Header(NamedTuple):
    """The row that names a table's columns."""

    names: list[str]
    line: int
    delimiter: str

    def below(self, grid: Grid) -> Iterator[Line]:
        """The numbered rows under it."""
        return islice(enumerate(grid.rows, start=1), self.line, None)


def find_header(
    book: Book, sheet: str, columns: Columns, required: Sequence[str]
) -> Header | None:
    """The first of a sheet's top rows that names all the required columns."""
    wanted = [set(map(spelling, columns[field])) for field in required]
    for top in book.tops(sheet):
        for line, cells in enumerate(top.rows, start=1):
            present = set(map(spelling, filter(_may_be_name, cells[:MAX_COLUMNS])))
            if not all(names & present for names in wanted):
                continue
            check_columns(book.where(sheet), len(cells))
            return Header(list(map(cell_text, cells)), line, top.delimiter)
    return None


def _may_be_name(cell: object) -> bool:
    return type(cell) is str and len(cell) < _LONGEST_NAME and not cell[:1].isdigit()


def has_table(
    book: Book, sheet: str, columns: Columns, required: Sequence[str]
) -> bool:
    """Whether `find_table` would find one. Only the top rows are read."""
    return find_header(book, sheet, columns, required) is not None


def find_table(
    book: Book,
    sheet: str,
    columns: Columns,
    required: Sequence[str],
    most: int = MAX_ROWS,
) -> Table | None:
    """The table under the first row that names all the required columns."""
    header = find_header(book, sheet, columns, required)
    if header is None:
        return None
    grid = book.grid(sheet, header.delimiter)
    table = Table(book.where(sheet), header.names, columns, grid)
    table.fill(header.below(grid), most)
    return table


def require_table(
    book: Book, sheet: str, columns: Columns, required: Sequence[str]
) -> Table:
    """As `find_table`, but refuses a sheet without it, and names what is missing."""
    table = find_table(book, sheet, columns, required)
    if table is None:
        raise _missing(book, sheet, columns, required)
    return table


def stream_table(
    book: CsvFiles, sheet: str, columns: Columns, required: Sequence[str]
) -> tuple[Table, Iterator[Line]]:
    """For a file of any size: a table of its first rows, and all of its lines."""
    header = find_header(book, sheet, columns, required)
    if header is None:
        raise _missing(book, sheet, columns, required)
    grid = book.stream(sheet, header.delimiter)
    table = Table(book.where(sheet), header.names, columns, grid)
    lines = table.body(header.below(grid))
    first = list(islice(lines, TOP_ROWS))  # these settle the decimal mark
    table.rows += (Row(table, *line) for line in first)
    return table, chain(first, lines)


def _missing(
    book: Book, sheet: str, columns: Columns, required: Sequence[str]
) -> InputError:
    missing = [f for f in required if not has_table(book, sheet, columns, [f])]
    names = " and no ".join(f"'{next(iter(columns[f]))}'" for f in missing or required)
    return InputError(f"{book.where(sheet)} has no column {names}.")
