"""Statistics that shrug off outliers, and take NaN to mean absent."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from rooflinedb.analysis.detection.timings import Bools, Floats, Ints

Cell = TypeVar("Cell", bound=np.generic)

TAIL = 5.0  # degrees of freedom of the Student's t that noise is taken to follow


def surprise(z: Floats, tail: Floats | float = TAIL) -> Floats:
    """The negative log-likelihood of an error of `z` standard deviations."""
    return (tail + 1) / 2 * np.log1p(z * z / tail)


def credence(z: Floats) -> Floats:
    """The weight, up to 1, of a value that is `z` standard deviations off."""
    return np.minimum((TAIL + 1) / (TAIL + z * z), 1.0)


def quantile(values: Floats, share: float) -> Floats:
    """Of each row; unlike NumPy's, fast with NaN and silent on an empty row."""
    ordered = np.sort(values, axis=1)
    rank = share * np.maximum(np.isfinite(values).sum(axis=1) - 1, 0)
    below, above = np.floor(rank).astype(np.intp), np.ceil(rank).astype(np.intp)
    return (pick(ordered, below) + pick(ordered, above)) / 2


def median(values: Floats) -> Floats:
    return quantile(values, 0.5)


def majority(moves: Floats) -> tuple[float, float]:
    """The median move, with a tie going to the smaller, and the distance to it
    within which most moves lie."""
    ordered = np.sort(moves)
    half = len(moves) // 2
    middle = min(max(0.0, ordered[-half - 1]), ordered[half])
    return float(middle), float(np.sort(np.abs(moves - middle))[-half - 1])


def pick(matrix: NDArray[Cell], columns: Ints) -> NDArray[Cell]:
    """One cell from each row."""
    return matrix[np.arange(len(matrix)), columns]


def last_true(mask: Bools) -> Ints:
    """The last column of each row that is set, or -1."""
    columns = np.where(mask, np.arange(mask.shape[1]), -1)
    return np.asarray(columns.max(axis=1, initial=-1))
