"""The command line. Each command imports what it needs inside its own body, so that
`--help` is quick and no command pays for another's libraries.
"""

import gc
import io
import os
import sys
from itertools import pairwise
from typing import Annotated

import typer

from rooflinedb import progress
from rooflinedb.cli import (
    accept,
    alias,
    analyze,
    bounds,
    changes,
    check,
    compare,
    delete,
    demo,
    exclude,
    history,
    ingest,
    kernels,
    matrix,
    profiles,
    project,
    prune,
    recompute,
    runs,
    show,
    site,
    sql,
    tag,
)
from rooflinedb.cli.bars import bar
from rooflinedb.cli.command import Command
from rooflinedb.cli.db import app as db_app
from rooflinedb.cli.options import Db
from rooflinedb.cli.output import FAILED, USAGE, error
from rooflinedb.errors import OptionError, RooflineError
from rooflinedb.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)

for command in (
    ingest.ingest,
    runs.runs,
    show.show,
    compare.compare,
    matrix.matrix,
    kernels.kernels,
    project.project,
    history.history,
    changes.changes,
    bounds.bounds,
    check.check,
    accept.accept,
    exclude.exclude,
    site.site,
    analyze.analyze,
    profiles.profiles,
    recompute.recompute,
    tag.tag,
    alias.alias,
    delete.delete,
    prune.prune,
    sql.sql,
    demo.demo,
):
    app.command(cls=Command)(command)
app.add_typer(db_app, name="db")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"rooflinedb {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    context: typer.Context,
    db: Db = None,
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            callback=_print_version,
            is_eager=True,
            help="Print the version.",
        ),
    ] = False,
) -> None:
    """Roofline history for GPU performance teams.

    Start with `rooflinedb demo`, or `rooflinedb ingest REPORT --hardware mi300x`.

    A RUN is a label, a commit or its prefix, latest, latest~N or #ID.
    MODEL@HARDWARE:RUN narrows it, and MODEL@HARDWARE is that pair's latest run.
    """
    if db:  # --db may stand before the command as well as after it
        group = {name: {"db": db} for name in ("backup", "merge", "verify")}
        context.default_map = {str(context.invoked_subcommand): {"db": db, **group}}


def _has_stray_url(words: list[str]) -> bool:
    """A misplaced URL would be echoed, or become a file's name, password and all."""
    schemes = ("postgres://", "postgresql://", "postgresql+", "jdbc:")
    stray = [
        word
        for before, word in pairwise(["", *words])
        if word.startswith(schemes) and before != "--db"
    ]
    allowed = 1 if ("db", "merge") in pairwise(words) else 0
    return len(stray) > allowed


def main() -> None:
    """The `rooflinedb` command. Our own errors become a message and an exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # An ASCII terminal is no reason to fail.
            stream.reconfigure(errors="replace")
    if _has_stray_url(sys.argv[1:]):
        error("A database URL belongs after --db, or is the source of `db merge`.")
        sys.exit(USAGE)
    # NumPy's thread pool takes longer to start than any of our sums take to run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and rows make many objects and next to no cycles; collect less often.
    gc.set_threshold(100_000)
    if sys.stderr.isatty():
        progress.display.set(bar)
    try:
        app()
    except OptionError as problem:
        flag = problem.key.removeprefix("compare_").replace("_", "-")
        error(f"--{flag} must be {problem.expected}.")
        sys.exit(USAGE)
    except (RooflineError, OSError) as problem:
        error(str(problem))
        sys.exit(FAILED)
    finally:
        gc.freeze()  # spares the interpreter a last sweep on its way out
