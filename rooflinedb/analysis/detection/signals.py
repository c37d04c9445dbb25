"""Turns timings into log series, each of which a single cause can move.

Three rows describe the whole run. The rest are the kernels, net of the run's pace.
"""

from dataclasses import dataclass

import numpy as np

from rooflinedb.analysis.detection.noise import (
    describe,
    estimate_disturbance,
    estimate_noise,
    estimate_tails,
)
from rooflinedb.analysis.detection.pace import track_pace
from rooflinedb.analysis.detection.robust import TAIL
from rooflinedb.analysis.detection.timings import Bools, Floats, Ints, Timings
from rooflinedb.analysis.detection.work import Work, track_work

PACE, WORK, COLLECTIVES, FIRST_KERNEL = range(4)

# A kernel may follow a change of pace by this share more, or less, than the rest.
SENSITIVITY = 0.75

PACE_DOUBT = 2.0  # the least noise of the pace, in standard errors of a mean of kernels


@dataclass(frozen=True)
class Signals:
    timings: Timings
    kernels: Ints  # for each kernel row here, its row in the timings
    values: Floats  # [row, run], NaN where a kernel is absent or took no time
    noise: Floats  # [row]
    tail: Floats  # [row] degrees of freedom of the noise
    disturbance: Floats  # [run]
    work: Work
    kernel_time_us: Floats  # [run]

    @property
    def is_kernel(self) -> Bools:
        return np.arange(len(self.values)) >= FIRST_KERNEL


def extract_signals(timings: Timings) -> Signals:
    timed = timings.typical_us > 0
    kernels = np.flatnonzero(timed.any(axis=1))
    own = np.log(np.where(timed, timings.typical_us, np.nan)[kernels])
    pace = track_pace(own)
    own -= pace
    work = track_work(timings, pace)
    kernel_time_us = timings.kernel_time_us()

    # Beside a constant kernel time, collectives count by their share of the run.
    steps = np.exp(work.steps)
    beside_us = np.median(kernel_time_us / steps) or 1.0
    collectives = np.log1p(timings.collective_us / steps / beside_us)

    values = np.vstack([pace, work.kernels + work.calls, collectives, own])
    disturbance = estimate_disturbance(own)
    # A disturbed run has its own allowance, and says nothing of a kernel's usual noise.
    calm = values.copy()
    calm[FIRST_KERNEL:, disturbance > 0] = np.nan
    traits = describe(timings.select(slice(None), kernels), leading=FIRST_KERNEL)
    noise = estimate_noise(calm, traits)
    tail = np.full(len(noise), TAIL)
    tail[FIRST_KERNEL:] = estimate_tails(noise[FIRST_KERNEL:], timings.runs)
    if len(kernels):
        # The pace is a mean of kernels, and cannot be known better than they allow.
        least = PACE_DOUBT * np.median(noise[FIRST_KERNEL:]) / np.sqrt(len(kernels))
        noise[PACE] = max(noise[PACE], least)
    return Signals(
        timings, kernels, values, noise, tail, disturbance, work, kernel_time_us
    )
