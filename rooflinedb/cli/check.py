"""`rooflinedb check`."""

from typing import Annotated

import typer

from rooflinedb.cli.options import (
    Branch,
    Db,
    Hardware,
    Json,
    MainBranch,
    Markdown,
    MinChange,
    Model,
    Top,
    argument,
    option,
    setting,
)
from rooflinedb.cli.output import REGRESSION, Output
from rooflinedb.settings import FailOn, Settings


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
        FailOn | None,
        setting(
            "--fail-on",
            "The verdict from which the exit code is 3.",
            None,
            Settings.fail_on,
        ),
    ] = None,
    window: Annotated[
        int | None,
        setting(
            "--window",
            "For how many runs a regression fails; then it warns.",
            "N",
            Settings.window,
        ),
    ] = None,
    min_change: MinChange = None,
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
    from rooflinedb.output.documents.verdicts import check_document, replay_document
    from rooflinedb.store import Store
    from rooflinedb.usecases.gate import Gate
    from rooflinedb.usecases.select import Line

    settings = Settings.load(
        db=db,
        main_branch=main_branch,
        window=window,
        min_change=min_change,
        fail_on=fail_on,
    )
    output = Output(as_json=as_json, markdown=markdown, top=top)
    line = Line.chosen(settings, model, hardware, branch, run)
    gate = Gate.of(Store.of(settings), line, settings)
    if replay:
        checks = gate.replay(run, baseline)
        output.deliver(checks, replay_document(checks))
        return
    found = gate.check(run, baseline)
    output.deliver(found, check_document(found))
    if found.verdict in (FailOn.regression, settings.fail_on):
        raise typer.Exit(REGRESSION)
