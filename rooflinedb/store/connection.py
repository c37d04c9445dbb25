"""Connections and transactions: one writer at a time, and readers see whole runs."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Engine, QueuePool, create_engine
from sqlalchemy.exc import DBAPIError

from rooflinedb.errors import DatabaseError
from rooflinedb.store.location import Location

# Any number will do, as long as every release takes the same lock.
_WRITERS_LOCK = 0x726F6F66
# What a driver's message holds, and what to do about it.
_ADVICE = {
    "locked|lock timeout": (
        "Another job held it for over {lock_wait:g} s. Try again, or set "
        "ROOFLINEDB_LOCK_WAIT to more seconds."
    ),
    "full|disk I/O|No space": (
        "Free some space and run the command again; the stored runs are whole."
    ),
    "not a database": "Check --db and the setting `db`. The file was left as it is.",
    "malformed": "The file is damaged: restore it from a backup.",
    "readonly|unable to open|permission": "Check the path and your permissions.",
}


def open_engine(location: Location) -> Engine:
    """An engine for a file or a server. It connects when first used."""
    if (file := location.file) is not None:

        def connect() -> sqlite3.Connection:
            # The driver's own transactions begin too late to be safe under a race. The
            # rollback journal stays: WAL fails on network file systems.
            return sqlite3.connect(
                file,
                timeout=location.lock_wait,
                isolation_level=None,
                check_same_thread=False,
            )

        return create_engine("sqlite://", creator=connect, poolclass=QueuePool)
    options: dict[str, Any] = {"client_encoding": "utf8", "connect_timeout": 15}
    options = {
        key: value for key, value in options.items() if key not in location.url.query
    }
    try:
        return create_engine(location.url, connect_args=options, pool_pre_ping=True)
    except ImportError as error:
        raise DatabaseError(
            "PostgreSQL needs the postgres extra: in a clone, pip install "
            "'.[postgres]'."
        ) from error


@contextmanager
def transaction(
    engine: Engine, location: Location, write: bool, cascade: bool = True
) -> Iterator[Connection]:
    """Commits a write if the block ends well, and rolls back otherwise.

    Migrations turn `cascade` off, or rebuilding a table would empty its children.
    """
    with failures_of(location), engine.connect() as connection:
        if location.file:
            setup = [
                f"PRAGMA foreign_keys = {int(cascade)}",
                "BEGIN IMMEDIATE" if write else "BEGIN",
            ]
        else:
            setup = [
                f"SET LOCAL lock_timeout = {max(round(location.lock_wait * 1000), 1)}",
                f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})"
                if write
                else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY",
            ]
        for statement in setup:
            connection.exec_driver_sql(statement)
        yield connection
        if write:
            connection.commit()


@contextmanager
def failures_of(location: Location) -> Iterator[None]:
    """Turns a driver's error into ours, with advice and without the password."""
    try:
        yield
    except (DBAPIError, sqlite3.Error) as error:
        reason = " ".join(str(getattr(error, "orig", error)).split())
        # Not chained: the driver's error may hold the connection's parameters.
        raise DatabaseError(
            f"{location}: {reason}. {_advice(reason, location.lock_wait)}"
        ) from None


def _advice(reason: str, lock_wait: float) -> str:
    for words, advice in _ADVICE.items():
        if re.search(words, reason):
            return advice.format(lock_wait=lock_wait)
    return "Check --db and the setting `db`."
