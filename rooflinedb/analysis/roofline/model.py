"""The roofline model on its own, for work that no profiler reported."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.roofline.geometry import Plot, lay_out
from rooflinedb.analysis.roofline.placement import place
from rooflinedb.analysis.roofline.summary import Summary, summarize
from rooflinedb.errors import InputError
from rooflinedb.records import Arguments, Observation, Profile, Reported, Timing, Work
from rooflinedb.text import listing


@dataclass(frozen=True)
class Workload:
    """Some work and the time that it took."""

    flops: float
    bytes: float
    seconds: float
    name: str = "workload"

    def __post_init__(self) -> None:
        amounts = (self.flops, self.bytes, self.seconds)
        if not self.seconds or not all(0 <= amount < math.inf for amount in amounts):
            raise InputError(
                f"'{self.name}' needs seconds above zero, and FLOPs and bytes of zero "
                "or more."
            )


class Roofline:
    """One compute spec's roof on one device."""

    def __init__(self, profile: Profile, compute_spec: str = "vector_fp32") -> None:
        ceiling = profile.ceiling(compute_spec)
        if ceiling is None:
            raise InputError(
                f"{profile.name} has no ceiling for '{compute_spec}'. "
                f"It has {listing(profile.ceilings, most=20)}."
            )
        self._profile, self._spec, self._ceiling = profile, compute_spec, ceiling

    @property
    def ridge(self) -> float:
        """The intensity, in FLOP/byte, from which work is compute-bound."""
        return self._ceiling.ai_ridge_maf

    def analyze(self, workload: Workload) -> Kernel:
        """The workload as a kernel of one call, with all its metrics."""
        observed = Observation(
            workload.name,
            Arguments(),
            Timing(calls=1, total_us=workload.seconds * 1e6),
            Reported("other", self._spec, flops=workload.flops, bytes=workload.bytes),
        )
        work = Work(
            compute_spec=self._spec,
            flops=workload.flops,
            bytes=workload.bytes,
            source="report",
        )
        return Kernel(observed, work, place(observed, work, self._profile))

    def summarize(self, workloads: Iterable[Workload]) -> Summary:
        """Totals over the workloads, by bound."""
        return summarize([self.analyze(workload) for workload in workloads])

    def plot(self, workloads: Iterable[Workload] = ()) -> Plot:
        """The roof, with a dot for each workload."""
        kernels = [self.analyze(workload) for workload in workloads]
        return lay_out([(self._profile, kernels)], [self._spec])
