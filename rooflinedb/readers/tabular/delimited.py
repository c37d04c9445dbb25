"""CSV files as sheets, in any of the usual delimiters and encodings."""

import csv
import hashlib
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from rooflinedb.errors import InputError
from rooflinedb.files import encoding_of
from rooflinedb.readers import limits
from rooflinedb.readers.source import (
    file_digest,
    files_in,
    first_bytes,
    last_modified,
    open_bytes,
    unpacked_size,
)
from rooflinedb.readers.tabular.book import TOP_ROWS, Book, Grid
from rooflinedb.text import clean, shorten

CSV_NAME = re.compile(r"(.*)\.(csv|tsv)(\.gz)?", re.IGNORECASE)
DELIMITERS = ",;\t"
_TOP_CHARACTERS = limits.MIB  # in which a header is looked for
_ENCODING_BYTES = 16 * limits.MIB  # by which the encoding is told
_LARGE_BYTES = 16 * limits.MIB
_BLOCK = 2**16  # characters that are decoded at a time, with the rest of their line


class CsvFiles(Book):
    """One file under any name, or the CSV files of a folder."""

    def __init__(self, path: Path) -> None:
        files = [path]
        if path.is_dir():
            files = [
                f for f in files_in(path) if CSV_NAME.fullmatch(f.name) and f.is_file()
            ]
        self.files: dict[str, Path] = {}
        for file in files:
            name = CSV_NAME.sub(r"\1", file.name)
            self.files[file.name if name in self.files else name] = file
        self._encodings: dict[str, str] = {}
        self._tops: dict[str, str] = {}
        self._sizes: dict[str, int] = {}
        super().__init__(path, self.files)

    def tops(self, name: str) -> Iterator[Grid]:
        """The first rows, split by each delimiter."""
        for delimiter in DELIMITERS:
            lines = io.StringIO(self._top(name), newline="")
            rows = split(self.files[name], lines, delimiter)
            yield Grid(islice(rows, TOP_ROWS), delimiter)

    def grid(self, name: str, delimiter: str) -> Grid:
        """The whole file, if the report stays within the limit on its size."""
        file = self.files[name]
        self._sizes[name] = unpacked_size(file, limits.MAX_BYTES)
        limits.check_size(self.path, sum(self._sizes.values()))
        grid = self.stream(name, delimiter)
        if self._sizes[name] > _LARGE_BYTES:
            # A small gzip file may repeat a few cells by the million: keep each once.
            shared = lru_cache(maxsize=65536)(str)
            grid.rows = ([*map(shared, row)] for row in grid.rows)
        return grid

    def stream(self, name: str, delimiter: str) -> Grid:
        """As `grid`, for a file of any size: a row is read when it is asked for."""
        file, is_at_end = self.files[name], False

        def blocks() -> Iterator[io.StringIO]:
            nonlocal is_at_end
            end = "\n"
            with self._open(name) as text:
                while block := text.read(_BLOCK):
                    rest = text.readline(limits.MAX_LINE_BYTES)
                    if len(rest) == limits.MAX_LINE_BYTES:
                        raise _too_long(file)
                    end = (rest or block)[-1]
                    yield io.StringIO(block + rest, newline="")
            grid.ends_mid_line, is_at_end = end not in "\r\n", True

        def rows() -> Iterator[list[str]]:
            for cells in split(file, chain.from_iterable(blocks()), delimiter):
                # Only an open quote makes a row wait for the end of the file.
                if is_at_end and len(cells[-1].splitlines()) > 1:
                    raise InputError(
                        f"{file} has a quote that is never closed, before "
                        f"'{shorten(clean(cells[-1]), 40)}'. Close or delete it."
                    )
                yield cells

        grid = Grid(rows(), delimiter)
        return grid

    def is_blank(self, name: str) -> bool:
        """Delimiters and quotes do not count."""
        return not re.search(r"\w", self._top(name))

    def where(self, name: str) -> str:
        """The file's path."""
        return str(self.files[name])

    def digest(self) -> str:
        """Of all files, and in a folder of their names too."""
        whole = hashlib.sha256()
        for name, file in sorted(self.files.items()):
            whole.update(ascii(name).encode() if self.path.is_dir() else b"")
            whole.update(file_digest(file))
        return whole.hexdigest()

    def written_at(self) -> datetime:
        """When the newest file was written."""
        return last_modified(self.files.values())

    def _top(self, name: str) -> str:
        if name not in self._tops:
            with self._open(name) as text:
                self._tops[name] = text.read(_TOP_CHARACTERS)
        return self._tops[name]

    @contextmanager
    def _open(self, name: str) -> Iterator[TextIO]:
        file = self.files[name]
        if name not in self._encodings:
            self._encodings[name] = encoding_of(_sample(file))
        with open_bytes(file) as stream:
            encoding = self._encodings[name]
            yield io.TextIOWrapper(cast(BinaryIO, stream), encoding, "replace", "")


def split(file: Path, lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """The cells of each row in these lines of a file."""
    csv.field_size_limit(limits.MAX_LINE_BYTES)  # call stacks pass the default
    try:
        yield from csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    except csv.Error as error:
        raise _too_long(file) from error


def _too_long(file: Path) -> InputError:
    return InputError(
        f"{file} has a line that is longer than the limit of "
        f"{limits.MAX_LINE_BYTES // limits.MIB} MiB, or a quote that is never closed."
    )


def _sample(file: Path) -> bytes:
    """Whole lines, and an even number of bytes, so that no character is cut."""
    start = first_bytes(file, _ENCODING_BYTES)
    end = start.rfind(b"\n") if len(start) == _ENCODING_BYTES else -1
    return start[: end + end % 2] if end > 0 else start
