"""`rooflinedb history`."""

from typing import Annotated

from rooflinedb.cli.options import (
    ROWS,
    Branch,
    Csv,
    Db,
    Hardware,
    Json,
    Last,
    MainBranch,
    Model,
    option,
)
from rooflinedb.cli.output import Output, warn
from rooflinedb.settings import Settings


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
        int | None,
        option(
            "--top", f"Kernels to follow, and rows to print; else {ROWS}.", "N", min=1
        ),
    ] = None,
    csv: Csv = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Show time, bound and efficiency over commits.

    \b
    rooflinedb history --model llama --hardware mi300x --op aten::mm
    """
    from rooflinedb.output.documents.history import history_document, history_rows
    from rooflinedb.output.render.csv import csv_text
    from rooflinedb.store import Store
    from rooflinedb.usecases import series
    from rooflinedb.usecases.select import Line

    if top and csv and not (op or as_json):
        warn("--top has no effect with --csv, unless --op chooses kernels.")
    top = top or ROWS
    settings = Settings.load(db=db, main_branch=main_branch)
    line = Line.chosen(settings, model, hardware, branch)
    found = series.history(Store.of(settings), line, op, top, last)
    if op and found.matching > top:
        warn(
            f"{found.matching} kernels match; these are the {top} heaviest. See --top."
        )
    if csv and not as_json:
        rows = history_rows(found, chosen=bool(op))
        print(csv_text(rows[0], [list(row.values()) for row in rows]), end="")
    else:
        Output(as_json=as_json, top=top).deliver(
            found, history_document(found, chosen=bool(op))
        )
