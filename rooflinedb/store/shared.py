"""Rows that many runs repeat, stored once under a digest."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from sqlalchemy import JSON, Connection, Table, func, literal, select

T = TypeVar("T")

_MARKS = {"sqlite": "?", "postgresql": "%s"}
_UNPACK_JSON = {"sqlite": func.json_each, "postgresql": func.json_array_elements_text}


def batches(items: Collection[T]) -> Iterator[list[T]]:
    """Few enough at a time for any database's limit on parameters."""
    listed = list(items)
    return (listed[start : start + 5000] for start in range(0, len(listed), 5000))


def intern(
    connection: Connection,
    table: Table,
    names: Sequence[str],
    rows: Mapping[str, Sequence[Any]],
) -> dict[str, int]:
    """The id of each row, by its digest. Rows that are new are inserted.

    Needs the write lock.
    """
    known = _ids(connection, table, rows)
    new = [digest for digest in rows if digest not in known]
    if new:
        values = [
            {"digest": digest, **dict(zip(names, rows[digest], strict=True))}
            for digest in new
        ]
        connection.execute(table.insert(), values)
        known |= _ids(connection, table, new)
    return known


def _ids(
    connection: Connection, table: Table, digests: Collection[str]
) -> dict[str, int]:
    # One JSON parameter costs far less than a parameter for each digest.
    unpack = _UNPACK_JSON[connection.dialect.name]
    wanted = unpack(literal(list(digests), JSON)).table_valued("value")
    query = select(table.c.digest, table.c.id).join_from(
        wanted, table, table.c.digest == wanted.c.value
    )
    return dict(connection.execute(query).all())


def insert_many(
    connection: Connection,
    table: Table,
    names: Sequence[str],
    rows: list[tuple[Any, ...]],
) -> None:
    """Inserts rows of plain values for the named columns.

    Skipping SQLAlchemy's work on each value makes this three times as fast.
    """
    if not rows:
        return
    marks = ", ".join([_MARKS[connection.dialect.name]] * len(names))
    statement = f"INSERT INTO {table.name} ({', '.join(names)}) VALUES ({marks})"
    connection.exec_driver_sql(statement, rows)
