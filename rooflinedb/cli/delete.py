"""`rooflinedb delete`."""

from typing import Annotated

from rooflinedb.cli.options import (
    Db,
    Json,
    Yes,
    argument,
)
from rooflinedb.cli.output import confirm
from rooflinedb.cli.run_edits import list_runs
from rooflinedb.settings import Settings
from rooflinedb.text import listing


def delete(
    runs: Annotated[list[str], argument("RUN...", "The runs to remove.")],
    yes: Yes = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Remove runs.

    \b
    rooflinedb delete llama@mi300x:scratch --yes
    """
    from rooflinedb.store import Store
    from rooflinedb.usecases import edit

    store = Store.of(Settings.load(db=db))
    found = edit.find(store, runs)
    confirm(f"Remove {listing(run.name for run in found)}?", yes)
    edit.delete(store, found)
    list_runs("Removed", found, as_json)
