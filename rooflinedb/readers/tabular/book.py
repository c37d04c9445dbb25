"""A workbook, a folder of CSV files or one CSV file, all seen as named sheets."""

import csv
import gzip
import hashlib
import io
import re
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from rooflinedb.errors import InputError
from rooflinedb.files import encoding_of
from rooflinedb.readers.tabular import limits
from rooflinedb.records import Report
from rooflinedb.text import clean

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_PROPERTIES = "docProps/core.xml"
_CSV_NAME = re.compile(r"(.*)\.(csv|tsv)(\.gz)?", re.IGNORECASE)

# What a file that is no workbook may be instead, by its first bytes.
_IMPOSTORS = {
    b"PK": "is cut short or damaged. Download or copy it again",
    b"<": "is an HTML or XML page, perhaps an error page. Download the report again",
    b"{": "looks like a raw trace. Make a perf report of it with TraceLens first",
    b"[": "looks like a raw trace. Make a perf report of it with TraceLens first",
    b"\x1f\x8b": (
        "looks like a raw trace. Make a perf report of it with TraceLens first"
    ),
    b"\xd0\xcf": "is an old .xls workbook or has a password. Save it as a plain .xlsx",
    b"version https://git-lfs": "is a Git LFS pointer. Run `git lfs pull`",
}


@dataclass(frozen=True)
class Grid:
    """One way to read a sheet's cells. A CSV file has one for each delimiter."""

    rows: Iterable[Sequence[Any]]
    delimiter: str | None = None
    ends_mid_line: bool = False


class Book(ABC):
    def __init__(self, path: Path, names: Iterable[str]) -> None:
        self.path = path
        self.names = list(names)

    @abstractmethod
    def grids(self, name: str) -> Iterator[Grid]: ...

    @abstractmethod
    def where(self, name: str) -> str:
        """How a message names this sheet."""

    @abstractmethod
    def digest(self) -> str: ...

    @abstractmethod
    def written_at(self) -> datetime: ...

    def report(self, **content: Any) -> Report:
        path = self.path.resolve() if self.path.name in ("", "..") else self.path
        return Report(
            source=clean(path.name if path.is_dir() else path.stem),
            digest=self.digest(),
            written_at=self.written_at(),
            **content,
        )


class Workbook(Book):
    def __init__(self, path: Path) -> None:
        self._data = _bytes_of(path)
        with _reading(path):
            archive = zipfile.ZipFile(io.BytesIO(self._data))
            limits.check_workbook(path, archive)
            self._workbook = CalamineWorkbook.from_filelike(io.BytesIO(self._data))
            has_properties = _PROPERTIES in archive.namelist()
            self._properties = archive.read(_PROPERTIES) if has_properties else b""
        if re.search(rb":creator[^>]*>rooflinedb<", self._properties):
            raise InputError(
                f"{path} is an analysis that rooflinedb wrote, and no perf report. "
                "Ingest the report that it was made from."
            )
        self._cells: dict[str, Sequence[Sequence[Any]]] = {}
        super().__init__(path, self._workbook.sheet_names)

    def grids(self, name: str) -> Iterator[Grid]:
        if name not in self._cells:
            with _reading(self.path):
                sheet = self._workbook.get_sheet_by_name(name)
                self._cells[name] = sheet.to_python(skip_empty_area=False)
        yield Grid(self._cells[name])

    def where(self, name: str) -> str:
        return f"{self.path}, sheet {name}"

    def digest(self) -> str:
        return hashlib.sha256(self._data).hexdigest()

    def written_at(self) -> datetime:
        """The workbook's own record, which copying and downloading do not reset."""
        with suppress(ValueError, OverflowError):
            found = re.search(rb":created[^>]*>([^<]+)<", self._properties)
            created = datetime.fromisoformat(found[1].decode() if found else "")
            return created.replace(tzinfo=created.tzinfo or UTC).astimezone(UTC)
        return _modified([self.path])


class CsvFiles(Book):
    def __init__(self, path: Path, files: Iterable[Path]) -> None:
        self._files = {_CSV_NAME.sub(r"\1", file.name): file for file in files}
        self._contents: dict[str, bytes] = {}
        self._encodings: dict[str, str] = {}
        super().__init__(path, self._files)

    def grids(self, name: str) -> Iterator[Grid]:
        data = self._content(name)
        encoding = self._encodings[name]
        ends_mid_line = not data[-2:].rstrip(b"\0").endswith((b"\n", b"\r"))
        csv.field_size_limit(limits.MAX_BYTES)  # call stacks pass the default
        for delimiter in ",;\t":
            text = io.TextIOWrapper(io.BytesIO(data), encoding, "replace", newline="")
            rows = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
            yield Grid(rows, delimiter, ends_mid_line)

    def where(self, name: str) -> str:
        return str(self._files[name])

    def digest(self) -> str:
        whole = hashlib.sha256()
        for name, file in sorted(self._files.items()):
            whole.update(ascii(name).encode() if self.path.is_dir() else b"")
            with _reading(file), file.open("rb") as stream:
                whole.update(hashlib.file_digest(stream, "sha256").digest())
        return whole.hexdigest()

    def written_at(self) -> datetime:
        return _modified(self._files.values())

    def _content(self, name: str) -> bytes:
        if name not in self._contents:
            file = self._files[name]
            held = sum(map(len, self._contents.values()))
            with _reading(file):
                limits.check_size(self.path, held + _unpacked_size(file))
                with _open(file) as stream:
                    self._contents[name] = stream.read()
            self._encodings[name] = encoding_of(self._contents[name])
        return self._contents[name]


def open_book(path: Path) -> Book:
    if path.is_dir():
        files = (entry for entry in files_in(path) if _CSV_NAME.fullmatch(entry.name))
        return CsvFiles(path, files)
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if not path.is_file():
        raise InputError(
            f"{path} is not a regular file. Save the report to a file first."
        )
    with _reading(path), path.open("rb") as stream:
        start = stream.read(64).removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start:
        raise InputError(f"{path} is empty. Export the report again.")
    if zipfile.is_zipfile(path):
        return Workbook(path)
    if not path.name.lower().endswith((".csv.gz", ".tsv.gz")):
        for mark, problem in _IMPOSTORS.items():
            if start.startswith(mark):
                raise InputError(f"{path} {problem}.")
    return CsvFiles(path, [path])


def files_in(folder: Path) -> list[Path]:
    """Without hidden files and the lock files of Excel and LibreOffice."""
    with _reading(folder):
        return sorted(p for p in folder.iterdir() if not p.name.startswith(("~$", ".")))


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (
        OSError,
        EOFError,
        RuntimeError,  # zipfile's word for a password or an unknown compression
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        reason = getattr(error, "strerror", None) or f"it is cut or damaged ({error})"
        raise InputError(
            f"Cannot read {path}: {reason}. Export or copy it again."
        ) from error


def _bytes_of(path: Path) -> bytes:
    with _reading(path):
        limits.check_size(path, path.stat().st_size)
        return path.read_bytes()


def _open(file: Path) -> gzip.GzipFile | io.BufferedReader:
    return gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb")


def _unpacked_size(file: Path) -> int:
    """Counted no further than the limit, since a gzip trailer need not be true."""
    if file.suffix.lower() != ".gz":
        return file.stat().st_size
    with _open(file) as stream:
        return stream.seek(limits.MAX_BYTES + 1)


def _modified(files: Iterable[Path]) -> datetime:
    return datetime.fromtimestamp(max(file.stat().st_mtime for file in files), UTC)
