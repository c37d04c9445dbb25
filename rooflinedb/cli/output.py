"""Results go to standard output; progress, warnings and errors to standard error."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import typer

from rooflinedb.files import write_text
from rooflinedb.text import clean

if TYPE_CHECKING:
    from rooflinedb.reports.model import Document

T = TypeVar("T")

FAILED, REGRESSION = 1, 3


def say(message: str) -> None:
    print(clean(message))


def note(message: str) -> None:
    print(clean(message), file=sys.stderr)


def warn(message: str) -> None:
    note(f"Warning: {message}")


def error(message: str) -> None:
    note(f"Error: {message}")


def print_json(result: object) -> None:
    from rooflinedb.records import plain

    print(json.dumps(plain(result), indent=2, allow_nan=False))


def progress(items: Sequence[T]) -> Iterable[T]:
    if len(items) < 2 or not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import Progress

    def tracked() -> Iterable[T]:
        # Only a terminal's output may be drawn above the bar; a pipe's stays in the pipe.
        console = Console(stderr=True)
        with Progress(
            console=console, transient=True, redirect_stdout=sys.stdout.isatty()
        ) as bar:
            yield from bar.track(items, description="")

    return tracked()


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    try:
        agreed = typer.confirm(clean(question), err=True)
    except typer.Abort:
        agreed = False
    if not agreed:
        error("Nothing was removed. Add --yes to remove without being asked.")
        raise typer.Exit(FAILED)


@dataclass(frozen=True, kw_only=True)
class Output:
    """Where one result is to go."""

    as_json: bool = False
    html: Path | None = None
    xlsx: Path | None = None
    markdown: Path | None = None
    top: int | None = None

    def __post_init__(self) -> None:
        if self.as_json and self._markdown_is_printed:
            raise typer.BadParameter(
                "--json and --markdown - cannot both go to standard output."
            )

    @property
    def _markdown_is_printed(self) -> bool:
        return self.markdown == Path("-")

    def deliver(self, result: object, document: "Document") -> None:
        if self.as_json:
            print_json(result)
        elif not self._markdown_is_printed:
            from rooflinedb.reports.render.terminal import print_document

            print_document(document, self.top, warn)
        if self.as_json or self._markdown_is_printed:
            for warning in (w for part in document.walk() for w in part.warnings):
                warn(warning)
        self._write(document)

    def _write(self, document: "Document") -> None:
        if self.markdown:
            from rooflinedb.reports.render.markdown import markdown_text

            text = markdown_text(document, self.top)
            if self._markdown_is_printed:
                print(text, end="")
            else:
                write_text(self.markdown, text)
                note(f"Wrote {self.markdown}")
        if self.html:
            from rooflinedb.reports.render.html import html_text

            write_text(self.html, html_text(document))
            note(f"Wrote {self.html}")
        if self.xlsx:
            from rooflinedb.reports.render.xlsx import write_xlsx

            write_xlsx(document, self.xlsx)
            note(f"Wrote {self.xlsx}")
