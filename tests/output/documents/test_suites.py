from rooflinedb.analysis.compare.comparison import compare
from rooflinedb.output.documents.comparison import comparison_document
from rooflinedb.output.documents.history import history_document
from rooflinedb.output.model import Waterfall
from rooflinedb.store import Store
from rooflinedb.usecases.select import Line
from rooflinedb.usecases.series import history
from tests.support import analysed, store_night, timed


def test_the_history_of_a_suite_has_no_totals():
    store = Store("db.sqlite")
    for night in range(2):
        store_night(store, night, [timed("a"), timed("b")], suite=True)
    document = history_document(history(store, Line("m", "lab")), chosen=False)
    assert document.sections[0].title == "Kernels"


def test_a_comparison_of_suites_draws_no_sum():
    sides = (analysed([timed("a", us)], tags={"suite": True}) for us in (10, 20))
    sections = comparison_document(compare(*sides, {})).sections
    assert not any(isinstance(section, Waterfall) for section in sections)
