"""How far a log time strays from run to run when nothing has changed."""

from typing import NamedTuple

import numpy as np

from rooflinedb.analysis.detection.robust import TAIL, median, quantile
from rooflinedb.analysis.detection.timings import Floats, Timings

FLOOR = 0.002  # no timing is trusted to be steadier than this
PRIOR = 0.015  # assumed between runs, until history says otherwise
PRIOR_SCATTER = 0.05  # assumed between calls, where a report does not say
PRIOR_WEIGHT = 2.0  # in runs
DOUBT = 5.0  # noise from n moves is widened by DOUBT / n

KEPT = 0.9  # share of moves that count as noise; the rest may be steps or spikes
KEPT_MEAN = 0.929  # their mean size, when the noise is normal with deviation 1
LAGS = (1, 2, 3)  # runs over which moves are taken
MOVES_PER_LAG = 6  # a step spoils `lag` moves, so a longer lag needs more history

CROWD = 10  # rows needed to learn anything from what they have in common
SEASONED = 8  # moves needed for a row to be one of them
SHARED = 0.35  # share of the usual row's noise that even the steadiest may show
LINGERING = 8.0  # weight of lingering noise, which mimics a step far better

PEER_MOVES = 3  # moves needed for a kernel to be compared with its peers
PEER_SPREAD = 0.2  # the log noise of like kernels is taken to differ at least so much
PEER_PULL = 1.5  # standard errors by which peers may lower a kernel's noise

STEADY = 0.3  # share of kernels whose noise is taken to be all from the machine
MACHINE_TAIL = 4.0  # degrees of freedom of that noise
SAMPLING_TAIL = 30.0  # and of the error from timing few calls, which is near normal

STRUCK = 0.2  # share of kernels that must stray for a run to count as disturbed
CALM = 2.0  # they may stray this many times as far as in the usual run


class Traits(NamedTuple):
    """[row] What hints at a row's noise, apart from its history."""

    prior: Floats  # a cautious guess
    scatter: Floats  # between the calls of a run; NaN if unknown
    log_us: Floats  # time per call; NaN for a row that is no kernel


def describe(timings: Timings, leading: int) -> Traits:
    """The traits of `leading` rows that are no kernels, and then of the kernels."""
    typical = np.where(timings.typical_us > 0, timings.typical_us, np.nan)
    scatter = median(timings.std_us / typical)
    calls = np.fmax(median(timings.calls), 1.0)
    sampling = np.nan_to_num(scatter, nan=PRIOR_SCATTER) / np.sqrt(calls)
    unknown = np.full(leading, np.nan)
    return Traits(
        prior=np.hypot(PRIOR, np.append(np.zeros(leading), sampling)),
        scatter=np.append(unknown, scatter),
        log_us=np.append(unknown, np.log(median(typical))),
    )


def estimate_noise(values: Floats, traits: Traits) -> Floats:
    """[row] The standard deviation, from the moves between nearby values."""
    gaps_last = np.argsort(np.isnan(values), axis=1, kind="stable")
    values = np.take_along_axis(values, gaps_last, axis=1)
    near, moves = _deviation(values, lag=1)
    by_lag = [
        np.where(moves >= MOVES_PER_LAG * lag, _deviation(values, lag)[0], near)
        for lag in LAGS[1:]
    ]
    seen = _lean_on_peers(np.mean([near, *by_lag], axis=0), moves, traits)
    seen *= 1 + DOUBT / np.maximum(moves, 1)
    trust = moves / (moves + PRIOR_WEIGHT)
    noise = np.maximum(seen, seen**trust * traits.prior ** (1 - trust))
    return np.asarray(np.hypot(noise, _shared_noise(values[moves >= SEASONED])))


def _lean_on_peers(seen: Floats, moves: Floats, traits: Traits) -> Floats:
    """Shrinks each kernel's noise toward that of kernels of like scatter and duration.

    The better these traits predict noise in this series, the more they count.
    """
    log_seen = np.log(seen)
    design = np.column_stack([np.ones(len(seen)), np.log(traits.prior), traits.log_us])
    eligible = np.isfinite(traits.log_us) & (moves >= PEER_MOVES)
    has_scatter = np.isfinite(traits.scatter)
    for peers in (eligible & has_scatter, eligible & ~has_scatter):
        if peers.sum() < 2 * CROWD:
            continue
        fit = np.linalg.lstsq(design[peers], log_seen[peers], rcond=None)[0]
        surplus = log_seen[peers] - design[peers] @ fit
        luck = 1 / moves[peers]  # the variance of a log deviation from so many moves
        spread = max(surplus.var() - luck.mean(), PEER_SPREAD**2)
        pull = surplus * luck / (luck + spread)
        log_seen[peers] -= np.minimum(pull, PEER_PULL * np.sqrt(luck))
    return np.asarray(np.exp(log_seen))


def _shared_noise(values: Floats) -> float:
    """The noise that one row has too few runs to reveal, but many rows do."""
    if len(values) < CROWD:
        return 0.0
    # Noise that lingers moves a row further in two runs than in one. Both sides get
    # as many moves, or else the trimming would differ and pass for lingering.
    (near, _), (far, _) = _deviation(values[:, 1:], lag=1), _deviation(values, lag=2)
    correlation = 2 * np.log(far / near)
    error = correlation.std() / np.sqrt(len(values))
    lingering = max(correlation.mean() - error, 0.0)
    return float(np.median(near) * np.sqrt(SHARED**2 + LINGERING * lingering))


def _deviation(values: Floats, lag: int) -> tuple[Floats, Floats]:
    """[row] The deviation that the moves over `lag` runs imply, and how many count."""
    moves = np.sort(np.abs(values[:, lag:] - values[:, :-lag]), axis=1)
    count = np.isfinite(moves).sum(axis=1)
    kept = np.floor(KEPT * count)
    total = moves.sum(axis=1, where=np.arange(moves.shape[1]) < kept[:, None])
    # Rounding keeps fewer than KEPT, and their mean falls about in proportion.
    deviation = total * KEPT * count / np.maximum(kept, 1) ** 2 / KEPT_MEAN
    return np.maximum(deviation, FLOOR), kept


def estimate_tails(noise: Floats, runs: int) -> Floats:
    """[kernel] The degrees of freedom of each kernel's noise.

    Spikes come from the machine. What a kernel has on top of the steady kernels' noise
    is mostly the luck of its few calls. A short history makes any tail heavier.
    """
    if len(noise) < CROWD:
        return np.full(len(noise), TAIL)
    machine = np.minimum(np.quantile(noise, STEADY) / noise, 1.0) ** 2
    return np.asarray(1 / (machine / MACHINE_TAIL + 1 / SAMPLING_TAIL + 1 / runs))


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
