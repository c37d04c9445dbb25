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
from rooflinedb.text import slug
from rooflinedb.version import __version__

_LEDGER = ".rooflinedb-site.json"
_SIGNATURE = b'<meta name="generator" content="rooflinedb '


def page_name(kind: str, *parts: str) -> str:
    """Safe on any file system, whatever the parts hold; the digest keeps it unique."""
    words = re.sub(r"[^a-z0-9]+", "-", slug(" ".join(parts)))[:80].strip("-")
    return f"{kind}-{words}-{digest(*parts, length=8)}.html"


class PageFolder:
    """Keeps a ledger of each page's inputs, and renders it only when they change."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.written = self.kept = self.removed = 0
        self._old: dict[str, Any] = {}
        self._new: dict[str, Any] = {}
        templates = sorted(data_folder("templates").glob("*.*"))
        self._release = digest(
            __version__, *(t.read_text(encoding="utf-8") for t in templates)
        )
        with suppress(
            OSError, ValueError, TypeError
        ):  # without a ledger, all is rendered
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
                from rooflinedb.output.render.html import html_text  # loads Matplotlib

                self.claim(name)
                document, memo = build()
                write_text(self.path / name, html_text(document))
                self.written += 1
        self._new[name] = [stamp, memo]
        return memo

    def claim(self, name: str) -> None:
        if (self.path / name).exists() and not self._is_ours(name):
            raise OutputError(
                f"{self.path / name} was not written by rooflinedb, and is left as it "
                "is. Move it, or choose another folder."
            )

    def finish(self) -> None:
        for name in self._old.keys() - self._new.keys():
            if re.fullmatch(r"[\w-]+\.html", name) and self._is_ours(name):
                (self.path / name).unlink()
                self.removed += 1
        write_text(self.path / _LEDGER, json.dumps(self._new))

    def _is_ours(self, name: str) -> bool:
        with suppress(OSError), (self.path / name).open("rb") as page:
            return _SIGNATURE in page.read(500)
        return False
