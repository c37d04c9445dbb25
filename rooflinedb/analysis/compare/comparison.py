"""Two runs side by side: how much changed, and which parts explain it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from statistics import geometric_mean
from typing import TYPE_CHECKING

from rooflinedb.analysis.compare.detail import at_common_detail
from rooflinedb.analysis.compare.fairness import (
    call_ratio,
    collectives_unknown,
    on_equal_terms,
    unlike_terms,
    unlike_work,
)
from rooflinedb.analysis.compare.matching import match
from rooflinedb.analysis.compare.overlap import Overlap
from rooflinedb.analysis.compare.pairs import Judge, Pair
from rooflinedb.analysis.compare.replays import by_gpu_kernels
from rooflinedb.analysis.compare.wrappers import pooled_like
from rooflinedb.analysis.modules import share_in_modules
from rooflinedb.analysis.opmodels.names import Aliases
from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline.summary import share, time_of
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.defaults import COMPARE_MIN_CHANGE_PCT
from rooflinedb.formatting import percent
from rooflinedb.records import Public, Result, Run, frame_of

if TYPE_CHECKING:
    import pandas as pd

# Kernels that add up to less of a timeline's computation leave it unexplained.
_EXPLAINED = 0.9


@dataclass(frozen=True)
class Part(Result):
    """One share of the time on both sides: a category, a collective, idling."""

    name: Public[str]
    baseline_us: Public[float]
    candidate_us: Public[float]
    call_ratio: float

    @property
    def delta_us(self) -> Public[float]:
        """The candidate's time less the baseline's."""
        return self.candidate_us - self.baseline_us

    @property
    def equal_work_delta_us(self) -> Public[float]:
        """The same, had the candidate covered as many steps as the baseline."""
        return self.candidate_us / self.call_ratio - self.baseline_us


@dataclass(frozen=True)
class Comparison(Result):
    """One candidate against its baseline. docs/comparing.md explains the figures."""

    before: RunAnalysis
    after: RunAnalysis
    pairs: tuple[Pair, ...]
    call_ratio: Public[float | None]
    # The pairs that a filter left. Totals are over all pairs.
    kernels: Public[tuple[Pair, ...]]

    @property
    def candidate(self) -> Public[Run]:
        """The candidate's run."""
        return self.after.run

    @property
    def across_devices(self) -> bool:
        """Whether the runs are on different hardware."""
        return self.before.run.hardware != self.after.run.hardware

    @cached_property
    def overlap(self) -> Overlap:
        """How much of their work the runs share."""
        return Overlap(self.pairs)

    @property
    def may_lack_kernels(self) -> bool:
        """Whether it is a subset, and no timeline shows the smaller run to be whole."""
        run = (self.before if self.overlap.has_more == "candidate" else self.after).run
        return self.overlap.is_subset and not (
            run.timeline and _explained(run) >= _EXPLAINED
        )

    @cached_property
    def suite_speedup(self) -> float | None:
        """Between alike suites, whose sums mean nothing: the pairs' geometric mean."""
        if not (self.before.run.suite or self.after.run.suite):
            return None
        speedups = [pair.speedup for pair in self.pairs if pair.speedup]
        fewer = min(len(self.before.kernels), len(self.after.kernels))
        return geometric_mean(speedups) if len(speedups) >= fewer / 2 > 0 else None

    @property
    def suite_delta_pct(self) -> float | None:
        """The same as a change in time."""
        return self.suite_speedup and 100 * (1 / self.suite_speedup - 1)

    @property
    def timelines_disagree(self) -> bool:
        """Whether one timeline has much computation that its kernels do not explain.

        A change in wall time may then be one of bookkeeping, and none of speed.
        """
        less, more = sorted(map(_explained, (self.before.run, self.after.run)))
        return self.wall is not None and less < _EXPLAINED * more

    @property
    def unequal_work(self) -> bool:
        """The same workload, profiled for another number of steps."""
        is_equal = math.isclose(self.call_ratio or 1, 1, rel_tol=0.01)
        return (self.overlap.same_workload or self.overlap.is_subset) and not is_equal

    def effect_us(self, part: Pair | Part) -> float:
        """The change that matters: for equal work, where the work is unequal."""
        return part.equal_work_delta_us if self.unequal_work else part.delta_us

    @cached_property
    def whole(self) -> Part:
        """The time of all kernels."""
        times = self.before.run.kernel_time_us, self.after.run.kernel_time_us
        return self._part("kernel time", *times)

    @cached_property
    def shared(self) -> Part:
        """The time of the kernels that do the same work in both runs."""
        return self._sum("shared kernels", [p for p in self.pairs if p.same_work])

    @property
    def delta_us(self) -> Public[float]:
        """The change in kernel time."""
        return self.whole.delta_us

    @property
    def delta_pct(self) -> Public[float | None]:
        """The change in kernel time, as a share of the baseline's."""
        return share(self.delta_us, self.whole.baseline_us)

    @property
    def equal_work_delta_pct(self) -> Public[float | None]:
        """`delta_pct`, had both runs covered as many steps."""
        if self.call_ratio is None:
            return None
        return share(self.whole.equal_work_delta_us, self.whole.baseline_us)

    @property
    def baseline_matched_pct(self) -> Public[float]:
        """The share of the baseline's time in pairs that do the same work."""
        return self.overlap.baseline_pct

    @property
    def candidate_matched_pct(self) -> Public[float]:
        """The share of the candidate's time in pairs that do the same work."""
        return self.overlap.candidate_pct

    @property
    def matched_time_pct(self) -> Public[float]:
        """The smaller of the two matched shares."""
        return self.overlap.smaller_pct

    @cached_property
    def speed_effect_us(self) -> Public[float]:
        """The part of the change that is due to time per call."""
        return math.fsum(pair.speed_effect_us or 0 for pair in self.pairs)

    @cached_property
    def calls_effect_us(self) -> Public[float]:
        """The part of the change that is due to the number of calls."""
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
        """The parts of wall time, where both runs have a timeline."""
        a, b = self.before.run.timeline, self.after.run.timeline
        return (
            [self._part(n, a.parts[n], b.parts[n]) for n in a.parts] if a and b else []
        )

    @property
    def wall(self) -> Public[Part | None]:
        """Wall time, where both runs have a timeline."""
        a, b = self.before.run.timeline, self.after.run.timeline
        return self._part("wall time", a.total_us, b.total_us) if a and b else None

    @cached_property
    def categories(self) -> Public[list[Part]]:
        """Kernel time by category, the largest change first."""
        by_category = grouped(self.pairs, attrgetter("category"))
        return self._largest_first(self._sum(*each) for each in by_category.items())

    @cached_property
    def modules(self) -> Public[list[Part]]:
        """By path, each with the modules inside it. Both runs must have call stacks."""
        less, more = sorted(
            share_in_modules(side.kernels) for side in (self.before, self.after)
        )
        if less < more / 2:  # as when a graph replay hides them: unknown, and not zero
            return []
        before, after = (
            {"/".join(module.path): module.time_us for module in side.modules}
            for side in (self.before, self.after)
        )
        return self._parts_of(before, after)

    @cached_property
    def phases(self) -> Public[list[Part]]:
        """Forward, backward and optimizer, where both runs tell them apart."""
        return self._parts_of(self.before.phases, self.after.phases)

    @cached_property
    def collectives(self) -> Public[list[Part]]:
        """Each collective and message size, the largest change first."""
        if collectives_unknown(self.before, self.after):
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
        """Doubts about the comparison, and then those about either run."""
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
        """A row for each listed pair."""
        return frame_of(self.kernels, Pair)

    def _part(self, name: str, baseline_us: float, candidate_us: float) -> Part:
        return Part(name, baseline_us, candidate_us, self.call_ratio or 1)

    def _sum(self, name: str, pairs: Sequence[Pair]) -> Part:
        before_us = time_of(pair.baseline for pair in pairs if pair.baseline)
        after_us = time_of(pair.candidate for pair in pairs if pair.candidate)
        return self._part(name, before_us, after_us)

    def _parts_of(
        self, before: dict[str, float], after: dict[str, float]
    ) -> list[Part]:
        names = before.keys() | after.keys() if before and after else ()
        return self._largest_first(
            self._part(name, before.get(name, 0), after.get(name, 0)) for name in names
        )

    def _largest_first(self, parts: Iterator[Part]) -> list[Part]:
        return sorted(parts, key=lambda part: (-abs(self.effect_us(part)), part.name))

    def _caveats(self) -> Iterator[str]:
        if self.overlap.is_subset and not self.overlap.same_workload:
            yield (
                "One run has only a part of the other's kernels. The shared ones can "
                "be compared; the totals are no speed-up or slowdown."
            )
        elif not (self.overlap.same_workload or self.suite_speedup):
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
        if self.overlap.same_workload:
            yield from unlike_work(self.pairs, self.call_ratio or 1)
        yield from unlike_terms(self.before, self.after, self.pairs)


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
    """Matches the kernels of two runs, and judges each pair."""
    if before.run.hardware != after.run.hardware:
        before, after = on_equal_terms(before, after), on_equal_terms(after, before)
    before, after = pooled_like(before, after), pooled_like(after, before)
    matches = match(before.kernels, after.kernels, aliases)
    profiles = before.profile, after.profile
    matches = by_gpu_kernels(at_common_detail(matches, profiles, aliases), profiles)
    ratio = call_ratio(before.run, after.run, matches)
    judge = Judge(before, after, ratio or 1, min_change_pct)
    unordered = Comparison(before, after, tuple(map(judge.pair, matches)), ratio, ())

    def largest_first(pair: Pair) -> tuple[float, float, str]:
        effect_us = round(abs(unordered.effect_us(pair)), 6)
        return -effect_us, -pair.kernel.total_us, pair.kernel.id

    pairs = sorted(unordered.pairs, key=largest_first)
    return replace(unordered, pairs=tuple(pairs), kernels=tuple(pairs))


def _explained(run: Run) -> float:
    """The share of a timeline's computation that the run's kernels add up to."""
    compute_us = run.timeline.compute_us if run.timeline else 0
    return min(run.kernel_time_us / compute_us, 1) if compute_us else 1
