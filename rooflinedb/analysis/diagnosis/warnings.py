"""Doubts about a whole run, which every output repeats."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline.summary import share, time_of
from rooflinedb.formatting import percent
from rooflinedb.records import Profile
from rooflinedb.text import listing

if TYPE_CHECKING:
    pass


def run_warnings(kernels: Sequence[Kernel], profile: Profile) -> Iterable[str]:
    whole_us = time_of(kernels)
    rated_us = time_of(k for k in kernels if k.efficiency_pct is not None)
    above_us = time_of(k for k in kernels if "above_roof" in k.flags)
    if above_us > rated_us / 2:
        yield (
            f"{percent(share(above_us, rated_us))} of the time with a roofline is "
            f"above the roof of {profile.name}. Is that the right --hardware?"
        )
    roofless = [k for k in kernels if "no_ceiling" in k.flags and not k.bound_type]
    if time_of(roofless) > whole_us / 20:
        by_spec = grouped(roofless, lambda k: k.compute_spec or "unknown precisions")
        specs = [
            s for s, ks in by_spec.items() if time_of(ks) > time_of(roofless) / 100
        ]
        yield (
            f"{percent(share(time_of(roofless), whole_us))} of the time has no bound: "
            f"{profile.name} has no ceiling for {listing(specs)}."
        )
    wild_us = time_of(k for k in kernels if "outlier_calls" in k.flags)
    if wild_us > whole_us / 10:
        yield (
            f"{percent(share(wild_us, whole_us))} of the time is in kernels whose mean "
            "a few wild calls inflated (flag outlier_calls)."
        )
    if any(k.levels for k in kernels) and not profile.cache_bandwidth:
        yield (
            f"{profile.name} has no cache bandwidths, so the level that limits each "
            "kernel is unknown. A roofline.csv in the workload folder provides them."
        )
