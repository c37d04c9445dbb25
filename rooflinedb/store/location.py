"""Where a database is, and how to say so without giving away its password."""

import re
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from rooflinedb.errors import DatabaseError
from rooflinedb.settings import Settings

_EXAMPLE = "postgresql://USER:PASSWORD@HOST:PORT/NAME"


@dataclass(frozen=True, repr=False)
class Location:
    """A database, and for how many seconds to wait for its lock."""

    url: URL
    lock_wait: float

    @classmethod
    def parse(
        cls, given: str | Path, lock_wait: float = Settings.lock_wait
    ) -> "Location":
        text = str(given).strip()
        scheme = re.match(r"(\w\w+)(\+\w+)?:/", text)
        if not scheme or text.startswith("sqlite:///"):
            path = Path(text.removeprefix("sqlite:///")).expanduser()
            return cls(URL.create("sqlite", database=str(path)), lock_wait)
        # A password with a bare @ would be taken for the host, and be printed.
        try:
            if (
                scheme[1] in ("postgres", "postgresql")
                and text.partition("?")[0].count("@") < 2
            ):
                return cls(
                    make_url(text).set(drivername="postgresql+psycopg"), lock_wait
                )
        except (ArgumentError, ValueError):
            pass
        raise DatabaseError(
            f"A database is a file's path or a URL like {_EXAMPLE}. In the password, "
            "write @ as %40."
        )

    @property
    def file(self) -> Path | None:
        """None for a server."""
        return (
            Path(self.url.database or "") if self.url.drivername == "sqlite" else None
        )

    def __repr__(self) -> str:
        url = self.url
        user, port = (
            f"{url.username}@" if url.username else "",
            f":{url.port}" if url.port else "",
        )
        return str(
            self.file
            or f"postgresql://{user}{url.host or ''}{port}/{url.database or ''}"
        )
