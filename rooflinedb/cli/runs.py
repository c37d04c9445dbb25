"""Commands that change stored runs: `recompute`, `tag`, `alias`, `delete`, `prune`."""

from typing import TYPE_CHECKING, Annotated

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
    MainBranch,
    Model,
    RunArgument,
    Yes,
    argument,
    option,
    tags_from,
)
from rooflinedb.cli.output import FAILED, Output, confirm, error, progress, warn
from rooflinedb.errors import InputError, RunError
from rooflinedb.text import counted, listing

if TYPE_CHECKING:
    from rooflinedb.records import Run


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

    store = Store(db)
    profile = find_profile(store, hardware) if hardware else None
    wanted, done = edit.runs_to_recompute(store, runs or [], profile), []
    for run in progress(wanted):
        try:
            done.append(edit.recompute(store, run, profile))
        except (InputError, RunError) as problem:
            error(str(problem))
    _list("Recomputed", done, as_json)
    if len(done) < len(wanted):
        raise typer.Exit(FAILED)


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
    remove: Annotated[
        list[str] | None,
        option("--remove", "Clear a free tag, commit or branch.", "KEY"),
    ] = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Mend a run's tags. A new hardware recomputes its metrics.

    \b
    rooflinedb tag latest --hardware mi325x --tag rocm=7.1
    """
    if not any((pairs, hardware, model, label, commit, branch, date, tag, remove)):
        raise typer.BadParameter("say what to change, such as --model M or --tag K=V.")
    from rooflinedb.store import Store
    from rooflinedb.usecases import edit

    tags = tags_from(
        hardware, model, label, commit, branch, date, [*(pairs or ()), *(tag or ())]
    )
    tagged = edit.retag(Store(db), run, tags, remove or ())
    if hardware and tagged.bytes_kind == "measured":
        warn(
            "Any ceilings from its roofline.csv are replaced; ingest it again to get "
            "them back."
        )
    _list("Tagged", [tagged], as_json)


def alias(
    old: Annotated[
        str | None,
        argument("OLD", "An op's earlier name. Without it, list the aliases."),
    ] = None,
    new: Annotated[str | None, argument("NEW", "Its name now.")] = None,
    undo: Annotated[bool, option("--undo", "Forget OLD's alias.")] = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Declare an op's new name, for comparisons and history.

    \b
    rooflinedb alias my_attention_v1 my_attention_v2
    """
    if bool(old) != bool(new or undo):
        raise typer.BadParameter("give OLD and NEW, or OLD and --undo.")
    from rooflinedb.reports.documents.lists import aliases_document
    from rooflinedb.store import Store
    from rooflinedb.usecases import edit

    store = Store(db)
    if old:
        edit.set_alias(store, old, None if undo else new)
    known = edit.aliases(store)
    Output(as_json=as_json).deliver(known, aliases_document(known))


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

    store = Store(db)
    found = edit.find(store, runs)
    confirm(f"Remove {listing(run.name for run in found)}?", yes)
    edit.delete(store, found)
    _list("Removed", found, as_json)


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

    store = Store(db)
    lines = series.lines_in(store, scope(model, hardware), main_branch)
    spare = [
        run
        for line in progress(lines)
        for run in series.prunable(store, line, keep, every)
    ]
    if spare and not dry_run:
        confirm(f"Remove {counted(len(spare), 'run')}? --dry-run lists them.", yes)
        edit.delete(store, spare)
    _list("Would remove" if dry_run else "Removed", spare, as_json)


def _list(verb: str, runs: list["Run"], as_json: bool) -> None:
    from rooflinedb.reports.documents.lists import runs_document

    Output(as_json=as_json).deliver(
        runs, runs_document(runs, f"{verb} {counted(len(runs), 'run')}")
    )
