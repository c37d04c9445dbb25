"""Statistics that resist outliers, and take NaN to mean absent.

They work along the last axis. NumPy's own are slow with NaN, and warn of empty rows.
"""

import numpy as np

from rooflinedb.analysis.detection.timings import Floats, Ints


def ranked(ordered: Floats, rank: Ints) -> Floats:
    """The value of each sorted row at its `rank`, or NaN if the row is empty."""
    if not ordered.size:
        return np.full(ordered.shape[:-1], np.nan)
    rows = ordered.reshape(-1, ordered.shape[-1])
    picked = rows[np.arange(len(rows)), np.maximum(rank, 0).ravel()]
    return np.asarray(picked.reshape(ordered.shape[:-1]))


def median(values: Floats) -> Floats:
    """The median of each row."""
    ordered, size = np.sort(values), values.shape[-1]
    if size and not np.isnan(ordered[..., -1]).any():  # no gaps, which is much faster
        return (ordered[..., (size - 1) // 2] + ordered[..., size // 2]) / 2
    count = np.isfinite(values).sum(axis=-1)
    return (ranked(ordered, (count - 1) // 2) + ranked(ordered, count // 2)) / 2


def packed(values: Floats) -> Floats:
    """Each row with its values in order, and its gaps moved to the end."""
    values, gaps = values.copy(), np.isnan(values)
    rows = gaps.any(axis=-1)
    order = np.argsort(gaps[rows], kind="stable")
    values[rows] = np.take_along_axis(values[rows], order, -1)
    return values


def noise_of(values: Floats) -> Floats:
    """The median move from one run to the next, which a change point barely alters."""
    return median(np.abs(np.diff(packed(values))))


def shared_move(moves: Floats) -> float:
    """The move that more than half of the kernels make. One alone is no majority."""
    ordered = np.sort(moves[np.isfinite(moves)])
    if len(ordered) < 2:
        return 0.0
    half = len(ordered) // 2
    return float(min(max(0.0, ordered[-half - 1]), ordered[half]))
