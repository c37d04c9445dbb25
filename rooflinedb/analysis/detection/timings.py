"""What detection is given: the times of a series, as matrices."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


@dataclass(frozen=True)
class Timings:
    """Matrices are [kernel, run], runs in date order, NaN where a kernel is absent."""

    typical_us: Floats  # median time per call, or the mean where there is no median
    calls: Floats
    total_us: Floats
    std_us: Floats  # NaN for single calls, or when unknown
    other_us: Floats  # [run] time of the kernels that are too rare to have a row
    collective_us: Floats  # [run] time in collectives, which is in no row

    @property
    def runs(self) -> int:
        return len(self.other_us)

    def select(self, runs: slice, kernels: Ints | slice = slice(None)) -> "Timings":
        return Timings(
            self.typical_us[kernels, runs],
            self.calls[kernels, runs],
            self.total_us[kernels, runs],
            self.std_us[kernels, runs],
            self.other_us[runs],
            self.collective_us[runs],
        )

    def kernel_time_us(self) -> Floats:
        """[run] The time in all kernels, with or without a row."""
        return np.asarray(np.nansum(self.total_us, axis=0) + self.other_us)
