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
    kernel: int
    run: int
    pct: int


@dataclass(frozen=True)
class History:
    timings: Timings
    planted: list[Planted]


def invent_history(seed: int, kernels: int, runs: int, lingering: float) -> History:
    """`lingering` is the correlation of a kernel's noise from one run to the next."""
    rng = np.random.default_rng(seed)
    shape, column = (kernels, runs), (kernels, 1)

    # Between runs: each kernel's own heavy-tailed noise, and the machine's clock.
    own = _linger(rng.standard_t(4, shape), lingering)
    log_time = own * _log_uniform(rng, 0.003, 0.02, column)
    log_time += 0.005 * _linger(rng.standard_normal((1, runs)), 0.5)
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
    std_us = np.where(calls > 1, scatter * time_us, np.nan)
    nothing = np.zeros(runs)
    timings = Timings(time_us, calls, time_us * calls, std_us, nothing, nothing)
    return History(timings, planted)


def _log_uniform(
    rng: np.random.Generator, low: float, high: float, shape: tuple[int, int]
) -> Floats:
    return np.exp(rng.uniform(np.log(low), np.log(high), shape))


def _linger(shocks: Floats, correlation: float) -> Floats:
    """Noise of the same variance as `shocks`, each of which fades over later runs."""
    lags = np.arange(shocks.shape[1]) - np.arange(shocks.shape[1])[:, None]
    echo = np.triu(correlation ** np.abs(lags))
    return np.asarray(shocks @ (echo / np.linalg.norm(echo, axis=0)))
