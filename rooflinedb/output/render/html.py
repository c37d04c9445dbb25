"""Documents as self-contained pages."""

from collections.abc import Sequence
from itertools import groupby

from markupsafe import Markup

from rooflinedb.output.charts import draw
from rooflinedb.output.charts.svg import inline_svg
from rooflinedb.output.model import Chart, Document, Table, trend_heights
from rooflinedb.output.render.templates import environment

_SPARK_WIDTH, _SPARK_HEIGHT = 120, 24


def html_text(document: Document) -> str:
    return (
        environment()
        .get_template("document.html")
        .render(
            document=document,
            is_table=lambda section: isinstance(section, Table),
            chart_svg=_chart_svg,
            spark_path=_spark_path,
        )
    )


def _chart_svg(chart: Chart, prefix: str) -> Markup:
    return Markup(inline_svg(draw(chart), chart.title, prefix))


def _spark_path(values: Sequence[float | None]) -> str:
    """SVG path data, broken where a value is unknown."""
    step = _SPARK_WIDTH / max(len(values) - 1, 1)
    points = [
        None
        if height is None
        else f"{index * step:.1f},{(1 - height) * _SPARK_HEIGHT:.1f}"
        for index, height in enumerate(trend_heights(values))
    ]
    stretches = (
        [p for p in group if p] for known, group in groupby(points, bool) if known
    )
    return "".join(f"M{' '.join(stretch)}h0" for stretch in stretches)
