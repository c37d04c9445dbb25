"""Rows that many runs repeat, stored once under a digest."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, TypeVar

from sqlalchemy import Connection, Table, select

T = TypeVar("T")


def batches(items: Collection[T]) -> Iterator[list[T]]:
    """Few enough at a time for any database's limit on parameters."""
    listed = list(items)
    return (listed[start : start + 5000] for start in range(0, len(listed), 5000))


def intern(
    connection: Connection, table: Table, rows: Mapping[str, Mapping[str, Any]]
) -> dict[str, int]:
    """The id for each digest, adding the rows that are new. Needs the write lock."""

    def ids(digests: Collection[str]) -> dict[str, int]:
        query = select(table.c.digest, table.c.id)
        return {
            digest: row_id
            for batch in batches(digests)
            for digest, row_id in connection.execute(
                query.where(table.c.digest.in_(batch))
            ).all()
        }

    known = ids(rows)
    if new := [digest for digest in rows if digest not in known]:
        connection.execute(table.insert(), [{"digest": d, **rows[d]} for d in new])
    return known | ids(new)
