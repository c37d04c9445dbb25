"""Copies of a whole database, and how to tell what a file is a copy of."""

from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, inspect, select, text

from rooflinedb.store import Store, migrate, schema
from rooflinedb.store.connection import failures_of, open_engine, transaction
from rooflinedb.store.location import Location

_ROWS_AT_ONCE = 5000
_LAST_ID = text("SELECT seq FROM sqlite_sequence WHERE name = 'runs'")


class Identity(NamedTuple):
    """Which database this is, and how many times it has been written to."""

    uuid: str
    writes: int


class RunMark(NamedTuple):
    """Enough of a run to know it by."""

    digest: str
    label: str
    model: str
    hardware: str
    date: datetime


class Lineage(NamedTuple):
    """What tells one database from another, in any format."""

    identity: Identity | None  # format 0001 has none
    runs: dict[int, RunMark]  # by id, as they were stored
    last_id: int  # the highest that a run ever had, since none is given twice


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
    engine = open_engine(location)
    try:
        with transaction(engine, location, write=False) as connection:
            if migrate.stored_revision(connection, location) is None:
                return Lineage(None, {}, 0)
            last_id = connection.scalar(_LAST_ID) or 0
            return Lineage(_identity(connection), _runs(connection), last_id)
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


def _runs(connection: Connection) -> dict[int, RunMark]:
    runs = schema.runs.c
    query = select(runs.id, *(runs[name] for name in RunMark._fields)).order_by(runs.id)
    return {run_id: RunMark(*mark) for run_id, *mark in connection.execute(query)}
