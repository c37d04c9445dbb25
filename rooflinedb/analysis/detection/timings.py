"""What detection is given: the times of a series, as matrices."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


@dataclass(frozen=True, kw_only=True)
class Timings:
    """Matrices are [kernel, run], runs in date order, NaN where a kernel is absent."""

    typical_us: Floats  # median time per call, or the mean where there is no median
    calls: Floats
    total_us: Floats
    other_us: Floats  # [run] time of the kernels that are too rare to have a row
    collective_us: Floats  # [run] time in collectives, which is in no row; or NaN
    idle_us: Floats  # [run] NaN without a timeline
    wall_us: Floats  # [run] NaN without a timeline
    steps: list[int | None]  # [run] the profiled steps, where they are stated
    accepted: Collection[int] = ()  # the runs whose level a user has accepted
    suite: bool = False  # the rows are independent benchmarks

    @property
    def runs(self) -> int:
        """The number of runs."""
        return len(self.other_us)

    def kernel_time_us(self) -> Floats:
        """[run] The time in all kernels, with or without a row."""
        return np.asarray(np.nansum(self.total_us, axis=0) + self.other_us)
