"""How much of their work two runs share, which decides what can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from rooflinedb.analysis.compare.pairs import Pair
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.roofline.summary import time_of

# With less of the time matched, the runs are taken for different workloads.
SAME_WORKLOAD_PCT = 50
# One run is a subset of another if this much of its time is matched, and less than
# that much of the other's.
_SUBSET_PCT, _SUPERSET_PCT = 99, 98


@dataclass(frozen=True)
class Overlap:
    """The shares of each run's time in pairs that do the same work."""

    pairs: Sequence[Pair]

    @cached_property
    def baseline_pct(self) -> float:
        """The baseline's share."""
        return _matched_pct(
            [(p.baseline, p.same_work) for p in self.pairs if p.baseline]
        )

    @cached_property
    def candidate_pct(self) -> float:
        """The candidate's share."""
        return _matched_pct(
            [(p.candidate, p.same_work) for p in self.pairs if p.candidate]
        )

    @property
    def smaller_pct(self) -> float:
        """The smaller of the two shares."""
        return min(self.baseline_pct, self.candidate_pct)

    @property
    def same_workload(self) -> bool:
        """Whether enough of the time is matched for the totals to be compared."""
        return self.smaller_pct >= SAME_WORKLOAD_PCT

    @property
    def is_subset(self) -> bool:
        """Whether one run has all of the other's kernels, and some more."""
        less, more = sorted((self.baseline_pct, self.candidate_pct))
        return more >= _SUBSET_PCT and less < _SUPERSET_PCT

    @property
    def has_more(self) -> str:
        """The side with more unmatched time: `baseline` or `candidate`."""
        return "candidate" if self.candidate_pct < self.baseline_pct else "baseline"

    @cached_property
    def surplus(self) -> list[Kernel]:
        """That side's unmatched kernels, the heaviest first."""
        unmatched = (pair for pair in self.pairs if not pair.same_work)
        kernels = filter(None, map(attrgetter(self.has_more), unmatched))
        return sorted(kernels, key=lambda kernel: -kernel.total_us)


def _matched_pct(kernels: Sequence[tuple[Kernel, bool]]) -> float:
    whole_us = time_of(kernel for kernel, _ in kernels)
    if not whole_us:
        return 100 * sum(matched for _, matched in kernels) / len(kernels)
    return 100 * time_of(kernel for kernel, matched in kernels if matched) / whole_us
