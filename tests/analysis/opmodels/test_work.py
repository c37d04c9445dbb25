from rooflinedb.analysis.opmodels.work import work_of
from tests.support import gemm, timed


def test_a_lost_batch_size_is_restored():
    one = gemm("aten::bmm", 8, 16, 32, input_dims="[[4,8,32],[4,32,16]]")
    work = work_of(one)
    assert (work.flops, work.bytes) == (4 * one.reported.flops, 4 * one.reported.bytes)
    assert (work.source, work.flags) == ("model", ("work_corrected",))


def test_counting_the_bias_or_not_is_no_error():
    for flops in (2 * 8 * 16, 3 * 8 * 16):
        dims = "[[16],[8,1],[1,16],[],[]]"
        work = work_of(gemm("aten::addmm", input_dims=dims, flops=flops))
        assert (work.flops, work.source) == (flops, "report")


def test_a_missing_spec_is_inferred_and_flagged():
    attention = timed("x", category="SDPA_fwd", input_types='["c10::Half"]', flops=1)
    assert work_of(attention).compute_spec == "matrix_fp16"
    assert work_of(attention).flags == ("spec_inferred",)
    assert work_of(gemm(compute_spec="matrix_fp8")).compute_spec == "matrix_fp8"
