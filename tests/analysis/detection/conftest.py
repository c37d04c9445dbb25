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
    idle_us: np.ndarray
    steps: list
    accepted: tuple = ()
    suite: bool = False

    @property
    def timings(self):
        calls = np.where(np.isnan(self.time_us), np.nan, self.calls)
        total_us = self.time_us * calls
        return Timings(
            typical_us=self.time_us,
            calls=calls,
            total_us=total_us,
            other_us=self.other_us,
            collective_us=self.collective_us,
            idle_us=self.idle_us,
            wall_us=np.nansum(total_us, axis=0) + self.other_us + self.idle_us,
            steps=self.steps,
            accepted=self.accepted,
            suite=self.suite,
        )


@pytest.fixture
def series():
    """Makes kernels of 20 calls of 100 µs. Kernel 0 follows `levels`."""

    def make(levels, kernels=40, noise=0.005, seed=7, **facts):
        shape = (kernels, len(levels))
        time_us = np.random.default_rng(seed).normal(100, 100 * noise, shape)
        time_us[:1] *= levels
        nothing, steps = np.zeros((3, len(levels))), [None] * len(levels)
        return Series(time_us, np.full(shape, 20.0), *nothing, steps, **facts)

    return make
