"""`rooflinedb analyze`."""

from pathlib import Path
from typing import Annotated

from rooflinedb.cli.options import (
    Json,
    UnusedDb,
    argument,
    chart_option,
    option,
)
from rooflinedb.cli.output import Output, note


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
    bounds = [placement.bound_type for placement in sheet.placements]
    result = {"workbook": str(workbook), "sheet": sheet.name, "bounds": bounds}
    Output(as_json=as_json, plot=None if skip_plot else plot_output).deliver(
        result, sheet.document()
    )
    note(f"Wrote {workbook}")
