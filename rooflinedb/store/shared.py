"""Rows that many runs repeat, stored once under a digest."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, TypeVar

from sqlalchemy import JSON, Connection, Table, func, literal, select

T = TypeVar("T")

_UNPACK_JSON = {"sqlite": func.json_each, "postgresql": func.json_array_elements_text}


def batches(items: Collection[T]) -> Iterator[list[T]]:
    """Few enough at a time for any database's limit on parameters."""
    listed = list(items)
    return (listed[start : start + 5000] for start in range(0, len(listed), 5000))


def intern(
    connection: Connection, table: Table, rows: Mapping[str, object]
) -> dict[str, int]:
    """The id for each digest. A new one gets a row of its object's attributes.

    Needs the write lock.
    """

    def ids(digests: Collection[str]) -> dict[str, int]:
        # One JSON parameter costs far less than a parameter for each digest.
        unpack = _UNPACK_JSON[connection.dialect.name]
        wanted = unpack(literal(list(digests), JSON)).table_valued("value")
        query = select(table.c.digest, table.c.id).where(
            table.c.digest.in_(select(wanted.c.value))
        )
        return dict(connection.execute(query).all()) if digests else {}

    known = ids(rows)
    if new := [digest for digest in rows if digest not in known]:
        names = [
            column.name for column in table.c if column.name not in ("id", "digest")
        ]
        values = [
            {"digest": d, **{name: getattr(rows[d], name) for name in names}}
            for d in new
        ]
        connection.execute(table.insert(), values)
    return known | ids(new)


def insert_many(
    connection: Connection, table: Table, rows: list[tuple[Any, ...]]
) -> None:
    """Rows of plain values in column order. Skipping SQLAlchemy's work on each value
    makes this three times as fast."""
    statement = table.insert().compile(connection)
    names = table.c.keys()
    values: Any = (
        rows
        if statement.positional
        else [dict(zip(names, row, strict=True)) for row in rows]
    )
    connection.exec_driver_sql(str(statement), values)
