"""Bounds far above real use, checked before memory is spent on a file."""

from pathlib import Path

from rooflinedb.errors import InputError

MIB = 2**20

MAX_BYTES = 512 * MIB  # of the tables that one report is read from
MAX_LINE_BYTES = 16 * MIB
MAX_ROWS = 200_000
MAX_COUNTER_ROWS = 5_000_000
MAX_DISPATCHES = 200_000
MAX_DISPATCH_ROWS = 100_000  # counters of one dispatch, over all passes
MAX_COLUMNS, MAX_BLANK_ROWS = 16_384, 1_048_576  # what a spreadsheet has room for
MAX_CELLS = 20_000_000
MAX_NESTING = 32

MAX_ARCHIVE_BYTES = 2048 * MIB
MAX_ARCHIVE_FILES = 50_000


def check_size(path: Path, size: int) -> None:
    """Refuses a report whose tables unpack to more than the limit."""
    if size > MAX_BYTES:
        raise InputError(
            f"{path} unpacks to more than the limit of {MAX_BYTES // MIB} MiB. "
            "Remove the sheets or files that hold per-event data."
        )


def check_columns(where: str, columns: int) -> None:
    """Refuses a row that has more cells than the limit, filled or not."""
    if columns > MAX_COLUMNS:
        raise InputError(f"{where} has more than the limit of {MAX_COLUMNS:,} columns.")


def check_cells(where: str, rows: int, columns: int) -> None:
    """Refuses a table that spans more cells than the limit, filled or not."""
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{where} spans {rows:,} rows and {columns:,} columns, past the limit of "
            f"{MAX_CELLS:,} cells. Delete the stray cells far below or to the right "
            "of the table."
        )
