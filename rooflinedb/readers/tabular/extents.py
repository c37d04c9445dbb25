"""How much a workbook's sheets hold, found before they are loaded.

A sheet is loaded as one dense grid with a copy of each cell's text. So a single far
cell would cost gigabytes, and so would a long text that the file stores only once.
"""

import re
import string
import zipfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import XMLParser

from rooflinedb.readers.limits import check_cells, check_size

_CHUNK_BYTES = 2**18
_FAR_ADDRESS = re.compile(rb"""r=["'](?:[A-Z]{3}|[A-Z]*+\d{5})""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]|\Z")
_SHARING_CELL = re.compile(rb"""t=["']s["'][^<]*<[\w:]*v>\s*(\d{1,10})""")


def check_extents(path: Path, parts: zipfile.ZipFile) -> None:
    """Refuses a workbook that spans more cells, or holds more text, than the limit."""
    names = [name for name in parts.namelist() if name.endswith(".xml")]
    for name in names:
        is_ods = name == "content.xml"
        if is_ods or _may_reach_far(parts, name):
            where = f"{path}: {Path(name).stem}"
            parser = XMLParser(
                target=_OdsExtent(where, path) if is_ods else _XlsxExtent(where)
            )
            for chunk in _chunks(parts, name):
                parser.feed(chunk)
        if name.lower().endswith("sharedstrings.xml"):
            check_size(path, _shared_bytes(parts, name, names))


def _shared_bytes(parts: zipfile.ZipFile, table: str, sheets: list[str]) -> int:
    """The size of the shared texts, if each cell had its own copy."""
    starts = (text.start() for text in _SHARED_TEXT.finditer(parts.read(table)))
    sizes = [end - start for start, end in pairwise(starts)]
    chunks = (chunk for sheet in sheets for chunk in _chunks(parts, sheet))
    used = (int(index) for chunk in chunks for index in _SHARING_CELL.findall(chunk))
    return sum(sizes[index] for index in used if index < len(sizes))


class _XlsxExtent:
    """Follows a sheet's XML, in which a row or cell may state its address."""

    def __init__(self, where: str) -> None:
        self._where = where
        self._row = self._column = self._rows = self._columns = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag.endswith("}row"):
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        elif tag.endswith("}c"):
            self._column += 1
            if address := attributes.get("r"):
                letters = address.rstrip(string.digits)
                self._row = int(address[len(letters) :])
                self._column = _column_number(letters)
        elif tag.endswith(("}v", "}is")):  # a cell that is only formatted has neither
            self._rows = max(self._rows, self._row)
            self._columns = max(self._columns, self._column)
            check_cells(self._where, self._rows, self._columns)


class _OdsExtent:
    """Follows all sheets' XML, in which a row or cell says how often it repeats."""

    def __init__(self, where: str, path: Path) -> None:
        self._where, self._path = where, path
        self._row = self._column = self._columns = self._characters = 0
        self._height = self._width = 1  # of the current cell, with its repeats

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        kind = tag.rpartition("}")[2]
        stated = {name.rpartition("}")[2]: text for name, text in attributes.items()}
        if kind == "table":
            self._row = self._columns = 0
        elif kind == "table-row":
            self._height = int(stated.get("number-rows-repeated", 1))
            self._row, self._column = self._row + self._height, 0
        elif kind.endswith("table-cell"):
            self._width = int(stated.get("number-columns-repeated", 1))
            self._column += self._width
            if "value-type" in stated:
                self._columns = max(self._columns, self._column)
                check_cells(self._where, self._row, self._columns)

    def data(self, text: str) -> None:
        self._characters += len(text.strip()) * self._height * self._width
        check_size(self._path, self._characters)


def _may_reach_far(parts: zipfile.ZipFile, name: str) -> bool:
    """Whether a part is worth parsing, which takes longer than loading it does.

    Left of column AAA and above row 10,000 there is no room to pass the limit. Reading
    a part to its end also proves its stated size, through the checksum.
    """
    overlap = b""
    for chunk in _chunks(parts, name):
        if _FAR_ADDRESS.search(overlap + chunk):
            return True
        overlap = chunk[-16:]
    return False


def _chunks(parts: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    with parts.open(name) as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            yield chunk


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters[:8].upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
