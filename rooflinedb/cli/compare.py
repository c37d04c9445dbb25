"""`rooflinedb compare`."""

from enum import StrEnum
from typing import Annotated

import typer

from rooflinedb.cli.options import (
    ROWS,
    Db,
    Html,
    Json,
    Markdown,
    Model,
    Plot,
    Xlsx,
    argument,
    key_values,
    option,
    setting,
)
from rooflinedb.cli.output import Output, painter_for
from rooflinedb.settings import Settings


class Bound(StrEnum):
    """What `--bound` may be."""

    compute = "compute"
    memory = "memory"
    unknown = "unknown"


def compare(
    base: Annotated[str, argument("BASE", "A stored run, or a report's path.")],
    candidates: Annotated[
        list[str], argument("CANDIDATE...", "Runs or paths to hold against it.")
    ],
    model: Model = None,
    hardware: Annotated[
        list[str] | None,
        option("--hardware", "Once for all runs, or once for each.", "H"),
    ] = None,
    min_change: Annotated[
        float | None,
        setting(
            "--min-change",
            "The smallest change per call that counts, in percent.",
            "PCT",
            Settings.compare_min_change,
        ),
    ] = None,
    alias: Annotated[
        list[str] | None, option("--alias", "An op's old and new name.", "OLD=NEW")
    ] = None,
    op: Annotated[
        str | None, option("--op", "List only ops with this in their name.", "TEXT")
    ] = None,
    category: Annotated[
        str | None, option("--category", "List only this category.", "TEXT")
    ] = None,
    bound: Annotated[
        Bound | None,
        option("--bound", "List only kernels with this bound on either side."),
    ] = None,
    top: Annotated[
        int | None, option("--top", "List only the largest changes.", "N", min=1)
    ] = None,
    html: Html = None,
    xlsx: Xlsx = None,
    markdown: Markdown = None,
    plot: Plot = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Explain how each candidate differs from the base.

    \b
    rooflinedb compare latest~1 latest --html c.html --xlsx c.xlsx
    rooflinedb compare old.xlsx new.xlsx --hardware mi300x
    """
    if plot and len(candidates) > 1:
        raise typer.BadParameter("one chart shows one candidate.", param_hint="--plot")
    output = Output(
        as_json=as_json,
        html=html,
        xlsx=xlsx,
        markdown=markdown,
        plot=plot,
        top=top or ROWS,
        inputs=[base, *candidates],
        painter=painter_for(xlsx),
    )
    from rooflinedb.analysis.compare.filtering import Filter
    from rooflinedb.output.documents.comparison import (
        comparisons_document,
    )
    from rooflinedb.store import Store
    from rooflinedb.usecases import compare as use

    settings = Settings.load(db=db, compare_min_change=min_change)
    found = use.compare(
        Store.of(settings),
        [base, *candidates],
        model=model,
        hardware=hardware or (),
        aliases=key_values(alias, "--alias"),
        settings=settings,
        only=Filter(op, category, bound, top),
    )
    output.deliver(found, comparisons_document(found))
