"""`rooflinedb prune`."""

from typing import Annotated

from rooflinedb.cli.options import (
    Db,
    Hardware,
    Json,
    MainBranch,
    Model,
    Yes,
    option,
)
from rooflinedb.cli.output import confirm, progress
from rooflinedb.cli.run_edits import list_runs
from rooflinedb.settings import Settings
from rooflinedb.text import counted


def prune(
    model: Model = None,
    hardware: Hardware = None,
    keep: Annotated[
        int,
        option(
            "--keep", "Leave this many of each series' newest runs alone.", "N", min=1
        ),
    ] = 90,
    every: Annotated[
        int,
        option(
            "--every", "Of older runs, keep one in each such period.", "DAYS", min=1
        ),
    ] = 7,
    main_branch: MainBranch = None,
    dry_run: Annotated[
        bool, option("--dry-run", "Show what would be removed.")
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Thin out old runs.

    The runs on both sides of a change stay, and so do accepted and excluded ones.

    \b
    rooflinedb prune --keep 90 --every 7 --dry-run
    """
    from rooflinedb.store import Store
    from rooflinedb.usecases import edit, series
    from rooflinedb.usecases.select import scope

    settings = Settings.load(db=db, main_branch=main_branch)
    store = Store.of(settings)
    lines = series.lines_in(store, scope(model, hardware), settings.main_branch)
    spare = [
        run
        for line in progress(lines)
        for run in series.prunable(store, line, keep, every, settings.min_change)
    ]
    if spare and not dry_run:
        confirm(f"Remove {counted(len(spare), 'run')}? --dry-run lists them.", yes)
        edit.delete(store, spare)
    list_runs("Would remove" if dry_run else "Removed", spare, as_json)
