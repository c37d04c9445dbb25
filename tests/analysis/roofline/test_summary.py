from pytest import approx

from tests.support import analysed, gemm, timed


def test_unmodelled_time_counts_everywhere_but_in_efficiency():
    work = {"compute_spec": "matrix_bf16", "flops": 1e9, "bytes": 1e6}
    summary = analysed(
        [timed("half", 10, **work), timed("sixth", 30, **work), timed("cat", 40)]
    ).summary
    assert summary.modelled_time_pct == 50
    assert (summary.mean_efficiency_pct, summary.weighted_efficiency_pct) == approx(
        (100 / 3, 25)
    )
    assert [group.time_us for group in summary.bounds.values()] == [400, 0, 400]


def test_a_run_mostly_above_the_roof_suspects_the_hardware():
    [warning] = analysed([gemm(us=0.01)]).warnings
    assert "--hardware" in warning


def test_times_alone_give_unknown_totals():
    run = analysed([timed("cat")]).run
    assert {run.efficiency_pct, run.compute_bound_us, run.collective_time_us} == {None}
