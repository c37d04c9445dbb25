"""A CSV table amid what else a profiler and the profiled program printed."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rooflinedb.errors import InputError
from rooflinedb.files import encoding_of
from rooflinedb.readers.limits import MAX_COUNTER_ROWS
from rooflinedb.readers.profilers.streams import lines, start_of_text
from rooflinedb.readers.source import opened_once
from rooflinedb.readers.tabular.book import Grid
from rooflinedb.readers.tabular.delimited import DELIMITERS, split
from rooflinedb.readers.tabular.table import Columns, Table, spelling

# A row's cells, and the number of its line.
Line = tuple[int, list[str]]

# The header of every export has a column of names.
_MAY_BE_HEADER = re.compile("name", re.IGNORECASE)
_MOST_CANDIDATES = 500
_MESSAGE = re.compile(r"==[A-Z]+==")
# `nsys stats` prints one of these before each of its tables.
_NEXT_TABLE = re.compile(r"(Processing|Running) \[| ?\*\* .*:|SKIPPED: ")


@dataclass(frozen=True)
class Header:
    """The first row of a table, from which its other rows can be read."""

    path: Path
    line: int
    delimiter: str
    names: list[str]

    def index(self, *spellings: str) -> int | None:
        """The position of the column that has one of these names."""
        present = [spelling(name) for name in self.names]
        found = (present.index(s) for s in map(spelling, spellings) if s in present)
        return next(found, None)

    def rows(self) -> Iterator[Line]:
        """The rows below it, up to the next table, but for the profiler's messages."""
        text = _Body(self)
        for cells in split(self.path, text, self.delimiter):
            if not text.ends_line and (text.is_open or len(cells) < len(self.names)):
                self._check_last(cells, text)
            yield text.number, cells

    def _check_last(self, cells: Sequence[str], text: "_Body") -> None:
        # Nsight Compute leaves out the columns of rules from the rows of metrics.
        needed = self.index("Metric Value") or len(self.names) - 1
        if text.is_open or 1 < len(cells) <= needed:
            raise InputError(
                f"{self.path} ends in the middle of a row: it is cut short. Copy or "
                "export it again."
            )

    def table(self, columns: Columns, rows: Iterable[Line] | None = None) -> Table:
        """Only these columns, since an export may have millions of rows."""
        wanted = {spelling(name) for names in columns.values() for name in names}
        kept = [i for i, name in enumerate(self.names) if spelling(name) in wanted]
        table = Table(
            str(self.path),
            [self.names[index] for index in kept],
            columns,
            Grid((), self.delimiter),
        )
        table.fill(self._narrowed(rows or self.rows(), kept), MAX_COUNTER_ROWS)
        return table

    def _narrowed(self, rows: Iterable[Line], kept: Sequence[int]) -> Iterator[Line]:
        width = len(self.names)
        for line, cells in rows:
            if any(cells[width:]):
                raise InputError(
                    f"{self.path}, row {line} has more fields than the header. Put "
                    f"quotes around values that contain '{self.delimiter}'."
                )
            cells += [""] * (width - len(cells))
            yield line, [sys.intern(cells[index]) for index in kept]


class _Body:
    """The lines below a header, and how the latest of them ended."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._latest = "\n"
        self.number = 0

    def __iter__(self) -> Iterator[str]:
        for number, line in enumerate(lines(self._header.path), start=1):
            if number <= self._header.line:
                continue
            if _NEXT_TABLE.match(line):
                return
            self.number = number
            self._latest = "\n" if _MESSAGE.match(line) else line
            yield self._latest

    @property
    def ends_line(self) -> bool:
        return self._latest.endswith(("\n", "\r"))

    @property
    def is_open(self) -> bool:
        return self._latest.count('"') % 2 == 1


def find_header(path: Path, columns: Columns, required: Sequence[str]) -> Header | None:
    """The first row near the start of the file that names all these columns."""
    wanted = [{spelling(name) for name in columns[field]} for field in required]
    for header, present in _candidates(path):
        if all(names & present for names in wanted):
            return header
    return None


@opened_once
def _candidates(path: Path) -> list[tuple[Header, set[str]]]:
    """Each line that may be a header, with the spellings of its cells."""
    start = start_of_text(path)
    text = start.decode(encoding_of(start), "replace") if start else ""
    found: list[tuple[Header, set[str]]] = []
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), start=1):
        if len(found) < _MOST_CANDIDATES and _MAY_BE_HEADER.search(line):
            delimiter = max(DELIMITERS, key=line.count)
            names = [name.strip() for name in next(split(path, [line], delimiter))]
            present = {spelling(name) for name in names if len(name) < 40}
            found.append((Header(path, number, delimiter, names), present))
    return found
