"""Excel and LibreOffice workbooks as sheets."""

import hashlib
import io
import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from rooflinedb.errors import InputError
from rooflinedb.readers import limits
from rooflinedb.readers.source import last_modified, reading
from rooflinedb.readers.tabular.book import TOP_ROWS, Book, Grid
from rooflinedb.readers.tabular.extents import check_extents

SUFFIXES = (".xlsx", ".xlsm")
_MAIN_PARTS = {"xl/workbook.xml", "content.xml"}
_PROPERTIES = "docProps/core.xml"


def is_workbook(path: Path) -> bool:
    """Whether this is a zip file with the parts of a workbook."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as parts:
        return not _MAIN_PARTS.isdisjoint(parts.namelist())
    return False


class Workbook(Book):
    """Each sheet is parsed once, when it is first asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._reading():
            limits.check_size(path, path.stat().st_size)
            self._data = path.read_bytes()
            parts = zipfile.ZipFile(io.BytesIO(self._data))
            limits.check_size(path, sum(part.file_size for part in parts.infolist()))
            check_extents(path, parts)
            self._workbook = CalamineWorkbook.from_filelike(io.BytesIO(self._data))
            self._properties = _properties(parts)
        if self._properties.get("creator") == "rooflinedb":
            raise InputError(
                f"{path} is an analysis that rooflinedb wrote, and no perf report. "
                "Ingest the report that it was made from."
            )
        self._sheets: dict[str, CalamineSheet] = {}
        super().__init__(path, self._workbook.sheet_names)

    def tops(self, name: str) -> Iterator[Grid]:
        """The first rows, from column A."""
        yield Grid(self._sheet(name).to_python(skip_empty_area=False, nrows=TOP_ROWS))

    def grid(self, name: str, delimiter: str) -> Grid:
        """All rows, from cell A1."""
        return Grid(self._sheet(name).to_python(skip_empty_area=False))

    def is_blank(self, name: str) -> bool:
        """Cells that are only formatted do not count."""
        return not self._sheet(name).height

    def where(self, name: str) -> str:
        """The workbook's path and the sheet's name."""
        return f"{self.path}, sheet {name}"

    def digest(self) -> str:
        """Of the whole file."""
        return hashlib.sha256(self._data).hexdigest()

    def written_at(self) -> datetime:
        """The workbook's own record, which copying and downloading do not reset."""
        with suppress(ValueError, OverflowError):
            created = datetime.fromisoformat(self._properties.get("created", ""))
            return created.replace(tzinfo=created.tzinfo or UTC).astimezone(UTC)
        return last_modified([self.path])

    def _sheet(self, name: str) -> CalamineSheet:
        if name not in self._sheets:
            with self._reading():
                self._sheets[name] = self._workbook.get_sheet_by_name(name)
            # A stray cell in each of many sheets must not add up to gigabytes.
            if (
                sum(s.height * s.width for s in self._sheets.values())
                > limits.MAX_CELLS
            ):
                raise InputError(
                    f"The sheets of {self.path} span more than the limit of "
                    f"{limits.MAX_CELLS:,} cells. Delete stray cells or unused sheets."
                )
        return self._sheets[name]

    def _reading(self) -> AbstractContextManager[None]:
        # zipfile's word for a password or an unknown compression is RuntimeError.
        return reading(
            self.path, CalamineError, RuntimeError, ValueError, ElementTree.ParseError
        )


def _properties(parts: zipfile.ZipFile) -> dict[str, str]:
    with suppress(KeyError, ElementTree.ParseError):
        root = ElementTree.fromstring(parts.read(_PROPERTIES))
        return {node.tag.rpartition("}")[2]: node.text or "" for node in root}
    return {}
