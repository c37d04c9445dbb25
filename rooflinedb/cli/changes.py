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
from rooflinedb.settings import Settings


def changes(
    model: Model = None,
    hardware: Hardware = None,
    branch: Branch = None,
    main_branch: MainBranch = None,
    last: Last = None,
    min_change: MinChange = None,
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

    settings = Settings.load(db=db, main_branch=main_branch, min_change=min_change)
    output = Output(as_json=as_json, markdown=markdown, top=top)
    line = Line.chosen(settings, model, hardware, branch)
    found = series.changes(Store.of(settings), line, settings.min_change, last)
    output.deliver(found, changes_document(found))
