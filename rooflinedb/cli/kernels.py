"""`rooflinedb kernels`."""

from typing import Annotated

from rooflinedb.cli.options import (
    ROWS,
    Db,
    Hardware,
    Html,
    Json,
    MainBranch,
    Markdown,
    Model,
    Top,
    Xlsx,
    option,
    settings_across_series,
)
from rooflinedb.cli.output import Output


def kernels(
    op: Annotated[
        str | None,
        option("--op", "Ops with this in their name, or this kernel id.", "TEXT"),
    ] = None,
    shape: Annotated[
        str | None,
        option("--shape", "Matrix products of these sizes; * is any size.", "MxNxK"),
    ] = None,
    model: Model = None,
    hardware: Hardware = None,
    all_runs: Annotated[
        bool, option("--all-runs", "Search every run, not each series' latest.")
    ] = False,
    main_branch: MainBranch = None,
    html: Html = None,
    xlsx: Xlsx = None,
    markdown: Markdown = None,
    top: Top = ROWS,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Find where a shape or an op runs, and where it runs best.

    \b
    rooflinedb kernels --shape 8944x2816x1024
    rooflinedb kernels --op attention --hardware mi300x
    """
    from rooflinedb.output.documents.search import search_document
    from rooflinedb.store import Store
    from rooflinedb.usecases import questions

    settings = settings_across_series(main_branch, db=db)
    output = Output(as_json=as_json, html=html, xlsx=xlsx, markdown=markdown, top=top)
    found = questions.kernels(
        Store.of(settings), settings, op, shape, model, hardware, all_runs
    )
    output.deliver(found, search_document(found))
