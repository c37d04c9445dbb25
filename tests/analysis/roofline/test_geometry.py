from rooflinedb.analysis.roofline.geometry import lay_out
from tests.support import LAB, analysed, gemm, timed


def test_roofs_are_only_for_the_precisions_present():
    plot = lay_out([(LAB, analysed([gemm(), timed("cat")]).kernels)])
    flat = {(line.label, line.kind, line.ridge) for line in plot.lines if line.ridge}
    assert flat == {
        ("matrix_bf16", "measured", 100),
        ("matrix_bf16", "theoretical", 200),
    }
    assert plot.undrawn == {"no FLOP model": 1}


def test_focus_moves_a_far_speck_to_the_edge_but_never_a_heavy_kernel():
    def outside(speck_calls):
        kernels = analysed(
            [gemm(calls=1000), gemm(m=1, n=1, k=1, calls=speck_calls)]
        ).kernels
        plot = lay_out([(LAB, kernels)], focus=True)
        return [plot.is_outside(point) for point in plot.points]

    assert outside(1) == [False, True]
    assert outside(500) == [False, False]
