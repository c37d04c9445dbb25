"""What an input says about one kernel. A reader makes it, and it never changes."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from rooflinedb.digests import known_digest
from rooflinedb.records.arguments import Arguments

# Ends a list of GPU kernels whose cell was cut, so that the list proves no change.
CUT_SHORT = "…"
LARGEST_SIZE = 2**63 - 1  # of a `Gemm`, so that a database's integers hold it


class Timing(NamedTuple):
    """The GPU time of a kernel's calls. The statistics are of one call."""

    calls: float  # per rank, so not always whole
    total_us: float
    median_us: float | None = None
    std_us: float | None = None
    min_us: float | None = None
    max_us: float | None = None

    @classmethod
    def of(cls, times_us: Sequence[float]) -> "Timing":
        """From the time of each call."""
        calls, total_us = len(times_us), math.fsum(times_us)
        # statistics.stdev computes in exact fractions, which is far too slow here.
        squares = math.fsum((us - total_us / calls) ** 2 for us in times_us)
        return cls(
            calls=calls,
            total_us=total_us,
            median_us=median(times_us),
            std_us=math.sqrt(squares / (calls - 1)) if calls > 1 else None,
            min_us=min(times_us),
            max_us=max(times_us),
        )

    @property
    def mean_us(self) -> float:
        """The mean time of one call."""
        return self.total_us / self.calls


class Gemm(NamedTuple):
    """The sizes of a batch of matrix products, each M×K by K×N."""

    batch: int
    m: int
    n: int
    k: int


class Reported(NamedTuple):
    """The work of one call as the input states it, right or wrong."""

    category: str = ""
    compute_spec: str | None = None
    gemm: Gemm | None = None
    flops: float | None = None
    bytes: float | None = None
    l2_bytes: float | None = None
    l1_bytes: float | None = None
    # The means of the calls' own rates, which a mean time does not give.
    tflops: float | None = None
    tb_per_s: float | None = None

    @property
    def has_work(self) -> bool:
        """Whether the input gives FLOPs or bytes."""
        return self.flops is not None or self.bytes is not None


class CallSite(NamedTuple):
    """The part of a kernel's calls that came from one place in the model."""

    modules: tuple[str, ...]  # outermost first; empty outside any module
    phase: str | None  # forward, backward or optimizer
    calls: float
    total_us: float


class Observation(NamedTuple):
    """One op with its arguments, pooled over its calls."""

    op: str
    arguments: Arguments
    timing: Timing
    reported: Reported = Reported()
    gpu_kernels: tuple[str, ...] = ()
    sites: tuple[CallSite, ...] = ()  # empty where the input does not tell

    @property
    def id(self) -> str:
        """The same for the same op and arguments, in every run and database."""
        return known_digest(self.op, *self.arguments)

    def retimed(self, timing: Timing) -> "Observation":
        """With another timing, for which the reported rates may no longer hold."""
        reported = self.reported
        if not math.isclose(timing.mean_us, self.timing.mean_us, rel_tol=1e-6):
            reported = reported._replace(tflops=None, tb_per_s=None)
        return self._replace(timing=timing, reported=reported)
