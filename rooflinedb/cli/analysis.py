"""`show`, `compare`, `matrix` and `analyze`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rooflinedb.cli.options import (
    Db,
    Hardware,
    Html,
    Json,
    MainBranch,
    Markdown,
    MinChange,
    Model,
    Plot,
    Top,
    UnusedDb,
    Xlsx,
    argument,
    chart_option,
    key_values,
    option,
)
from rooflinedb.cli.output import Output, note

_ROWS = 10


class Bound(StrEnum):
    compute = "compute"
    memory = "memory"
    unknown = "unknown"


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
    top: Top = _ROWS,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Show one run's roofline, and where the most time is to be won.

    \b
    rooflinedb show llama@mi300x --html run.html
    """
    from rooflinedb.reports.documents.run import run_document
    from rooflinedb.store import Store
    from rooflinedb.usecases.compare import load

    output = Output(
        as_json=as_json,
        html=html,
        xlsx=xlsx,
        markdown=markdown,
        plot=plot,
        top=top,
        inputs=[run],
    )
    analysis = load(Store(db), run, model, hardware)
    output.deliver(analysis, run_document(analysis))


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
    min_change: MinChange = 5,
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
    from rooflinedb.analysis.filtering import Filter
    from rooflinedb.reports.documents.comparison import (
        comparisons_document,
    )
    from rooflinedb.store import Store
    from rooflinedb.usecases import compare as use

    output = Output(
        as_json=as_json,
        html=html,
        xlsx=xlsx,
        markdown=markdown,
        plot=plot,
        top=top or _ROWS,
        inputs=[base, *candidates],
    )
    found = use.compare(
        Store(db),
        [base, *candidates],
        model=model,
        hardware=hardware or (),
        aliases=key_values(alias, "--alias"),
        min_change_pct=min_change,
        only=Filter(op, category, bound, top),
    )
    output.deliver(found, comparisons_document(found))


def matrix(
    against: Annotated[
        str | None,
        option("--against", "The reference; else the one with most models.", "H"),
    ] = None,
    main_branch: MainBranch = None,
    html: Html = None,
    xlsx: Xlsx = None,
    markdown: Markdown = None,
    top: Top = _ROWS,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Compare the latest runs of all models on all accelerators.

    \b
    rooflinedb matrix --against h100 --html matrix.html
    """
    from rooflinedb.reports.documents.matrix import matrix_document
    from rooflinedb.store import Store
    from rooflinedb.usecases import compare as use

    output = Output(as_json=as_json, html=html, xlsx=xlsx, markdown=markdown, top=top)
    found = use.matrix(Store(db), against, main_branch)
    output.deliver(found, matrix_document(found))


def analyze(
    report: Annotated[Path, argument("REPORT", "A TraceLens workbook or CSV folder.")],
    config: Annotated[
        Path, argument("CONFIG.toml", "A roofline_analyzer configuration.")
    ],
    plot_output: Annotated[Path | None, chart_option("--plot-output")] = None,
    skip_plot: Annotated[bool, option("--skip-plot", "Draw no chart.")] = False,
    as_json: Json = False,
    db: UnusedDb = None,
) -> None:
    """Analyse one sheet as roofline_analyzer does, without a database.

    \b
    rooflinedb analyze perf_report.xlsx mi300x.toml --plot-output roofline.png
    """
    from rooflinedb.usecases import analyze as use

    sheet, workbook, notes = use.analyze(report, config)
    for line in notes:
        note(line)
    sheet.write(workbook, with_plot=not skip_plot)
    bounds = [kernel.bound_type for kernel in sheet.kernels]
    result = {"workbook": str(workbook), "sheet": sheet.name, "bounds": bounds}
    Output(as_json=as_json, plot=None if skip_plot else plot_output).deliver(
        result, sheet.document()
    )
    note(f"Wrote {workbook}")
