"""Where a database is, and how to say so without giving away its password."""

import re
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from rooflinedb.errors import DatabaseError
from rooflinedb.files import typed_path
from rooflinedb.settings import Settings

# As a file's name, any of these would put a password on disk and into our messages.
_MEANT_FOR_A_SERVER = re.compile(
    r"""
      ^\w[\w+]+:/ | :// | (^|/)jdbc:                            # a URL
    | (^|//|^postgres\w*/)[^/\\]+:[^/\\]*@ | :.*@[\w.-]+:\d+/   # a mistyped one
    | ^[^:/]+:(\d+|\*):[^:/]+:[^:/]+:                           # a line of .pgpass
    | (password|\bpwd)\s*=                                      # a connection string
    | \b(host|hostaddr|server|service|dbname|user)\s*=[^/\\]*$
    """,
    re.VERBOSE | re.IGNORECASE,
)
_POSTGRESQL = re.compile(
    r"(?P<address>postgres(ql)?(\+\w+)?://.*?)(?P<query>/[\w.-]*\?\w+=.*)?", re.DOTALL
)


@dataclass(frozen=True, repr=False)
class Location:
    """A database, and for how many seconds to wait for its lock."""

    url: URL
    lock_wait: float

    @classmethod
    def parse(
        cls, given: str | Path, lock_wait: float = Settings.lock_wait
    ) -> "Location":
        """Takes a path or a PostgreSQL URL. A refusal never repeats what was given."""
        text = str(given).strip().removeprefix("sqlite:///")
        if not _MEANT_FOR_A_SERVER.search(text):
            path = typed_path(text)
            return cls(URL.create("sqlite", database=str(path)), lock_wait)
        url = _postgresql_url(text)
        if url is None:
            raise DatabaseError(
                "A database is a file's path or a URL like "
                "postgresql://USER:PASSWORD@HOST:PORT/NAME, not a JDBC address or a "
                "list of host=… words. In the password, write @ as %40."
            )
        return cls(url, lock_wait)

    @property
    def file(self) -> Path | None:
        """The SQLite file, or None for a server."""
        if self.url.drivername != "sqlite":
            return None
        return Path(self.url.database or "")

    def __repr__(self) -> str:
        if self.file:
            return str(self.file)
        url = self.url
        user = f"{url.username}@" if url.username else ""
        port = f":{url.port}" if url.port else ""
        return f"postgresql://{user}{url.host or ''}{port}/{url.database or ''}"


def _postgresql_url(text: str) -> URL | None:
    # What follows a password's bare @ would be taken for the host, and be printed.
    parts = _POSTGRESQL.fullmatch(text)
    if not parts or parts["address"].count("@") > 1:
        return None
    query = (parts["query"] or "").replace("@", "%40")
    try:
        url = make_url(parts["address"] + query)
    except (ArgumentError, ValueError):
        return None
    # These parts are printed, and a setting that follows no ? ends up in them.
    if "=" in f"{url.username}{url.host}{url.database}":
        return None
    return url.set(drivername="postgresql+psycopg")
