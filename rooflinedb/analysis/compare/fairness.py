"""What makes a comparison fair: one kind of ceiling, and one amount of work."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from rooflinedb.analysis.compare.matching import Match
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.records import Profile


def on_equal_terms(side: RunAnalysis, other: RunAnalysis) -> RunAnalysis:
    """Falls back to the data sheet wherever the other device has nothing else."""

    def stays(spec: str, profile: Profile) -> bool:
        theirs = other.profile.ceiling(spec)
        return (
            not theirs or theirs.kind == "measured" or spec not in profile.theoretical
        )

    profile = side.profile
    measured = {s: rate for s, rate in profile.measured.items() if stays(s, profile)}
    return (
        side
        if measured == profile.measured
        else side.under(replace(profile, measured=measured))
    )


def call_ratio(matches: Sequence[Match[Kernel]]) -> float | None:
    """The median by kernels or the median by time, whichever claims less.

    Neither one heavy kernel nor a crowd of tiny ones can pass for more profiled steps.
    """
    pairs = sorted(
        (b.calls / a.calls, a.total_us + b.total_us) for a, b, _ in matches if a and b
    )
    if not pairs:
        return None
    ratios, times = zip(*pairs, strict=True)
    by_kernels = _middle(ratios, [1] * len(ratios))
    by_time = _middle(ratios, times) if any(times) else by_kernels
    return sorted((1, by_kernels, by_time))[1]


def _middle(ratios: Sequence[float], weights: Sequence[float]) -> float:
    """The weighted median of sorted ratios; between two, what is nearest to 1."""
    sums = list(accumulate(weights))
    low, high = (
        ratios[bisect_left(sums, sums[-1] * half)] for half in (0.4999, 0.5001)
    )
    return min(max(1, low), high)
