"""What a run's kernels would take on another device, or in another precision.

docs/questions.md gives the method, and the evidence for the range.
"""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from rooflinedb.analysis.compare.comparison import Comparison, compare
from rooflinedb.analysis.compare.conversion import check_precisions, converted
from rooflinedb.analysis.compare.pairs import Pair, work_differs
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.opmodels.names import Aliases
from rooflinedb.analysis.roofline.placement import roof_us
from rooflinedb.analysis.roofline.summary import share, time_of
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.formatting import duration, percent
from rooflinedb.records import Profile, Public, Result, Run, Work, frame_of

if TYPE_CHECKING:
    import pandas as pd

Basis = Literal["measured", "roofline", "unchanged"]

# Whatever was not measured may be off by this factor either way. It is the largest
# error that benchmarks/projection.py found, rounded up.
RANGE_FACTOR = 1.6


@dataclass(frozen=True)
class Projected(Result):
    """One kernel's calls, as they would run on the target."""

    kernel: Public[Kernel]
    projected_us: Public[float]
    basis: Public[Basis]
    measured_in: Run | None = None
    unconverted_us: float | None = None  # if its new precision should gain nothing

    @property
    def low_us(self) -> float:
        """The low end of its range."""
        return self.projected_us / (1 if self.basis == "measured" else RANGE_FACTOR)

    @property
    def high_us(self) -> float:
        """The high end of its range."""
        slowest_us = max(self.projected_us, self.unconverted_us or 0)
        return slowest_us * (1 if self.basis == "measured" else RANGE_FACTOR)


@dataclass(frozen=True)
class Projection(Result):
    """A run's kernel time on a target, with a range."""

    run: Public[Run]
    hardware: Public[str]
    precision: Public[Mapping[str, str]]
    kernels: Public[tuple[Projected, ...]]
    notes: tuple[str, ...] = ()

    @property
    def projected_us(self) -> Public[float]:
        return math.fsum(row.projected_us for row in self.kernels)

    @property
    def low_us(self) -> Public[float]:
        return math.fsum(row.low_us for row in self.kernels)

    @property
    def high_us(self) -> Public[float]:
        return math.fsum(row.high_us for row in self.kernels)

    @property
    def unprojected_pct(self) -> Public[float | None]:
        """The share of today's kernel time that was carried over unchanged."""
        return self.share_of("unchanged")

    def to_frame(self) -> "pd.DataFrame":
        """A row for each kernel."""
        return frame_of(self.kernels, Projected)

    def share_of(self, basis: Basis) -> float | None:
        """The share of today's kernel time that is projected on this basis."""
        rows = (row for row in self.kernels if row.basis == basis)
        return share(
            math.fsum(row.kernel.total_us for row in rows), self.run.kernel_time_us
        )

    @property
    def warnings(self) -> Public[list[str]]:
        return [*self._doubts(), *self.notes]

    def _doubts(self) -> Iterator[str]:
        if (self.unprojected_pct or 0) > 20:
            yield (
                f"{percent(self.unprojected_pct)} of the time could not be projected, "
                "and is carried over as it is. The range may be too narrow."
            )
        timeline = self.run.timeline
        if timeline and timeline.compute_us < 0.8 * timeline.total_us:
            rest = share(timeline.total_us - timeline.compute_us, timeline.total_us)
            yield (
                f"This is kernel time. {percent(rest)} of the run's wall time is "
                "idling, copies and communication, which will not follow it."
            )
        if self.precision:
            yield (
                "No back-test covers a change of precision, and the casts and scaling "
                "that it needs are not counted. The range allows for no gain at all."
            )


def project(
    source: RunAnalysis,
    target: Profile,
    measured: Sequence[RunAnalysis],
    precision: Mapping[str, str],
    aliases: Aliases,
) -> Projection:
    """Projects each kernel. `measured` are runs on the target, in order of trust."""
    check_precisions(precision, source, target)
    comparisons = [compare(source, analysis, aliases) for analysis in measured]
    twins = _measurements(comparisons)
    products: dict[Hashable, _Twin] = {}
    for analysis in measured:
        for kernel in analysis.kernels:
            if kernel.gemm:
                products.setdefault(_product(kernel.work), _Twin(analysis.run, kernel))

    def projected(kernel: Kernel) -> Projected:
        twin = twins.get(kernel.id) or products.get(_product(kernel.work))
        row = (
            _measured(kernel, twin) if twin else _scaled(kernel, source.profile, target)
        )
        work = converted(kernel, precision)
        if work == kernel.work:
            return row
        if work and (twin := products.get(_product(work))):
            return _measured(kernel, twin)
        ratio = work and _roof_ratio(kernel.work, target, work, target)
        if not ratio or not _follows_its_roof(kernel):
            # What was measured, if anything, is the old precision.
            return Projected(kernel, row.projected_us, "unchanged")
        return Projected(
            kernel,
            row.projected_us * ratio,
            "roofline",
            unconverted_us=row.projected_us,
        )

    rows = tuple(map(projected, source.kernels))
    notes = *_only_on_the_target(comparisons), *source.warnings
    return Projection(source.run, target.name, precision, rows, notes)


class _Twin(NamedTuple):
    """The same work, as it ran on the target."""

    run: Run
    kernel: Kernel


def _product(work: Work) -> Hashable:
    return work.gemm, work.compute_spec


def _measurements(comparisons: Sequence[Comparison]) -> dict[str, _Twin]:
    """By a kernel's id, the same work in the first of the runs that has it."""
    found: dict[str, _Twin] = {}
    for comparison in comparisons:
        # Between unlike workloads, a name or a shape alone proves no equal work.
        is_same_workload = _is_same_workload(comparison)
        for pair in comparison.pairs:
            is_twin = pair.same_work and "work_changed" not in pair.notes
            if is_twin and (is_same_workload or _has_equal_work(pair)):
                ours, theirs = pair.sides
                found.setdefault(ours.id, _Twin(comparison.candidate, theirs))
    return found


def _is_same_workload(comparison: Comparison) -> bool:
    """Any two models share the names of their ops, so most must share more."""
    source = comparison.before.run
    shaped = (
        pair.sides[0]
        for pair in comparison.pairs
        if pair.same_work and all(kernel.input_dims for kernel in pair.sides)
    )
    return comparison.overlap.same_workload and (
        source.model == comparison.candidate.model
        or time_of(shaped) > source.kernel_time_us / 2
    )


def _has_equal_work(pair: Pair) -> bool:
    return pair.kernel.modelled and not work_differs(*pair.sides)


def _only_on_the_target(comparisons: Sequence[Comparison]) -> Iterator[str]:
    """A warning if the workload's own run there has kernels that the source lacks."""
    own = next(filter(_is_same_workload, comparisons), None)
    if own and own.overlap.is_subset and own.overlap.has_more == "candidate":
        spent = duration(time_of(own.overlap.surplus))
        yield (
            f"{own.candidate.name} also spends {spent} in kernels that this run does "
            "not have. They are not counted."
        )


def _measured(kernel: Kernel, twin: _Twin) -> Projected:
    return Projected(kernel, kernel.calls * twin.kernel.mean_us, "measured", twin.run)


def _scaled(kernel: Kernel, source: Profile, target: Profile) -> Projected:
    """The kernel keeps its efficiency, under the target's roof."""
    ratio = _roof_ratio(kernel.work, source, kernel.work, target)
    if ratio is not None and _follows_its_roof(kernel):
        return Projected(kernel, kernel.total_us * ratio, "roofline")
    # What hides behind its launch here may be too much for a slower device.
    least_us = kernel.calls * (roof_us(kernel.work, target) or 0)
    if least_us > kernel.total_us:
        return Projected(kernel, least_us, "roofline")
    return Projected(kernel, kernel.total_us, "unchanged")


def _follows_its_roof(kernel: Kernel) -> bool:
    return kernel.limiter not in ("launch", "transfer")


def _roof_ratio(old: Work, here: Profile, new: Work, there: Profile) -> float | None:
    """The new time on the roof over the old, both under one kind of ceiling."""
    ours, theirs = here.ceiling(old.compute_spec), there.ceiling(new.compute_spec)
    if ours and theirs and ours.kind != theirs.kind:
        here, there = _data_sheet(here), _data_sheet(there)
    old_us, new_us = roof_us(old, here), roof_us(new, there)
    return new_us / old_us if old_us and new_us else None


def _data_sheet(profile: Profile) -> Profile:
    only_measured = profile.measured.keys() - profile.theoretical.keys()
    return replace(
        profile, measured={spec: profile.measured[spec] for spec in only_measured}
    )
