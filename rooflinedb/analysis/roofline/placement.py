"""Places a measurement under its roof. docs/roofline.md states these rules."""

import math
from itertools import compress
from typing import Any

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.records import Ceiling, Measurement, Profile

# How near the ridge, as a ratio of intensities, a kernel counts as balanced.
BALANCED = (0.9, 1.1)
# FLOPs / µs / MEGA is TFLOP/s, and bytes / µs / MEGA is TB/s.
MEGA = 1e6

_NO_METRICS: dict[str, Any] = dict.fromkeys(Kernel.__annotations__)
_READERS_FLAGS = ("spec_inferred", "work_corrected")

Metrics = dict[str, Any]


def place(measured: Measurement, profile: Profile) -> Kernel:
    """Derives every metric afresh, so a Kernel may be placed under another roof."""
    values = vars(measured) | _NO_METRICS
    mean_us = measured.mean_us
    values["tflops"] = _rate(measured.tflops, measured.flops, mean_us)
    values["tb_per_s"] = _rate(measured.tb_per_s, measured.bytes, mean_us)
    if measured.flops is not None and measured.bytes:
        values["intensity"] = measured.flops / measured.bytes

    ceiling = profile.ceiling(measured.compute_spec) if measured.flops else None
    if ceiling:
        values["ceiling_kind"] = ceiling.kind
        values["ai_ridge_maf"] = ceiling.ai_ridge_maf
        values["ai_ridge_mtf"] = ceiling.ai_ridge_mtf
    if (fastest_us := roof_us(measured, profile)) is not None:
        values |= _bound(measured, ceiling)
        values |= _distance(measured, values, ceiling, profile.bandwidth)
        values["headroom_us"] = max(measured.total_us - measured.calls * fastest_us, 0)
        values["limiting_level"] = _limiting_level(measured, ceiling, profile)
    values["flags"] = _flags(measured, ceiling, values["efficiency_pct"])
    return Kernel.of(values)


def roof_us(measured: Measurement, profile: Profile) -> float | None:
    """How long one call would take on the roof; None where no roof is known."""
    flops, moved = measured.flops, measured.bytes
    if flops is None or moved is None or not (flops or moved):
        return None
    memory_us = moved / profile.bandwidth / MEGA
    if ceiling := profile.ceiling(measured.compute_spec):
        return max(memory_us, flops / ceiling.rate / MEGA)
    # Left of every ridge, the missing ceiling could not have mattered.
    return memory_us if flops < moved * profile.lowest_ridge else None


def _rate(reported: float | None, work: float | None, mean_us: float) -> float | None:
    if work is None or not mean_us:
        return None
    return reported or work / mean_us / MEGA


def _bound(measured: Measurement, ceiling: Ceiling | None) -> Metrics:
    if not (ceiling and measured.flops):
        return {"bound_type": "memory", "bottleneck": "memory"}
    if not measured.bytes:
        return {"bound_type": "compute", "bottleneck": "compute"}
    # Rounded, or a kernel exactly on a threshold would fall to either side of it.
    ratio = round(measured.flops / measured.bytes / ceiling.ai_ridge_maf, 12)
    bound = "compute" if ratio >= 1 else "memory"
    balanced = BALANCED[0] <= ratio <= BALANCED[1]
    return {"bound_type": bound, "bottleneck": "balanced" if balanced else bound}


def _distance(
    measured: Measurement, rates: Metrics, ceiling: Ceiling | None, bandwidth: float
) -> Metrics:
    slope = math.inf if rates["intensity"] is None else rates["intensity"] * bandwidth
    reference = min(slope, ceiling.rate) if ceiling else slope
    peak = ceiling.theoretical if ceiling else slope
    tflops = rates["tflops"]
    if tflops is None:
        return {"reference_roofline": reference}
    if measured.flops:
        efficiency = 100 * tflops / reference
        of_peak = 100 * tflops / min(slope, peak) if peak else None
    else:
        efficiency = of_peak = 100 * rates["tb_per_s"] / bandwidth
    return {
        "reference_roofline": reference,
        "bound_distance": reference - tflops,
        "bound_distance_pct": 100 - efficiency,
        "efficiency_pct": efficiency,
        "efficiency_mtf_pct": of_peak,
    }


def _limiting_level(
    measured: Measurement, ceiling: Ceiling | None, profile: Profile
) -> str | None:
    """Of the memory levels and the arithmetic, the one that needs the most time."""
    if not profile.cache_bandwidth:
        return None
    traffic = {"l2": measured.l2_bytes, "l1": measured.l1_bytes}
    needs = {
        level: moved / profile.cache_bandwidth[level]
        for level, moved in traffic.items()
        if moved is not None and level in profile.cache_bandwidth
    }
    if not needs:
        return None
    needs["hbm"] = (measured.bytes or 0) / profile.bandwidth
    if ceiling and measured.flops:
        needs["compute"] = measured.flops / ceiling.rate
    return max(needs, key=needs.__getitem__)


def _flags(
    measured: Measurement, ceiling: Ceiling | None, efficiency: float | None
) -> tuple[str, ...]:
    doubts = {
        "above_roof": efficiency is not None and efficiency > 100 + 1e-9,
        "no_ceiling": measured.flops and not ceiling,
        "unmodelled": measured.flops is None,
        "no_bytes": measured.flops is not None and measured.bytes is None,
        "outlier_calls": _has_outliers(measured),
    }
    kept = filter(_READERS_FLAGS.__contains__, measured.flags)
    return (*compress(doubts, doubts.values()), *kept)


def _has_outliers(measured: Measurement) -> bool:
    if measured.calls == 2 and measured.min_us and measured.max_us:
        return measured.max_us > 10 * measured.min_us  # two calls' median is their mean
    return bool(measured.median_us and measured.mean_us > 1.5 * measured.median_us)
