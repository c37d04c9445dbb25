"""How much a run does, apart from how fast: its kernels, calls and profiled steps."""

from dataclasses import dataclass

import numpy as np

from .robust import majority
from .timings import Floats, Timings


@dataclass(frozen=True)
class Work:
    """[run] Logs of ratios to the first run."""

    steps: Floats  # the number of profiled steps
    kernels: Floats  # time per step, as moved by kernels that came or went
    calls: Floats  # time per step, as moved by the calls of kernels that stayed


def track_work(timings: Timings, pace: Floats) -> Work:
    moves = np.zeros((timings.runs, 3))
    for run in range(1, timings.runs):
        pair = slice(run - 1, run + 1)
        moves[run] = _move(timings.select(pair), pace[pair])
    return Work(*moves.cumsum(axis=0).T)


def _move(pair: Timings, pace: Floats) -> tuple[float, float, float]:
    """The fields of `Work` for the second of two runs."""
    present = (pair.total_us > 0) & (pair.calls > 0)
    stayed = present[:, 0] & present[:, 1]
    calls = pair.calls[stayed]
    old, new = calls.T
    steps = _step_ratio(new / old)

    # Both runs pay one price per call, so that a slower kernel is not more work.
    price = (pair.total_us[stayed] / calls) @ np.exp(-pace) / 2
    # Set-up calls do not repeat with the steps, so anything in between is expected.
    expected = np.clip(new, old * min(steps, 1), old * max(steps, 1))
    unpaired_us = np.nansum(pair.total_us[~stayed], axis=0) + pair.other_us
    gone, came = unpaired_us * np.exp(-pace)

    before = price @ expected + gone * steps
    between = price @ expected + came
    after = price @ new + came
    if not (before and after):
        return 0.0, 0.0, 0.0
    return np.log(steps), np.log(between / before), np.log(after / between)


def _step_ratio(call_ratios: Floats) -> float:
    """The factor on which most kernels' calls agree, else 1."""
    if not call_ratios.size:
        return 1.0
    middle, distance = majority(np.log(call_ratios))
    return float(np.exp(middle)) if abs(middle) > 2 * distance else 1.0
