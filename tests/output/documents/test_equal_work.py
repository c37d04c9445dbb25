"""A run with half the calls, each 20% slower, reads the same on every page."""

import pytest

from rooflinedb.analysis.compare.comparison import compare
from rooflinedb.output.documents.common import NO_LINKS
from rooflinedb.output.documents.comparison import comparison_document
from rooflinedb.output.documents.history import history_document
from rooflinedb.output.documents.overview import overview_of
from rooflinedb.output.documents.series import series_document
from rooflinedb.output.model import Link, Medium
from rooflinedb.settings import Settings
from rooflinedb.usecases import edit
from rooflinedb.usecases.review import review_of
from rooflinedb.usecases.select import Line
from rooflinedb.usecases.series import history
from tests.support import analysed, gemm, store_night

BEFORE = [gemm(k=k) for k in (64, 96, 128)]
AFTER = [gemm(k=k, us=12, calls=5) for k in (64, 96, 128)]


def first_row(document, title):
    [table] = [t for t in document.tables_in(Medium.PAGE) if t.title == title]
    return {c.title: c.value(table.rows[0]) for c in table.columns_in(Medium.PAGE)}


def test_the_series_the_index_and_the_history_say_slower(store):
    runs = [store_night(store, 0, BEFORE), store_night(store, 1, AFTER)]
    review = review_of(store, Line("m", "lab"), runs, Settings())
    said = "For equal work, kernel time went from 300 µs to 360 µs (+20.0%)."
    assert series_document(review, "m", NO_LINKS).answer[0].endswith(said)
    overview = overview_of(review, Link("m", "m.html"), None, NO_LINKS)
    assert (overview.trend, overview.step_pct) == ([300, 360], pytest.approx(20))
    printed = history_document(history(store, Line()), chosen=False).answer
    assert printed[0].endswith(said) and "measured 180 µs" in printed[1]


def test_the_times_in_a_row_give_its_change():
    row = first_row(
        comparison_document(compare(analysed(BEFORE), analysed(AFTER), {})),
        "Categories",
    )
    titles = "Baseline", "Candidate, equal work", "Δ equal work", "Change"
    assert [row[title] for title in titles] == pytest.approx([300, 360, 60, 20])


def test_a_kernels_change_is_the_sum_of_its_parts():
    before, after = [*BEFORE, gemm("odd")], [*AFTER, gemm("odd", us=14, calls=8)]
    found = compare(analysed(before), analysed(after), {})
    row = first_row(comparison_document(found), "Kernels")
    # For equal work, 10 calls of 10 µs became 16 calls of 14 µs.
    titles = "Δ equal work", "Δ from time per call", "Δ from number of calls"
    assert [row[title] for title in titles] == pytest.approx([124, 4 * 13, 6 * 12])


def test_a_kernel_without_flops_has_an_efficiency_but_no_roof_of_zero():
    run = analysed([gemm("copy", flops=0.0, gemm=None, category="other")])
    row = first_row(comparison_document(compare(run, run, {})), "Kernels")
    assert "Efficiency" in row and "Roof TFLOP/s" not in row


def test_the_steps_of_one_workload_are_not_carried_into_the_next(store):
    nights = BEFORE, [gemm("other")], [gemm("other", calls=30)], BEFORE
    for number, kernels in enumerate(nights):
        store_night(store, number, kernels)
    [said] = history_document(history(store, Line()), chosen=False).answer
    assert "Kernel time went from 300 µs to 300 µs, but the workload" in said


def test_a_trend_that_ends_in_an_excluded_run_says_so(store):
    store_night(store, 0, BEFORE)
    edit.exclude(store, store_night(store, 1, AFTER), "shared node")
    said, *_ = history_document(history(store, Line()), chosen=False).answer
    assert said.endswith("The last run is excluded.")
