"""A table that lists reports with their tags, for a backfill."""

import re
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path

from rooflinedb.errors import InputError
from rooflinedb.files import typed_path
from rooflinedb.readers.archives import located
from rooflinedb.readers.dates import parse_date
from rooflinedb.readers.source import check_exists, keeping_open
from rooflinedb.readers.tabular import open_book
from rooflinedb.readers.tabular.headers import has_table, require_table
from rooflinedb.readers.tabular.table import Columns, Row, Table, cell_text
from rooflinedb.records import Tags
from rooflinedb.text import listing, shorten

_COLUMNS: Columns = {
    "path": ("path", "file", "report"),
    "hardware": ("hardware",),
    "model": ("model",),
    "label": ("run", "label"),
    "commit": ("commit", "sha"),
    "branch": ("branch",),
    "date": ("date",),
    "steps": {"steps": 1},
    "suite": ("suite",),
}
_TAG = "tag:"
_YES, _NO = ("yes", "y", "true", "1", "x"), ("no", "n", "false", "0", "")


def read_manifest(path: Path) -> tuple[list[tuple[Path, Tags]], list[str]]:
    """Each report with its tags, and warnings about what is left out."""
    with keeping_open(), located(path) as place:
        entries, warnings = _read(place.on_disk)
        return (
            [(path.parent / report, tags) for report, tags in entries],
            list(map(place.as_given, warnings)),
        )


def _read(path: Path) -> tuple[list[tuple[Path, Tags]], list[str]]:
    check_exists(path)
    book = open_book(path)
    if path.is_dir():
        raise InputError(f"{path} holds files. Give the manifest's own file in it.")
    sheets = [s for s in book.names if has_table(book, s, _COLUMNS, ["path"])]
    table = require_table(book, (sheets or book.names)[0], _COLUMNS, ["path"])
    tags = Counter(h for h in table.header if h.lower().startswith(_TAG))
    if twice := [header for header, count in tags.items() if count > 1]:
        raise InputError(f"{table.where} has two columns '{twice[0]}'. Rename one.")
    rows = [row for row in table.rows if not _is_comment(row, path.parent)]
    if not rows:
        raise InputError(f"{table.where} lists no reports.")
    entries = [(_report(row, path.parent), _tags(row)) for row in rows]
    return entries, list(_left_out(table, rows, sheets[1:]))


def _left_out(table: Table, used: list[Row], sheets: list[str]) -> Iterator[str]:
    if comments := sorted(set(table.rows) - set(used), key=attrgetter("line")):
        named = (f"{row.line} ('{shorten(_first_text(row), 40)}')" for row in comments)
        yield f"{table.where}: left out as a comment: row {listing(named)}."
    if unknown := [h for h in table.unknown_columns if not h.lower().startswith(_TAG)]:
        yield (
            f"{table.where}: left out as unknown: column {listing(unknown)}. The "
            f"columns are {listing((next(iter(n)) for n in _COLUMNS.values()), 20)} "
            f"and {_TAG}NAME."
        )
    if sheets:
        yield f"Only {table.where} is read, and not {listing(sheets)}."


def _first_text(row: Row) -> str:
    return next(filter(None, map(cell_text, row.cells)), "")


def _is_comment(row: Row, folder: Path) -> bool:
    """A label such as #412, or the name of a file, may start as a comment does."""
    start = _first_text(row)
    if not start.startswith(("#", "```")):
        return False
    if start == row.text("label"):
        return not row.text("path") or start.startswith("# ")
    return start != row.text("path") or not (folder / _report(row, folder)).exists()


def _report(row: Row, folder: Path) -> Path:
    """Relative to the manifest's folder, unless the row gives an absolute path."""
    if not row.text("path"):
        row.fail("path", "the path is missing")
    # The cell as typed may be the only spelling that the file system knows.
    spellings = str(row.raw("path")).strip(), row.text("path").replace("\\", "/")
    paths = [typed_path(text) for text in spellings if "\0" not in text]
    return next((path for path in paths if (folder / path).exists()), paths[-1])


def _tags(row: Row) -> Tags:
    if re.fullmatch(r"\d[.,]\d+E\+\d+", commit := row.text("commit"), re.IGNORECASE):
        row.fail(
            "commit", f"a spreadsheet made the number {commit} of it; format it as text"
        )
    try:
        date = parse_date(row.text("date")) if row.text("date") else None
    except InputError as error:
        row.fail("date", str(error).removesuffix("."))
    steps, suite = row.number("steps"), row.text("suite").lower()
    if steps is not None and (steps < 1 or steps % 1):
        row.fail("steps", f"{steps:g} is no whole number above zero")
    if suite not in (*_YES, *_NO):
        row.fail("suite", f"'{shorten(suite, 40)}' is neither yes nor no")
    cells = zip(row.table.header, map(cell_text, row.cells), strict=False)
    return Tags(
        hardware=row.text("hardware") or None,
        model=row.text("model") or None,
        label=row.text("label") or None,
        commit=commit or None,
        branch=row.text("branch") or None,
        date=date,
        steps=None if steps is None else int(steps),
        suite=suite in _YES,
        free={
            header[len(_TAG) :].strip(): cell
            for header, cell in cells
            if cell and header.lower().startswith(_TAG)
        },
    )
