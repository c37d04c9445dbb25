"""A table that lists reports with their tags, for a backfill."""

import re
from pathlib import Path

from rooflinedb.errors import InputError
from rooflinedb.readers.dates import parse_date
from rooflinedb.readers.source import check_exists
from rooflinedb.readers.tabular import open_book
from rooflinedb.readers.tabular.table import (
    Columns,
    Row,
    cell_text,
    has_table,
    require_table,
)
from rooflinedb.records import Tags

_COLUMNS: Columns = {
    "path": ("path", "file", "report"),
    "hardware": ("hardware",),
    "model": ("model",),
    "label": ("run", "label"),
    "commit": ("commit", "sha"),
    "branch": ("branch",),
    "date": ("date",),
}


def read_manifest(path: Path) -> tuple[list[tuple[Path, Tags]], list[str]]:
    check_exists(path)
    book = open_book(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the manifest's own file.")
    sheet = next(
        (s for s in book.names if has_table(book, s, _COLUMNS, ["path"])), book.names[0]
    )
    table = require_table(book, sheet, _COLUMNS, ["path"])
    entries = [
        (_report(row, path.parent), _tags(row))
        for row in table.rows
        if not _is_remark(row)
    ]
    if not entries:
        raise InputError(f"{table.where} lists no reports.")
    return entries, table.notes


def _is_remark(row: Row) -> bool:
    return next(filter(None, map(cell_text, row.cells)), "#").startswith(("#", "```"))


def _report(row: Row, folder: Path) -> Path:
    if not row.text("path"):
        row.fail("path", "the path is missing")
    # The cell as typed may be the only spelling that the file system knows.
    spellings = str(row.raw("path")).strip(), row.text("path").replace("\\", "/")
    paths = [folder / Path(text).expanduser() for text in spellings if "\0" not in text]
    return next((path for path in paths if path.exists()), paths[-1])


def _tags(row: Row) -> Tags:
    if re.fullmatch(r"\d[.,]\d+E\+\d+", commit := row.text("commit"), re.IGNORECASE):
        row.fail(
            "commit", f"a spreadsheet made the number {commit} of it; format it as text"
        )
    try:
        date = parse_date(row.text("date")) if row.text("date") else None
    except InputError as error:
        row.fail("date", str(error).removesuffix("."))
    cells = zip(row.table.header, map(cell_text, row.cells), strict=False)
    return Tags(
        hardware=row.text("hardware") or None,
        model=row.text("model") or None,
        label=row.text("label") or None,
        commit=commit or None,
        branch=row.text("branch") or None,
        date=date,
        free={
            h[4:].strip(): cell
            for h, cell in cells
            if cell and h.lower().startswith("tag:")
        },
    )
