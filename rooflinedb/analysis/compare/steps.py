"""How much work one run covers beside another. Comparison and detection both ask."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from math import log
from statistics import median


def step_ratio(
    steps: tuple[int | None, int | None],
    call_ratios: Sequence[float],
    times_us: Sequence[float],
) -> float | None:
    """The later run's profiled steps over the earlier run's; None if nothing tells.

    Where either run's `steps` are unknown, the kernels that both have tell: for each,
    its later calls over its earlier calls, and its time in both runs together. Most
    kernels and most of the time must agree, so that neither one heavy kernel nor a
    crowd of light ones can pass for more steps.
    """
    before, after = steps
    if before and after:
        return after / before
    if not call_ratios:
        return None
    ratios, times = zip(*sorted(zip(call_ratios, times_us, strict=True)), strict=True)
    by_kernels = _weighted_median(ratios, [1] * len(ratios))
    by_time = _weighted_median(ratios, times) if any(times) else by_kernels
    factor = _nearest_to_one(by_kernels, by_time)
    # Where calls vary from run to run, their median strays from 1 by chance.
    scatter = median(abs(log(ratio / factor)) for ratio in ratios)
    return factor if abs(log(factor)) > 2 * scatter else 1.0


def _weighted_median(ratios: Sequence[float], weights: Sequence[float]) -> float:
    """Of sorted ratios. Where the middle falls between two, it claims the least."""
    sums = list(accumulate(weights))
    low = ratios[bisect_left(sums, sums[-1] * 0.4999)]
    high = ratios[bisect_left(sums, sums[-1] * 0.5001)]
    return _nearest_to_one(low, high)


def _nearest_to_one(a: float, b: float) -> float:
    """The value from `a` to `b` that is nearest to 1."""
    low, high = sorted((a, b))
    return min(max(low, 1), high)
