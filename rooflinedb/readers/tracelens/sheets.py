"""Finds each sheet of a report, by its name or, where it was renamed, its columns."""

from collections.abc import Iterable, Iterator, Sequence

from rooflinedb.errors import InputError
from rooflinedb.readers.plain.columns import COLUMNS as PLAIN_COLUMNS
from rooflinedb.readers.tabular import Book
from rooflinedb.readers.tabular.headers import find_table, has_table
from rooflinedb.readers.tabular.table import Columns, Table, spelling
from rooflinedb.readers.tracelens.spellings import (
    COLLECTIVE_COLUMNS,
    COLLECTIVE_SHEETS,
    FAMILY_SHEETS,
    OTHER_SHEETS,
    SIGNATURES,
    TIME_SHEETS,
    TIMELINE_COLUMNS,
    TIMELINE_SHEETS,
)

REQUIRED = ("op", "calls", "total_us")
TIMELINE_REQUIRED = ("type", "time_us")
_KNOWN = {spelling(name) for name in (*TIME_SHEETS, *FAMILY_SHEETS, *OTHER_SHEETS)}


def named(book: Book, names: Iterable[str]) -> Iterator[str]:
    """The sheets of these names that have anything in them, in the order given."""
    sheets = {spelling(sheet): sheet for sheet in book.names}
    for name in dict.fromkeys(map(spelling, names)):
        if name in sheets and not book.is_blank(sheets[name]):
            yield sheets[name]


def time_sheet(book: Book) -> str | None:
    """The sheet that holds all kernel time once, in the most detail."""
    # A renamed unified sheet still wins, or its run would get other kernel ids.
    searches = (
        (TIME_SHEETS[:1], (*REQUIRED, "time_table", "flops")),
        (TIME_SHEETS[1:], (*REQUIRED, "time_table")),
    )
    for names, columns in searches:
        for sheet in named(book, names):
            if not _is_plain_table(book, sheet):
                return sheet
        for sheet in book.names:
            try:
                if has_table(book, sheet, SIGNATURES, columns):
                    return sheet
            except InputError:
                if not book.path.is_dir():  # one bad file makes no folder a report
                    raise
    return None


def is_known(sheet: str) -> bool:
    """Whether TraceLens gives one of its sheets this name."""
    return spelling(sheet) in _KNOWN


def _is_plain_table(book: Book, sheet: str) -> bool:
    """People call their own tables "Kernel summary" too."""
    return not has_table(book, sheet, SIGNATURES, REQUIRED) and any(
        has_table(book, sheet, PLAIN_COLUMNS, ("op", time))
        for time in ("mean_us", "total_us")
    )


def rival_sheets(book: Book) -> list[str]:
    """Further tables of time under unknown names: copies, or other runs."""
    used, columns = time_sheet(book), (*REQUIRED, "time_table")
    is_workbook = not book.path.is_dir()  # a folder's plain tables are other reports
    return [
        sheet
        for sheet in book.names
        if sheet != used
        and not is_known(sheet)
        and (
            has_table(book, sheet, SIGNATURES, columns)
            or (is_workbook and _is_plain_table(book, sheet))
        )
    ]


def damaged_side_tables(book: Book) -> Iterator[str]:
    """A warning for a timeline or a sheet of collectives that lacks its columns."""
    for names, columns, required in (
        (TIMELINE_SHEETS, TIMELINE_COLUMNS, TIMELINE_REQUIRED),
        (COLLECTIVE_SHEETS, COLLECTIVE_COLUMNS, REQUIRED),
    ):
        for sheet in named(book, names):
            if not has_table(book, sheet, columns, required):
                yield f"The sheet {sheet} lacks its usual columns, and was left out."


def side_table(
    book: Book, names: Sequence[str], columns: Columns, required: Sequence[str]
) -> Table | None:
    """A table that a report may lack. Sheets known to be something else stay unread."""
    unknown = (sheet for sheet in book.names if not is_known(sheet))
    for sheet in (*named(book, names), *unknown):
        if table := find_table(book, sheet, columns, required):
            return table
    return None
