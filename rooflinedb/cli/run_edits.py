"""What the commands that change stored runs share."""

from typing import TYPE_CHECKING

from rooflinedb.cli.output import Output, print_json, say
from rooflinedb.settings import Settings
from rooflinedb.text import counted

if TYPE_CHECKING:
    from rooflinedb.records import Run


def annotate(
    kind: str,
    text: str,
    reason: str | None,
    model: str | None,
    hardware: str | None,
    as_json: bool,
    db: str | None,
) -> None:
    """Marks a run as accepted or excluded. A reason of None takes that back."""
    from rooflinedb.store import Store
    from rooflinedb.usecases import edit
    from rooflinedb.usecases.select import refuse_unused, scope

    store = Store.of(Settings.load(db=db))
    [run] = edit.find(store, [text], scope(model, hardware))
    refuse_unused([run], model, hardware)
    mark = edit.accept if kind == "accepted" else edit.exclude
    run = mark(store, run, reason)
    if as_json:
        print_json(run)
    else:
        say(f"{run.name} is {'not ' if reason is None else ''}{kind}.")


def list_runs(verb: str, runs: list["Run"], as_json: bool) -> None:
    """Prints the runs that a command acted on."""
    from rooflinedb.output.documents.lists import runs_document

    Output(as_json=as_json).deliver(
        runs, runs_document(runs, f"{verb} {counted(len(runs), 'run')}")
    )
