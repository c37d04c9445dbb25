from rooflinedb.analysis.opmodels.work import corrected, with_spec
from tests.support import gemm, timed


def test_a_lost_batch_size_is_restored():
    one = gemm("aten::bmm", 8, 16, 32, input_dims="[[4,8,32],[4,32,16]]", tflops=1.0)
    fixed = corrected(one)
    assert (fixed.flops, fixed.bytes) == (4 * one.flops, 4 * one.bytes)
    assert (fixed.reported_flops, fixed.tflops, fixed.flags) == (
        one.flops,
        None,
        ("work_corrected",),
    )


def test_counting_the_bias_or_not_is_no_error():
    for flops in (2 * 8 * 16, 3 * 8 * 16):
        kernel = gemm(
            "aten::addmm", input_dims="[[16],[8,1],[1,16],[],[]]", flops=flops
        )
        assert corrected(kernel) is kernel


def test_a_missing_spec_is_inferred_and_flagged():
    attention = timed("x", category="SDPA_fwd", input_types='["c10::Half"]', flops=1)
    assert with_spec(attention).compute_spec == "matrix_fp16"
    assert with_spec(attention).flags == ("spec_inferred",)
    assert with_spec(gemm(compute_spec="matrix_fp8")).compute_spec == "matrix_fp8"
