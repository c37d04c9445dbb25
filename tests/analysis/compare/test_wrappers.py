from pytest import approx

from rooflinedb.analysis.compare.comparison import compare
from rooflinedb.analysis.compare.matching import match
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.records import Arguments, Observation, Report, Reported, Tags, Timing
from tests.support import LAB, START

GRADIENT = [8, 128, 28, 28]


def backward(op, dims, calls, total_us, flops):
    arguments = Arguments.of(dims, ["c10::BFloat16"] * len(dims))
    reported = Reported(compute_spec="matrix_bf16", flops=flops, bytes=1e6)
    return Observation(op, arguments, Timing(calls, total_us), reported)


def run(*rows):
    report = Report(
        source="r", digest="d", written_at=START, format="tracelens", observations=rows
    )
    return RunAnalysis.of(report, LAB, Tags())


NODES = run(backward("ConvolutionBackward0", [GRADIENT], 4, 100, 4e9))
OPS = run(
    backward("aten::convolution_backward", [GRADIENT, [8, 128, 28, 28]], 3, 90, 4e9),
    backward("aten::convolution_backward", [GRADIENT, [8, 64, 56, 56]], 1, 10, 2e9),
)


def test_an_autograd_node_matches_all_the_ops_that_it_covers():
    [pair] = compare(NODES, OPS, {}).pairs
    assert (pair.match, pair.status) == ("equivalent", "unchanged")
    assert (pair.candidate.calls, pair.candidate.total_us) == (4, 100)
    assert pair.candidate.flops == approx((3 * 4e9 + 2e9) / 4)
    assert compare(OPS, NODES, {}).matched_time_pct == 100


def test_runs_that_both_list_the_ops_keep_them_apart():
    assert [pair.match for pair in compare(OPS, OPS, {}).pairs] == ["exact"] * 2


def test_a_history_follows_attention_from_its_node_to_its_op():
    def sides(op, further):
        rows = (backward(op, [[2, 8, n, 64], *further], 4, n, 1e9) for n in (77, 4096))
        return run(*rows).kernels

    nodes = sides("ScaledDotProductFlashAttentionBackward0", [])
    ops = sides("aten::_scaled_dot_product_flash_attention_backward", [[2, 8, 9, 64]])
    found = [(a.total_us, b.total_us, level) for a, b, level in match(nodes, ops, {})]
    assert sorted(found) == [(77, 77, "equivalent"), (4096, 4096, "equivalent")]


def test_a_node_matches_an_op_of_another_name_by_its_gpu_kernels():
    node = backward("MeanBackward1", [[8, 512, 1, 1]], 3, 18, None)
    op = backward("aten::div", [[8, 512, 7, 7]], 3, 18, None)
    before, after = (run(row._replace(gpu_kernels=("divide",))) for row in (node, op))
    assert [pair.match for pair in compare(before, after, {}).pairs] == ["equivalent"]
