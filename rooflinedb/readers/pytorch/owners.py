"""Which of the ops around a launch its GPU events belong to.

The rule is that of TraceLens, so that a trace and its perf report have the same
kernels. Kernel ids rest on it, which is why it has a fixed list of its own, and does
not ask the op models: they grow with every release.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from rooflinedb.readers.pytorch.trace import Op

# These own all that is launched inside them. TraceLens has a model for each, except
# for attention's backward pass, where it takes an op that lacks the shapes.
_KNOWN_OPS = {
    "aten::": (
        r"(add|b|baddb|_scaled_)?mm",
        r"_scaled_dot_product_(cudnn|efficient|flash)_attention(_backward)?",
        r"convolution(_backward)?",
        r"((native|miopen|cudnn)_)?(batch|layer|group|instance)_norm(_backward)?",
        r"_fused_rms_norm(_backward)?",
        r"(copy|clamp_min|clamp_max|add|mul|div)_?",
        r"sigmoid|rsqrt|silu|neg|pow|(sigmoid|threshold)_backward",
        r"sum|mean|a?max|a?min|(linalg_)?norm|std|var|logsumexp|cumsum|cumprod",
    ),
    # These libraries wrap their ops in others of nearly the same name.
    "aiter::": (
        r"gemm_a16w16(_atomic_)?|gemm_a4w4|gemm_afp4wfp4_|batched_gemm_a16wfp4_",
        r"gemm_a8w8_(\w+_)?ck(tile)?|gemm_a8w8_bpreshuffle|\w+_a\d+w\d+\w*_asm",
        r"_flash_attn_(for|back)ward|wrapper_fmha_v3_(fwd|bwd)|fmha_v3_(varlen_)?fwd",
        r"mha_(fwd|bwd|varlen_fwd|batch_prefill)|pa_decode_gluon",
        r"rms_?norm|add_rmsnorm|rmsnorm_quant|rmsnorm2d_fwd\w*_ck",
        r"(silu|gelu|gelu_tanh)_and_mul|rope_cached_positions_2c_fwd_impl",
        r"ck_moe_stage[12]|moe_cktile2stages_gemm[12]_ck|fmoe_\w*g1u1|moe_sorting_fwd",
        r"dynamic_per_(token_scaled|group_scaled|tensor)_quant",
        r"fused_allreduce_rmsnorm_?|reduce_scatter|all_gather_reg",
    ),
    "vllm::": (
        r"unified_attention_with_output|gdn_attention_core",
        r"rocm_unquantized_gemm|gemm_with_dynamic_quant",
        r"rocm_aiter_(triton_gemm_a8w8_blockscale|triton_add_rmsnorm_pad)",
        r"rocm_aiter_(rmsnorm_(with_add_)?fp8_group_quant|fused_allreduce_rmsnorm)",
        r"triton_per_token_group_quant_fp8",
    ),
    "": (
        r"triton_(poi|red|per)_\w+",
        r"FlashAttnFunc|flash_attn::_flash_attn_(varlen_)?(for|back)ward",
        r"flash_attn_3::fwd|EvoformerAttention",
        r"ConvBias(ReLU)?_(Backward)?|LigerSiLUMulFunction|FusedRoPEFunc",
        r"CrossEntropyFunction|MoEDispatch|MoECombine|MambaSplitConv1dScanCombinedFn",
        r"tex_ts::te_gemm_ts|trtllm::cublas_scaled_mm|bitsandbytes::int8_linear_matmul",
        r"primus_turbo\w*::((ck_)?grouped_gemm|hipblaslt_gemm|quantize_)\w*",
        r"(_C|sgl_kernel)::silu_and_mul|sgl_kernel::rotary_embedding",
        r"sglang::store_cache|sglang_profiler::attention_paged_attention_ragged",
    ),
}
_KNOWN = re.compile(
    "|".join(f"{prefix}({'|'.join(names)})" for prefix, names in _KNOWN_OPS.items())
)


@lru_cache(maxsize=16384)
def _is_known(name: str) -> bool:
    return _KNOWN.fullmatch(name) is not None


def note_launch(ops: Sequence[Op]) -> None:
    """Marks the ops around a launch. All launches are noted before any is owned."""
    if ops:
        ops[-1].launches = True
    known_inside = False
    for op in reversed(ops):
        op.calls_known_op |= known_inside
        known_inside |= _is_known(op.name)


def owner(ops: Sequence[Op]) -> Op | None:
    """The outermost op that is known, or that launches and calls no known op.

    None if the launch is in no op, or directly in an op that strings known ops and
    GPU kernels together. Each of those GPU kernels then stands for itself.
    """
    for op in ops:
        if _is_known(op.name) or (op.launches and not op.calls_known_op):
            return op
    return None
