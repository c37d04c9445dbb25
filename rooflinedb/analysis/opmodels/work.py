"""Decides a kernel's work: from counters, else from the report, else from our model."""

import math
import re
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from rooflinedb.analysis.opmodels import evidence, names
from rooflinedb.analysis.opmodels.streams import is_out_of_place
from rooflinedb.analysis.opmodels.table import Model, model_of
from rooflinedb.analysis.opmodels.tensors import UNFIT, Call, Cost, element_bytes
from rooflinedb.records import (
    Arguments,
    Family,
    Gemm,
    Observation,
    Reported,
    Timing,
    Work,
)

# The ops whose arguments settle their FLOPs beyond any difference of convention.
_PROVABLE = {
    *("aten::mm", "aten::bmm", "aten::addmm", "aten::baddbmm"),
    "aten::convolution_backward",
}
_TRITON_POINTWISE = "triton_poi_"
_MATRIX_WORK = re.compile(
    r"gemm|matmul|conv(?!er)|sdpa|attention|attn|fmha|moe|\bop_(te|fa)(\b|_)",
    re.IGNORECASE,
)
_ZERO = re.compile(r"\b0\b")
# In bytes per µs, 100 GB/s: more than a PCIe link carries, and far less than HBM.
_FASTEST_TRANSFER = 1e5
_STATED = Reported._fields.index("bytes") + 1  # the fields that bear on the work


def work_of(observed: Observation, bytes_kind: str = "estimated") -> Work:
    """The work of one call. `bytes_kind` is the run's, and tells who reported it."""
    op, arguments, timing, reported, gpu_kernels, _ = observed
    # All that is the same night after night. Only a copy's time tells of its work.
    copy_us = timing.mean_us if op == "aten::copy_" else 0
    stated = reported[:_STATED]
    return _work_of(op, arguments, copy_us, stated, gpu_kernels, bytes_kind)


@lru_cache(maxsize=16384)
def _work_of(
    op: str,
    arguments: Arguments,
    copy_us: float,
    stated: tuple[Any, ...],
    gpu_kernels: evidence.Names,
    bytes_kind: str,
) -> Work:
    reported = Reported(*stated)
    observed = Observation(op, arguments, Timing(1, copy_us), reported, gpu_kernels)
    launched, model = evidence.names_of(observed), model_of(op)
    cost = _cost_of(observed) if model and _may_count(observed, model) else None
    if cost is None and reported.gemm and bytes_kind == "given":
        cost = _cost_of_sizes(reported.gemm, observed)
    work = Work(
        category=reported.category
        or (model.category if model else _category(observed)),
        family=_family(observed, launched, cost),
        compute_spec=reported.compute_spec,
        gemm=(cost and cost.gemm) or reported.gemm,
        flops=reported.flops,
        bytes=reported.bytes,
    )
    if reported.has_work and bytes_kind == "measured":
        family = "integer" if reported.category == "integer" else work.family
        work = replace(work, source="counters", family=family)
        return _with_spec(work, observed, None)
    if cost and (reported.flops is None or _completes(cost, work)):
        work = _modelled(work, cost)
    elif cost and _disproves(cost, work, observed):
        work = replace(_modelled(work, cost), flags=("work_corrected",))
    elif reported.has_work:
        work = replace(work, source="report")
    # A user's own table may leave the precision out; a profiler's did not know it.
    work = _with_spec(work, observed, "fp32" if bytes_kind == "given" else None)
    return _with_true_spec(work, observed, launched)


def work_of_whole_op(observed: Observation) -> Work | None:
    """For a row that holds only one GPU kernel of an op, the work of all that op."""
    op, is_part, _ = observed.op.partition("->")
    cost = _cost(op, observed.arguments, None) if is_part else None
    return _modelled(Work(), cost) if cost else None


def _may_count(observed: Observation, model: Model) -> bool:
    """Whether the model could change anything. Most of a report's rows skip it."""
    reported, strides = observed.reported, observed.arguments.input_strides or ""
    return (
        reported.flops is None
        or not reported.bytes
        or model.family == "matmul"
        or observed.op in (*_PROVABLE, "aten::copy_")
        or observed.op.startswith(_TRITON_POINTWISE)
        or _ZERO.search(strides) is not None
    )


def _cost_of(observed: Observation) -> Cost | None:
    has_list = "TensorList" in (observed.arguments.input_types or "")
    listed_type = evidence.listed_type(observed.gpu_kernels) if has_list else None
    return _cost(observed.op, observed.arguments, listed_type)


@lru_cache(maxsize=16384)
def _cost(op: str, arguments: Arguments, listed_type: str | None) -> Cost | None:
    """What our model makes of the arguments; None if they do not settle the work."""
    model = model_of(op)
    if not (model and model.cost and arguments.input_dims):
        return None
    typed = tuple(
        argument._replace(dtype=listed_type)
        if argument.dtype == "TensorList" and listed_type
        else argument
        for argument in arguments.all
    )
    try:
        cost = model.cost(Call(typed, in_place=op.endswith("_")))
        cost = cost._replace(flops=float(cost.flops), bytes=float(cost.bytes))
    except UNFIT:
        return None
    return cost if 0 <= cost.flops < math.inf and 0 < cost.bytes < math.inf else None


def _cost_of_sizes(gemm: Gemm, observed: Observation) -> Cost:
    """The work of a table's row that gives M, N and K."""
    batch, m, n, k = gemm
    precision = next(iter(observed.arguments.precisions), "fp32")
    width = {"fp4": 0.5, "fp6": 0.75}.get(precision) or element_bytes(precision) or 4
    moved = batch * ((m * k + k * n) * width + m * n * max(width, 2))
    return Cost(2.0 * batch * m * n * k, float(moved), gemm=gemm)


def _category(observed: Observation) -> str:
    return "GEMM" if observed.reported.gemm else names.category(observed.op)


def _family(
    observed: Observation, launched: evidence.Names, cost: Cost | None
) -> Family | None:
    # TraceLens names a row OP->KERNEL when it holds only one of the op's GPU kernels.
    model = model_of(observed.op.partition("->")[0])
    if transfers := evidence.transfers(launched):
        if transfers == launched:
            return "transfer"
        # Copies of one shape may go both ways. Their speed tells which took the time.
        most = 2 * _FASTEST_TRANSFER * observed.timing.mean_us  # read, and written
        if observed.op == "aten::copy_" and cost and cost.bytes < most:
            return "transfer"
    if model and "->" not in observed.op:
        return model.family
    shown = evidence.family_shown(launched) or (model and model.family)
    if shown or observed.reported.gemm:
        return shown or "matmul"
    return None if "cache" in observed.op else evidence.matrix_family(launched)


def _completes(cost: Cost, reported: Work) -> bool:
    """Whether the model has the bytes that the report lacks, for the same FLOPs."""
    return reported.bytes is None and not _contradicts(cost, reported)


def _disproves(cost: Cost, reported: Work, observed: Observation) -> bool:
    """Whether the arguments leave no doubt that the report is wrong."""
    if reported.bytes == 0:
        return True
    is_too_many = (reported.bytes or 0) > 1.1 * cost.bytes
    if observed.op in _PROVABLE:
        # Reports count a product's bias in full, even where a beta of 0 skips it.
        beta = Call(observed.arguments.all).at(3).value
        return _contradicts(cost, reported) or (beta == 0 and is_too_many)
    if observed.op.startswith(_TRITON_POINTWISE):
        if is_too_many:  # TraceLens takes every such kernel to write its first tensor
            return is_out_of_place(Call(observed.arguments.all))
        # It may touch only a part of a tensor that is unlike the others.
        is_too_few = (reported.bytes or 0) < 0.9 * cost.bytes
        return is_too_few and len(set(observed.arguments.tensors)) == 1
    # Reports count an expanded operand in full, though its strides of 0 reread it.
    return (
        reported.family in ("pointwise", "movement")
        and is_too_many
        and observed.op.startswith("aten::")
        and any(0 in argument.strides for argument in observed.arguments.all)
    )


def _contradicts(cost: Cost, reported: Work) -> bool:
    # Counting the bias or not is a convention, and no error.
    least = 2 * math.prod(cost.gemm) if cost.gemm else cost.flops
    return not 0.99 * least <= (reported.flops or 0) <= 1.01 * cost.flops


def _modelled(work: Work, cost: Cost) -> Work:
    """With the model's figures. Bytes that are stated without any FLOPs stay."""
    stated_bytes = work.bytes if work.flops is None else None
    return replace(
        work,
        compute_spec=work.compute_spec or cost.compute_spec,
        flops=cost.flops,
        bytes=stated_bytes or cost.bytes,
        source="model",
    )


def _with_spec(work: Work, observed: Observation, assumed: str | None) -> Work:
    """With a compute spec from its kind and first input, if it has none."""
    if work.compute_spec or work.flops is None:
        return work
    precision = next(iter(observed.arguments.precisions), assumed)
    if precision is None:
        return work
    kinds = f"{work.category} {names.category(observed.op)} {work.family}"
    is_matrix = work.gemm or _MATRIX_WORK.search(kinds)
    return replace(
        work,
        compute_spec=f"{'matrix' if is_matrix else 'vector'}_{precision}",
        flags=(*work.flags, "spec_inferred"),
    )


def _with_true_spec(
    work: Work, observed: Observation, launched: evidence.Names
) -> Work:
    """With the precision that the GPU kernels' names prove."""
    stated = work.compute_spec
    if not stated or not stated.startswith("matrix"):
        return work
    shown = evidence.spec_shown(launched, stated, observed.arguments.precisions)
    if shown == stated:
        return work
    flags = [flag for flag in work.flags if flag != "spec_inferred"]
    return replace(work, compute_spec=shown, flags=(*flags, "spec_corrected"))
