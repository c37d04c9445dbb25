import pytest

from rooflinedb.output.documents import verdicts
from rooflinedb.settings import Settings
from rooflinedb.usecases.review import review_of
from rooflinedb.usecases.select import Line
from tests.support import gemm, store_night, store_series, timed

BALLAST = timed("ballast", us=1000)


def reviewed(store, nights, **settings):
    runs = [store_night(store, i, kernels) for i, kernels in enumerate(nights)]
    return review_of(store, Line("m", "lab"), runs, Settings(**settings))


def lineages_of(review, op):
    return [lineage for lineage in review.lineages if lineage.latest.op == op]


def test_a_kernel_has_gaps_where_runs_lack_it(store):
    def night(*times):
        return [BALLAST, *(gemm("mm", 1000, 1000, 1000, us=us) for us in times)]

    review = reviewed(store, [night(), night(20), night(), night(40), night()])
    [mm] = lineages_of(review, "mm")
    assert (mm.first, mm.end, mm.typical_us) == (1, 4, [20, None, 40])
    assert mm.efficiency_pct == pytest.approx([50, None, 25])  # of 200 TFLOP/s
    assert [mark.kind for mark in mm.marks] == [
        "appeared",
        "vanished",
        "appeared",
        "vanished",
    ]


def test_a_kernel_is_followed_to_a_new_shape_and_back(store):
    review = reviewed(store, [[BALLAST, gemm("mm", m=m)] for m in (8, 512, 512, 8)])
    [mm] = lineages_of(review, "mm")
    assert mm.successive_bounds == ["memory", "compute", "memory"]
    assert [kernel.gemm.m for kernel in mm.kernels] == [512, 8]


def test_two_shapes_that_meet_in_one_run_are_two_kernels(store):
    small, large = gemm("mm", m=8), gemm("mm", m=512)
    review = reviewed(store, [[small], [large], [small, large]])
    assert [lineage.calls for lineage in review.lineages] == [[10, None, 10], [10, 10]]


def test_the_amount_of_work_follows_the_calls_and_not_other_workloads(store):
    def night(calls, op="a"):
        return [timed(f"{op}{i}x", calls=calls) for i in range(3)]

    nights = [night(10), night(5), night(5), night(10), night(40, "b")]
    assert reviewed(store, nights).amounts == [
        (1, False),
        (0.5, False),
        (0.5, False),
        (1, False),
        (1, True),
    ]


def test_a_regression_has_one_size(store):
    runs = store_series(store, [1] * 10 + [1.3] * 8)
    review = review_of(store, Line("m", "lab"), runs, Settings())
    [finding], [change] = review.findings, review.changes.changes
    assert change.delta_pct == finding.delta_pct == pytest.approx(30, abs=1)
    assert review.shifts == [finding]


def test_a_finding_of_two_steps_is_drawn_as_those_steps(store):
    runs = store_series(store, [1] * 12 + [1.1] * 6 + [1.43] * 6)
    review = review_of(store, Line("m", "lab"), runs, Settings())
    [finding] = review.findings
    assert (finding.delta_pct, finding.first_pct) == pytest.approx((43, 10), abs=1)
    assert finding.has_grown
    assert "most of the rest came with n18" in verdicts.size(finding)
    sizes = {step.runs[1].label: step.delta_pct for step in review.steps}
    assert sizes == pytest.approx({"n12": 10, "n18": 30}, abs=1)


def test_an_added_gpu_kernel_is_no_replacement(store):
    launched = [("pool",), ("fill", "pool"), ("pool",)]
    review = reviewed(store, [[gemm("mm", gpu_kernels=names)] for names in launched])
    [mm] = review.lineages
    assert [mark.detail for mark in mm.marks] == ["also fill", "no longer fill"]


@pytest.mark.parametrize(("depth", "covered"), [(45, 45), (20, 40), (15, 15)])
def test_the_charts_reach_back_to_an_overdue_regression(store, depth, covered):
    runs = store_series(store, [1] * 20 + [1.3] * 30)
    review = review_of(store, Line("m", "lab"), runs, Settings(depth=depth))
    assert review.overdue and len(review.recent) == covered


def test_a_line_has_medians_only_if_every_run_does(store):
    def night(**timing):
        return [timed("some", us=4, **timing), timed("all", us=4, median_us=3)]

    review = reviewed(store, [night(), night(median_us=5)])
    lines = {one.latest.op: one.typical_us for one in review.lineages}
    assert lines == {"some": [4, 4], "all": [3, 3]}
