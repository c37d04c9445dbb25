"""Results as a notebook shows them: a short line, a cell of HTML, or a figure."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from rooflinedb.analysis.compare.comparison import Comparison, Comparisons
from rooflinedb.analysis.compare.matrix import Matrix
from rooflinedb.analysis.compare.projection import Projection
from rooflinedb.analysis.compare.search import Search
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.analysis.series.bounds import Bounds
from rooflinedb.analysis.series.history import History
from rooflinedb.analysis.series.shifts import Changes, Check
from rooflinedb.errors import OutputError
from rooflinedb.formatting import duration, number
from rooflinedb.output.documents.bounds import bounds_document
from rooflinedb.output.documents.common import brief
from rooflinedb.output.documents.comparison import (
    comparison_document,
    comparisons_document,
)
from rooflinedb.output.documents.history import history_document
from rooflinedb.output.documents.lists import profile_document, rows_table
from rooflinedb.output.documents.matrix import matrix_document
from rooflinedb.output.documents.projection import projection_document
from rooflinedb.output.documents.run import run_document
from rooflinedb.output.documents.search import search_document
from rooflinedb.output.documents.verdicts import changes_document, check_document
from rooflinedb.output.model import Document, RooflineChart
from rooflinedb.output.render.templates import environment
from rooflinedb.records import Profile, Result, Run
from rooflinedb.records.result import public_types
from rooflinedb.text import counted, shorten

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROWS = 10  # of each long table
_FIELDS = 6  # in a line

_DOCUMENTS: dict[type, Callable[[Any], Document]] = {
    Bounds: bounds_document,
    Changes: changes_document,
    Check: check_document,
    Comparison: comparison_document,
    Comparisons: comparisons_document,
    History: partial(history_document, chosen=False),
    Matrix: matrix_document,
    Profile: profile_document,
    Projection: projection_document,
    RunAnalysis: run_document,
    Search: search_document,
}


def line(result: Result) -> str:
    """The result's class, and its answer or its first fields."""
    if isinstance(result, Kernel):
        words = f"{brief(result)}, {duration(result.total_us)}"
    elif type(result) in _DOCUMENTS:
        document = _document(result)
        words = ". ".join([document.title, *document.answer[:1]])
    else:
        words = ", ".join(f"{n}={v}" for n, v in islice(_fields(result), _FIELDS))
    return f"<{type(result).__name__}: {shorten(words, 400)}>"


def html(result: Result) -> str:
    """What the terminal would show, as a fragment of HTML without scripts."""
    template = environment().get_template("notebook.html")
    return template.render(document=_document(result), rows=_ROWS)


def figure(result: Result) -> "Figure":
    """The result's figure across runs, its roofline, or else its first chart."""
    from rooflinedb.output.charts import draw
    from rooflinedb.output.charts.across import draw_across

    if across := draw_across(result):
        return across
    charts = [chart for part in _document(result).walk() for chart in part.charts]
    if not charts:
        raise OutputError(f"This {type(result).__name__} has no chart to draw.")
    rooflines = [chart for chart in charts if isinstance(chart, RooflineChart)]
    return draw((rooflines or charts)[0])


def _document(result: Result) -> Document:
    if build := _DOCUMENTS.get(type(result)):
        return build(result)
    table = rows_table(["Field", "Value"], list(_fields(result)))
    return Document(title=type(result).__name__, sections=[table])


def _fields(result: Result) -> Iterator[tuple[str, str]]:
    result_class: type = type(result)
    for name in public_types(result_class):
        yield name, _in_brief(getattr(result, name))


def _in_brief(value: object) -> str:
    match value:
        case Run():
            return value.name
        case float():
            return number(value)
        case list() | tuple() | Mapping() if len(str(value)) > 80:
            return counted(len(value), "item")
    return shorten(str(value), 80)
