"""The rows under a header, with their cells as text and as numbers in our units."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, NoReturn

from rooflinedb.decimals import decimal_mark, parse_number, parse_numbers, text_among
from rooflinedb.errors import InputError
from rooflinedb.readers import limits
from rooflinedb.readers.tabular.book import Grid
from rooflinedb.text import clean, shorten

# A text column's spellings; or a number column's, each with the factor to our unit.
Spellings = tuple[str, ...] | Mapping[str, float]
Columns = Mapping[str, Spellings]
Line = tuple[int, Sequence[Any]]  # a row's number, and its cells

# Nothing real is larger or smaller, and within these no product overflows.
_SMALLEST, _LARGEST = 1e-30, 1e30


@lru_cache(maxsize=65536)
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
        self._parsed: dict[str, list[float | None]] = {}

    def __contains__(self, field: str) -> bool:
        return field in self.columns

    def factor(self, field: str) -> float:
        """From a column's own unit to ours."""
        column = self.columns.get(field)
        return (column and column.factor) or 1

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

    def fill(self, lines: Iterable[Line], most: int) -> None:
        """Takes the lines under the header for its rows, up to a limit."""
        room = min(most, limits.MAX_CELLS // len(self.header))
        self.rows = [Row(self, *line) for line in islice(self.body(lines), room + 1)]
        if len(self.rows) > room:
            limits.check_cells(self.where, len(self.rows), len(self.header))
            raise InputError(f"{self.where} has more than the limit of {most:,} rows.")

    def body(self, lines: Iterable[Line]) -> Iterator[Line]:
        """These lines at the header's width, without blank ones and further headers."""
        width = len(self.header)
        first = next(iter(self.columns.values()))
        line, short, blank_rows = 0, [], 0
        for line, cells in lines:
            # Most rows are told from both by one cell, which saves a look at the rest.
            key = cells[first.index] if len(cells) == width else ""
            if key != first.header and str(key).strip():
                yield line, cells
                continue
            limits.check_columns(self.where, len(cells))
            if len(cells) != width and any(cells):
                short += [line] if len(cells) < width else []
                cells = self._fitted(line, cells)
            if not self._is_blank_or_header(cells):
                yield line, cells
                continue
            blank_rows += 1
            if blank_rows > limits.MAX_BLANK_ROWS:
                raise InputError(
                    f"{self.where} has more than the limit of "
                    f"{limits.MAX_BLANK_ROWS:,} blank rows."
                )
        if self._grid.ends_mid_line and short == [line]:
            raise InputError(
                f"{self.where} ends in the middle of row {line}: it looks cut short. "
                "Copy it again, or end the row with a line break."
            )

    def _fitted(self, line: int, cells: Sequence[Any]) -> list[Any]:
        width = len(self.header)
        if any(map(cell_text, filter(None, cells[width:]))):
            raise InputError(
                f"{self.where}, row {line} has more fields than the header. Put "
                f"quotes around values that contain '{self._grid.delimiter}'."
            )
        return [*cells[:width], *[""] * (width - len(cells))]

    def _is_blank_or_header(self, cells: Sequence[Any]) -> bool:
        """A header comes again where more rows were pasted in."""
        return not any(map(cell_text, filter(None, cells))) or all(
            cell_text(cells[column.index]) == column.header
            for column in self.columns.values()
        )

    @property
    def unknown_columns(self) -> list[str]:
        """The headers that are none of the known spellings."""
        known = {column.index for column in self.columns.values()}
        return [h for index, h in enumerate(self.header) if h and index not in known]

    def keep(self, rows: list["Row"]) -> None:
        """Leaves out all other rows."""
        if len(rows) < len(self.rows):
            self.rows = rows
            self._parsed.clear()

    def cells(self, field: str) -> list[Any]:
        """`Row.raw` for a whole column."""
        if field not in self:
            return [""] * len(self.rows)
        index = self.columns[field].index
        return [row.cells[index] for row in self.rows]

    def texts(self, field: str) -> list[str]:
        """`Row.text` for a whole column."""
        return list(map(cell_text, self.cells(field)))

    def figures(self, field: str) -> list[float | None]:
        """`Row.figure` for a whole column, and many times faster for a clean one."""
        return self._clean(field) or [row.figure(field) for row in self.rows]

    def numbers(self, field: str) -> list[float | None]:
        """`Row.number` for a whole column, and many times faster for a clean one."""
        values = self._clean(field)
        if values is None:
            return [row.number(field) for row in self.rows]
        factor = self.factor(field)
        return values if factor == 1 else [value and value * factor for value in values]

    def _clean(self, field: str) -> list[float | None] | None:
        """A column's figures; None unless each cell is blank or a number in range."""
        if field not in self:
            return [None] * len(self.rows)
        if field not in self._parsed:
            try:
                values = parse_numbers(self.cells(field), self.mark)
            except ValueError:
                return None
            known = [*filter(None, values)] or [1]
            if min(known) <= _SMALLEST or max(known) >= _LARGEST:
                return None
            self._parsed[field] = values
        return self._parsed[field]

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark, for the cells that could be read with either."""
        numeric = [field for field, column in self.columns.items() if column.factor]
        columns = [self.cells(field) for field in numeric]
        has_commas = any("," in text_among(cells) for cells in columns)
        if not has_commas and self._grid.delimiter != ";":
            return "."
        return decimal_mark(c for cells in columns for c in cells if type(c) is str)


class Row:
    """One row of a table. Its errors name the file, the row and the column."""

    __slots__ = ("cells", "line", "table")

    def __init__(self, table: Table, line: int, cells: Sequence[Any]) -> None:
        self.table, self.line, self.cells = table, line, cells

    def raw(self, field: str) -> Any:
        """The cell as it was saved; empty text where the column is missing."""
        column = self.table.columns.get(field)
        return self.cells[column.index] if column else ""

    def text(self, field: str) -> str:
        """The cell as one line of plain text."""
        return cell_text(self.raw(field))

    def number(self, field: str) -> float | None:
        """In our unit, and never negative; None where the cell or column is missing."""
        value = self._checked(field)
        return value and value * self.table.factor(field)

    def figure(self, field: str) -> float | None:
        """In the column's own unit; None for a cell that holds no good number."""
        try:
            return self._checked(field)
        except InputError:
            return None

    def _checked(self, field: str) -> float | None:
        try:
            value = parse_number(self.raw(field), self.table.mark)
        except ValueError as problem:
            self.fail(field, f"'{shorten(self.text(field), 40)}' {problem}")
        if value and not _SMALLEST < value < _LARGEST:
            fault = "negative" if value < 0 else "out of range"
            self.fail(field, f"{value:g} is {fault}")
        return value

    def is_number(self, field: str) -> bool:
        """Whether the cell holds a number, in range or not."""
        try:
            return parse_number(self.raw(field), self.table.mark) is not None
        except ValueError:
            return False

    def fail(self, field: str, problem: str) -> NoReturn:
        """Refuses the table for this cell."""
        column = self.table.columns[field].header
        raise InputError(
            f"{self.table.where}, row {self.line}, column '{column}': {problem}."
        )


def cell_text(cell: Any) -> str:
    """Any cell as one line of plain text."""
    if type(cell) is str:
        return clean(cell)
    # A spreadsheet holds the label 12 as the number 12.0.
    return clean(
        str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    )
