"""`history`, `changes`, `check`, `accept` and `exclude`."""

from enum import StrEnum
from typing import Annotated

import typer

from rooflinedb.cli.options import (
    Branch,
    Csv,
    Db,
    Hardware,
    Json,
    MainBranch,
    Markdown,
    MinChange,
    Model,
    RunArgument,
    Top,
    argument,
    option,
)
from rooflinedb.cli.output import REGRESSION, Output, print_json, say

Last = Annotated[int | None, option("--last", "Only the newest runs.", "N", min=1)]
Reason = Annotated[str, option("--reason", "Why; it is shown with the run.", "TEXT")]
Undo = Annotated[bool, option("--undo", "Take it back.")]


class FailOn(StrEnum):
    regression = "regression"
    suspect = "suspect"


def history(
    model: Model = None,
    hardware: Hardware = None,
    op: Annotated[
        str | None,
        option(
            "--op",
            "Follow the kernels with this in their name, or with this id.",
            "TEXT",
        ),
    ] = None,
    branch: Branch = None,
    main_branch: MainBranch = None,
    last: Last = None,
    top: Annotated[
        int, option("--top", "Kernels to follow, and rows to print.", "N", min=1)
    ] = 10,
    csv: Csv = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Show time, bound and efficiency over commits.

    \b
    rooflinedb history --model llama --hardware mi300x --op aten::mm
    """
    from rooflinedb.reports.documents.history import history_document, history_rows
    from rooflinedb.reports.render.csv import csv_text
    from rooflinedb.store import Store
    from rooflinedb.usecases import series
    from rooflinedb.usecases.select import Line

    found = series.history(
        Store(db), Line(model, hardware, branch, main_branch), op, top, last
    )
    if csv and not as_json:
        rows = history_rows(found, chosen=bool(op))
        print(csv_text(rows[0], [list(row.values()) for row in rows]), end="")
    else:
        Output(as_json=as_json, top=top).deliver(
            found, history_document(found, chosen=bool(op))
        )


def changes(
    model: Model = None,
    hardware: Hardware = None,
    branch: Branch = None,
    main_branch: MainBranch = None,
    last: Last = None,
    min_change: MinChange = 2,
    top: Top = 20,
    markdown: Markdown = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Find the lasting steps in a series, and the commits to bisect.

    \b
    rooflinedb changes --model llama --hardware mi300x
    """
    from rooflinedb.reports.documents.findings import changes_document
    from rooflinedb.store import Store
    from rooflinedb.usecases import series
    from rooflinedb.usecases.select import Line

    output = Output(as_json=as_json, markdown=markdown, top=top)
    found = series.changes(
        Store(db), Line(model, hardware, branch, main_branch), min_change, last
    )
    output.deliver(found, changes_document(found))


def check(
    run: Annotated[
        str | None,
        argument("RUN", "The run to judge; else the latest of the main branch."),
    ] = None,
    model: Model = None,
    hardware: Hardware = None,
    branch: Branch = None,
    main_branch: MainBranch = None,
    baseline: Annotated[
        str | None,
        option(
            "--baseline", "Judge against this run, which catches slow drift.", "RUN"
        ),
    ] = None,
    fail_on: Annotated[
        FailOn, option("--fail-on", "The verdict from which the exit code is 3.")
    ] = FailOn.regression,
    window: Annotated[
        int,
        option("--window", "For how many runs a regression keeps failing.", "N", min=2),
    ] = 20,
    min_change: MinChange = 2,
    replay: Annotated[
        bool, option("--replay", "Give the verdict of each past run, and exit 0.")
    ] = False,
    markdown: Markdown = None,
    top: Top = 20,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """The CI gate: exit 3 on a confirmed regression.

    \b
    rooflinedb check --model llama --hardware mi300x --markdown summary.md
    """
    from rooflinedb.reports.documents.findings import check_document, replay_document
    from rooflinedb.store import Store
    from rooflinedb.usecases.gate import Gate
    from rooflinedb.usecases.select import Line

    output = Output(as_json=as_json, markdown=markdown, top=top)
    gate = Gate(
        Store(db), Line(model, hardware, branch, main_branch), window, min_change
    )
    if replay:
        checks = gate.replay(run, baseline)
        output.deliver(checks, replay_document(checks))
        return
    found = gate.check(run, baseline)
    output.deliver(found, check_document(found))
    if found.verdict in (FailOn.regression, fail_on):
        raise typer.Exit(REGRESSION)


def accept(
    run: RunArgument,
    reason: Reason = "",
    undo: Undo = False,
    model: Model = None,
    hardware: Hardware = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Make a run's level the new normal for the gate.

    \b
    rooflinedb accept 4f2a9c1 --reason "accumulates in FP32 now"
    """
    _annotate("accepted", run, None if undo else reason, model, hardware, as_json, db)


def exclude(
    run: RunArgument,
    reason: Reason = "",
    undo: Undo = False,
    model: Model = None,
    hardware: Hardware = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Have the gate ignore a disturbed run.

    \b
    rooflinedb exclude llama@mi300x:latest --reason "shared node"
    """
    _annotate("excluded", run, None if undo else reason, model, hardware, as_json, db)


def _annotate(
    kind: str,
    text: str,
    reason: str | None,
    model: str | None,
    hardware: str | None,
    as_json: bool,
    db: str | None,
) -> None:
    from rooflinedb.store import Store
    from rooflinedb.usecases import edit
    from rooflinedb.usecases.select import scope

    store = Store(db)
    [run] = edit.find(store, [text], scope(model, hardware))
    run = (edit.accept if kind == "accepted" else edit.exclude)(store, run, reason)
    if as_json:
        print_json(run)
    else:
        say(f"{run.name} is {'not ' if reason is None else ''}{kind}.")
