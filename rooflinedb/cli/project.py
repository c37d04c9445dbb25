"""`rooflinedb project`."""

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
    argument,
    key_values,
    option,
    settings_across_series,
)
from rooflinedb.cli.output import Output


def project(
    run: Annotated[str, argument("RUN", "A stored run, or a report's path.")],
    to: Annotated[
        str | None, option("--to", "The target device; else the run's own.", "H")
    ] = None,
    precision: Annotated[
        list[str] | None,
        option("--precision", "A precision and its replacement.", "OLD=NEW"),
    ] = None,
    model: Model = None,
    hardware: Hardware = None,
    main_branch: MainBranch = None,
    html: Html = None,
    xlsx: Xlsx = None,
    markdown: Markdown = None,
    top: Top = ROWS,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Estimate a run's kernel time on another device or in another precision.

    \b
    rooflinedb project llama@mi300x --to h100
    rooflinedb project llama@mi300x --precision bf16=fp8
    """
    from rooflinedb.output.documents.projection import projection_document
    from rooflinedb.store import Store
    from rooflinedb.usecases import questions

    settings = settings_across_series(main_branch, db=db)
    output = Output(
        as_json=as_json, html=html, xlsx=xlsx, markdown=markdown, top=top, inputs=[run]
    )
    found = questions.project(
        Store.of(settings),
        settings,
        run,
        to,
        key_values(precision, "--precision"),
        model,
        hardware,
    )
    output.deliver(found, projection_document(found))
