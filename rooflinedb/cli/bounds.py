"""`rooflinedb bounds`."""

from rooflinedb.cli.options import (
    ROWS,
    Db,
    Hardware,
    Html,
    Json,
    Last,
    MainBranch,
    Markdown,
    Model,
    Top,
    Xlsx,
    settings_across_series,
)
from rooflinedb.cli.output import Output


def bounds(
    model: Model = None,
    hardware: Hardware = None,
    last: Last = None,
    main_branch: MainBranch = None,
    html: Html = None,
    xlsx: Xlsx = None,
    markdown: Markdown = None,
    top: Top = ROWS,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """List the kernels that changed their bound, with the commit and the cause.

    \b
    rooflinedb bounds --model llama
    """
    from rooflinedb.output.documents.bounds import bounds_document
    from rooflinedb.store import Store
    from rooflinedb.usecases import questions

    settings = settings_across_series(main_branch, db=db)
    output = Output(as_json=as_json, html=html, xlsx=xlsx, markdown=markdown, top=top)
    found = questions.bounds(Store.of(settings), settings, model, hardware, last)
    output.deliver(found, bounds_document(found))
