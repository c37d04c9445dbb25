"""Every chart with axes. One drawing serves as SVG in pages and PNG in workbooks."""

import io
from pathlib import Path

from rooflinedb.errors import OutputError
from rooflinedb.files import whole_file
from rooflinedb.output.charts import bars, roofline, trend
from rooflinedb.output.charts.style import Drawing, styled
from rooflinedb.output.model import (
    Chart,
    Document,
    RooflineChart,
    Stacks,
    TrendChart,
    Waterfall,
)


def draw(chart: Chart) -> Drawing:
    with styled():
        match chart:
            case RooflineChart():
                return roofline.draw(chart)
            case Waterfall():
                return bars.draw_waterfall(chart)
            case Stacks():
                return bars.draw_stacks(chart)
            case TrendChart():
                return trend.draw(chart)


def image_bytes(chart: Chart, form: str) -> bytes:
    figure = draw(chart).figure
    for collection in figure.axes[0].collections:
        collection.set_urls([])  # they lead to a page's table
    out = io.BytesIO()
    with styled():
        options = {"pil_kwargs": {"compress_level": 2}} if form == "png" else {}
        figure.savefig(out, format=form, dpi=144, **options)  # type: ignore[arg-type]
    return out.getvalue()


def save_roofline(document: Document, path: Path) -> None:
    """In the format that the file's name ends in."""
    chart = next((s for s in document.sections if isinstance(s, RooflineChart)), None)
    if chart is None:
        raise OutputError(f"Cannot draw {path}: no kernel has FLOPs or bytes.")
    with whole_file(path) as draft:
        draft.write_bytes(image_bytes(chart, path.suffix.lower().lstrip(".")))
