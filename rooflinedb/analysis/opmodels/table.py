"""Which model each op has. A new op is one more name.

A name without a namespace is in `aten::`, and covers its in-place form too. Ops that
only call other ops, such as `linear` and `softmax`, launch nothing and are not listed,
unless TraceLens names rows after them.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

from rooflinedb.analysis.opmodels import gathers, products, streams
from rooflinedb.analysis.opmodels.streams import pointwise, stream
from rooflinedb.analysis.opmodels.tensors import INDEX_BYTES, Call, Cost
from rooflinedb.records import Family


class Model(NamedTuple):
    """What is known of an op from its name."""

    family: Family
    category: str  # as TraceLens calls it
    cost: Callable[[Call], Cost] | None  # None where the arguments never settle it


MODELS: dict[str, Model] = {}


def _define(
    family: Family,
    category: str,
    names: str,
    cost: Callable[..., Cost] | None = None,
    **options: Any,
) -> None:
    model = Model(family, category, cost and partial(cost, **options))
    for name in names.split():
        MODELS[name if "::" in name or name[0].isupper() else f"aten::{name}"] = model


# fmt: off
gemm = partial(_define, "matmul", "GEMM")
gemm("mm", products.matmul, signature="a b")
gemm("_int_mm", products.matmul, signature="a b", least_width=4)
gemm("addmm _addmm_activation", products.matmul, signature="bias a b beta")
gemm("bmm", products.matmul, signature="a b", axes=3)
gemm("baddbmm", products.matmul, signature="bias a b beta", axes=3)
gemm("_scaled_mm", products.matmul, signature="a b _ _ bias _ dtype")
gemm("_scaled_mm_v2", products.matmul, signature="a b")
gemm("_C::cutlass_scaled_mm", products.matmul, signature="_ a b")
gemm("_grouped_mm", products.grouped_matmul, offsets=2)
gemm("_scaled_grouped_mm", products.grouped_matmul, offsets=4)
gemm("aiter::gemm_a16w16 vllm::rocm_unquantized_gemm vllm::rocm_unquantized_gemm_impl",
     products.linear, signature="a b bias")
gemm("_weight_int8pack_mm", products.linear, signature="a b")
gemm("mv dot vdot", products.matrix_vector)
gemm("addmv", products.matrix_vector, first=1)
_define("matmul", "other", "_cdist_forward", products.distances)
_define("matmul", "other", "_cudnn_rnn miopen_rnn", products.recurrent)
_define("matmul", "other", "_cudnn_rnn_backward miopen_rnn_backward",
        products.recurrent, passes=2)

attention = partial(_define, "attention", "SDPA_fwd", cost=products.attention)
attention("_scaled_dot_product_flash_attention",
          signature="q k v _ causal", heads_first=True)
attention("_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention",
          signature="q k v mask _ _ causal", heads_first=True)
attention("_cudnn_attention_forward",
          signature="q k v mask offsets _ _ _ _ _ causal", heads_first=True)
attention("_flash_attention_forward",
          signature="q k v offsets _ _ _ _ causal _ _ left right")
attention("_efficient_attention_forward", signature="q k v mask offsets _ _ _ _ causal")
attention("flash_attn::_flash_attn_forward aiter::fmha_v3_fwd aiter::mha_fwd",
          signature="q k v _ _ causal left right")
attention("flash_attn::_flash_attn_varlen_forward",
          signature="q k v offsets _ _ _ _ _ causal left right")

attention_backward = partial(_define, "attention", "SDPA_bwd", cost=products.attention)
attention_backward("_scaled_dot_product_flash_attention_backward",
                   signature="grad q k v _ _ _ _ _ _ _ causal", heads_first=True)
attention_backward("_scaled_dot_product_efficient_attention_backward",
                   signature="grad q k v mask _ _ _ _ _ _ causal", heads_first=True)
attention_backward("_scaled_dot_product_cudnn_attention_backward "
                   "_cudnn_attention_backward", heads_first=True,
                   signature="grad q k v _ _ _ _ mask offsets _ _ _ _ causal")
attention_backward("_flash_attention_backward",
                   signature="grad q k v _ _ offsets _ _ _ _ causal _ _ _ left right")
attention_backward("_efficient_attention_backward",
                   signature="grad q k v mask _ offsets _ _ _ _ _ _ _ causal")
attention_backward("flash_attn::_flash_attn_backward",
                   signature="grad q k v _ _ _ _ _ _ _ causal left right")
attention_backward("flash_attn::_flash_attn_varlen_backward",
                   signature="grad q k v _ _ _ _ _ offsets _ _ _ _ _ causal left right")

convolution = partial(_define, "convolution", "CONV_fwd", cost=products.convolution)
convolution("convolution _convolution convolution_overrideable", signature="input "
            "weight bias stride padding dilation transposed output_padding groups")
convolution("cudnn_convolution", signature="input weight padding stride dilation")
convolution("miopen_convolution miopen_depthwise_convolution",
            signature="input weight bias padding stride dilation")
convolution("cudnn_convolution_relu miopen_convolution_relu",
            signature="input weight bias stride padding dilation")
convolution("cudnn_convolution_add_relu miopen_convolution_add_relu",
            signature="input weight _ _ bias stride padding dilation")
convolution("_conv_depthwise2d conv_depthwise3d slow_conv_dilated2d "
            "slow_conv_dilated3d",
            signature="input weight _ bias stride padding dilation")
convolution("slow_conv_transpose2d slow_conv_transpose3d", transposed=True,
            signature="input weight _ bias stride padding output_padding dilation")
convolution("_slow_conv2d_forward", signature="input weight _ bias stride padding")
convolution("cudnn_convolution_transpose", transposed=True,
            signature="input weight padding output_padding stride dilation groups")
convolution("miopen_convolution_transpose", transposed=True,
            signature="input weight bias padding output_padding stride dilation groups")
_define("convolution", "CONV_bwd", "convolution_backward",
        products.convolution_backward)

UNARY = """
    abs acos acosh angle asin asinh atan atanh bitwise_not ceil celu conj_physical cos
    cosh deg2rad digamma elu erf erfc erfinv exp exp2 expm1 floor frac gelu hardshrink
    hardsigmoid hardswish hardtanh i0 leaky_relu lgamma log log10 log1p log2
    log_sigmoid_forward logit mish nan_to_num neg rad2deg reciprocal relu round rsqrt
    sgn sigmoid sign silu sin sinc sinh softplus softshrink sqrt tan tanh threshold
    trunc special_erfcx special_i0e special_i1 special_log_ndtr special_ndtri
"""
BINARY = """
    add atan2 bitwise_and bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor
    clamp_max clamp_min copysign div floor_divide fmax fmin fmod heaviside hypot
    logaddexp masked_fill maximum minimum mul pow remainder rsub sub xlogy __lshift__
    __rshift__ _prelu_kernel _masked_scale native_dropout_backward gelu_backward
    hardshrink_backward hardsigmoid_backward hardswish_backward hardtanh_backward
    leaky_relu_backward log_sigmoid_backward logit_backward mish_backward
    sigmoid_backward silu_backward softplus_backward softshrink_backward tanh_backward
    threshold_backward __ilshift__ __irshift__ gcd igamma igammac lcm logaddexp2
    nextafter special_xlog1py
"""
TERNARY = "addcdiv addcmul clamp lerp where"

elementwise = partial(_define, "pointwise", "elementwise")
elementwise(UNARY, pointwise, operands=1)
elementwise(BINARY, pointwise, operands=2)
elementwise(TERNARY, pointwise, operands=3)
elementwise("isnan isneginf isposinf logical_not signbit",
            pointwise, operands=1, out_width=1)
elementwise("eq ge gt le lt ne logical_and logical_or logical_xor",
            pointwise, operands=2, out_width=1)
elementwise("complex polar", stream, reads=(0, 1), writes=(0, 1), flops=1)
elementwise("elu_backward", stream, reads=(0, 5), writes=(0,), flops=1)
elementwise("_prelu_kernel_backward", stream, reads=(0, 1), writes=(0,), flops=2)
elementwise("glu_backward", stream, reads=(0, 1), writes=(1,), flops=1)
elementwise("native_dropout _fused_dropout",
            stream, reads=(0,), writes=(0,), flops=1, extra_bytes=1)
elementwise("bernoulli cauchy exponential geometric log_normal normal random uniform",
            stream, writes=(0,), flops=1)
elementwise("_C::silu_and_mul _C::gelu_and_mul _C::gelu_tanh_and_mul "
            "aiter::silu_and_mul sgl_kernel::silu_and_mul sgl_kernel::gelu_and_mul "
            "sgl_kernel::gelu_tanh_and_mul _C::static_scaled_fp8_quant "
            "_C::dynamic_scaled_fp8_quant _C::dynamic_per_token_scaled_fp8_quant",
            stream, reads=(1,), writes=(0,), flops=1)
elementwise("_C::rotary_embedding sgl_kernel::rotary_embedding",
            stream, reads=(1, 2), writes=(1, 2), flops=3)
# An autograd node is given the gradient, and has saved one tensor like it.
elementwise("GeluBackward0 ReluBackward0 SigmoidBackward0 SiluBackward0 TanhBackward0",
            stream, reads=(0, 0), writes=(0,), flops=1)
elementwise("binomial poisson _standard_gamma _sample_dirichlet rrelu_with_noise "
            "_transform_bias_rescale_qkv glu addr linalg_cross "
            "_thnn_fused_lstm_cell _thnn_fused_gru_cell "
            "_thnn_fused_lstm_cell_backward_impl _thnn_fused_gru_cell_backward "
            "fake_quantize_per_tensor_affine_cachemask _fused_moving_avg_obs_fq_helper")

reduce = partial(_define, "reduction", "reduce")
reduce("sum nansum mean prod amax amin aminmax argmax argmin all any std var std_mean "
       "var_mean count_nonzero logsumexp", streams.reduction)
reduce("norm linalg_norm linalg_vector_norm", streams.reduction, dim=2)
reduce("max min", streams.extreme)
reduce("cumsum cumprod _logcumsumexp _cummax_helper _cummin_helper",
       stream, reads=(0,), writes=(0,), flops=1)
reduce("equal", stream, reads=(0, 1), flops=1)
reduce("bincount histc segment_reduce", stream, reads=(0,), flops=1)
reduce("_segment_reduce_backward renorm trace")
_define("reduction", "other", "_fft_c2c _fft_c2r _fft_r2c", streams.fourier)

norm = partial(_define, "normalisation", "NORM_fwd")
norm("layer_norm native_layer_norm group_norm native_group_norm instance_norm "
     "batch_norm native_batch_norm cudnn_batch_norm miopen_batch_norm "
     "_batch_norm_impl_index _batch_norm_with_update _batch_norm_no_update "
     "_native_batch_norm_legit _native_batch_norm_legit_no_training "
     "_native_batch_norm_legit_functional batch_norm_elemt aiter::_groupnorm_run",
     stream, reads=(0, 1, 2, 3), writes=(0,), flops=5)
norm("rms_norm _fused_rms_norm _weight_norm_interface aiter::rms_norm",
     stream, reads=(0, 1, 2), writes=(0,), flops=4)
norm("_C::rms_norm aiter::rmsnorm sgl_kernel::rmsnorm",
     stream, reads=(1, 2), writes=(0,), flops=4)
norm("_C::fused_add_rms_norm sgl_kernel::fused_add_rmsnorm",
     stream, reads=(0, 1, 2), writes=(0, 1), flops=5)
norm("aiter::add_rmsnorm aiter::rmsnorm2d_fwd_with_add "
     "aiter::rmsnorm2d_fwd_with_add_ck",
     stream, reads=(1, 2, 4), writes=(0, 3), flops=5)
norm("batch_norm_stats batch_norm_update_stats batch_norm_gather_stats_with_counts",
     stream, reads=(0,), flops=3)

norm_backward = partial(_define, "normalisation", "NORM_bwd")
norm_backward("native_layer_norm_backward native_group_norm_backward "
              "batch_norm_backward native_batch_norm_backward "
              "cudnn_batch_norm_backward "
              "miopen_batch_norm_backward batch_norm_backward_elemt "
              "_fused_rms_norm_backward _weight_norm_interface_backward",
              streams.norm_backward)
norm_backward("batch_norm_backward_reduce", stream, reads=(0, 1), flops=4)
norm_backward("NativeLayerNormBackward0 NativeGroupNormBackward0 "
              "CudnnBatchNormBackward0 "
              "NativeBatchNormBackward0 MiopenBatchNormBackward0",
              stream, reads=(0, 0), writes=(0,), flops=8)

softmax = partial(_define, "softmax", "other")
softmax("_softmax _log_softmax", streams.softmax)
softmax("_masked_softmax", stream, reads=(0, 1), writes=(0,), flops=5)
softmax("_softmax_backward_data _log_softmax_backward_data _masked_softmax_backward",
        stream, reads=(0, 1), writes=(0,), flops=4)
softmax("SoftmaxBackward0 LogSoftmaxBackward0",
        stream, reads=(0, 0), writes=(0,), flops=4)

_define("movement", "elementwise", "copy", stream, reads=(1,), writes=(0,))
_define("movement", "elementwise", "fill zero", stream, writes=(0,))
move = partial(_define, "movement", "other")
move("cat _chunk_cat flip roll tril triu channel_shuffle split_with_sizes_copy",
     stream, reads=(0,), writes=(0,))
move("reflection_pad1d reflection_pad2d reflection_pad3d replication_pad1d "
     "replication_pad2d replication_pad3d", streams.pad)
move("reflection_pad1d_backward reflection_pad2d_backward reflection_pad3d_backward "
     "replication_pad1d_backward replication_pad2d_backward replication_pad3d_backward",
     stream, reads=(0,), writes=(1,))
RESAMPLING = """
    upsample_nearest1d upsample_nearest2d upsample_nearest3d upsample_linear1d
    upsample_bilinear2d upsample_bicubic2d upsample_trilinear3d _upsample_bilinear2d_aa
    _upsample_bicubic2d_aa _upsample_nearest_exact1d _upsample_nearest_exact2d
    _upsample_nearest_exact3d
"""
move(RESAMPLING, streams.resize)
move(" ".join(f"{name}_backward" for name in RESAMPLING.split()),
     streams.resize, sizes=2)
move("_C_cache_ops::reshape_and_cache _C_cache_ops::reshape_and_cache_flash "
     "sglang::store_cache", gathers.write_cache)
move("arange linspace logspace eye randperm tril_indices triu_indices im2col col2im "
     "unfold_backward repeat_interleave _jagged_to_padded_dense_forward "
     "_padded_dense_to_jagged_forward")
_define("transfer", "other", "_local_scalar_dense")

gather = partial(_define, "gather", "other")
gather("embedding", gathers.select_rows, signature="table index")
gather("index_select", gathers.select_rows, signature="table dim index")
gather("_embedding_bag _embedding_bag_forward_only",
       gathers.select_rows, signature="table index bags")
gather("gather", gathers.gather)
gather("take", gathers.gather, index=1)
gather("scatter", gathers.scatter)
gather("scatter_add scatter_reduce", gathers.scatter, adds=True)
gather("index_copy", gathers.put_rows, source=3)
gather("index_add index_reduce", gathers.put_rows, source=3, adds=True)
gather("index_put _index_put_impl put", gathers.put_rows, source=2)
gather("embedding_dense_backward", gathers.embedding_backward, rows=2)
gather("_embedding_bag_dense_backward", gathers.embedding_backward, rows=5)
gather("grid_sampler_2d grid_sampler_3d cudnn_grid_sampler", gathers.sample_grid)
gather("index _unsafe_index index_fill masked_select masked_scatter nonzero "
       "embedding_renorm _embedding_bag_backward _embedding_bag_sparse_backward "
       "_embedding_bag_per_sample_weights_backward grid_sampler_2d_backward "
       "grid_sampler_3d_backward cudnn_grid_sampler_backward searchsorted bucketize "
       "max_unpool2d max_unpool3d torchvision::roi_align "
       "torchvision::_roi_align_backward")
gather("fbgemm::permute_pooled_embs fbgemm::permute_pooled_embs_auto_grad",
       stream, reads=(0,), writes=(0,))

sort = partial(_define, "sort", "other")
sort("sort", stream, reads=(0,), writes=(0,), extra_bytes=INDEX_BYTES)
sort("topk kthvalue median nanmedian mode multinomial _unique _unique2 unique_dim "
     "unique_consecutive unique_dim_consecutive _coalesce isin")

pooling = partial(_define, "pooling", "other")
pooling("max_pool2d_with_indices", streams.pool, axes=2, with_indices=True)
pooling("max_pool3d_with_indices", streams.pool, axes=3, with_indices=True)
pooling("avg_pool2d", streams.pool, axes=2)
pooling("avg_pool3d", streams.pool, axes=3)
pooling("_adaptive_avg_pool2d _adaptive_avg_pool3d adaptive_max_pool2d "
        "adaptive_max_pool3d", streams.resize)
pooling("max_pool2d_with_indices_backward max_pool3d_with_indices_backward",
        stream, reads=(0, 7), writes=(1,), flops=1)
pooling("adaptive_max_pool2d_backward adaptive_max_pool3d_backward",
        stream, reads=(0, 2), writes=(1,), flops=1)
pooling("avg_pool2d_backward avg_pool3d_backward _adaptive_avg_pool2d_backward "
        "adaptive_avg_pool3d_backward "
        "_adaptive_avg_pool3d_backward", stream, reads=(0,), writes=(1,), flops=1)

loss = partial(_define, "loss", "other")
loss("mse_loss smooth_l1_loss huber_loss binary_cross_entropy soft_margin_loss",
     stream, reads=(0, 1), flops=3)
loss("mse_loss_backward smooth_l1_loss_backward huber_loss_backward "
     "binary_cross_entropy_backward soft_margin_loss_backward",
     stream, reads=(0, 1, 2), writes=(1,), flops=3)
loss("nll_loss_forward nll_loss2d_forward", gathers.likelihood_loss)
# The scores' gradient is zeroed by another op, so the arguments overstate these.
loss("nll_loss_backward nll_loss2d_backward _ctc_loss _ctc_loss_backward")

optimiser = partial(_define, "optimiser", "multi_tensor_apply")
optimiser("_fused_adam _fused_adamw",
          stream, reads=(0, 1, 2, 3, 4), writes=(0, 2, 3, 4), flops=12)
optimiser("_fused_sgd", stream, reads=(0, 1, 2), writes=(0, 2), flops=4)
optimiser("_fused_adagrad", stream, reads=(0, 1, 2), writes=(0, 2), flops=6)
optimiser("_amp_foreach_non_finite_check_and_unscale",
          stream, reads=(0,), writes=(0,), flops=1)
optimiser("_foreach_norm _foreach_max", stream, reads=(0,), flops=1)
optimiser("_foreach_copy", stream, reads=(1,), writes=(0,))
optimiser("_foreach_zero", stream, writes=(0,))
for count, listed in enumerate((UNARY, BINARY, TERNARY), 1):
    optimiser(" ".join(f"_foreach_{name}" for name in listed.split()),
              stream, reads=range(count), writes=(0,), flops=1)

# torch.compile names each kernel after its kind, and then after the ops in it.
_GENERATED = {
    "triton_poi_": Model("pointwise", "triton", partial(streams.generated, loops=1)),
    "triton_red_": Model("reduction", "triton", partial(streams.generated, loops=2)),
    "triton_per_": Model("reduction", "triton", partial(streams.generated, loops=2)),
}
# fmt: on


@lru_cache(maxsize=16384)
def model_of(op: str) -> Model | None:
    """The op's line of the table, if it has one."""
    return MODELS.get(op) or MODELS.get(op.removesuffix("_")) or _GENERATED.get(op[:11])
