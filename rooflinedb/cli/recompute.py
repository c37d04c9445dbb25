"""`rooflinedb recompute`."""

from collections import Counter
from typing import Annotated

import typer

from rooflinedb.cli.options import (
    Db,
    Hardware,
    Json,
    argument,
)
from rooflinedb.cli.output import FAILED, error, progress, warn
from rooflinedb.cli.run_edits import list_runs
from rooflinedb.errors import InputError, RunError
from rooflinedb.settings import Settings
from rooflinedb.text import counted


def recompute(
    runs: Annotated[
        list[str] | None, argument("RUN...", "Else all runs, or all on this hardware.")
    ] = None,
    hardware: Hardware = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Derive the metrics again from today's profile.

    \b
    rooflinedb recompute --hardware corrected/mi300x.toml
    """
    from rooflinedb.store import Store
    from rooflinedb.usecases import edit
    from rooflinedb.usecases.profiles import find_profile

    store = Store.of(Settings.load(db=db))
    profile = find_profile(store, hardware) if hardware else None
    wanted, done = edit.runs_to_recompute(store, runs or [], profile), []
    for run in progress(wanted):
        try:
            done.append(edit.recompute(store, run, profile))
        except (InputError, RunError) as problem:
            error(str(problem))
    lost = Counter(outcome.lost_file for outcome in done if outcome.lost_file)
    for file, count in lost.items():
        warn(
            f"{file} is gone, so its stored copy stood in for {counted(count, 'run')}. "
            "If it has moved, name it with --hardware."
        )
    list_runs("Recomputed", [outcome.run for outcome in done], as_json)
    if len(done) < len(wanted):
        raise typer.Exit(FAILED)
