"""Users' own SQL, which may read and do nothing else."""

import json
import sqlite3
from decimal import Decimal
from typing import Any

from sqlalchemy import Connection

from rooflinedb.errors import InputError

VIEWS = ("kernel_metrics", "run_metrics", "run_tags", "collective_metrics")

_READS = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}

Rows = tuple[list[str], list[list[Any]]]


def run_query(connection: Connection, sql: str) -> Rows:
    """Column names and rows. The caller's transaction is read-only and rolled back."""
    driver: Any = connection.connection.driver_connection
    execute = _in_sqlite if connection.dialect.name == "sqlite" else _in_postgresql
    try:
        description, rows = execute(driver, sql)
    except (connection.dialect.loaded_dbapi.Error, UnicodeError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"The query failed: {reason}. `sql` runs one SELECT, over the views "
            f"{', '.join(VIEWS)}."
        ) from error
    if not description:
        raise InputError("The query is empty. Try: select * from run_metrics")
    names = _unique([column[0] for column in description])
    return names, [[_plain(value) for value in row] for row in rows]


def _in_sqlite(driver: sqlite3.Connection, sql: str) -> tuple[Any, list[Any]]:
    def authorize(action: int, *details: str | None) -> int:
        allowed = action in _READS and details[1] != "load_extension"
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    # On first use these declare their tables, which the authorizer takes for a write.
    driver.execute("SELECT 1 FROM json_each('[]'), json_tree('[]')").fetchall()
    driver.set_authorizer(authorize)
    driver.set_progress_handler(lambda: 0, 100_000)  # lets Ctrl-C through
    try:
        cursor = driver.execute(sql)
        return cursor.description, cursor.fetchall()
    finally:
        driver.set_authorizer(None)


def _in_postgresql(driver: Any, sql: str) -> tuple[Any, list[Any]]:
    # A superuser's functions reach the server's files even in a read-only transaction.
    if driver.execute("SHOW is_superuser").fetchone()[0] == "on":
        driver.execute("SET LOCAL ROLE pg_read_all_data")
    # A named cursor takes one statement, and only a query.
    with driver.cursor(name="query") as cursor:
        cursor.execute(sql)
        return cursor.description, cursor.fetchall()


def _unique(names: list[str]) -> list[str]:
    """Two columns of one name would be one key in JSON."""
    unique: list[str] = []
    for name in names:
        candidate, number = name, 1
        while candidate in unique:
            number += 1
            candidate = f"{name}_{number}"
        unique.append(candidate)
    return unique


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, list | dict):  # PostgreSQL's JSON, as the text that SQLite has
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
    return value if isinstance(value, str | int | float | None) else str(value)
