"""One run's roofline analysis."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING

from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline import place
from rooflinedb.records import (
    Ceiling,
    Collective,
    Kernel,
    Measurement,
    Profile,
    Report,
    Result,
    Run,
    Tags,
    to_frame,
)
from rooflinedb.text import listing, percent

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_MODEL = "unnamed"
BOUNDS = ("compute", "memory", "unknown")


def time_of(kernels: Iterable[Measurement | Collective]) -> float:
    return math.fsum(kernel.total_us for kernel in kernels)


def share(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


def weighted_efficiency(kernels: Iterable[Kernel]) -> float | None:
    rated = [
        (k.efficiency_pct, k.total_us) for k in kernels if k.efficiency_pct is not None
    ]
    return fmean(*zip(*rated, strict=True)) if rated else None


@dataclass(frozen=True)
class Group(Result):
    """Some of a run's kernels: a bound, a category or a flag."""

    public = "name count time_us time_pct efficiency_pct headroom_us"

    name: str
    count: int
    time_us: float
    time_pct: float | None
    efficiency_pct: float | None
    headroom_us: float | None

    @classmethod
    def of(cls, name: str, kernels: Sequence[Kernel], whole_us: float) -> "Group":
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
    public = """count time_us modelled_time_pct flagged_time_pct mean_efficiency_pct
        weighted_efficiency_pct headroom_us bounds bottlenecks categories flags"""

    count: int
    time_us: float
    modelled_time_pct: float | None
    flagged_time_pct: float | None  # with any doubt but a missing model
    mean_efficiency_pct: float | None
    weighted_efficiency_pct: float | None
    headroom_us: float | None
    bounds: dict[str, Group]
    bottlenecks: dict[str, Group]
    categories: dict[str, Group]
    flags: dict[str, Group]


def summarize(kernels: Sequence[Kernel]) -> Summary:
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
        categories=groups(grouped(kernels, lambda k: k.category)),
        flags=groups({flag: [k for k in kernels if flag in k.flags] for flag in flags}),
    )


@dataclass(frozen=True)
class RunAnalysis(Result):
    """A whole run: its tags, its ceilings, and its kernels from the heaviest down."""

    public = "run profile summary kernels collectives warnings"

    run: Run
    profile: Profile
    kernels: tuple[Kernel, ...]
    collectives: tuple[Collective, ...]

    @classmethod
    def of(cls, report: Report, profile: Profile, tags: Tags) -> "RunAnalysis":
        kernels = heaviest_first(place(row, profile) for row in report.measurements)
        run = Run(
            label=tags.label or report.source,
            model=tags.model or DEFAULT_MODEL,
            hardware=profile.name,
            commit=tags.commit,
            branch=tags.branch,
            date=tags.date or report.written_at,
            tags=dict(tags.free),
            source=report.source,
            digest=report.digest,
            written_at=report.written_at,
            format=report.format,
            bytes_kind=report.bytes_kind,
            ranks=report.ranks,
            notes=report.notes,
            timeline=report.timeline,
            kernel_count=len(kernels),
            kernel_time_us=time_of(kernels),
            modelled_time_us=time_of(k for k in kernels if k.modelled),
            compute_bound_us=_bound_time(kernels, "compute"),
            memory_bound_us=_bound_time(kernels, "memory"),
            efficiency_pct=weighted_efficiency(kernels),
            collective_time_us=time_of(report.collectives)
            if report.collectives
            else None,
        )
        return cls(run, profile, kernels, report.collectives)

    def under(self, profile: Profile) -> "RunAnalysis":
        """The same measurements under other ceilings."""
        kernels = tuple(place(kernel, profile) for kernel in self.kernels)
        run = replace(
            self.run,
            compute_bound_us=_bound_time(kernels, "compute"),
            memory_bound_us=_bound_time(kernels, "memory"),
            efficiency_pct=weighted_efficiency(kernels),
        )
        return RunAnalysis(run, profile, kernels, self.collectives)

    @cached_property
    def summary(self) -> Summary:
        return summarize(self.kernels)

    @cached_property
    def ceilings(self) -> list[Ceiling]:
        """The ceilings that this run's kernels are held against."""
        specs = {k.compute_spec for k in self.kernels if k.ceiling_kind}
        used = {ceiling for spec in specs if (ceiling := self.profile.ceiling(spec))}
        if not used and any(k.bound_type for k in self.kernels):
            used = set(self.profile.ceilings.values())  # only the bandwidth applies
        return sorted(used, key=lambda ceiling: (-ceiling.rate, ceiling.compute_spec))

    @cached_property
    def warnings(self) -> list[str]:
        return [*self.run.notes, *_doubts(self.kernels, self.profile)]

    def to_frame(self) -> "pd.DataFrame":
        return to_frame(self.kernels)


def heaviest_first(kernels: Iterable[Kernel]) -> tuple[Kernel, ...]:
    return tuple(sorted(kernels, key=lambda kernel: (-kernel.total_us, kernel.id)))


def _bound_time(kernels: Sequence[Kernel], bound: str) -> float | None:
    if not any(kernel.bound_type for kernel in kernels):
        return None
    return time_of(kernel for kernel in kernels if kernel.bound_type == bound)


def _doubts(kernels: Sequence[Kernel], profile: Profile) -> Iterable[str]:
    whole_us = time_of(kernels)
    rated_us = time_of(k for k in kernels if k.efficiency_pct is not None)
    above_us = time_of(k for k in kernels if "above_roof" in k.flags)
    if above_us > rated_us / 2:
        yield (
            f"{percent(share(above_us, rated_us))} of the time with a roofline is "
            f"above the roof of {profile.name}. Is that the right --hardware?"
        )
    roofless = [k for k in kernels if "no_ceiling" in k.flags and not k.bound_type]
    if time_of(roofless) > whole_us / 20:
        by_spec = grouped(roofless, lambda k: k.compute_spec or "unknown precisions")
        specs = [
            s for s, ks in by_spec.items() if time_of(ks) > time_of(roofless) / 100
        ]
        yield (
            f"{percent(share(time_of(roofless), whole_us))} of the time has no bound: "
            f"{profile.name} has no ceiling for {listing(specs)}."
        )
    wild_us = time_of(k for k in kernels if "outlier_calls" in k.flags)
    if wild_us > whole_us / 10:
        yield (
            f"{percent(share(wild_us, whole_us))} of the time is in kernels whose mean "
            "a few wild calls inflated (flag outlier_calls)."
        )
    if any(k.levels for k in kernels) and not profile.cache_bandwidth:
        yield (
            f"{profile.name} has no cache bandwidths, so the level that limits each "
            "kernel is unknown. A roofline.csv in the workload folder provides them."
        )
