"""Bounds far above real use, checked before memory is spent on a file."""

import re
import zipfile
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from rooflinedb.errors import InputError

MAX_BYTES = 512 * 2**20
MAX_ROWS = 200_000
MAX_COUNTER_ROWS = 5_000_000
MAX_CELLS = 20_000_000
MAX_NESTING = 32

_CHUNK = 2**22
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Z]+)(\d+)["'][^>/]*>""")
# Left of column AAA and above row 10,000 there is no room to pass the limit.
_FAR_CELL = re.compile(rb"""r=["'](?:[A-Z]{3}|[A-Z]{1,2}\d{5})""")


def check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{path} unpacks to more than the limit of {MAX_BYTES // 2**20} MiB. "
            "Remove the sheets or files that hold per-event data."
        )


def check_workbook(path: Path, archive: zipfile.ZipFile) -> None:
    """A sheet is read as one dense grid, so a single far cell could cost gigabytes."""
    check_size(path, sum(part.file_size for part in archive.infolist()))
    for part in archive.namelist():
        if not any(_FAR_CELL.search(chunk) for chunk in _chunks(archive, part)):
            continue
        rows = columns = 0
        for chunk in _chunks(archive, part):
            cells = _FILLED_CELL.findall(chunk)
            rows = max([rows, *(int(row[:12]) for _, row in cells)])
            columns = max([columns, *map(_column_number, {name for name, _ in cells})])
        if rows * columns > MAX_CELLS:
            raise InputError(
                f"{path}: {Path(part).stem} spans {rows:,} rows and {columns:,} "
                f"columns, past the limit of {MAX_CELLS:,} cells. Delete the stray "
                "cells far below or to the right of the table."
            )


def too_deep(text: str) -> bool:
    if text.count("[") <= MAX_NESTING:
        return False
    steps = (1 if mark == "[" else -1 for mark in re.findall(r"[\[\]]", text))
    return max(accumulate(steps)) > MAX_NESTING


def _chunks(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """Reading to the end also proves the stated size, through the checksum."""
    with archive.open(part) as stream:
        overlap = b""
        while chunk := stream.read(_CHUNK):
            yield overlap + chunk
            overlap = chunk[-256:]


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**place for place, code in enumerate(letters[:8][::-1]))
