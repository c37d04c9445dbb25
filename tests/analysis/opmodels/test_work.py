import pytest

from rooflinedb.analysis.opmodels.work import work_of
from rooflinedb.readers import read_report
from rooflinedb.records import Gemm, Reported
from tests.analysis.opmodels.calls import bf16, called, fp32, int64
from tests.support import gemm, row, timed, write_folder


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


@pytest.mark.parametrize(
    ("source", "stated", "moved"),
    [(fp32(1000), 2000, 6000), (fp32(1000), 8000, 8000), (fp32(4000), 2000, 2000)],
    ids=["too few", "perhaps in place", "perhaps a slice"],
)
def test_a_triton_cast_moves_both_of_its_tensors(source, stated, moved):
    reported = Reported(flops=1000, bytes=stated)
    cast = called("triton_poi_fused_0", source, bf16(1000), 1000, reported=reported)
    assert work_of(cast).bytes == moved


def test_a_missing_spec_is_inferred_and_flagged():
    attention = timed("x", category="SDPA_fwd", input_types='["c10::Half"]', flops=1)
    assert work_of(attention).compute_spec == "matrix_fp16"
    assert work_of(attention).flags == ("spec_inferred",)
    assert work_of(gemm(compute_spec="matrix_fp8")).compute_spec == "matrix_fp8"


def test_an_expanded_operand_is_read_once_whatever_the_report_says():
    reported = Reported(flops=128, bytes=3 * 256)
    scale = bf16(8, 16, strides=(1, 0))
    work = work_of(called("mul", bf16(8, 16), scale, reported=reported))
    assert (work.bytes, work.flags) == (256 + 16 + 256, ("work_corrected",))


def test_counters_beat_the_model():
    work = work_of(gemm(flops=5.0), "measured")
    assert (work.flops, work.source) == (5, "counters")


def test_the_model_completes_a_report_without_bytes():
    work = work_of(gemm(m=8, n=16, k=32, bytes=None))
    assert (work.bytes, work.source) == (2 * (256 + 512 + 128), "model")


def test_sizes_in_a_users_table_give_the_work():
    row = timed("tuned", gemm=Gemm(2, 8, 16, 32), input_types='["fp8"]')
    work = work_of(row, "given")
    assert (work.flops, work.bytes) == (2 * 8192, 2 * (256 + 512 + 2 * 128))
    assert (work.compute_spec, work.category) == ("matrix_fp8", "GEMM")


@pytest.mark.parametrize(
    ("stated", "name", "spec"),
    [
        ("matrix_fp32", "sm80_xmma_gemm_f32f32_tf32f32_f32_nn_n", "matrix_tf32"),
        ("matrix_fp32", "cutlass_80_tensorop_s1688gemm_128x64_16x6_nn", "matrix_tf32"),
        ("matrix_fp32", "ampere_sgemm_128x64_nn", "matrix_fp32"),
        ("matrix_fp4", "_matmul_ogs_NNT_bf16xbf16xmxfp4_16x128x256x1", "matrix_bf16"),
        ("matrix_fp4", "_gemm_a16wfp4_kernel", "matrix_bf16"),
        ("matrix_fp4", "_gemm_afp4_wfp4_kernel", "matrix_fp4"),
    ],
)
def test_gpu_kernels_show_the_precision_that_ran(stated, name, spec):
    work = work_of(gemm(compute_spec=stated, gpu_kernels=(name,)))
    assert work.compute_spec == spec
    assert ("spec_corrected" in work.flags) == (spec != stated)


def test_jax_attention_runs_on_the_matrix_unit():
    row = timed("k", category="op_fa_fwd", input_types='["bf16"]', flops=1)
    assert work_of(row).compute_spec == "matrix_bf16"


TO_GPU, WITHIN = "Memcpy HtoD (Host -> Device)", "Memcpy DtoD (Device -> Device)"


@pytest.mark.parametrize(
    ("launched", "us", "family"),
    [
        ([TO_GPU], 100, "transfer"),
        ([WITHIN], 100, "movement"),
        ([TO_GPU, WITHIN], 100, "transfer"),  # 20 GB/s
        ([TO_GPU, WITHIN], 4, "movement"),  # 500 GB/s
    ],
)
def test_a_copy_over_the_host_link_is_a_transfer(launched, us, family):
    copy = called("copy_", bf16(10**6), bf16(10**6), us=us, launched=launched)
    assert work_of(copy).family == family


def test_gpu_kernels_give_the_family_of_an_unknown_op():
    streaming = "void at::native::vectorized_elementwise_kernel<4, Special>"
    assert work_of(timed("lab::x", gpu_kernels=(streaming,))).family == "pointwise"
    assert work_of(timed("lab::x", gpu_kernels=(streaming, "own"))).family is None
    assert work_of(timed("[CUDA memcpy Host-to-Device]")).family == "transfer"


def test_a_report_with_arguments_alone_is_not_said_to_lack_a_roofline(tmp_path):
    bare = row(**{"GFLOPS": "", "Data Moved (MB)": ""})
    assert read_report(write_folder(tmp_path / "r", [bare])).notes == ()


def test_a_triton_concatenation_does_not_write_its_first_part():
    reported = Reported(flops=0, bytes=3 * 2000)
    parts = bf16(200), bf16(800)
    cat = called("triton_poi_fused_cat_0", *parts, bf16(1000), 1000, reported=reported)
    assert (work_of(cat).bytes, work_of(cat).flags) == (4000, ("work_corrected",))


def test_a_triton_kernel_that_ends_in_a_bias_works_in_place():
    gelu = called("triton_poi_fused_addmm_gelu_0", bf16(10, 100), bf16(100), 1000)
    assert work_of(gelu).bytes == 2000 + 200 + 2000


def test_no_kernel_with_tensors_moves_no_bytes():
    reported = Reported(flops=1000, bytes=0)
    mean = called(
        "triton_per_fused_0", bf16(10, 100), bf16(10), 10, 100, reported=reported
    )
    assert work_of(mean).bytes == 2020


def test_a_triton_scatter_does_not_write_its_indices():
    scatter = called("triton_poi_fused_0", int64(1000), fp32(1000), fp32(10), 1000)
    assert work_of(scatter).bytes == 8000 + 4000 + 40


def test_a_bias_that_beta_skips_is_not_read_whatever_the_report_says():
    scores, operand = 256 * 256, 256 * 64
    reported = Reported(flops=scores * 129, bytes=2 * (2 * operand + 2 * scores))
    tensors = bf16(1, 256, 256), bf16(1, 256, 64), bf16(1, 64, 256)
    work = work_of(called("baddbmm", *tensors, 0, 0.125, reported=reported))
    assert (work.bytes, work.flags) == (2 * (2 * operand + scores), ("work_corrected",))


def test_a_norms_mask_may_stand_before_its_last_argument():
    tensors, mask = (bf16(8, 100), bf16(8, 100)), [False, True, True]
    assert work_of(called("batch_norm_backward", *tensors, mask, bf16(0))).bytes == 3200
