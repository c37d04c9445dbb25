"""`rooflinedb show`."""

from typing import Annotated

from rooflinedb.cli.options import (
    ROWS,
    Db,
    Hardware,
    Html,
    Json,
    Markdown,
    Model,
    Plot,
    Top,
    Xlsx,
    argument,
)
from rooflinedb.cli.output import Output
from rooflinedb.settings import Settings


def show(
    run: Annotated[
        str, argument("RUN", "A stored run, or a report's path.")
    ] = "latest",
    model: Model = None,
    hardware: Hardware = None,
    html: Html = None,
    xlsx: Xlsx = None,
    markdown: Markdown = None,
    plot: Plot = None,
    top: Top = ROWS,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Show one run's roofline, and where the most time is to be won.

    \b
    rooflinedb show llama@mi300x --html run.html
    """
    from rooflinedb.output.documents.run import run_document
    from rooflinedb.store import Store
    from rooflinedb.usecases.compare import load

    settings = Settings.load(db=db)
    output = Output(
        as_json=as_json,
        html=html,
        xlsx=xlsx,
        markdown=markdown,
        plot=plot,
        top=top,
        inputs=[run],
    )
    analysis = load(Store.of(settings), run, model, hardware, settings)
    output.deliver(analysis, run_document(analysis))
