"""`rooflinedb history`."""

from typing import Annotated

from rooflinedb.cli.options import (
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
from rooflinedb.cli.output import Output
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
    from rooflinedb.output.documents.history import history_document, history_rows
    from rooflinedb.output.render.csv import csv_text
    from rooflinedb.store import Store
    from rooflinedb.usecases import series
    from rooflinedb.usecases.select import Line

    settings = Settings.load(db=db, main_branch=main_branch)
    line = Line.chosen(settings, model, hardware, branch)
    found = series.history(Store.of(settings), line, op, top, last)
    if csv and not as_json:
        rows = history_rows(found, chosen=bool(op))
        print(csv_text(rows[0], [list(row.values()) for row in rows]), end="")
    else:
        Output(as_json=as_json, top=top).deliver(
            found, history_document(found, chosen=bool(op))
        )
