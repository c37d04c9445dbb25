"""`rooflinedb matrix`."""

from typing import Annotated

from rooflinedb.cli.options import (
    ROWS,
    Db,
    Html,
    Json,
    MainBranch,
    Markdown,
    Top,
    Xlsx,
    option,
    settings_across_series,
)
from rooflinedb.cli.output import Output


def matrix(
    against: Annotated[
        str | None,
        option("--against", "The reference; else the one with most models.", "H"),
    ] = None,
    model: Annotated[
        list[str] | None, option("--model", "Only this model; may be repeated.", "M")
    ] = None,
    hardware: Annotated[
        list[str] | None,
        option("--hardware", "Only this accelerator; may be repeated.", "H"),
    ] = None,
    main_branch: MainBranch = None,
    html: Html = None,
    xlsx: Xlsx = None,
    markdown: Markdown = None,
    top: Top = ROWS,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Show which accelerator suits each model, by kernel time and by wall time.

    \b
    rooflinedb matrix --against h100 --html matrix.html
    """
    from rooflinedb.output.documents.matrix import matrix_document
    from rooflinedb.store import Store
    from rooflinedb.usecases import questions

    settings = settings_across_series(main_branch, db=db)
    output = Output(as_json=as_json, html=html, xlsx=xlsx, markdown=markdown, top=top)
    found = questions.matrix(
        Store.of(settings), settings, against, model or (), hardware or ()
    )
    output.deliver(found, matrix_document(found))
