"""All SQL, for SQLite and PostgreSQL alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from sqlalchemy import Connection, Engine

from rooflinedb.errors import DatabaseError
from rooflinedb.settings import Settings
from rooflinedb.store import migrate, schema
from rooflinedb.store.connection import open_engine, transaction
from rooflinedb.store.location import Location


class Store:
    """A database that is not touched until a transaction needs it."""

    def __init__(
        self, where: str | Path, lock_wait: float = Settings.lock_wait
    ) -> None:
        self.location = Location.parse(where, lock_wait)
        self._up_to_date = False

    @classmethod
    def of(cls, settings: Settings) -> "Store":
        """The database that the settings name."""
        return cls(settings.db, settings.lock_wait)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A transaction that sees one state of the database throughout."""
        self._prepare(create=False)
        with transaction(self._engine, self.location, write=False) as connection:
            yield connection

    @contextmanager
    def writing(self, create: bool = False) -> Iterator[Connection]:
        """Holds the one write lock: parse and compute before asking for it."""
        self._prepare(create)
        with transaction(self._engine, self.location, write=True) as connection:
            # By this count, `db backup` knows the newer of two copies.
            writes = schema.identity.c.writes
            connection.execute(schema.identity.update().values(writes=writes + 1))
            yield connection

    def exists(self) -> bool:
        """Whether there is a database yet, in any format."""
        return self._up_to_date or self._revision() is not None

    def close(self) -> None:
        """Closes the connections. The next transaction opens a new one."""
        if "_engine" in vars(self):
            self._engine.dispose()

    @cached_property
    def _engine(self) -> Engine:
        return open_engine(self.location)

    def _revision(self) -> str | None:
        if self.location.file and not self.location.file.exists():
            return None
        with transaction(self._engine, self.location, write=False) as connection:
            return migrate.stored_revision(connection, self.location)

    def _prepare(self, create: bool) -> None:
        if self._up_to_date:
            return
        revision = self._revision()
        if revision is None and not create:
            raise DatabaseError(
                f"There is no database at {self.location} yet. `rooflinedb ingest` "
                "creates it; --db or ROOFLINEDB_DB names another."
            )
        if revision != schema.REVISION:
            self._migrate()
        self._up_to_date = True

    def _migrate(self) -> None:
        if (file := self.location.file) and not file.parent.is_dir():
            raise DatabaseError(f"Cannot create {file}: its folder does not exist.")
        with transaction(
            self._engine, self.location, write=True, cascade=False
        ) as connection:
            # Asked again under the lock: a racing job may have been quicker.
            revision = migrate.stored_revision(connection, self.location)
            if revision != schema.REVISION:
                migrate.upgrade(connection, self.location, revision)
