"""One run with all that is derived from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from rooflinedb.analysis.diagnosis.warnings import run_warnings
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.roofline.placement import place
from rooflinedb.analysis.roofline.summary import (
    Summary,
    summarize,
    time_of,
    weighted_efficiency,
)
from rooflinedb.records import (
    Ceiling,
    Collective,
    Profile,
    Public,
    Report,
    Result,
    Run,
    Tags,
    to_frame,
)

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_MODEL = "unnamed"


@dataclass(frozen=True)
class RunAnalysis(Result):
    """A whole run: its tags, its ceilings, and its kernels from the heaviest down."""

    run: Public[Run]
    profile: Public[Profile]
    kernels: Public[tuple[Kernel, ...]]
    collectives: Public[tuple[Collective, ...]]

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
    def summary(self) -> Public[Summary]:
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
    def warnings(self) -> Public[list[str]]:
        return [*self.run.notes, *run_warnings(self.kernels, self.profile)]

    def to_frame(self) -> "pd.DataFrame":
        return to_frame(self.kernels)


def heaviest_first(kernels: Iterable[Kernel]) -> tuple[Kernel, ...]:
    return tuple(sorted(kernels, key=lambda kernel: (-kernel.total_us, kernel.id)))


def _bound_time(kernels: Sequence[Kernel], bound: str) -> float | None:
    if not any(kernel.bound_type for kernel in kernels):
        return None
    return time_of(kernel for kernel in kernels if kernel.bound_type == bound)
