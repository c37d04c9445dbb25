"""Places a kernel under its roof. docs/roofline.md states these rules."""

import math

from msgspec.structs import replace

from rooflinedb.analysis.opmodels.work import work_of_whole_op
from rooflinedb.records import (
    MATRIX_FAMILIES,
    Bound,
    Ceiling,
    Limiter,
    Observation,
    Placement,
    Profile,
    Timing,
    Work,
)

# How near the ridge, as a ratio of intensities, a kernel counts as balanced.
BALANCED = (0.9, 1.1)
# Up to this multiple of the shortest kernel, a call runs near that floor.
NEAR_FLOOR = 2
# FLOPs / µs / MEGA is TFLOP/s, and bytes / µs / MEGA is TB/s.
MEGA = 1e6


def place(observed: Observation, work: Work, profile: Profile) -> Placement:
    """Every metric of one kernel on one device."""
    timing, reported = observed.timing, observed.reported
    tflops = _rate(work.flops, timing, reported.flops, reported.tflops)
    tb_per_s = _rate(work.bytes, timing, reported.bytes, reported.tb_per_s)
    intensity = (
        work.flops / work.bytes if work.flops is not None and work.bytes else None
    )
    ceiling = profile.ceiling(work.compute_spec) if work.flops else None

    placement, headroom_us, limiting_level = Placement(), None, None
    if (fastest_us := roof_us(work, profile)) is not None:
        # Work that moves no bytes lies infinitely far to the right.
        x = math.inf if intensity is None else intensity
        placement = locate(x, tflops, ceiling, profile.bandwidth)
        if not work.flops and tb_per_s is not None:
            placement = _against_bandwidth(placement, tb_per_s, profile.bandwidth)
        headroom_us = max(timing.total_us - timing.calls * fastest_us, 0)
        limiting_level = _limiting_level(observed, work, ceiling, profile)
    elif work.family == "transfer" and intensity is not None:
        placement = Placement(bound_type="memory", bottleneck="memory")
    return replace(
        placement,
        intensity=intensity,
        tflops=tflops,
        tb_per_s=tb_per_s,
        ceiling_kind=ceiling.kind if ceiling else None,
        ai_ridge_maf=ceiling.ai_ridge_maf if ceiling else None,
        ai_ridge_mtf=ceiling.ai_ridge_mtf if ceiling else None,
        limiter=_limiter(observed, work, placement.bound_type, fastest_us, profile),
        headroom_us=headroom_us,
        limiting_level=limiting_level,
        flags=_flags(observed, work, ceiling, placement.efficiency_pct),
    )


def locate(
    intensity: float, tflops: float | None, ceiling: Ceiling | None, bandwidth: float
) -> Placement:
    """The bound of a point on the chart, and its distance from the roof.

    Without a ceiling, only the bandwidth applies.
    """
    slope = intensity * bandwidth
    reference = min(slope, ceiling.rate) if ceiling else slope
    peak = ceiling.theoretical if ceiling else slope
    # Rounded, or a kernel exactly on a threshold would fall to either side of it.
    ratio = round(intensity / ceiling.ai_ridge_maf, 12) if ceiling else 0
    bound: Bound = "compute" if ratio >= 1 else "memory"
    efficiency = of_peak = None
    if tflops is not None and reference:
        efficiency = 100 * tflops / reference
        of_peak = 100 * tflops / min(slope, peak) if peak else None
    return Placement(
        intensity=intensity,
        tflops=tflops,
        bound_type=bound,
        bottleneck="balanced" if BALANCED[0] <= ratio <= BALANCED[1] else bound,
        reference_roofline=reference,
        bound_distance=None if tflops is None else reference - tflops,
        bound_distance_pct=None if efficiency is None else 100 - efficiency,
        efficiency_pct=efficiency,
        efficiency_mtf_pct=of_peak,
    )


def roof_us(work: Work, profile: Profile) -> float | None:
    """How long one call would take on the roof; None where no roof is known."""
    flops, moved = work.flops, work.bytes
    if flops is None or moved is None or not (flops or moved):
        return None
    if work.family in ("transfer", "integer"):
        return None  # the host link or the integer units hold it, and have no roof
    memory_us = moved / profile.bandwidth / MEGA
    if ceiling := profile.ceiling(work.compute_spec):
        return max(memory_us, flops / ceiling.rate / MEGA)
    # Left of every ridge of its unit, the missing ceiling could not have mattered.
    ridge = profile.lowest_ridge_like(work.compute_spec)
    return memory_us if flops < moved * ridge else None


def _limiter(
    observed: Observation,
    work: Work,
    bound: Bound | None,
    fastest_us: float | None,
    profile: Profile,
) -> Limiter | None:
    """What really holds a kernel back, which need not be its roof."""
    if work.family == "transfer":
        return "transfer"
    if profile.shortest_kernel_us:
        timing = observed.timing
        floor_us = profile.shortest_kernel_us * launches(observed)
        median_us = timing.median_us if _calls_are_alike(observed, work) else None
        typical_us = median_us or timing.mean_us
        # Where the work is unknown, it took no longer than the fastest call did.
        needed_us = fastest_us or timing.min_us or typical_us
        if needed_us < floor_us and typical_us <= NEAR_FLOOR * floor_us:
            return "launch"
    if work.family == "integer":
        return "compute"
    if bound is None and work.family and work.family not in MATRIX_FAMILIES:
        return "memory"  # at any size, since its FLOPs per byte are few
    return bound or _bound_of_whole_op(observed, profile)


def _bound_of_whole_op(observed: Observation, profile: Profile) -> Bound | None:
    """One GPU kernel of an op has an unknown share of its work, but its intensity."""
    whole = work_of_whole_op(observed)
    ceiling = profile.ceiling(whole.compute_spec) if whole else None
    if not (whole and whole.bytes and ceiling):
        return None
    intensity = (whole.flops or 0) / whole.bytes
    return locate(intensity, None, ceiling, profile.bandwidth).bound_type


def launches(observed: Observation) -> int:
    """How many GPU kernels a call launches, taking each of its names for one.

    A long list is one of alternatives, for calls that differ in more than arguments.
    """
    count = len(observed.gpu_kernels)
    return count if 1 <= count <= 4 else 1


def _rate(
    amount: float | None,
    timing: Timing,
    reported_amount: float | None,
    reported_rate: float | None,
) -> float | None:
    """The report's own rate, as long as it is a rate of this much work."""
    if amount is None or not timing.total_us:
        return None
    if reported_rate and amount == reported_amount:
        return reported_rate
    return amount / timing.mean_us / MEGA


def _against_bandwidth(
    placement: Placement, tb_per_s: float, bandwidth: float
) -> Placement:
    """Without FLOPs, a kernel's efficiency is its share of the bandwidth."""
    efficiency = 100 * tb_per_s / bandwidth
    return replace(
        placement,
        bound_distance_pct=100 - efficiency,
        efficiency_pct=efficiency,
        efficiency_mtf_pct=efficiency,
    )


def _limiting_level(
    observed: Observation, work: Work, ceiling: Ceiling | None, profile: Profile
) -> str | None:
    """Of the memory levels and the arithmetic, the one that needs the most time."""
    if not profile.cache_bandwidth:
        return None
    traffic = {"l2": observed.reported.l2_bytes, "l1": observed.reported.l1_bytes}
    needs = {
        level: moved / profile.cache_bandwidth[level]
        for level, moved in traffic.items()
        if moved is not None and level in profile.cache_bandwidth
    }
    if not needs:
        return None
    needs["hbm"] = (work.bytes or 0) / profile.bandwidth
    if ceiling and work.flops:
        needs["compute"] = work.flops / ceiling.rate
    return max(needs, key=needs.__getitem__)


def _flags(
    observed: Observation, work: Work, ceiling: Ceiling | None, efficiency: float | None
) -> tuple[str, ...]:
    flags = []
    if efficiency is not None and efficiency > 100 + 1e-9:
        flags.append("above_roof")
    if work.flops and not ceiling:
        flags.append("no_ceiling")
    if work.flops is None:
        flags.append("unmodelled")
    elif work.bytes is None:
        flags.append("no_bytes")
    if _calls_are_alike(observed, work) and _has_outliers(observed.timing):
        flags.append("outlier_calls")
    if _has_unequal_work(observed, work):
        flags.append("mixed_calls")
    return tuple(flags)


def _has_unequal_work(observed: Observation, work: Work) -> bool:
    """For equal work, a mean of rates is never under the rate at the mean time."""
    rate, timing = observed.reported.tflops, observed.timing
    if not (rate and work.flops and work.source == "report"):
        return False
    return rate * MEGA * timing.mean_us < 0.9 * work.flops


def _calls_are_alike(observed: Observation, work: Work) -> bool:
    """Under a bare name, long calls are as likely to have been larger ones."""
    return bool(observed.arguments.input_dims or work.source)


def _has_outliers(timing: Timing) -> bool:
    if timing.calls == 2 and timing.min_us and timing.max_us:
        return timing.max_us > 10 * timing.min_us  # two calls' median is their mean
    return bool(timing.median_us and timing.mean_us > 1.5 * timing.median_us)
