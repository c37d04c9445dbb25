"""Pairs the kernels of two runs one-to-one, from the surest evidence to the weakest.

Each step groups what is still unpaired by a key, so the time is linear in the number
of kernels, and neither the order of the rows nor of the two sides matters.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Literal, NamedTuple

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.opmodels.names import (
    Aliases,
    current_name,
    family,
    gradient,
    is_autograd_node,
    operands,
)
from rooflinedb.analysis.pooling import grouped

MatchLevel = Literal["exact", "equivalent", "reshaped"]


class Match(NamedTuple):
    """Two kernels and their match level; or one that is alone, without a level."""

    before: Kernel | None
    after: Kernel | None
    level: MatchLevel | None


class _Step(NamedTuple):
    """Pairs the kernels that have one key, and that it allows."""

    level: MatchLevel
    key: Callable[[Kernel], Hashable]  # falsy where the step does not apply
    allows: Callable[[Kernel, Kernel], bool] | None = None
    # Kernels with this key do the same work, so any pairing among them is right.
    interchangeable: bool = False


def match(
    before: Iterable[Kernel], after: Iterable[Kernel], aliases: Aliases
) -> list[Match]:
    """Every kernel of both sides, once: in a pair, or alone with no level."""
    left, right = {k.id: k for k in before}, {k.id: k for k in after}
    shared = sorted(left.keys() & right.keys())
    matches = [Match(left.pop(key), right.pop(key), "exact") for key in shared]
    for step in _ladder(aliases):
        for a, b in list(_pairs(left.values(), right.values(), step)):
            matches.append(Match(left.pop(a.id), right.pop(b.id), step.level))
    matches += [Match(left[key], None, None) for key in sorted(left)]
    matches += [Match(None, right[key], None) for key in sorted(right)]
    return matches


def _ladder(aliases: Aliases) -> list[_Step]:
    def name(k: Kernel) -> str:
        return family(current_name(k.op, aliases))

    def work(k: Kernel) -> Hashable:
        # Dims that hold no tensor may still be a plain table's word for a shape.
        return name(k), k.arguments.tensors or k.input_dims, k.arguments.precisions

    def same(key: Callable[[Kernel], Hashable]) -> _Step:
        return _Step("equivalent", key, interchangeable=True)

    def gemm_by_op(k: Kernel) -> Hashable:
        return k.gemm and (k.op, k.gemm, k.precision)

    def gemm_by_name(k: Kernel) -> Hashable:
        return k.gemm and (name(k), k.gemm, k.precision)

    def leading_operands(k: Kernel) -> Hashable:
        return operands(k.observed) and (name(k), operands(k.observed))

    def launches(k: Kernel) -> Hashable:
        return k.gpu_kernels and (k.gpu_kernels, k.calls)

    def n_and_k(k: Kernel) -> Hashable:
        return k.gemm and (k.gemm.n, k.gemm.k)

    return [
        # Before families, or an mm and an addmm of one size could pair crosswise.
        same(gemm_by_op),
        same(lambda k: (work(k), k.input_strides, k.concrete_inputs)),
        same(lambda k: (work(k), k.input_strides)),
        same(lambda k: (work(k), k.concrete_inputs)),
        same(work),
        same(gemm_by_name),
        _Step("equivalent", leading_operands, _wraps),
        _Step("equivalent", lambda k: gradient(k.observed), _one_is_a_node),
        _Step("equivalent", launches, _renamed),
        _Step("equivalent", lambda k: (name(k), k.calls), _one_is_only_a_name),
        _Step("reshaped", lambda k: k.gemm and (name(k), n_and_k(k)), _reshaped),
        _Step("reshaped", n_and_k, _reshaped),
    ]


def _pairs(
    left: Iterable[Kernel], right: Iterable[Kernel], step: _Step
) -> Iterator[tuple[Kernel, Kernel]]:
    theirs = grouped(right, step.key)
    for key, mine in grouped(left, step.key).items():
        others = theirs.get(key, []) if key else []
        if step.interchangeable or len(mine) == len(others) == 1:
            ranked = (sorted(side, key=_weight) for side in (mine, others))
            for a, b in zip(*ranked, strict=False):
                if step.allows is None or step.allows(a, b):
                    yield a, b


def _weight(kernel: Kernel) -> tuple[float, float, str]:
    return -kernel.calls, -kernel.total_us, kernel.id


def _wraps(a: Kernel, b: Kernel) -> bool:
    return a.op != b.op and a.arguments.precisions[:1] == b.arguments.precisions[:1]


def _renamed(a: Kernel, b: Kernel) -> bool:
    """One GPU kernel serves many shapes, so the dims must not prove other work."""
    ours, theirs = set(a.arguments.tensors), set(b.arguments.tensors)
    if not (ours and theirs) or _one_is_a_node(a, b):
        return True
    return a.op != b.op and (ours <= theirs or theirs <= ours)


def _one_is_a_node(a: Kernel, b: Kernel) -> bool:
    return is_autograd_node(a.observed) != is_autograd_node(b.observed)


def _one_is_only_a_name(a: Kernel, b: Kernel) -> bool:
    return not (a.input_dims and b.input_dims)


def _reshaped(a: Kernel, b: Kernel) -> bool:
    return (a.gemm, a.precision) != (b.gemm, b.precision)
