"""Copies of a whole database, and how to tell what a file is a copy of."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, inspect, select

from rooflinedb.store import Store, migrate, schema
from rooflinedb.store.connection import failures_of, open_engine, transaction
from rooflinedb.store.location import Location

_ROWS_AT_ONCE = 5000


class Identity(NamedTuple):
    """Which database this is, and how many times it has been written to."""

    uuid: str
    writes: int


class KnownRun(NamedTuple):
    """Enough of a run to know it by, as it was stored."""

    digest: str
    date: object
    name: tuple[object, ...]


class Lineage(NamedTuple):
    """What tells one database from another, in any format."""

    identity: Identity | None  # format 0001 has none
    runs: dict[int, KnownRun]  # by id
    copied_at: int | None = None  # its writes, when `db backup` made it


def copy_database(store: Store, target: Path) -> None:
    """Writes a new SQLite file with everything that the database holds right now."""
    location = store.location
    with store.reading() as source:  # also refuses what is not ours, and upgrades
        if location.file is None:
            _copy_tables(source, target)
            return
    with failures_of(location):
        migrate.copy_file(location.file, target, location.lock_wait)


def lineage_of(location: Location) -> Lineage:
    """Reads a SQLite file as it is, without upgrading an older format."""
    with _as_it_is(location, write=False) as connection:
        if migrate.stored_revision(connection, location) is None:
            return Lineage(None, {})
        mark = connection.exec_driver_sql("PRAGMA user_version").scalar_one()
        copied_at = mark - 1 if mark else None  # every other file has 0 there
        return Lineage(_identity(connection), _runs(connection), copied_at)


def mark_as_copy(location: Location) -> None:
    """Notes the count of writes in the file's header, where no write changes it."""
    with _as_it_is(location, write=True) as connection:
        if identity := _identity(connection):
            connection.exec_driver_sql(f"PRAGMA user_version = {identity.writes + 1:d}")


@contextmanager
def _as_it_is(location: Location, write: bool) -> Iterator[Connection]:
    engine = open_engine(location)
    try:
        with transaction(engine, location, write=write) as connection:
            yield connection
    finally:
        engine.dispose()


def _copy_tables(source: Connection, target: Path) -> None:
    with closing(Store(target)) as copy, copy.writing(create=True) as connection:
        # The copy's own identity, and its count of this write, give way to ours.
        connection.execute(schema.identity.delete())
        for stored in schema.metadata.sorted_tables:
            query = select(stored).execution_options(yield_per=_ROWS_AT_ONCE)
            for rows in source.execute(query).mappings().partitions():
                connection.execute(stored.insert(), [dict(row) for row in rows])


def _identity(connection: Connection) -> Identity | None:
    if not inspect(connection).has_table(schema.identity.name):
        return None
    row = connection.execute(select(schema.identity)).first()
    return Identity(row.uuid, row.writes) if row else None


def _runs(connection: Connection) -> dict[int, KnownRun]:
    runs = schema.runs.c
    name = runs.label, runs.model, runs.hardware
    rows = connection.execute(select(runs.id, runs.digest, runs.date, *name))
    return {row.id: KnownRun(row.digest, row.date, row[3:]) for row in rows}
