"""`db backup`, `db merge` and `db verify`."""

from pathlib import Path
from typing import Annotated

import typer

from rooflinedb.cli.options import Db, Json, argument, option
from rooflinedb.cli.output import FAILED, error, note, print_json, progress, say
from rooflinedb.settings import Settings
from rooflinedb.text import counted, listing

app = typer.Typer(
    help="Back up, merge and verify databases.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def backup(
    file: Annotated[Path, argument("FILE", "The SQLite file to write.")],
    replace: Annotated[
        bool, option("--replace", "Overwrite FILE, whatever it holds.")
    ] = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Copy the database, safely even while others write.

    \b
    rooflinedb db backup backups/monday.sqlite
    """
    from rooflinedb.store import Store
    from rooflinedb.usecases import backup as use

    use.backup(Store.of(Settings.load(db=db)), file, replace)
    _finish({"file": str(file)}, f"Wrote {file}", [], as_json)


@app.command()
def merge(
    source: Annotated[str, argument("SOURCE", "A SQLite file or PostgreSQL URL.")],
    keep_both: Annotated[
        bool, option("--keep-both", "Give a run whose label is taken a new one.")
    ] = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Add another database's runs, annotations and aliases.

    \b
    rooflinedb db merge runner-2.sqlite
    """
    from rooflinedb.store import Store
    from rooflinedb.usecases import merge as use

    settings = Settings.load(db=db)
    theirs = Store(source, settings.lock_wait)
    merged = use.merge(Store.of(settings), theirs, keep_both, progress)
    if merged.updated:
        note(f"Added tags or annotations to {listing(merged.updated)}.")
    line = (
        f"Added {counted(merged.added, 'run')}; {merged.present} already here; "
        f"{counted(len(merged.conflicts), 'conflict')}."
    )
    _finish(merged, line, merged.conflicts, as_json)


@app.command()
def verify(as_json: Json = False, db: Db = None) -> None:
    """Check the file, and every derived metric.

    \b
    rooflinedb db verify
    """
    from rooflinedb.store import Store
    from rooflinedb.usecases import verify as use

    found = use.verify(Store.of(Settings.load(db=db)), progress)
    if found.outdated:
        note(
            f"The metrics of {counted(found.outdated, 'run')} follow an earlier "
            "release's rules, and were not checked. `rooflinedb recompute` brings them "
            "up to date."
        )
    _finish(
        found,
        f"Checked {counted(found.runs, 'run')}: {counted(len(found.faults), 'fault')}.",
        found.faults,
        as_json,
    )


def _finish(result: object, line: str, problems: list[str], as_json: bool) -> None:
    for problem in problems:
        error(problem)
    if as_json:
        print_json(result)
    else:
        say(line)
    if problems:
        raise typer.Exit(FAILED)
