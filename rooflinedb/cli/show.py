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
    option,
)
from rooflinedb.cli.output import Output, painter_for
from rooflinedb.settings import Settings


def show(
    run: Annotated[
        str, argument("RUN", "A stored run, or a report's path.")
    ] = "latest",
    model: Model = None,
    hardware: Hardware = None,
    op: Annotated[
        str | None, option("--op", "Only ops with this in their name.", "TEXT")
    ] = None,
    category: Annotated[
        str | None, option("--category", "Only this category, such as GEMM.", "TEXT")
    ] = None,
    module: Annotated[
        str | None, option("--module", "Only calls from within this module.", "TEXT")
    ] = None,
    html: Html = None,
    xlsx: Xlsx = None,
    markdown: Markdown = None,
    plot: Plot = None,
    top: Top = ROWS,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Show where one run's wall time goes, and where the most is to be won.

    \b
    rooflinedb show llama@mi300x --html run.html
    rooflinedb show latest --op softmax
    """
    output = Output(
        as_json=as_json,
        html=html,
        xlsx=xlsx,
        markdown=markdown,
        plot=plot,
        top=top,
        inputs=[run],
        painter=painter_for(xlsx),
    )
    from rooflinedb.analysis.selection import Selection
    from rooflinedb.output.documents.run import run_document
    from rooflinedb.store import Store
    from rooflinedb.usecases.compare import load

    settings = Settings.load(db=db)
    analysis = load(Store.of(settings), run, model, hardware, settings)
    analysis = analysis.only(Selection(op, category, module))
    output.deliver(analysis, run_document(analysis))
