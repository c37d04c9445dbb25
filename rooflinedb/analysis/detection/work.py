"""How much a run does, apart from how fast: its kernels, calls and profiled steps."""

from dataclasses import dataclass

import numpy as np

from rooflinedb.analysis.detection.robust import majority
from rooflinedb.analysis.detection.timings import Floats, Timings


@dataclass(frozen=True)
class Work:
    """[run] Logs of ratios to the first run."""

    steps: Floats  # the number of profiled steps
    kernels: Floats  # time per step, as moved by kernels that came or went
    calls: Floats  # time per step, as moved by the calls of kernels that stayed


def track_work(timings: Timings, pace: Floats) -> Work:
    """Compares each run with the one before it, and chains the results."""
    present = (timings.total_us > 0) & (timings.calls > 0)
    calls = np.where(present, timings.calls, 0.0)
    time = np.where(present, timings.total_us, 0.0) * np.exp(-pace)
    other = timings.other_us * np.exp(-pace)
    old, new = calls[:, :-1], calls[:, 1:]
    stayed = present[:, :-1] & present[:, 1:]

    steps = np.ones(timings.runs - 1)
    for pair in np.flatnonzero((stayed & (old != new)).any(axis=0)):
        rows = stayed[:, pair]
        steps[pair] = _step_ratio(new[rows, pair] / old[rows, pair])

    gone = time[:, :-1].sum(axis=0, where=~stayed) + other[:-1]
    came = time[:, 1:].sum(axis=0, where=~stayed) + other[1:]
    # Both runs pay one price per call, so that a slower kernel is not more work.
    price = np.zeros(stayed.shape)
    np.divide(time[:, :-1] + time[:, 1:], old + new, out=price, where=stayed)
    # Set-up calls do not repeat with the steps, so anything in between is expected.
    expected = np.clip(new, old * np.minimum(steps, 1), old * np.maximum(steps, 1))
    expected_us, actual_us = (price * expected).sum(axis=0), (price * new).sum(axis=0)

    return Work(
        steps=_chain(steps, np.ones_like(steps)),
        kernels=_chain(expected_us + came, expected_us + gone * steps),
        calls=_chain(actual_us + came, expected_us + came),
    )


def _step_ratio(call_ratios: Floats) -> float:
    """The factor on which most kernels' calls agree, else 1."""
    middle, distance = majority(np.log(call_ratios))
    return float(np.exp(middle)) if abs(middle) > 2 * distance else 1.0


def _chain(new: Floats, old: Floats) -> Floats:
    """The running log of new / old, which a run without any time leaves as it is."""
    ratio = np.divide(new, old, out=np.ones_like(new), where=(new > 0) & (old > 0))
    return np.append(0.0, np.log(ratio).cumsum())
