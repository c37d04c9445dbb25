"""Totals over kernels: by bound, by category and by flag."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.pooling import grouped
from rooflinedb.records import Collective, Public, Result

BOUNDS = ("compute", "memory", "unknown")


def time_of(kernels: Iterable[Kernel | Collective]) -> float:
    """Their total time in µs."""
    return math.fsum(kernel.total_us for kernel in kernels)


def share(part: float, whole: float) -> float | None:
    """In percent; unknown for a whole of zero."""
    return 100 * part / whole if whole else None


def weighted_efficiency(kernels: Iterable[Kernel]) -> float | None:
    """The mean of the efficiencies that are known, weighted by time."""
    rated = [
        (k.efficiency_pct, k.total_us) for k in kernels if k.efficiency_pct is not None
    ]
    return fmean(*zip(*rated, strict=True)) if rated else None


@dataclass(frozen=True)
class Group(Result):
    """Some of a run's kernels: a bound, a limiter, a category or a flag."""

    name: Public[str]
    count: Public[int]
    time_us: Public[float]
    time_pct: Public[float | None]
    efficiency_pct: Public[float | None]
    headroom_us: Public[float | None]

    @classmethod
    def of(cls, name: str, kernels: Sequence[Kernel], whole_us: float) -> "Group":
        """The totals of some kernels, with their share of `whole_us`."""
        headroom = [k.headroom_us for k in kernels if k.headroom_us is not None]
        return cls(
            name,
            count=len(kernels),
            time_us=time_of(kernels),
            time_pct=share(time_of(kernels), whole_us),
            efficiency_pct=weighted_efficiency(kernels),
            headroom_us=math.fsum(headroom) if headroom else None,
        )


@dataclass(frozen=True)
class Summary(Result):
    """The totals of a set of kernels."""

    count: Public[int]
    time_us: Public[float]
    modelled_time_pct: Public[float | None]
    flagged_time_pct: Public[float | None]  # with any doubt but a missing model
    mean_efficiency_pct: Public[float | None]
    weighted_efficiency_pct: Public[float | None]
    headroom_us: Public[float | None]
    bounds: Public[dict[str, Group]]
    bottlenecks: Public[dict[str, Group]]
    limiters: Public[dict[str, Group]]
    categories: Public[dict[str, Group]]
    flags: Public[dict[str, Group]]


def summarize(kernels: Sequence[Kernel]) -> Summary:
    """Adds the kernels up, as a whole and in groups."""
    whole_us = time_of(kernels)
    everything = Group.of("all", kernels, whole_us)

    def groups(members: dict[str, list[Kernel]]) -> dict[str, Group]:
        found = (Group.of(name, group, whole_us) for name, group in members.items())
        return {g.name: g for g in sorted(found, key=lambda g: (-g.time_us, g.name))}

    by_bound = grouped(kernels, lambda k: str(k.bound_type or "unknown"))
    flags = {flag for kernel in kernels for flag in kernel.flags}
    rated = [k.efficiency_pct for k in kernels if k.efficiency_pct is not None]
    doubtful = (k for k in kernels if set(k.flags) - {"unmodelled"})
    return Summary(
        count=len(kernels),
        time_us=whole_us,
        modelled_time_pct=share(time_of(k for k in kernels if k.modelled), whole_us),
        flagged_time_pct=share(time_of(doubtful), whole_us),
        mean_efficiency_pct=fmean(rated) if rated else None,
        weighted_efficiency_pct=everything.efficiency_pct,
        headroom_us=everything.headroom_us,
        bounds={b: Group.of(b, by_bound.get(b, []), whole_us) for b in BOUNDS},
        bottlenecks=groups(grouped(kernels, lambda k: k.bottleneck or "unknown")),
        limiters=groups(grouped(kernels, lambda k: k.limiter or "unknown")),
        categories=groups(grouped(kernels, lambda k: k.category)),
        flags=groups({flag: [k for k in kernels if flag in k.flags] for flag in flags}),
    )
