from dataclasses import dataclass

import numpy as np
import pytest

from rooflinedb.analysis.detection import Timings


@dataclass
class Series:
    """Times and calls for a test to edit; a NaN time removes a kernel from a run."""

    time_us: np.ndarray
    calls: np.ndarray
    other_us: np.ndarray
    collective_us: np.ndarray

    @property
    def timings(self):
        calls = np.where(np.isnan(self.time_us), np.nan, self.calls)
        std_us = np.where(calls > 1, 0.02 * self.time_us, np.nan)
        total_us = self.time_us * calls
        return Timings(
            self.time_us, calls, total_us, std_us, self.other_us, self.collective_us
        )


@pytest.fixture
def series():
    """Makes kernels of 20 calls of 100 µs. Kernel 0 follows `levels`."""

    def make(levels, kernels=40, noise=0.005, seed=7):
        shape = (kernels, len(levels))
        time_us = np.random.default_rng(seed).normal(100, 100 * noise, shape)
        time_us[:1] *= levels
        return Series(time_us, np.full(shape, 20.0), *np.zeros((2, len(levels))))

    return make
