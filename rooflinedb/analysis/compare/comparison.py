"""Two runs side by side: how much changed, and which parts explain it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from rooflinedb.analysis.compare.fairness import call_ratio, on_equal_terms
from rooflinedb.analysis.compare.matching import match
from rooflinedb.analysis.compare.pairs import Judge, Pair
from rooflinedb.analysis.compare.wrappers import pooled_like
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.opmodels.names import Aliases
from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline.summary import share, time_of
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.defaults import COMPARE_MIN_CHANGE_PCT
from rooflinedb.formatting import percent
from rooflinedb.records import Public, Result, Run, to_frame
from rooflinedb.text import listing

if TYPE_CHECKING:
    import pandas as pd

# With less of the time matched, the runs are taken for different workloads.
SAME_WORKLOAD_PCT = 50


@dataclass(frozen=True)
class Part(Result):
    """One share of the time on both sides: a category, a collective, idling."""

    name: Public[str]
    baseline_us: Public[float]
    candidate_us: Public[float]
    call_ratio: float

    @property
    def delta_us(self) -> Public[float]:
        return self.candidate_us - self.baseline_us

    @property
    def equal_work_delta_us(self) -> Public[float]:
        return self.candidate_us / self.call_ratio - self.baseline_us


@dataclass(frozen=True)
class Comparison(Result):
    before: RunAnalysis
    after: RunAnalysis
    pairs: tuple[Pair, ...]
    call_ratio: Public[float | None]
    kernels: Public[
        tuple[Pair, ...]
    ]  # the pairs that a filter left; totals are over all

    @property
    def candidate(self) -> Public[Run]:
        return self.after.run

    @property
    def across_devices(self) -> bool:
        return self.before.run.hardware != self.after.run.hardware

    @property
    def same_workload(self) -> bool:
        return self.matched_time_pct >= SAME_WORKLOAD_PCT

    @property
    def unequal_work(self) -> bool:
        """The same workload, profiled for another number of steps."""
        return self.same_workload and not math.isclose(
            self.call_ratio or 1, 1, rel_tol=0.01
        )

    def effect_us(self, part: Pair | Part) -> float:
        """The change that matters: for equal work, where the work is unequal."""
        return part.equal_work_delta_us if self.unequal_work else part.delta_us

    @cached_property
    def whole(self) -> Part:
        times = self.before.run.kernel_time_us, self.after.run.kernel_time_us
        return self._part("kernel time", *times)

    @property
    def delta_us(self) -> Public[float]:
        return self.whole.delta_us

    @property
    def delta_pct(self) -> Public[float | None]:
        return share(self.delta_us, self.whole.baseline_us)

    @property
    def equal_work_delta_pct(self) -> Public[float | None]:
        if self.call_ratio is None:
            return None
        return share(self.whole.equal_work_delta_us, self.whole.baseline_us)

    @cached_property
    def baseline_matched_pct(self) -> Public[float]:
        return _matched_pct(
            [(p.baseline, p.same_work) for p in self.pairs if p.baseline]
        )

    @cached_property
    def candidate_matched_pct(self) -> Public[float]:
        return _matched_pct(
            [(p.candidate, p.same_work) for p in self.pairs if p.candidate]
        )

    @property
    def matched_time_pct(self) -> Public[float]:
        return min(self.baseline_matched_pct, self.candidate_matched_pct)

    @cached_property
    def speed_effect_us(self) -> Public[float]:
        return math.fsum(pair.speed_effect_us or 0 for pair in self.pairs)

    @cached_property
    def calls_effect_us(self) -> Public[float]:
        return math.fsum(pair.calls_effect_us or 0 for pair in self.pairs)

    @property
    def speedup(self) -> Public[float | None]:
        """Measured over the same pairs and calls as `predicted_speedup`."""
        return self._speedups[0]

    @property
    def predicted_speedup(self) -> Public[float | None]:
        """What the rooflines give if each kernel kept the baseline's efficiency."""
        return self._speedups[1]

    @cached_property
    def _speedups(self) -> tuple[float | None, float | None]:
        rated = [
            (pair.baseline.total_us, pair.speedup, pair.predicted_speedup)
            for pair in self.pairs
            if pair.baseline and pair.speedup and pair.predicted_speedup
        ]
        if not rated:
            return None, None
        before_us = sum(us for us, _, _ in rated)
        return (
            before_us / sum(us / measured for us, measured, _ in rated),
            before_us / sum(us / predicted for us, _, predicted in rated),
        )

    @cached_property
    def timeline(self) -> Public[list[Part]]:
        a, b = self.before.run.timeline, self.after.run.timeline
        return (
            [self._part(n, a.parts[n], b.parts[n]) for n in a.parts] if a and b else []
        )

    @property
    def wall(self) -> Public[Part | None]:
        a, b = self.before.run.timeline, self.after.run.timeline
        return self._part("wall time", a.total_us, b.total_us) if a and b else None

    @cached_property
    def categories(self) -> Public[list[Part]]:
        return self._largest_first(
            self._part(
                name,
                time_of(pair.baseline for pair in pairs if pair.baseline),
                time_of(pair.candidate for pair in pairs if pair.candidate),
            )
            for name, pairs in grouped(self.pairs, lambda pair: pair.category).items()
        )

    @cached_property
    def collectives(self) -> Public[list[Part]]:
        if self._collectives_unknown():
            return []
        a, b = (
            grouped(s.collectives, lambda c: c.label) for s in (self.before, self.after)
        )
        return self._largest_first(
            self._part(name, time_of(a.get(name, [])), time_of(b.get(name, [])))
            for name in a.keys() | b.keys()
        )

    @cached_property
    def warnings(self) -> Public[list[str]]:
        sides = {"Baseline": self.before, "Candidate": self.after}
        shared = [w for w in self.before.warnings if w in self.after.warnings]
        return [
            *self._caveats(),
            *(f"Both runs: {warning}" for warning in shared),
            *(
                f"{n}: {w}"
                for n, side in sides.items()
                for w in side.warnings
                if w not in shared
            ),
        ]

    def to_frame(self) -> "pd.DataFrame":
        return to_frame(self.kernels)

    def _part(self, name: str, baseline_us: float, candidate_us: float) -> Part:
        return Part(name, baseline_us, candidate_us, self.call_ratio or 1)

    def _largest_first(self, parts: Iterator[Part]) -> list[Part]:
        return sorted(parts, key=lambda part: (-abs(self.effect_us(part)), part.name))

    def _collectives_unknown(self) -> bool:
        """A side that communicated but lists no collectives did not spend zero."""
        return any(
            not side.collectives
            and (not side.run.timeline or side.run.timeline.communication_us)
            for side in (self.before, self.after)
        )

    def _caveats(self) -> Iterator[str]:
        a, b = self.before, self.after
        if not self.same_workload:
            yield (
                "These look like different workloads: "
                f"{percent(self.matched_time_pct)} of the time is in kernels that do "
                "the same work. Shares, bounds and efficiency can be compared; the "
                "totals are no speed-up or slowdown."
            )
        if self.unequal_work:
            yield (
                "The runs cover different amounts of work: the candidate makes "
                f"{self.call_ratio:.3g}× the baseline's calls."
            )
        if not (a.run.kernel_time_us and b.run.kernel_time_us):
            yield "A run has no kernel time, so there is no relative change to give."
        if (
            a.run.modelled_time_us
            and b.run.modelled_time_us
            and a.run.bytes_kind != b.run.bytes_kind
        ):
            yield (
                f"The bytes differ in kind: {a.run.bytes_kind} in the baseline, "
                f"{b.run.bytes_kind} in the candidate. Times are comparable; "
                "intensity, bound and efficiency are not."
            )
        if a.profile.bandwidth_kind != b.profile.bandwidth_kind or any(
            {k.ceiling_kind for k in pair.sides} == {"theoretical", "measured"}
            for pair in self.pairs
            if len({k.compute_spec for k in pair.sides}) == 1
        ):
            yield (
                "One side has measured ceilings where the other has only data-sheet "
                "figures, which flatters its efficiency."
            )
        if (a.collectives or b.collectives) and self._collectives_unknown():
            yield "Only one report lists its collectives, so they are not compared."
        if moved := _changed_ceilings(a, b):
            yield (
                f"The runs were stored with different ceilings for {listing(moved)}. "
                "That moves efficiency and bounds, and is no change in speed."
            )


@dataclass(frozen=True)
class Comparisons(Result):
    """Each candidate against one baseline."""

    baseline: Public[Run]
    comparisons: Public[tuple[Comparison, ...]]


def compare(
    before: RunAnalysis,
    after: RunAnalysis,
    aliases: Aliases,
    min_change_pct: float = COMPARE_MIN_CHANGE_PCT,
) -> Comparison:
    if before.run.hardware != after.run.hardware:
        before, after = on_equal_terms(before, after), on_equal_terms(after, before)
    before, after = pooled_like(before, after), pooled_like(after, before)
    matches = match(before.kernels, after.kernels, aliases)
    ratio = call_ratio(before.run, after.run, matches)
    judge = Judge(before, after, ratio or 1, min_change_pct)
    unordered = Comparison(before, after, tuple(map(judge.pair, matches)), ratio, ())
    pairs = sorted(
        unordered.pairs,
        key=lambda p: (
            -round(abs(unordered.effect_us(p)), 6),
            -p.kernel.total_us,
            p.kernel.id,
        ),
    )
    return replace(unordered, pairs=tuple(pairs), kernels=tuple(pairs))


def _matched_pct(kernels: Sequence[tuple[Kernel, bool]]) -> float:
    whole_us = time_of(kernel for kernel, _ in kernels)
    if not whole_us:
        return 100 * sum(matched for _, matched in kernels) / len(kernels)
    return 100 * time_of(kernel for kernel, matched in kernels if matched) / whole_us


def _changed_ceilings(a: RunAnalysis, b: RunAnalysis) -> list[str]:
    """Measured ceilings vary a little from day to day, which is not worth a word."""
    if a.run.hardware != b.run.hardware:
        return []
    figures = {"bandwidth": (a.profile.bandwidth, b.profile.bandwidth)}
    for ours in a.ceilings:
        if theirs := b.profile.ceiling(ours.compute_spec):
            figures[ours.compute_spec] = ours.rate, theirs.rate
    return [
        name for name, (x, y) in figures.items() if not math.isclose(x, y, rel_tol=0.02)
    ]
