"""`rooflinedb tag`."""

from typing import Annotated

import typer

from rooflinedb.cli.options import (
    Branch,
    Commit,
    Date,
    Db,
    FreeTags,
    Hardware,
    Json,
    Label,
    Model,
    RunArgument,
    Steps,
    Suite,
    argument,
    option,
    tags_from,
)
from rooflinedb.cli.output import warn
from rooflinedb.cli.run_edits import list_runs
from rooflinedb.settings import Settings

_OWN_OPTIONS = {"hardware", "model", "commit", "branch", "date", "steps"}


def tag(
    run: RunArgument,
    pairs: Annotated[
        list[str] | None, argument("K=V...", "Free tags, as with --tag.")
    ] = None,
    hardware: Hardware = None,
    model: Model = None,
    label: Label = None,
    commit: Commit = None,
    branch: Branch = None,
    date: Date = None,
    tag: FreeTags = None,
    steps: Steps = None,
    suite: Suite = False,
    remove: Annotated[
        list[str] | None,
        option("--remove", "Clear a free tag, commit, branch, steps or suite.", "KEY"),
    ] = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Mend a run's tags. A new hardware recomputes its metrics.

    \b
    rooflinedb tag latest --hardware mi325x --tag rocm=7.1
    """
    free = [*(pairs or ()), *(tag or ())]
    given = (hardware, model, label, commit, branch, date, free, steps, suite)
    if not any(given) and not remove:
        raise typer.BadParameter("say what to change, such as --model M or --tag K=V.")
    from rooflinedb.store import Store
    from rooflinedb.usecases import edit

    tags = tags_from(*given)
    for key in remove or ():
        if key in tags.free or (key in edit.REMOVABLE and getattr(tags, key)):
            raise typer.BadParameter(f"'{key}' cannot be both set and removed.")
    for key in sorted(tags.free.keys() & _OWN_OPTIONS):
        warn(f"{key}=… sets only a free tag. To change the run's {key}, give --{key}.")
    tagged = edit.retag(Store.of(Settings.load(db=db)), run, tags, remove or ())
    if hardware and tagged.bytes_kind == "measured":
        warn(
            "Any ceilings from its roofline.csv are replaced; ingest it again to get "
            "them back."
        )
    list_runs("Tagged", [tagged], as_json)
