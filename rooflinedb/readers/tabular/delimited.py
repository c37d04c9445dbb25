"""CSV files as sheets, in any of the usual delimiters and encodings."""

import csv
import hashlib
import io
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path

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

_NAME = re.compile(r"(.*)\.(csv|tsv)(\.gz)?", re.IGNORECASE)
_DELIMITERS = ",;\t"
_TOP_BYTES = limits.MIB


class CsvFiles(Book):
    """One file under any name, or the CSV files of a folder."""

    def __init__(self, path: Path) -> None:
        files = [path]
        if path.is_dir():
            files = [
                f for f in files_in(path) if _NAME.fullmatch(f.name) and f.is_file()
            ]
        self.files = {_NAME.sub(r"\1", file.name): file for file in files}
        self._tops: dict[str, str] = {}
        self._sizes: dict[str, int] = {}
        super().__init__(path, self.files)

    def tops(self, name: str) -> Iterator[Grid]:
        if name not in self._tops:
            start = _whole_lines(first_bytes(self.files[name], _TOP_BYTES))
            self._tops[name] = start.decode(encoding_of(start), "replace")
        for delimiter in _DELIMITERS:
            lines = io.StringIO(self._tops[name], newline="")
            yield Grid(islice(_split(lines, delimiter), TOP_ROWS), delimiter)

    def grid(self, name: str, delimiter: str) -> Grid:
        file = self.files[name]
        self._sizes[name] = unpacked_size(file, limits.MAX_BYTES)
        limits.check_size(self.path, sum(self._sizes.values()))
        with open_bytes(file) as stream:
            data = stream.read()
        text = io.TextIOWrapper(io.BytesIO(data), encoding_of(data), "replace", "")
        ends_mid_line = not data[-2:].rstrip(b"\0").endswith((b"\n", b"\r"))
        return Grid(_split(_lines(text, file), delimiter), delimiter, ends_mid_line)

    def where(self, name: str) -> str:
        return str(self.files[name])

    def digest(self) -> str:
        whole = hashlib.sha256()
        for name, file in sorted(self.files.items()):
            whole.update(ascii(name).encode() if self.path.is_dir() else b"")
            whole.update(file_digest(file))
        return whole.hexdigest()

    def written_at(self) -> datetime:
        return last_modified(self.files.values())


def _split(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(limits.MAX_BYTES)  # call stacks pass the default
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _lines(text: io.TextIOWrapper, file: Path) -> Iterator[str]:
    while line := text.readline(limits.MAX_LINE_BYTES):
        if len(line) == limits.MAX_LINE_BYTES:
            raise InputError(
                f"{file} has a line that is longer than the limit of "
                f"{limits.MAX_LINE_BYTES // limits.MIB} MiB."
            )
        yield line


def _whole_lines(start: bytes) -> bytes:
    """Without a last line that was cut, perhaps in the middle of a character."""
    if len(start) < _TOP_BYTES:
        return start
    end = max(start.rfind(b"\n"), start.rfind(b"\r")) + 1
    return start[: end + end % 2] if start[end : end + 1] == b"\0" else start[:end]
