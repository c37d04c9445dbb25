"""Rules for kernels that would be faster as fewer kernels."""

import math
from collections.abc import Iterator, Sequence
from operator import attrgetter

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

# These vanish into a neighbour. An op that reduces keeps its pass over the tensor.
_ABSORBED = ("pointwise", "movement")
_FUSIBLE = (*_ABSORBED, "reduction", "normalisation", "softmax")
_OUTNUMBERS = 4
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
        f"In {counted(round(calls), 'call')} of {listing(op_names(tiny), 2)}, the "
        f"mean time is {duration(time_of(tiny) / calls)}, about what their launches "
        "cost at any size."
    )
    remedy = "Tuning has little to give. Fuse them, or give each call more work."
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
    found = {
        shape: chain for shape, alike in by_shape.items() if (chain := _chain(alike))
    }
    if not found:
        return
    absorbed = {
        shape: [kernel for kernel in chain if kernel.work.family in _ABSORBED]
        for shape, chain in found.items()
    }
    shape = max(found, key=lambda shape: time_of(absorbed[shape]))
    members = sorted(
        (kernel for kernels in absorbed.values() for kernel in kernels),
        key=lambda kernel: -kernel.total_us,
    )
    evidence = (
        "Pointwise ops and copies that share a tensor's shape with other ops take "
        f"{duration(time_of(members))}. Of that, {duration(time_of(absorbed[shape]))} "
        f"is on {_sizes(shape)}, among {listing(op_names(found[shape]), 4)}."
    )
    remedy = "Fuse those that follow each other, with torch.compile or a fused kernel."
    saving_us = time_of(members) - sum(map(_still_needed, found.values()))
    title = "ops that could be fused"
    yield Opportunity("fusion", saving_us, title, evidence, remedy, members)


def _chain(alike: Sequence[Kernel]) -> list[Kernel]:
    """Of the kernels on one shape, those that could join each other, if any."""
    if len({kernel.op for kernel in alike}) < 2:
        return []
    by_op = sorted(grouped(alike, attrgetter("op")).values(), key=_calls)
    # Most calls of an op that outnumbers all the others have nothing to join.
    while by_op and _calls(by_op[-1]) > _OUTNUMBERS * sum(map(_calls, by_op[:-1])):
        by_op.pop()
    chain = [kernel for kernels in by_op for kernel in kernels]
    if not any(kernel.work.family == "pointwise" for kernel in chain):
        return []
    return sorted(chain, key=lambda kernel: -kernel.total_us)


def _calls(kernels: Sequence[Kernel]) -> float:
    return sum(kernel.calls for kernel in kernels)


def _still_needed(chain: Sequence[Kernel]) -> float:
    """One pass on the roof, as far as the ops that reduce do not make it anyway."""
    reducing = (kernel for kernel in chain if kernel.work.family not in _ABSORBED)
    return max(max(map(roof_time, chain)) - sum(map(roof_time, reducing)), 0)


def _sizes(shape: Shape) -> str:
    return "×".join(map(str, shape))
