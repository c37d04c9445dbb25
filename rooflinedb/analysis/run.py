"""One run with all that is derived from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, TypedDict

from rooflinedb.analysis.diagnosis.case import Case, Opportunity
from rooflinedb.analysis.diagnosis.warnings import OUTDATED, SUPERSEDED, run_warnings
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.modules import Module, time_by_module, time_by_phase
from rooflinedb.analysis.opmodels.work import work_of
from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline.placement import place
from rooflinedb.analysis.roofline.summary import (
    Summary,
    summarize,
    time_of,
    weighted_efficiency,
)
from rooflinedb.analysis.selection import Selection
from rooflinedb.errors import InputError
from rooflinedb.records import (
    Ceiling,
    Collective,
    Observation,
    Profile,
    Public,
    Rank,
    Report,
    Result,
    Run,
    Tags,
    frame_of,
)
from rooflinedb.records.observation import LARGEST_SIZE
from rooflinedb.text import shorten

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_MODEL = "unnamed"
# Raised by a release that changes the op models or the roofline rules.
RULES_VERSION = 5
_FIRST_WITH_LIMITERS = 2


@dataclass(frozen=True)
class RunAnalysis(Result):
    """A whole run: its tags, its ceilings, and its kernels from the heaviest down."""

    run: Public[Run]
    profile: Public[Profile]
    kernels: Public[tuple[Kernel, ...]]
    collectives: Public[tuple[Collective, ...]]
    ranks: Public[tuple[Rank, ...]] = ()
    # Where `kernels` are only some of the run's: what chose them, and from what.
    selection: Selection | None = None
    whole: "RunAnalysis | None" = None

    @classmethod
    def of(cls, report: Report, profile: Profile, tags: Tags) -> "RunAnalysis":
        """The run that a report becomes on this hardware."""
        kernels = _derive(report.observations, report.bytes_kind, profile)
        collectives = report.collectives
        run = Run(
            label=tags.label or report.source,
            model=tags.model or DEFAULT_MODEL,
            hardware=profile.name,
            commit=tags.commit,
            branch=tags.branch,
            date=tags.date or report.written_at,
            tags=dict(tags.free),
            steps=tags.steps or report.steps,
            suite=tags.suite,
            source=report.source,
            digest=report.digest,
            written_at=report.written_at,
            format=report.format,
            bytes_kind=report.bytes_kind,
            ranks=report.ranks,
            notes=report.notes,
            approximate_sites=report.approximate_sites,
            timeline=report.timeline,
            idle_causes=report.idle_causes,
            rules_version=RULES_VERSION,
            kernel_count=len(kernels),
            kernel_time_us=time_of(kernels),
            collective_time_us=time_of(collectives) if collectives else None,
            **_totals(kernels),
        )
        return cls(run, profile, kernels, collectives, report.each_rank)

    def under(self, profile: Profile) -> "RunAnalysis":
        """The same timings and work under other ceilings."""
        kernels = tuple(
            Kernel(k.observed, k.work, place(k.observed, k.work, profile))
            for k in self.kernels
        )
        run = replace(self.run, **_totals(kernels))
        return replace(self, run=run, profile=profile, kernels=kernels)

    def recomputed(self, profile: Profile) -> "RunAnalysis":
        """The same observations, with today's op models and these ceilings."""
        observations = (kernel.observed for kernel in self.kernels)
        kernels = _derive(observations, self.run.bytes_kind, profile)
        run = replace(self.run, rules_version=RULES_VERSION, **_totals(kernels))
        return replace(self, run=run, profile=profile, kernels=kernels)

    def only(self, selection: Selection) -> "RunAnalysis":
        """With only the chosen kernels. `run` still holds the totals of all."""
        if not any(selection):
            return self
        kernels = heaviest_first(selection.apply(self.kernels, self.profile))
        return replace(self, kernels=kernels, selection=selection, whole=self)

    @property
    def outdated(self) -> bool:
        """Whether its metrics come from a release that had no limiters."""
        return self.run.rules_version < _FIRST_WITH_LIMITERS

    @cached_property
    def summary(self) -> Public[Summary]:
        """Totals by bound, limiter, category and flag."""
        return summarize(self.kernels)

    @cached_property
    def opportunities(self) -> Public[list[Opportunity]]:
        """Where wall time is to be won, from the most down."""
        if self.whole:
            chosen = {kernel.id for kernel in self.kernels}
            return [one for one in self.whole.opportunities if chosen & {*one.kernels}]
        # Imported here, since only `show` and the pages need the rules.
        from rooflinedb.analysis.diagnosis.opportunities import find_opportunities

        case = Case(self.run, self.profile, self.kernels, self.collectives, self.ranks)
        return find_opportunities(case, self.outdated)

    @cached_property
    def modules(self) -> Public[list[Module]]:
        """Kernel time by module, where the input has call stacks."""
        return time_by_module(self.kernels)

    @cached_property
    def phases(self) -> Public[dict[str, float]]:
        """Kernel time in µs by forward, backward and optimizer, where known."""
        return time_by_phase(self.kernels)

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
        """The reader's notes, then doubts about the whole run's figures."""
        doubts = run_warnings(self.run, (self.whole or self).kernels, self.profile)
        if self.outdated:
            doubts.append(OUTDATED)
        elif (self.whole or self)._is_superseded():
            doubts.append(SUPERSEDED)
        return [*self.run.notes, *doubts]

    def _is_superseded(self) -> bool:
        """Whether rules that came after it would change any of its kernels."""
        is_older = self.run.rules_version < RULES_VERSION
        return is_older and self.recomputed(self.profile).kernels != self.kernels

    def to_frame(self) -> "pd.DataFrame":
        """A row for each kernel."""
        return frame_of(self.kernels, Kernel)


def heaviest_first(kernels: Iterable[Kernel]) -> tuple[Kernel, ...]:
    """By total time, and by id among equals."""
    return tuple(sorted(kernels, key=lambda kernel: (-kernel.total_us, kernel.id)))


def _derive(
    observations: Iterable[Observation], bytes_kind: str, profile: Profile
) -> tuple[Kernel, ...]:
    kernels = []
    for observed in observations:
        work = work_of(observed, bytes_kind)
        if work.gemm and max(work.gemm) > LARGEST_SIZE:
            raise InputError(
                f"A size of {shorten(observed.op, 40)} is too large to store: "
                f"{max(work.gemm):.3g}. Check its input dims."
            )
        kernels.append(Kernel(observed, work, place(observed, work, profile)))
    return heaviest_first(kernels)


class _Totals(TypedDict):
    """The fields of a run that follow from its kernels' work and placement."""

    modelled_time_us: float
    compute_bound_us: float | None
    memory_bound_us: float | None
    efficiency_pct: float | None


def _totals(kernels: Sequence[Kernel]) -> _Totals:
    by_bound = grouped(kernels, attrgetter("placement.bound_type"))
    has_bounds = any(by_bound)
    return _Totals(
        modelled_time_us=time_of(kernel for kernel in kernels if kernel.work.source),
        compute_bound_us=time_of(by_bound.get("compute", ())) if has_bounds else None,
        memory_bound_us=time_of(by_bound.get("memory", ())) if has_bounds else None,
        efficiency_pct=weighted_efficiency(kernels),
    )
