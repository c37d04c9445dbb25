"""Charts for workbooks, image files and notebooks. Pages draw their own."""

import io
from pathlib import Path

from matplotlib.figure import Figure

from rooflinedb.errors import OutputError
from rooflinedb.files import whole_file
from rooflinedb.output.charts import bars, roofline
from rooflinedb.output.charts.style import styled
from rooflinedb.output.model import Chart, Document, RooflineChart, Stacks, Waterfall


def draw(chart: Chart) -> Figure:
    """The chart as a Matplotlib figure."""
    with styled():
        match chart:
            case RooflineChart():
                return roofline.draw(chart)
            case Waterfall():
                return bars.draw_waterfall(chart)
            case Stacks():
                return bars.draw_stacks(chart)


def image_bytes(chart: Chart, form: str) -> bytes:
    """The chart as a file of a format that Matplotlib writes."""
    figure, out = draw(chart), io.BytesIO()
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
