"""What holds one kernel back, and what to try. docs/advice.md gives the evidence."""

import re
from typing import NamedTuple

from rooflinedb.analysis.diagnosis import signs
from rooflinedb.analysis.opmodels import evidence
from rooflinedb.formatting import duration, number, percent
from rooflinedb.records import Observation, Placement, Work

# Two measures of efficiency that are this many points apart both get a mention.
_UNEVEN_PCT = 10
# From this efficiency on, tuning has little left to give.
NEAR_ROOF_PCT = 80
_FAR_FROM_ROOFS_PCT = 15
# With so few rows, a product takes as long as reading its other matrix does.
_FEW_ROWS = 128
# A sum that is this many times longer than its result is wide needs splitting.
_LONG_SUM = 64
_SMALL_TRANSFER_BYTES = 2**16
# A shorter product spends much of its time filling and draining the GPU.
_SHORT_PRODUCT_US = 20

_BY_BOTTLENECK = {
    "memory": "Move fewer bytes: use a narrower type, make its accesses contiguous, or "
    "keep more loads in flight.",
    "balanced": "It is near the ridge, so both limits bind: tune the tiling, and "
    "overlap loads with arithmetic.",
    "compute": "Keep the arithmetic units busy: tune its tile sizes and occupancy, or "
    "use a lower precision.",
}
_BY_FAMILY = {
    "attention": "It is fused already, so try another backend or a newer release of "
    "this one, tuned for these lengths and this head size.",
    "pointwise": "Fuse it with the op before or after it, so that its tensors are not "
    "written and read again.",
    "reduction": "Reduce along the contiguous axis, or fuse it with the op that makes "
    "its input.",
    "normalisation": "Try another implementation or memory layout, or fuse it with "
    "the op before it.",
    "softmax": "Fuse it with the ops around it, as fused attention and fused "
    "cross-entropy do.",
    "movement": "See whether the copy is needed: keep one layout and type, or have the "
    "op before it write to the final place.",
    "gather": "Scattered accesses rarely reach the roof. Sorted or fewer indices help.",
    "sort": "Sorting takes several passes, so it cannot reach the roof. Sort less.",
    "pooling": "Try the channels_last layout, or torch.compile.",
    "loss": "Fuse it with the op that makes its input.",
    "optimiser": "Use the optimiser's fused form, or a narrower type for its state.",
}
_LAYOUT_CHANGE = re.compile(r"nchwToNhwc|nhwcToNchw|batched_transpose|transpose_N")
_FALLBACK = re.compile(r"naive_conv|Im\dd2Col|im2col|vol2col")


class Advice(NamedTuple):
    """A sentence on what is wrong with a kernel, and one on what to try."""

    finding: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.finding} {self.remedy}"


def advise(observed: Observation, work: Work, placement: Placement) -> Advice | None:
    """None for a kernel of whose limit nothing is known."""
    if signs.is_transfer(observed, work):
        return _transfer(observed, work)
    if not (placement.limiter or placement.bound_type):  # older runs have no limiters
        return None
    if placement.limiter == "launch":
        return _launch(observed, work)
    if work.family == "integer":
        return Advice(
            "Most of its arithmetic is in integers, for which there is no roof.",
            "Look at how busy its vector units are (rocprof-compute analyze).",
        )
    if placement.efficiency_pct is None:
        return Advice(
            f"Ops of its kind are limited by {placement.limiter}, but its own work is "
            "unknown.",
            _remedy(observed, work, placement),
        )
    finding = _standing(work, placement)
    by_time = efficiency_by_time(observed, placement)
    if placement.efficiency_pct - by_time > _UNEVEN_PCT:
        finding += (
            " That is the report's mean over calls of very different lengths; over "
            f"their total time it is {percent(by_time)}."
        )
        if "above_roof" in placement.flags:
            finding += " The fast ones may do less work, so the headroom is uncertain."
    guessed = work.source == "report" and placement.bound_type == "memory"
    if guessed and _is_moe(observed, work):
        finding += " The routing is not recorded, so those bytes are an estimate."
    return Advice(finding, _remedy(observed, work, placement))


def efficiency_by_time(observed: Observation, placement: Placement) -> float:
    """The efficiency of all calls together. A report's mean rate favours fast calls."""
    if not placement.headroom_us:
        return placement.efficiency_pct or 0
    return 100 * (1 - placement.headroom_us / observed.timing.total_us)


def _launch(observed: Observation, work: Work) -> Advice:
    took = duration(observed.timing.mean_us)
    finding = f"A call takes {took}, about what its launches cost at any size."
    names = " ".join(observed.gpu_kernels)
    if work.family == "convolution" and _LAYOUT_CHANGE.search(names):
        return Advice(finding, _for_convolution(observed, work))  # fewer launches
    remedy = "Tuning has little to give: make fewer calls, by fusing or batching them."
    return Advice(finding, remedy)


def _transfer(observed: Observation, work: Work) -> Advice:
    names = " ".join(evidence.transfers(evidence.names_of(observed)))
    moved, mean_us = signs.transferred_bytes(observed, work), observed.timing.mean_us
    finding = f"It copies {signs.direction(observed)}"
    if moved and moved < _SMALL_TRANSFER_BYTES:
        return Advice(
            f"{finding}, so little that the wait costs more than the bytes.",
            "Keep such values on the GPU, or copy many at once.",
        )
    if moved and mean_us:
        finding += f" at {number(moved / mean_us / 1e3)} GB/s"
    if "Pageable" in names:
        return Advice(
            f"{finding}, through pageable memory.",
            "Use pinned memory and non_blocking=True.",
        )
    pinned = "" if signs.is_to_peer(observed) else "pinned memory and "
    return Advice(
        f"{finding}.",
        f"Copy less or in a narrower type, or hide it: use {pinned}a stream of its "
        "own, a step ahead.",
    )


def _standing(work: Work, placement: Placement) -> str:
    if placement.bound_type == "compute":
        rate = f"{number(placement.tflops)} TFLOP/s"
        roof = "achievable" if placement.ceiling_kind == "measured" else "data sheet's"
        limit = f"{roof} {work.compute_spec or 'peak'} rate"
    else:
        rate, limit = f"{number(placement.tb_per_s)} TB/s", "memory bandwidth"
    return f"It reaches {rate}, {percent(placement.efficiency_pct)} of the {limit}."


def _remedy(observed: Observation, work: Work, placement: Placement) -> str:
    timing = observed.timing
    if "outlier_calls" in placement.flags:
        return (
            f"A few slow calls make its mean {duration(timing.mean_us)}, against "
            f"{duration(timing.min_us or timing.median_us)} for a fast one. Look for "
            "warm-up, other sizes or work on another stream before tuning it."
        )
    if placement.limiting_level in ("l1", "l2"):
        return (
            f"The {placement.limiting_level.upper()} cache limits it before HBM does: "
            "coalesce its accesses, and reuse data in registers or shared memory."
        )
    if efficiency_by_time(observed, placement) >= NEAR_ROOF_PCT:
        less = "FLOPs" if placement.bound_type == "compute" else "bytes"
        return (
            f"Little is left to tune: only fewer {less} or a narrower type will help."
        )
    if misaligned := signs.misalignment(observed, work, placement):
        return f"{misaligned.finding} {misaligned.remedy}"
    if work.family == "convolution":
        return _for_convolution(observed, work)
    if work.family == "matmul":
        return _for_matmul(observed, work, placement)
    if work.family in ("pointwise", "movement") and signs.is_strided(observed):
        return (
            "Its tensors are not laid out alike, so its accesses are strided. Keep one "
            "layout, or let torch.compile fuse it with its neighbours."
        )
    if signs.copies_its_input(observed):
        return (
            "Its input is not contiguous, so its time includes a copy. Make that "
            "tensor contiguous where it is first transposed."
        )
    if observed.op.startswith("triton_"):
        return (
            'torch.compile wrote it: try mode="max-autotune", or inputs that are '
            "contiguous."
        )
    if work.family is None and (placement.efficiency_pct or 0) < _FAR_FROM_ROOFS_PCT:
        return (
            "It is so far under both roofs that neither may be its limit. Look at its "
            "occupancy, its access pattern and its integer arithmetic."
        )
    generic = _BY_BOTTLENECK[placement.bottleneck or "memory"]
    return _BY_FAMILY.get(work.family or "", generic)


def _for_convolution(observed: Observation, work: Work) -> str:
    if signs.embeds_patches(observed, work):
        return (
            "Its windows do not overlap, so it is one matrix product. Reshape the "
            "patches into rows, and use a linear layer."
        )
    names = " ".join(observed.gpu_kernels)
    search = "let the library search for a kernel (torch.backends.cudnn.benchmark)"
    is_3d = len(signs.largest_shape(observed)) == 5
    layout = "channels_last_3d" if is_3d else "channels_last"
    if found := _LAYOUT_CHANGE.search(names):
        return (
            f"It also changes its tensors' layout ({found[0]}). Keep the model in "
            f"{layout}, and {search}."
        )
    if found := _FALLBACK.search(names):
        return f"It runs a fallback ({found[0]}). Try {layout}, and {search}."
    return f"Try channels in multiples of 8 or a larger batch, and {search}."


def _for_matmul(observed: Observation, work: Work, placement: Placement) -> str:
    if work.compute_spec == "matrix_fp32" and placement.bound_type == "compute":
        return (
            "It multiplies in full FP32. Allow TF32 or use BF16, if accuracy permits."
        )
    if _is_moe(observed, work):
        return (
            "Tune its tile sizes for this number of tokens per expert, or try another "
            "mixture-of-experts backend."
        )
    search = "Search for a better kernel or tile size for the shape"
    if observed.op.startswith("aten::"):
        on_rocm = any(name.startswith("Cijk_") for name in observed.gpu_kernels)
        search += " (TunableOp)" if on_rocm else " (torch.compile's max-autotune)"
    if work.gemm and work.gemm.k > _LONG_SUM * max(work.gemm.m, work.gemm.n, _FEW_ROWS):
        return (
            f"It sums K = {work.gemm.k} terms into a small result, as the gradient of "
            f"a layer's weights does. {search}, with K split if it is not yet."
        )
    if work.gemm and placement.bound_type == "memory" and work.gemm.m <= _FEW_ROWS:
        return (
            f"With M = {work.gemm.m} its time goes into reading the weights. {search}, "
            "use narrower weights, or batch more rows."
        )
    if observed.timing.mean_us < _SHORT_PRODUCT_US:
        return (
            "It is too small to fill the GPU. Use a larger batch, or merge products "
            "that share an input."
        )
    return f"{search}, or use a lower precision."


def _is_moe(observed: Observation, work: Work) -> bool:
    return work.family == "matmul" and "moe" in f"{observed.op} {work.category}".lower()
