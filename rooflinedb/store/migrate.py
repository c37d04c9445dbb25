"""Creates a database or brings an older one up to date; refuses any other."""

import errno
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect

from rooflinedb.errors import DatabaseError
from rooflinedb.files import data_folder, whole_file
from rooflinedb.store.location import Location

if TYPE_CHECKING:
    from alembic.config import Config

# Every format keeps these, and so tells itself from another program's database.
_OWN_TABLES = {"alembic_version", "runs", "measurements"}


def stored_revision(connection: Connection, location: Location) -> str | None:
    """None for a database with nothing in it."""
    tables = set(inspect(connection).get_table_names())
    if not tables:
        return None
    if tables >= _OWN_TABLES:
        return str(
            connection.exec_driver_sql(
                "SELECT version_num FROM alembic_version"
            ).scalar()
        )
    raise DatabaseError(
        f"{location} belongs to another program, and was left as it is. Name a new or "
        "a rooflinedb database with --db."
    )


def upgrade(connection: Connection, location: Location, revision: str | None) -> None:
    """Runs inside the caller's write transaction, so all of it happens or none."""
    from alembic import command
    from alembic.script import ScriptDirectory

    config = alembic_config(connection)
    if revision is not None:
        known = {
            s.revision for s in ScriptDirectory.from_config(config).walk_revisions()
        }
        if revision not in known:
            raise DatabaseError(
                f"{location} has format {revision}, from a newer rooflinedb, and was "
                "left as it is. Upgrade rooflinedb to open it."
            )
        _keep_copy(connection, location, revision)
    command.upgrade(config, "head")


def alembic_config(connection: Connection) -> "Config":
    """Has Alembic run our migrations on this connection, without an ini file."""
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option(
        "script_location", str(data_folder("migrations")).replace("%", "%%")
    )
    return config


def copy_file(source: Path, draft: Path, lock_wait: float) -> None:
    """Copies a SQLite file, whoever else is using it, to a draft of `whole_file`."""
    with closing(sqlite3.connect(source, timeout=lock_wait)) as original:
        # Taken here, the lock has a time-out; backup() would wait for it for ever.
        original.execute("BEGIN")
        original.execute("SELECT count(*) FROM sqlite_master")
        try:
            with closing(sqlite3.connect(draft)) as copy:
                copy.execute("PRAGMA journal_mode = OFF")
                original.backup(copy)
        except sqlite3.Error as error:
            raise OSError(errno.EIO, str(error)) from error


def _keep_copy(connection: Connection, location: Location, revision: str) -> None:
    if file := location.file:
        with whole_file(file.with_name(f"{file.name}.format-{revision}.bak")) as draft:
            copy_file(file, draft, location.lock_wait)
        return
    schema = f"rooflinedb_format_{revision}"
    connection.exec_driver_sql(f"CREATE SCHEMA {schema}")
    for table in inspect(connection).get_table_names():
        name = connection.dialect.identifier_preparer.quote(table)
        connection.exec_driver_sql(f"CREATE TABLE {schema}.{name} AS TABLE {name}")
