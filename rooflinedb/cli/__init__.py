"""The command line. Each command imports what it needs inside its own body, so that
`--help` is quick and no command pays for another's libraries.
"""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import pairwise
from typing import Annotated

import typer

from rooflinedb import progress
from rooflinedb.cli.bars import bar
from rooflinedb.cli.command import Command, warn_if_repeated
from rooflinedb.cli.options import Db
from rooflinedb.cli.output import FAILED, USAGE, error
from rooflinedb.errors import OptionError, RooflineError
from rooflinedb.version import __version__

# Each is a module here, in the order of --help.
COMMANDS = (
    *("ingest", "runs", "show", "compare", "matrix", "kernels", "project"),
    *("history", "changes", "bounds", "check", "accept", "exclude", "site"),
    *("analyze", "profiles", "recompute", "tag", "alias", "delete", "prune"),
    *("sql", "demo", "db"),
)


def application(names: Sequence[str] = COMMANDS) -> typer.Typer:
    """The command line, with these commands."""
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    for name in names:
        module = import_module(f"{__name__}.{name}")
        if name == "db":
            app.add_typer(module.app, name=name)
        else:
            app.command(cls=Command)(getattr(module, name))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"rooflinedb {__version__}")
        raise typer.Exit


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
    # Without quotes, `--db host=db password=x` is a database and a stray word.
    is_unquoted = any(
        "=" in before and word.startswith("password=")
        for before, word in pairwise(words)
    )
    return len(stray) > allowed or (is_unquoted and "--db" in words)


def main() -> None:
    """The `rooflinedb` command. Our own errors become a message and an exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # An ASCII terminal is no reason to fail.
            stream.reconfigure(errors="replace")
    if _has_stray_url(sys.argv[1:]):
        error("A database is one URL, after --db or as the source of `db merge`.")
        sys.exit(USAGE)
    warn_if_repeated("--db", sum(word.partition("=")[0] == "--db" for word in sys.argv))
    # NumPy's thread pool takes longer to start than any of our sums take to run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and rows make many objects and next to no cycles; collect less often.
    gc.set_threshold(400_000)
    if sys.stderr.isatty():
        progress.display.set(bar)
    try:
        # The others would take longer to set up than many a command takes to run.
        named = [word for word in sys.argv[1:2] if word in COMMANDS]
        application(named or COMMANDS)()
    except OptionError as problem:
        flag = problem.key.removeprefix("compare_").replace("_", "-")
        error(f"--{flag} must be {problem.expected}.")
        sys.exit(USAGE)
    except (RooflineError, OSError) as problem:
        error(str(problem))
        sys.exit(FAILED)
    finally:
        gc.freeze()  # spares the interpreter a last sweep on its way out
