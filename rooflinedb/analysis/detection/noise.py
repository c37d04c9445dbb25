"""How far a log time strays from run to run when nothing has changed."""

import numpy as np

from .robust import median, quantile
from .timings import Floats, Timings

FLOOR = 0.002  # no timing is trusted to be steadier than this
PRIOR = 0.015  # assumed between runs, until history says otherwise
PRIOR_SCATTER = 0.05  # assumed between calls, where a report does not say
PRIOR_WEIGHT = 2.0  # in runs
DOUBT = 5.0  # noise from n moves is widened by DOUBT / n

KEPT = 0.9  # share of moves that count as noise; the rest may be steps or spikes
KEPT_MEAN = 0.929  # their mean size, when the noise is normal with deviation 1

CROWD = 10  # rows needed to learn anything from what they have in common
SEASONED = 8  # moves needed for a row to be one of them
SHARED = 0.35  # share of the usual row's noise that even the steadiest may show
LINGERING = 8.0  # weight of lingering noise, which mimics a step far better

STRUCK = 0.2  # share of kernels that must stray for a run to count as disturbed
CALM = 2.0  # they may stray this many times as far as in the usual run


def prior_noise(timings: Timings) -> Floats:
    """[kernel] A cautious guess that needs no history, from scatter within runs."""
    typical = np.where(timings.typical_us > 0, timings.typical_us, np.nan)
    scatter = np.nan_to_num(median(timings.std_us / typical), nan=PRIOR_SCATTER)
    calls = np.fmax(median(timings.calls), 1.0)
    return np.asarray(np.hypot(PRIOR, scatter / np.sqrt(calls)))


def estimate_noise(values: Floats, prior: Floats) -> Floats:
    """[row] The standard deviation, from the moves between nearby values."""
    gaps_last = np.argsort(np.isnan(values), axis=1, kind="stable")
    values = np.take_along_axis(values, gaps_last, axis=1)
    near, moves = _deviation(values, lag=1)
    trust = moves / (moves + PRIOR_WEIGHT)
    seen = np.maximum(near, FLOOR) * (1 + DOUBT / np.maximum(moves, 1))
    noise = seen**trust * prior ** (1 - trust)
    return np.asarray(np.hypot(noise, _shared_noise(values[moves >= SEASONED])))


def _shared_noise(values: Floats) -> float:
    """The noise that one row has too few runs to reveal, but many rows do."""
    if len(values) < CROWD:
        return 0.0
    (near, _), (far, _) = _deviation(values, lag=1), _deviation(values, lag=2)
    # Noise that lingers moves a row further in two runs than in one.
    lingering = max(float(np.median(far**2 - near**2)), 0.0)
    return float(np.sqrt((SHARED * np.median(near)) ** 2 + LINGERING * lingering))


def _deviation(values: Floats, lag: int) -> tuple[Floats, Floats]:
    """[row] The deviation that the moves over `lag` runs imply, and how many count."""
    moves = np.sort(np.abs(values[:, lag:] - values[:, :-lag]), axis=1)
    kept = np.floor(KEPT * np.isfinite(moves).sum(axis=1))
    total = moves.sum(axis=1, where=np.arange(moves.shape[1]) < kept[:, None])
    return total / np.maximum(kept, 1) / KEPT_MEAN, kept


def estimate_disturbance(values: Floats) -> Floats:
    """[run] Extra noise in runs where many kernels leave their level, only to return.

    A median of three follows a step exactly, so a step disturbs nothing once a
    second run has shown it.
    """
    if values.shape[1] < 3:
        return np.zeros(values.shape[1])
    before, during, after = values[:, :-2], values[:, 1:-1], values[:, 2:]
    smooth = np.clip(during, np.minimum(before, after), np.maximum(before, after))
    strays = np.abs(values - np.hstack([values[:, :1], smooth, smooth[:, -1:]]))
    crowded = np.isfinite(strays).sum(axis=0) >= CROWD
    if not crowded.any():
        return np.zeros(values.shape[1])
    spread = np.where(crowded, quantile(strays.T, 1 - STRUCK), 0.0)
    return np.asarray(np.maximum(spread - CALM * np.median(spread[crowded]), 0.0))
