"""Results go to standard output; progress, warnings and errors to standard error."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import typer

from rooflinedb.cli.bars import bar
from rooflinedb.errors import OutputError
from rooflinedb.files import is_database, write_text
from rooflinedb.text import clean

if TYPE_CHECKING:
    from rooflinedb.output.model import Document
    from rooflinedb.output.painter import Painter

T = TypeVar("T")

FAILED, USAGE, REGRESSION = 1, 2, 3
_STANDARD_OUTPUT = Path("-")


def say(message: str) -> None:
    """Prints a line of the result."""
    print(clean(message))


def note(message: str) -> None:
    """Prints a line that is not part of the result."""
    print(clean(message), file=sys.stderr)


def warn(message: str) -> None:
    """Prints a doubt about a result that was delivered all the same."""
    note(f"Warning: {message}")


def error(message: str) -> None:
    """Prints why something was not done. The caller sets the exit code."""
    note(f"Error: {message}")


def print_json(result: object) -> None:
    """Prints the public fields of a result."""
    print(_json(result))


def _json(result: object) -> str:
    from rooflinedb.records import plain

    return json.dumps(plain(result), indent=2, allow_nan=False)


def progress(items: Sequence[T]) -> Iterable[T]:
    """The items, with a progress bar if someone is watching."""
    if len(items) < 2 or not sys.stderr.isatty():
        return items

    def tracked() -> Iterable[T]:
        with bar("", len(items)) as update:
            for done, item in enumerate(items, start=1):
                yield item
                update(done)

    return tracked()


def confirm(question: str, yes: bool) -> None:
    """Ends the command unless the user agrees to a removal."""
    if yes:
        return
    try:
        agreed = typer.confirm(clean(question), err=True)
    except typer.Abort:
        agreed = False
    if not agreed:
        error("Nothing was removed. Add --yes to remove without being asked.")
        raise typer.Exit(FAILED)


def painter_for(xlsx: Path | None) -> "Painter | None":
    """Starts one for a workbook. The sooner a command asks, the more it gains."""
    if not xlsx:
        return None
    from rooflinedb.output.painter import Painter

    return Painter()


@dataclass(frozen=True, kw_only=True)
class Output:
    """Where one result is to go."""

    as_json: bool = False
    html: Path | None = None
    xlsx: Path | None = None
    markdown: Path | None = None
    plot: Path | None = None
    top: int | None = None
    inputs: Sequence[str | Path] = ()  # which no output may overwrite
    painter: "Painter | None" = None  # without one, charts are drawn in this process

    def __post_init__(self) -> None:
        if self.as_json and self._markdown_is_printed:
            raise typer.BadParameter(
                "--json and --markdown - cannot both go to standard output."
            )

        if _STANDARD_OUTPUT in (self.html, self.xlsx):
            raise typer.BadParameter("only --markdown takes - for standard output.")
        if len({os.path.realpath(path) for path in self._files}) < len(self._files):
            raise typer.BadParameter("two outputs cannot go to the same file.")

        inputs = {os.path.realpath(path) for path in self.inputs}
        for path in self._files:
            if os.path.realpath(path) in inputs or is_database(path):
                raise OutputError(
                    f"{path} is a report or a database. Write to another file."
                )

    @property
    def _files(self) -> list[Path]:
        paths = self.html, self.xlsx, self.markdown, self.plot
        return [path for path in paths if path and path != _STANDARD_OUTPUT]

    @property
    def _markdown_is_printed(self) -> bool:
        return self.markdown == _STANDARD_OUTPUT

    def deliver(self, result: object, document: "Document") -> None:
        """Prints the result, and writes each file that was asked for."""
        # Files and warnings first: a reader of the output, such as `head`, may hang up.
        self._write(document)
        if self.as_json or self._markdown_is_printed:
            for warning in (w for part in document.walk() for w in part.warnings):
                warn(warning)
            print(_json(result) if self.as_json else self._markdown_of(document))
        else:
            from rooflinedb.output.render.terminal import print_document

            print_document(document, self.top, warn)
        for path in self._files:
            note(f"Wrote {path}")

    def _markdown_of(self, document: "Document") -> str:
        from rooflinedb.output.render.markdown import markdown_text

        return markdown_text(document, self.top)

    def _write(self, document: "Document") -> None:
        paint = self.painter.begin(document) if self.painter else None
        if self.markdown and not self._markdown_is_printed:
            write_text(self.markdown, self._markdown_of(document))
        if self.html:
            from rooflinedb.output.render.html import html_text

            write_text(self.html, html_text(document))
        if self.xlsx:
            from rooflinedb.output.render.xlsx import write_xlsx

            write_xlsx(document, self.xlsx, paint)
        if self.plot:
            from rooflinedb.output.charts import save_roofline

            save_roofline(document, self.plot)
