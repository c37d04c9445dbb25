"""A profiler's SQLite file, opened so that it stays exactly as it is."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rooflinedb.errors import InputError
from rooflinedb.files import is_database
from rooflinedb.readers.profilers.activity import GpuEvent
from rooflinedb.readers.profilers.streams import blocks
from rooflinedb.readers.source import first_bytes, reading

MAX_EVENTS = 20_000_000


class Export:
    """The tables and views of an open file."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self._path = path
        self._connection = connection
        self.tables = {name for (name,) in self.rows("SELECT name FROM sqlite_master")}

    def has(self, table: str, *columns: str) -> bool:
        """Whether there is such a table or view, with these columns."""
        present = self.rows(f"SELECT name FROM pragma_table_info('{table}')")
        return set(columns) <= {name for (name,) in present}

    def rows(self, query: str) -> list[Any]:
        """The rows of a query that has few of them."""
        return self._connection.execute(query).fetchmany(100_000)

    def column(self, query: str) -> list[Any]:
        """The values of a query for one column, with at most a row for each event."""
        rows = self._connection.execute(query).fetchmany(MAX_EVENTS)
        return [value for (value,) in rows]

    def events(self, query: str, is_copy: bool = False) -> list[GpuEvent]:
        """From a query for each event's name, start and end in ns, and device."""
        [(count,)] = self.rows(
            f"SELECT count(*) FROM (SELECT 1 FROM ({query}) LIMIT {MAX_EVENTS + 1})"
        )
        if count > MAX_EVENTS:
            raise InputError(
                f"{self._path} has more than the limit of {MAX_EVENTS:,} events. "
                "Profile a shorter run, or give its kernel summary."
            )
        names: dict[object, str] = {}  # so that each long name is held once
        with reading(self._path, TypeError):
            return [
                GpuEvent(
                    names.setdefault(name, str(name or "")),
                    start / 1e3,
                    (end - start) / 1e3,
                    device or 0,
                    is_copy,
                )
                for name, start, end, device in self._connection.execute(query)
            ]


def tables_in(path: Path) -> set[str]:
    """The names of the tables and views; none if this is no SQLite file."""
    if not first_bytes(path).startswith(b"SQLite format 3\0"):
        return set()
    with opened(path) as export:
        return export.tables


@contextmanager
def opened(path: Path) -> Iterator[Export]:
    """A gzipped file is unpacked to a temporary folder, which is removed afterwards."""
    with reading(path, sqlite3.Error), ExitStack() as stack:
        file = path
        if not is_database(path):
            file = Path(stack.enter_context(TemporaryDirectory())) / "export.sqlite"
            with file.open("wb") as unpacked:
                unpacked.writelines(blocks(path))
        address = f"{file.resolve().as_uri()}?mode=ro&immutable=1"
        connection = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
        connection.text_factory = _text
        yield Export(path, connection)


def _text(data: bytes) -> str:
    return data.decode(errors="replace")
