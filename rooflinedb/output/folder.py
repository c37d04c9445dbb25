"""A folder of pages that is rebuilt often, and may hold other people's files too."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from rooflinedb.digests import digest
from rooflinedb.errors import OutputError
from rooflinedb.files import data_folder, write_text
from rooflinedb.output.model import Document
from rooflinedb.output.render.html import html_text
from rooflinedb.text import slug

_LEDGER = ".rooflinedb-site.json"
_SIGNATURE = b'<meta name="generator" content="rooflinedb '


def page_name(kind: str, *parts: str) -> str:
    """Safe on any file system, whatever the parts hold; the digest keeps it unique."""
    words = re.sub(r"[^a-z0-9]+", "-", slug(" ".join(parts)))[:80].strip("-")
    return f"{kind}-{words}-{digest(*parts, length=8)}.html"


def _release_digest() -> str:
    """Changes with any module, template, script or style sheet."""
    files = [*Path(__file__).parents[1].rglob("*.py")]
    files += data_folder("templates").rglob("*.*")
    return digest(*(file.read_bytes() for file in sorted(files)))


class PageFolder:
    """Keeps a ledger of each page's inputs, and renders it only when they change."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.written = self.kept = self.removed = 0
        self._old: dict[str, Any] = {}
        self._new: dict[str, Any] = {}
        self._release = _release_digest()
        # Without a ledger, every page is rendered.
        with suppress(OSError, ValueError, TypeError):
            self._old = dict(json.loads((path / _LEDGER).read_bytes()))

    def page(
        self, name: str, inputs: object, build: Callable[[], tuple[Document, Any]]
    ) -> Any:
        """`build` also gives a JSON value, returned now and on later rebuilds."""
        stamp = digest(self._release, inputs, length=32)
        match self._old.get(name):
            case [old_stamp, memo] if old_stamp == stamp and self._is_ours(name):
                self.kept += 1
            case _:
                self.claim(name)
                document, memo = build()
                write_text(self.path / name, html_text(document))
                self.written += 1
        self._new[name] = [stamp, memo]
        return memo

    def claim(self, name: str) -> None:
        """Refuses a name that a file of someone else has."""
        if (self.path / name).exists() and not self._is_ours(name):
            raise OutputError(
                f"{self.path / name} was not written by rooflinedb, and is left as it "
                "is. Move it, or choose another folder."
            )

    def finish(self) -> None:
        """Removes our pages that this build did not ask for, and saves the ledger."""
        for name in self._old.keys() - self._new.keys():
            if re.fullmatch(r"[\w-]+\.html", name) and self._is_ours(name):
                (self.path / name).unlink()
                self.removed += 1
        write_text(self.path / _LEDGER, json.dumps(self._new))

    def _is_ours(self, name: str) -> bool:
        with suppress(OSError), (self.path / name).open("rb") as page:
            return _SIGNATURE in page.read(500)
        return False
