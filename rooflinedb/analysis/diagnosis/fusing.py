"""Rules for kernels that would be faster as fewer kernels."""

import math
from collections.abc import Iterator, Sequence

from rooflinedb.analysis.diagnosis import signs
from rooflinedb.analysis.diagnosis.case import (
    Case,
    Opportunity,
    headroom_of,
    op_names,
    roof_time,
)
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline.placement import MEGA
from rooflinedb.analysis.roofline.summary import time_of
from rooflinedb.formatting import duration
from rooflinedb.records import Gemm, Profile, Shape
from rooflinedb.text import counted, listing

_FUSIBLE = ("pointwise", "movement", "reduction", "normalisation", "softmax")
# Adam's last pass over its tensors, and so the mark of an optimiser that is not fused.
_ADAM_STEP = "aten::_foreach_addcdiv_"
_ROLES = ("writes", "reads", "reads transposed")

Scores = tuple[int, int, int]  # heads of all the batch, queries, keys


def unfused_attention(case: Case) -> Iterator[Opportunity]:
    """A softmax over what one batched product writes and another reads."""
    softmaxes = {
        scores
        for kernel in case.kernels
        if "softmax" in kernel.op.lower() and (scores := _scores_in(kernel))
    }
    if not softmaxes:
        return
    streaming = grouped(case.kernels, _scores_in)
    products = grouped(
        (kernel for kernel in case.kernels if kernel.gemm and "bmm" in kernel.op),
        lambda kernel: _role(kernel.gemm, softmaxes),
    )
    for scores in sorted(softmaxes):
        writers, readers, others = (products.get((scores, role), []) for role in _ROLES)
        if writers and readers:
            yield _attention(
                scores, writers + readers + others, streaming[scores], case
            )


def _scores_in(kernel: Kernel) -> Scores | None:
    """The sizes of a streaming kernel's largest tensor, read as attention scores."""
    shape = signs.largest_shape(kernel.observed)
    if len(shape) < 3 or kernel.work.family not in _FUSIBLE:
        return None
    return math.prod(shape[:-2]), shape[-2], shape[-1]


def _role(gemm: Gemm | None, softmaxes: set[Scores]) -> tuple[Scores, str] | None:
    """Which scores a product touches, and how. The backward pass transposes them."""
    assert gemm, "only products are asked"
    batch, m, n, k = gemm
    touched = zip(((batch, m, n), (batch, m, k), (batch, k, m)), _ROLES, strict=True)
    return next(((sizes, role) for sizes, role in touched if sizes in softmaxes), None)


def _attention(
    scores: Scores, products: list[Kernel], between: list[Kernel], case: Case
) -> Opportunity:
    members = sorted(products + between, key=lambda kernel: -kernel.total_us)
    fused_us = sum(_without_scores(k, scores, case.profile) for k in products)
    evidence = (
        f"{listing(op_names(members), 4)} write and reread attention scores of "
        f"{_sizes(scores)}, and take {duration(time_of(members))}."
    )
    heaviest = max(products, key=lambda kernel: kernel.total_us)
    if odd := signs.misalignment(heaviest.observed, heaviest.work, heaviest.placement):
        evidence += f" {odd.finding}"
    remedy = (
        "Use fused attention, such as scaled_dot_product_attention, which never stores "
        "the scores."
    )
    saving_us = time_of(members) - fused_us
    title = "unfused attention"
    return Opportunity("unfused_attention", saving_us, title, evidence, remedy, members)


def _without_scores(product: Kernel, scores: Scores, profile: Profile) -> float:
    """A product's time on the roof, if the scores stayed on the chip."""
    assert product.gemm, "only products are asked"
    batch, m, n, k = product.gemm
    others = 1 - math.prod(scores) / max(batch * (m * k + k * n + m * n), 1)
    memory_us = (product.bytes or 0) * others / profile.bandwidth / MEGA
    ceiling = profile.ceiling(product.compute_spec)
    compute_us = (product.flops or 0) / ceiling.rate / MEGA if ceiling else 0
    return product.calls * max(memory_us, compute_us)


def launches(case: Case) -> Iterator[Opportunity]:
    """Kernels so small that a call costs what any launch does."""
    tiny = [kernel for kernel in case.kernels if kernel.limiter == "launch"]
    if not tiny:
        return
    calls = sum(kernel.calls for kernel in tiny)
    evidence = (
        f"{counted(round(calls), 'call')} of {listing(op_names(tiny), 2)} take "
        f"{duration(time_of(tiny) / calls)} each, about what their launches cost at "
        "any size."
    )
    remedy = "Tuning cannot shorten them. Fuse them, or give each call more work."
    title = "tiny kernels"
    yield Opportunity("launch", headroom_of(tiny), title, evidence, remedy, tiny)


def unfused_optimiser(case: Case) -> Iterator[Opportunity]:
    """Adam as a pass over all parameters for each of its operations."""
    passes = [
        kernel
        for kernel in case.kernels
        if kernel.op.startswith("aten::_foreach_") and "norm" not in kernel.op
    ]
    by_op = grouped(passes, lambda kernel: kernel.op)
    if _ADAM_STEP in by_op and len(by_op) > 2:
        yield Opportunity(
            "fusion",
            time_of(passes) - max(map(time_of, by_op.values())),
            "the optimiser's separate passes",
            f"The optimiser goes over its tensors in {len(by_op)} separate ops, which "
            f"take {duration(time_of(passes))}.",
            "Use its fused form (fused=True).",
            passes,
        )


def chains(case: Case) -> Iterator[Opportunity]:
    """Different eager ops that each stream through tensors of one shape."""
    eager = (
        kernel
        for kernel in case.kernels
        if kernel.work.family in _FUSIBLE
        and kernel.op.startswith("aten::")
        and kernel.headroom_us is not None
    )
    by_shape = grouped(eager, lambda kernel: signs.largest_shape(kernel.observed))
    found = {shape: alike for shape, alike in by_shape.items() if _is_chain(alike)}
    if not found:
        return
    shape = max(found, key=lambda shape: time_of(found[shape]))
    members = sorted(
        (kernel for chain in found.values() for kernel in chain),
        key=lambda kernel: -kernel.total_us,
    )
    fused_us = sum(map(_fused_time, found.values()))
    evidence = (
        f"Separate ops that stream through tensors of the same shape take "
        f"{duration(time_of(members))}. On {_sizes(shape)} alone, "
        f"{listing(op_names(found[shape]), 4)} take {duration(time_of(found[shape]))}."
    )
    remedy = "Fuse those that follow each other, with torch.compile or a fused kernel."
    saving_us = time_of(members) - fused_us
    title = "ops that could be fused"
    yield Opportunity("fusion", saving_us, title, evidence, remedy, members)


def _fused_time(chain: Sequence[Kernel]) -> float:
    """Each op that reduces keeps its pass, and all the others share one more."""
    free = [k for k in chain if k.work.family in ("pointwise", "movement")]
    reducing = [k for k in chain if k.work.family not in ("pointwise", "movement")]
    return max(map(roof_time, free)) + sum(map(roof_time, reducing))


def _is_chain(kernels: Sequence[Kernel]) -> bool:
    """Whether there are several ops, and a pointwise one that could join another."""
    has_pointwise = any(kernel.work.family == "pointwise" for kernel in kernels)
    return has_pointwise and len({kernel.op for kernel in kernels}) > 1


def _sizes(shape: Shape) -> str:
    return "×".join(map(str, shape))
