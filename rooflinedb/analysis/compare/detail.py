"""Compares at the coarser level, where two reports differ in their detail.

The oldest layouts, and a profile without shapes, know an op by its name alone. Others
tell its calls apart by shape but not by strides. One such row covers several rows of a
more detailed report, which are then pooled for the comparison.
"""

from collections.abc import Callable, Hashable, Sequence
from math import fsum, isclose
from statistics import fmean

from msgspec.structs import replace

from rooflinedb.analysis.compare.matching import Match
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.opmodels.names import Aliases, current_name, family
from rooflinedb.analysis.pooling import grouped, pool
from rooflinedb.analysis.roofline.placement import place
from rooflinedb.records import Arguments, Profile

Profiles = tuple[Profile, Profile]


def at_common_detail(
    matches: list[Match], profiles: Profiles, aliases: Aliases
) -> list[Match]:
    """The matches, with one pair wherever a row of one side covers several."""

    def op(match: Match) -> str:
        return current_name(_kernel(match).op, aliases)

    def name(match: Match) -> str:
        return family(op(match).partition("->")[0])  # a GPU kernel goes by its caller

    def shape(match: Match) -> Hashable:
        kernel = _kernel(match)
        return family(op(match)), kernel.arguments.tensors, kernel.arguments.precisions

    if all(match.level for match in matches):
        return matches
    matches = _joined(matches, shape, _is_one_shape, profiles)
    paired = [match for match in matches if match.level]
    alone = [match for match in matches if not match.level]
    for key in (op, name):  # or an mm and an addmm would be pooled without need
        alone = _joined(alone, key, _is_one_name, profiles)
        paired += [match for match in alone if match.level]
        alone = [match for match in alone if not match.level]
    return paired + alone


def pooled(kernels: Sequence[Kernel], arguments: Arguments, profile: Profile) -> Kernel:
    """Under the heaviest one's name, with the mean work of all their calls."""
    lead = max(kernels, key=lambda kernel: (kernel.total_us, kernel.id))
    if len(kernels) == 1:
        return lead
    [observed] = pool(
        k.observed._replace(op=lead.op, arguments=arguments) for k in kernels
    )
    calls = [kernel.calls for kernel in kernels]
    work = replace(
        lead.work,
        gemm=lead.gemm if all(k.gemm == lead.gemm for k in kernels) else None,
        flops=_mean([kernel.work.flops for kernel in kernels], calls),
        bytes=_mean([kernel.work.bytes for kernel in kernels], calls),
    )
    return Kernel(observed, work, place(observed, work, profile))


def _joined(
    matches: Sequence[Match],
    key: Callable[[Match], Hashable],
    belong_together: Callable[[Sequence[Match]], bool],
    profiles: Profiles,
) -> list[Match]:
    result = []
    for alike in grouped(matches, key).values():
        if len(alike) > 1 and belong_together(alike):
            before, after = map(as_one, _sides(alike), profiles)
            result.append(Match(before, after, "equivalent"))
        else:
            result += alike
    return result


def _is_one_shape(alike: Sequence[Match]) -> bool:
    """Whether one row has all the calls that the other side splits by strides."""
    before, after = _sides(alike)
    calls = [fsum(kernel.calls for kernel in side) for side in (before, after)]
    has_shape = bool(_kernel(alike[0]).arguments.tensors)
    return has_shape and min(len(before), len(after)) == 1 and isclose(*calls)


def _is_one_name(alike: Sequence[Match]) -> bool:
    """Whether one side has no shapes for this name, and the other has some."""
    before, after = _sides(alike)
    shaped = [any(kernel.input_dims for kernel in side) for side in (before, after)]
    return bool(before and after) and shaped[0] != shaped[1]


def as_one(kernels: Sequence[Kernel], profile: Profile) -> Kernel:
    """Pooled, with the shape that they share, if they do."""
    first = kernels[0]
    if all(kernel.input_dims == first.input_dims for kernel in kernels):
        return pooled(kernels, Arguments(first.input_dims, first.input_types), profile)
    return pooled(kernels, Arguments(), profile)


def _sides(matches: Sequence[Match]) -> tuple[list[Kernel], list[Kernel]]:
    before = [match.before for match in matches if match.before]
    return before, [match.after for match in matches if match.after]


def _kernel(match: Match) -> Kernel:
    kernel = match.after or match.before
    assert kernel, "a match has a side"
    return kernel


def _mean(values: Sequence[float | None], calls: Sequence[float]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known, calls) if len(known) == len(values) else None
