"""Each expected figure is the op's formula, worked out for the sizes given."""

import pytest

from rooflinedb.analysis.opmodels.table import MODELS, model_of
from rooflinedb.analysis.opmodels.work import work_of
from tests.analysis.opmodels.calls import Tensor, bf16, called, fp32, int64, tensors

FP8, FP4, INT8 = "c10::Float8_e4m3fn", "c10::Float4_e2m1fn_x2", "signed char"
QKV = [bf16(2, 4, 128, 64)] * 3  # batch, heads, tokens, depth
TOKENS_FIRST = [bf16(2, 128, 4, 64)] * 3
SCORES, Q_BYTES = 2 * 4 * 128 * 128, 2 * 4 * 128 * 64 * 2
IMAGE = bf16(4, 8, 32, 32)  # 32,768 elements
ONE, TWO = [1, 1], [2, 2]
ADAM = "multi_tensor_apply_kernel<Metadata<4>, FusedAdamMathFunctor<float, 4>>"
CAT = "CatArrayBatchedCopy<at::native::(anonymous namespace)::OpaqueType<2u>, int>"
LIST = tensors([10, 10], [100])

# fmt: off
CASES = {
    "mm": (called("mm", bf16(8, 32), bf16(32, 16)), 8192, 2 * (256 + 512 + 128)),
    "addmm": (called("addmm", fp32(16), fp32(8, 32), fp32(32, 16), 1, 1),
              8192 + 128, 4 * (16 + 256 + 512 + 128)),
    "bmm of an expanded matrix": (
        called("bmm", bf16(4, 8, 32), bf16(4, 32, 16, strides=(0, 16, 1))),
        4 * 8192, 2 * (1024 + 512 + 512)),
    "fp8 into fp32": (
        called("_scaled_mm", Tensor([8, 32], FP8), Tensor([32, 16], FP8),
               fp32(), fp32(), None, None, 6), 8192, 256 + 512 + 4 * 128),
    "packed fp4": (called("_scaled_mm", Tensor([8, 32], FP4), Tensor([32, 16], FP4)),
                   2 * 8192, 256 + 512 + 2 * 128),
    "weights by rows": (called("aiter::gemm_a16w16", bf16(8, 32), bf16(16, 32)),
                        8192, 2 * (256 + 512 + 128)),
    "more experts than rows": (called("_grouped_mm", bf16(2, 32), bf16(64, 32, 16)),
                               2048, 2 * (64 + 2 * 512 + 32)),
    "the experts' gradients": (
        called("_grouped_mm", bf16(8, 32), bf16(32, 16), int64(4)),
        8192, 2 * (256 + 512 + 4 * 128)),
    "beta of 0": (
        called("baddbmm", bf16(4, 8, 16), bf16(4, 8, 32), bf16(4, 32, 16), 0, 1),
        4 * 8192, 2 * (1024 + 2048 + 512)),
    "int8 into int32": (
        called("_int_mm", Tensor([8, 32], INT8), Tensor([32, 16], INT8)),
        8192, 256 + 512 + 4 * 128),
    "a norm's weights' gradients only": (
        called("native_layer_norm_backward", IMAGE, IMAGE, *[None] * 5,
               [False, True, True]),
        8 * 32768, 2 * 2 * 32768),
    "mv": (called("mv", fp32(8, 32), fp32(32)), 512, 4 * (256 + 32 + 8)),
    "cdist": (called("_cdist_forward", fp32(10, 4), fp32(20, 4)), 2400, 4 * 320),
    "rnn": (called("_cudnn_rnn", fp32(5, 2, 10), LIST), 2 * 10 * 200, 4 * 300),
    "attention": (called("_scaled_dot_product_flash_attention", *QKV, 0.0, False),
                  4 * SCORES * 64, 4 * Q_BYTES),
    "causal": (called("_flash_attention_forward", *TOKENS_FIRST,
                      None, None, 128, 128, 0.0, True), 2 * SCORES * 64, 4 * Q_BYTES),
    "window": (called("aiter::mha_fwd", *TOKENS_FIRST, 0.0, 1.0, True, 16),
               4 * 8 * (128 * 16 - 16 * 16 / 2) * 64, 4 * Q_BYTES),
    # The whole square, less a corner of 64 by 64 and one of 96 by 96.
    "wide window on both sides": (
        called("aiter::mha_fwd", *TOKENS_FIRST, 0.0, 1.0, False, 64, 32),
        4 * 8 * (128 * 128 - 2048 - 4608) * 64, 4 * Q_BYTES),
    "two sequences, end to end": (
        called("_flash_attention_forward", *[bf16(256, 4, 64)] * 3,
               int64(3), int64(3), 128, 128, 0.0, False), 4 * SCORES * 64, 4 * Q_BYTES),
    "the same with a batch of one": (
        called("_efficient_attention_forward", *[bf16(1, 256, 4, 64)] * 3, None,
               int64(3), int64(3), 128, 128, 0.0, 0), 4 * SCORES * 64, 4 * Q_BYTES),
    "attention backward": (
        called("_scaled_dot_product_flash_attention_backward", QKV[0], *QKV,
               *[None] * 7, False), 10 * SCORES * 64, 8 * Q_BYTES),
    # 16 filters of 4×3×3 at 16×16 places.
    "grouped convolution": (
        called("convolution", IMAGE, bf16(16, 4, 3, 3), None, TWO, ONE, ONE, False,
               [0, 0], 2), 2 * 16384 * 36, 2 * (32768 + 576 + 16384)),
    "cudnn has padding first": (
        called("cudnn_convolution", IMAGE, bf16(16, 4, 3, 3), ONE, TWO, ONE, 2),
        2 * 16384 * 36, 2 * (32768 + 576 + 16384)),
    "transposed": (
        called("convolution", IMAGE, bf16(8, 3, 3, 3), None, TWO, ONE, ONE, True, ONE,
               2), 2 * 32768 * 27, 2 * (32768 + 216 + 4 * 6 * 64 * 64)),
    "only the weights' gradient": (
        called("convolution_backward", bf16(4, 16, 16, 16), IMAGE, bf16(16, 4, 3, 3),
               [0], TWO, ONE, ONE, False, [0, 0], 2, [False, True, False]),
        2 * 16384 * 36, 2 * (16384 + 32768 + 576)),
    "broadcast and promotion": (called("add", bf16(8, 16), fp32(16), 1),
                                128, 256 + 64 + 512),
    "in place": (called("add_", bf16(8, 16), fp32(16), 1), 128, 256 + 64 + 256),
    "out= is not read": (called("mul", bf16(128), 2, bf16(128)), 128, 512),
    "comparison": (called("eq", int64(128), 1), 0, 1024 + 128),
    "dropout's mask": (called("native_dropout", bf16(128), 0.1, True), 128, 640),
    "autograd node": (called("GeluBackward0", bf16(128)), 128, 768),
    "sum": (called("sum", fp32(8, 16), [-1], True), 128, 512 + 32),
    "max of all": (called("max", fp32(8, 16)), 128, 512 + 4),
    "max of two": (called("max", fp32(128), fp32(128)), 128, 3 * 512),
    "fft": (called("_fft_c2c", Tensor([4, 32], "c10::complex<float>"), [1]),
            5 * 5 * 128, 2 * 8 * 128),
    "softmax into fp32": (called("_softmax", bf16(8, 16), -1, True), 640, 256 + 512),
    "layer norm": (called("native_layer_norm", bf16(8, 16), [16], bf16(16), bf16(16)),
                   640, 2 * (128 + 32 + 128)),
    "copy with a cast": (called("copy_", bf16(128), fp32(128), False), 0, 768),
    "fill": (called("fill_", fp32(128), 0), 0, 512),
    "cat": (called("cat", LIST, 0, launched=[CAT]), 0, 2 * 2 * 200),
    "pad": (called("reflection_pad2d", IMAGE, [1, 1, 2, 0]),
            0, 2 * (32768 + 32 * 34 * 34)),
    "upsample": (called("upsample_nearest2d", IMAGE, [64, 64]), 0, 2 * 5 * 32768),
    "by factors": (called("upsample_nearest2d", IMAGE, None, [2.0, 2.0]),
                   0, 2 * 5 * 32768),
    "few rows of a table": (called("index_select", bf16(9000, 64), 0, int64(10)),
                            0, 80 + 2 * 2 * 640),
    "no row is read twice": (called("embedding", bf16(2, 64), int64(10)),
                             0, 80 + 256 + 1280),
    "bags": (called("_embedding_bag", fp32(9000, 64), int64(10), int64(2)),
             640, 96 + 4 * (640 + 128)),
    "wide index": (called("gather", bf16(9000, 64), 0, int64(10, 64, strides=(1, 0))),
                       0, 80 + 2 * 2 * 640),
    "scatter_add": (called("scatter_add_", fp32(9000), 0, int64(10), fp32(10)),
                    10, 80 + 3 * 40),
    "index_copy": (called("index_copy_", fp32(900, 4), 0, int64(10), fp32(10, 4)),
                   0, 2 * 160),
    "embedding backward": (
        called("embedding_dense_backward", fp32(10, 4), int64(10), 900),
        40, 160 + 80 + 160),
    "grid": (called("grid_sampler_2d", IMAGE, bf16(4, 5, 5, 2)), 0, 400 + 2 * 1600),
    "cache": (called("_C_cache_ops::reshape_and_cache_flash", bf16(4, 64), bf16(4, 64),
                     Tensor([9000, 64], "unsigned char")), 0, 1024 + 512),
    "max pool": (called("max_pool2d_with_indices", IMAGE, [3, 3], TWO, ONE, ONE, False),
                 9 * 8192, 2 * 32768 + 10 * 8192),
    "average pool": (called("avg_pool2d", IMAGE, TWO, [], [0], False),
                     32768, 2 * (32768 + 8192)),
    "nll": (called("nll_loss_forward", fp32(10, 9000), int64(10)), 10, 80 + 40),
    "adam": (called("_fused_adamw_", *[LIST] * 4, tensors(), launched=[ADAM]),
             12 * 200, 7 * 4 * 200),
    "foreach": (called("_foreach_mul_", LIST, 0.9, launched=[ADAM]), 200, 2 * 4 * 200),
    "triton slice": (called("triton_poi_fused_add_3", bf16(9000), bf16(128), 128),
                             128, 512),
    "triton reduction": (called("triton_red_fused_sum_0", fp32(8, 16), fp32(8), 8, 16),
                         128, 512 + 32),
}
UNSETTLED = {
    "sizes that do not fit": called("mm", bf16(8, 32), bf16(31, 16)),
    "no broadcast": called("add", bf16(8), bf16(9)),
    "shuffled weights": called("aiter::gemm_a16w16", bf16(8, 32), bf16(16, 16)),
    "causal or not": called("_scaled_dot_product_flash_attention", *QKV),
    "paged": called("_flash_attention_forward", bf16(256, 4, 64), *TOKENS_FIRST[:2],
                         int64(3), int64(3), 128, 128, 0.0, False),
    "no stride": called("convolution", IMAGE, bf16(16, 8, 3, 3)),
    "a list without a type": called("cat", LIST, 0),
    "a list without dims": called("_foreach_sqrt", tensors(), launched=[ADAM]),
    "one value for unknown places": called("_index_put_impl_", IMAGE, None, bf16()),
    "no loop counts": called("triton_red_fused_sum_0", fp32(8, 16)),
    "too large for a float": called("mm", bf16(10**200, 10**200), bf16(10**200, 2)),
}
# fmt: on


@pytest.mark.parametrize("case", CASES)
def test_work_from_the_arguments(case):
    observed, flops, moved = CASES[case]
    work = work_of(observed)
    assert (work.flops, work.bytes, work.source) == (flops, moved, "model")


@pytest.mark.parametrize("case", UNSETTLED)
def test_no_guess_where_the_arguments_do_not_settle_it(case):
    work = work_of(UNSETTLED[case])
    assert (work.flops, work.bytes, work.source) == (None, None, None)
    assert work.family


def test_specs_and_categories():
    found = {case: work_of(CASES[case][0]) for case in ("packed fp4", "causal", "sum")}
    assert [(work.compute_spec, work.category) for work in found.values()] == [
        ("matrix_fp4", "GEMM"),
        ("matrix_bf16", "SDPA_fwd"),
        ("vector_fp32", "reduce"),
    ]


def test_which_ops_have_a_model():
    assert all(map(model_of, ["aten::mm", "aten::relu_", "aten::_foreach_add_"]))
    assert not any(map(model_of, ["aten::linear", "mm", "lab::mm"]))


@pytest.mark.parametrize(
    "values", [[1], [bf16(0)], ["text"] * 12, [bf16(3, 3)] * 12, [IMAGE, [], [], []]]
)
def test_no_arguments_make_a_model_fail(values):
    for op in MODELS:
        work = work_of(called("x", *values)._replace(op=op))
        assert work.bytes is None or work.bytes > 0
