"""`rooflinedb changes`."""

from rooflinedb.cli.options import (
    Branch,
    Db,
    Hardware,
    Json,
    Last,
    MainBranch,
    Markdown,
    MinChange,
    Model,
    Top,
)
from rooflinedb.cli.output import Output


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
    from rooflinedb.output.documents.verdicts import changes_document
    from rooflinedb.store import Store
    from rooflinedb.usecases import series
    from rooflinedb.usecases.select import Line

    output = Output(as_json=as_json, markdown=markdown, top=top)
    found = series.changes(
        Store(db), Line(model, hardware, branch, main_branch), min_change, last
    )
    output.deliver(found, changes_document(found))
