"""What the names of GPU kernels prove about the op that launched them."""

import re
from functools import lru_cache

from rooflinedb.records import CUT_SHORT, Family, Observation

Names = tuple[str, ...]

# A name may run to kilobytes of C++, which are slow to search. Its start tells most.
_START = 128

_TRANSFER = re.compile(
    r"(memcpy|copy)[\W_]{0,2}(unified )?"
    r"(HtoD|DtoH|PtoP|H2D|D2H|host.?to.?device|device.?to.?host|peer.?to.?peer)",
    re.IGNORECASE,
)
_TF32 = re.compile(r"tf32|xf32|tensorop|nvjet_sss|_S_MX_")
# Sixteen-bit activations with narrower weights, which are widened to be multiplied.
_WIDENED = re.compile(r"(bf16|fp16)x(?:mx)?fp[48]|a16w(?:fp)?[48]|w[48]a16", re.I)
_ALIGNMENT = re.compile(r"align([12])(?!\d)")
_LISTED_TYPE = re.compile(
    r"(?:CatArrayBatchedCopy\w*|Functor\w*)<(?:[\w:]*\(anonymous namespace\)::)?"
    r"(OpaqueType<\d+u?>|c10::\w+(?=,)|float|double|long|int|bool)"
)
# Kernel templates that only ever stream through memory, whatever op they serve.
_FAMILIES: dict[Family, re.Pattern[str]] = {
    "optimiser": re.compile(r"multi_tensor_apply_kernel|^triton_for_"),
    "gather": re.compile(
        r"index_elementwise_kernel|gather_kernel|indexSelect|split_embedding"
    ),
    "pointwise": re.compile(r"elementwise_kernel|^triton_poi_"),
    "reduction": re.compile(r"native::reduce_kernel|^triton_(red|per)_"),
    "normalisation": re.compile(r"native::.{0,40}(batch|layer)_norm_\w*kernel"),
    "softmax": re.compile(r"cunn_SoftMax|softmax_warp_"),
    "movement": re.compile(
        r"CatArrayBatchedCopy|batched_transpose|nchwToNhwc|nhwcToNchw|transpose_fusion"
        r"|Memcpy DtoD|Memset|__amd_rocclr_fillBuffer"
    ),
}
# Libraries' kernels for matrix work, which may come with helpers such as transposes.
_MATRIX_FAMILIES: dict[Family, re.Pattern[str]] = {
    "attention": re.compile(r"flash|fmha|attn|attention|sdpa", re.IGNORECASE),
    "convolution": re.compile(r"conv(?!er)|fprop|dgrad|wgrad|igemm_", re.IGNORECASE),
    "matmul": re.compile(r"gemm|matmul|Cijk_|nvjet", re.IGNORECASE),
}
_AMD_TARGET = re.compile(r"(?:_ISA|gfx)(9[0-5][0-9a]|1[0-2]\d\d)(0?)(?!\d)")
_NVIDIA_TARGET = re.compile(r"(?:\b|_)(?:sm|Sm|cutlass_)(\d\d|1[0-2]\d)a?(?:\b|_)")
_NVIDIA_NAMES = {
    "volta_": "sm70",
    "turing_": "sm75",
    "ampere_": "sm80",
    "nvjet": "sm",
}


def names_of(observed: Observation) -> Names:
    """Its GPU kernels. Where an input has no ops, the op is the GPU kernel."""
    names = observed.gpu_kernels
    return (names[:-1] if CUT_SHORT in names[-1:] else names) or (observed.op,)


@lru_cache(maxsize=16384)
def transfers(names: Names) -> Names:
    """Those that copy between the GPU and the host, or another GPU."""
    return tuple(
        name for name in names if len(name) < _START and _TRANSFER.search(name)
    )


@lru_cache(maxsize=16384)
def family_shown(names: Names) -> Family | None:
    """The family of the first, if all of them are known to stream through memory."""
    families = [_streaming_family(name[:_START]) for name in names]
    return families[0] if all(families) else None


@lru_cache(maxsize=4096)
def _streaming_family(start: str) -> Family | None:
    found = (family for family, form in _FAMILIES.items() if form.search(start))
    return next(found, None)


@lru_cache(maxsize=16384)
def matrix_family(names: Names) -> Family | None:
    """The kind of matrix work that names speak of. It never gives FLOPs or bytes."""
    text = " ".join(name[:_START] for name in names)
    found = (family for family, form in _MATRIX_FAMILIES.items() if form.search(text))
    return next(found, None)


@lru_cache(maxsize=16384)
def spec_shown(names: Names, stated: str, operands: tuple[str, ...]) -> str:
    """The compute spec that really ran. `operands` are the arguments' precisions."""
    if stated == "matrix_fp32" and any(map(_TF32.search, names)):
        return "matrix_tf32"
    if stated in ("matrix_fp4", "matrix_fp8", "matrix_int8"):
        for found in filter(None, map(_WIDENED.search, names)):
            usual = "fp16" if "fp16" in operands else "bf16"
            return f"matrix_{(found[1] or usual).lower()}"
    return stated


@lru_cache(maxsize=16384)
def listed_type(names: Names) -> str | None:
    """The element type of a list of tensors, which PyTorch does not record."""
    types = {found[1] for found in map(_LISTED_TYPE.search, names) if found}
    return types.pop() if len(types) == 1 else None


def unaligned_path(names: Names) -> str | None:
    """The mark, such as `align1`, of a kernel that cannot use wide loads."""
    return next((found[0] for found in map(_ALIGNMENT.search, names) if found), None)


@lru_cache(maxsize=16384)
def built_for(name: str) -> str | None:
    """The architecture in a GPU kernel's name, such as `gfx950` or `sm90`.

    A bare `sm` is some NVIDIA GPU.
    """
    if ("_ISA" in name or "gfx" in name) and (found := _AMD_TARGET.search(name)):
        # Tensile writes gfx90a as 90a or, in decimal, as 9010.
        return "gfx90a" if found[1] + found[2] == "9010" else f"gfx{found[1]}"
    if found := _NVIDIA_TARGET.search(name, 0, _START // 2):
        return f"sm{found[1]}"
    return next(
        (sm for word, sm in _NVIDIA_NAMES.items() if name.startswith(word)), None
    )
