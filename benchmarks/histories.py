"""Simulated nightly histories in which every step is known."""

from dataclasses import dataclass

import numpy as np

from rooflinedb.analysis.detection import Floats, Timings

SIZES_PCT = (5, 10, 25)
STEPS_PER_RUN = 0.4
CALLS = (1, 1, 3, 8, 32, 128)
DISTURBED_SHARE = 0.04


@dataclass(frozen=True)
class Planted:
    """A step in one kernel, from one run on."""

    kernel: int
    run: int
    pct: int


@dataclass(frozen=True)
class History:
    """A series, and the truth about it."""

    timings: Timings
    planted: list[Planted]


def invent_history(
    seed: int, kernels: int, runs: int, autocorrelation: float
) -> History:
    """`autocorrelation` is that of a kernel's noise from one run to the next."""
    rng = np.random.default_rng(seed)
    shape, column = (kernels, runs), (kernels, 1)

    # Between runs: each kernel's own heavy-tailed noise, and the machine's clock.
    own = _autocorrelated(rng.standard_t(4, shape), autocorrelation)
    log_time = own * _log_uniform(rng, 0.003, 0.02, column)
    log_time += 0.005 * _autocorrelated(rng.standard_normal((1, runs)), 0.5)
    for run in np.flatnonzero(rng.random(runs) < DISTURBED_SHARE):
        victims = rng.choice(kernels, rng.integers(kernels // 4, kernels + 1), False)
        log_time[victims, run] += rng.uniform(0.03, 0.25, len(victims))

    # Within a run: the median of few calls is itself uncertain.
    calls = rng.choice(CALLS, column) * np.ones(shape)
    scatter = _log_uniform(rng, 0.01, 0.12, column)
    log_time += rng.standard_normal(shape) * scatter / np.sqrt(calls)

    count = min(round(STEPS_PER_RUN * runs), kernels // 2)
    planted = [
        Planted(
            kernel=int(kernel),
            run=int(rng.integers(1, runs)),
            pct=int(rng.choice(SIZES_PCT) * rng.choice((-1, 1))),
        )
        for kernel in rng.choice(kernels, count, replace=False)
    ]
    for step in planted:
        log_time[step.kernel, step.run :] += np.log1p(step.pct / 100)

    time_us = _log_uniform(rng, 2, 2000, column) * np.exp(log_time)
    return History(timings_of(time_us, calls), planted)


def timings_of(time_us: Floats, calls: Floats, suite: bool = False) -> Timings:
    """[kernel, run] A series of kernels alone, without collectives or a timeline."""
    runs = time_us.shape[1]
    return Timings(
        typical_us=time_us,
        calls=calls,
        total_us=time_us * calls,
        other_us=np.zeros(runs),
        collective_us=np.zeros(runs),
        idle_us=np.full(runs, np.nan),
        wall_us=np.full(runs, np.nan),
        steps=[None] * runs,
        suite=suite,
    )


def _log_uniform(
    rng: np.random.Generator, low: float, high: float, shape: tuple[int, int]
) -> Floats:
    return np.exp(rng.uniform(np.log(low), np.log(high), shape))


def _autocorrelated(shocks: Floats, correlation: float) -> Floats:
    """Noise of the same variance as `shocks`, each of which fades over later runs."""
    lags = np.arange(shocks.shape[1]) - np.arange(shocks.shape[1])[:, None]
    echo = np.triu(correlation ** np.abs(lags))
    return np.asarray(shocks @ (echo / np.linalg.norm(echo, axis=0)))
