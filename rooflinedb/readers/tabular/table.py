"""Finds a table in a sheet by its columns, however a person has arranged them."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, NoReturn

from rooflinedb.decimals import decimal_mark, parse_number, parse_numbers
from rooflinedb.errors import InputError
from rooflinedb.readers.limits import MAX_ROWS, check_cells
from rooflinedb.readers.tabular.book import Book, Grid
from rooflinedb.text import clean, shorten

# A text column's spellings; or a number column's, each with the factor to our unit.
Spellings = tuple[str, ...] | Mapping[str, float]
Columns = Mapping[str, Spellings]

# Nothing real is larger or smaller, and within these no product overflows.
_SMALLEST, _LARGEST = 1e-30, 1e30


@lru_cache(maxsize=16384)
def spelling(name: str) -> str:
    """A header without its case, spacing and punctuation, and with one form of µs."""
    text = unicodedata.normalize("NFKC", name.replace("Âµ", "µ")).casefold()
    text = re.sub(r"(μ|u|micro|\?|\ufffd)(seconds?|secs?|s)(?![a-z])", "us", text)
    return re.sub(r"[^\w/%]|_", "", text)


@dataclass(frozen=True)
class _Column:
    header: str
    index: int
    factor: float | None  # None for text


class Table:
    """The rows under a header, with the columns known by our names for them."""

    def __init__(
        self, where: str, header: Sequence[str], columns: Columns, grid: Grid
    ) -> None:
        self.where = where
        self.header = header
        self.rows: list[Row] = []
        self.notes: list[str] = []
        self.columns = dict(self._locate(columns))
        self._grid = grid

    def __contains__(self, field: str) -> bool:
        return field in self.columns

    def _locate(self, columns: Columns) -> Iterator[tuple[str, _Column]]:
        spelt = [spelling(name) for name in self.header]
        for field, spellings in columns.items():
            name = next((name for name in spellings if spelling(name) in spelt), None)
            if name is None:
                continue
            if spelt.count(spelling(name)) > 1:
                raise InputError(f"{self.where} has two columns '{name}'. Rename one.")
            index = spelt.index(spelling(name))
            factor = spellings[name] if isinstance(spellings, Mapping) else None
            yield field, _Column(self.header[index], index, factor)

    def fill(self, lines: Iterator[tuple[int, Sequence[Any]]], most: int) -> None:
        width = len(self.header)
        first = next(iter(self.columns.values()))
        short = []
        for line, cells in lines:
            if not any(map(str.strip, map(str, cells))):
                continue
            if len(self.rows) >= most:
                raise InputError(
                    f"{self.where} has more than the limit of {most:,} rows."
                )
            check_cells(self.where, len(self.rows) + 1, width)
            if len(cells) > width and any(map(cell_text, cells[width:])):
                raise InputError(
                    f"{self.where}, row {line} has more fields than the header. Put "
                    f"quotes around values that contain '{self._grid.delimiter}'."
                )
            if len(cells) < width:
                short.append(line)
                cells = [*cells, *[""] * (width - len(cells))]
            if cells[first.index] != first.header:  # else pasted in with more rows
                self.rows.append(Row(self, line, cells))
        if self._grid.ends_mid_line and self.rows and short == [self.rows[-1].line]:
            raise InputError(
                f"{self.where} ends in the middle of row {short[0]}: it looks cut "
                "short. Copy it again, or end the row with a line break."
            )

    def cells(self, field: str, rows: Sequence["Row"]) -> list[Any]:
        column = self.columns.get(field)
        return [row.cells[column.index] for row in rows] if column else [""] * len(rows)

    def texts(self, field: str, rows: Sequence["Row"]) -> list[str]:
        return list(map(cell_text, self.cells(field, rows)))

    def numbers(self, field: str, rows: Sequence["Row"]) -> list[float | None]:
        """`Row.number` for a whole column, and many times faster for a clean one."""
        if field not in self:
            return [None] * len(rows)
        factor, cells = self.columns[field].factor or 1, self.cells(field, rows)
        with suppress(ValueError):
            values = parse_numbers(cells, self.mark)
            known = [*filter(None, values)]
            if min(known, default=1) > _SMALLEST and max(known, default=1) < _LARGEST:
                return [value and value * factor for value in values]
        return [row.number(field) for row in rows]  # which names the bad cell

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark, for the cells that could be read with either."""
        numeric = [field for field, column in self.columns.items() if column.factor]
        cells = [c for f in numeric for c in self.cells(f, self.rows) if type(c) is str]
        commas = "," in "".join(cells)
        if not commas and self._grid.delimiter != ";":
            return "."
        return decimal_mark(cells)


class Row:
    __slots__ = ("cells", "line", "table")

    def __init__(self, table: Table, line: int, cells: Sequence[Any]) -> None:
        self.table, self.line, self.cells = table, line, cells

    def raw(self, field: str) -> Any:
        column = self.table.columns.get(field)
        return self.cells[column.index] if column else ""

    def text(self, field: str) -> str:
        return cell_text(self.raw(field))

    def number(self, field: str) -> float | None:
        """In our unit, and never negative; None where the cell or column is missing."""
        column = self.table.columns.get(field)
        if column is None or (cell := self.cells[column.index]) == "":
            return None
        try:
            value = parse_number(cell, self.table.mark)
        except ValueError as problem:
            self.fail(field, f"'{shorten(cell_text(cell), 40)}' {problem}")
        if value is None:
            return None
        if value < 0:
            self.fail(field, f"{value:g} is negative")
        if value and not _SMALLEST < value < _LARGEST:
            self.fail(field, f"{value:g} is out of range")
        return value * (column.factor or 1)

    def is_number(self, field: str) -> bool:
        try:
            return parse_number(self.raw(field), self.table.mark) is not None
        except ValueError:
            return False

    def fail(self, field: str, problem: str) -> NoReturn:
        column = self.table.columns[field].header
        raise InputError(
            f"{self.table.where}, row {self.line}, column '{column}': {problem}."
        )


def cell_text(cell: Any) -> str:
    if type(cell) is str:
        return clean(cell)
    # A spreadsheet holds the label 12 as the number 12.0.
    return clean(
        str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    )


def find_table(
    book: Book,
    sheet: str,
    columns: Columns,
    required: Sequence[str],
    most: int = MAX_ROWS,
) -> Table | None:
    """The table under the first row that names all the required columns."""
    found = _find_header(book, sheet, columns, required)
    if found is None:
        return None
    header, line, delimiter = found
    grid = book.grid(sheet, delimiter)
    lines = islice(enumerate(grid.rows, start=1), line, None)
    table = Table(book.where(sheet), header, columns, grid)
    table.fill(lines, most)
    return table


def has_table(
    book: Book, sheet: str, columns: Columns, required: Sequence[str]
) -> bool:
    return _find_header(book, sheet, columns, required) is not None


def require_table(
    book: Book,
    sheet: str,
    columns: Columns,
    required: Sequence[str],
    most: int = MAX_ROWS,
) -> Table:
    if table := find_table(book, sheet, columns, required, most):
        return table
    missing = [
        field for field in required if not has_table(book, sheet, columns, [field])
    ]
    names = " and no ".join(f"'{next(iter(columns[f]))}'" for f in missing or required)
    raise InputError(f"{book.where(sheet)} has no column {names}.")


def is_blank(book: Book, sheet: str) -> bool:
    rows = next(book.tops(sheet)).rows
    return not any(cell_text(cell) for row in rows for cell in row)


def _find_header(
    book: Book, sheet: str, columns: Columns, required: Sequence[str]
) -> tuple[list[str], int, str] | None:
    wanted = [{spelling(name) for name in columns[field]} for field in required]
    for top in book.tops(sheet):
        for line, cells in enumerate(top.rows, start=1):
            present = {
                spelling(c) for c in cells if isinstance(c, str) and len(c) < 200
            }
            if all(names & present for names in wanted):
                return [cell_text(cell) for cell in cells], line, top.delimiter
    return None
