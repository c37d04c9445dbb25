"""How much a run does, apart from how fast: its kernels, calls and profiled steps."""

from dataclasses import dataclass

import numpy as np

from rooflinedb.analysis.compare.steps import step_ratio
from rooflinedb.analysis.detection.timings import Bools, Floats, Timings

USUAL_RUNS = 30  # the runs whose median says how much work is usual
LOST_CALLS = 0.2  # a run is incomplete if it lacks this share of the usual calls
LOST_TIME = 0.05  # and this share of the usual kernel time
REPLACED = 0.1  # unless new kernels take this share of the time that it lacks


@dataclass(frozen=True)
class Work:
    """[run] Each run beside the first.

    `kernels`, `calls` and `speed` split the log ratio of their kernel times per step.
    """

    steps: Floats  # the ratio of profiled steps
    kernels: Floats  # the part that is due to kernels that came or went
    calls: Floats  # to the calls of kernels that stayed
    speed: Floats  # to the time that those calls took
    complete: Bools


def track_work(timings: Timings) -> Work:
    """Compares each run with the last complete one, and chains the results."""
    present = (timings.total_us > 0) & (timings.calls > 0)
    calls = np.where(present, 1.0 if timings.suite else timings.calls, 0.0)
    time = np.where(present, timings.total_us, 0.0)
    totals = np.array([calls.sum(axis=0), timings.kernel_time_us(), timings.wall_us])
    steps, parts = np.ones(timings.runs), np.zeros((3, timings.runs))
    complete = np.ones(timings.runs, dtype=bool)
    is_first = present.cumsum(axis=1, dtype=np.int32) == 1
    new_us = time.sum(axis=0, where=is_first) + timings.other_us

    last = usual_since = 0
    for run in range(1, timings.runs):
        pair = [last, run]
        ratio = _steps_between(timings, pair, calls[:, pair], time[:, pair])
        steps[run] = steps[last] * ratio
        split = _split(calls[:, pair], time[:, pair], timings.other_us[pair], ratio)
        parts[:, run] = parts[:, last] + split
        recent = slice(max(run - USUAL_RUNS, usual_since), run + 1)
        lacks_work = _lacks_work(totals[:, recent], steps[recent])
        # Ops that were fused leave a new kernel behind, and a job that died does not.
        # Where shapes differ every night, much is always new.
        lost_us = totals[1, last] - totals[1, run]
        is_fused = new_us[run] - 2 * new_us[last] > REPLACED * abs(lost_us)
        if run in timings.accepted or (lacks_work and is_fused):
            usual_since = run
        else:
            complete[run] = not lacks_work
        if complete[run]:
            last = run
    return Work(steps, parts[0], parts[1], parts[2], complete)


def _steps_between(
    timings: Timings, pair: list[int], calls: Floats, time: Floats
) -> float:
    """The profiled steps of the second run of a pair over those of the first."""
    stated = timings.steps[pair[0]], timings.steps[pair[1]]
    stayed = calls.all(axis=1)
    ratios = calls[stayed, 1] / calls[stayed, 0]
    if timings.suite or ((ratios == 1).all() and not all(stated)):
        return 1.0
    return step_ratio(stated, ratios.tolist(), time[stayed].sum(axis=1).tolist()) or 1.0


def _split(calls: Floats, time: Floats, other_us: Floats, steps: float) -> Floats:
    """The kernels, calls and speed parts of `Work`, from one run to another."""
    stayed = calls.all(axis=1)
    gone, came = time[~stayed].sum(axis=0) + other_us
    (old, new), (old_us, new_us) = calls[stayed].T, time[stayed].T
    # Both runs pay one price per call, so that a slower kernel is not more work.
    price = (old_us + new_us) / (old + new)
    # Set-up calls do not repeat with the steps, so anything in between is expected.
    expected_us = price @ np.clip(new, old * min(steps, 1), old * max(steps, 1))
    after = np.array([expected_us + came, price @ new + came, new_us.sum()])
    before = np.array(
        [expected_us + gone * steps, expected_us + came, (old_us / old) @ new]
    )
    known = (after > 0) & (before > 0)
    return np.asarray(np.log(np.divide(after, before, out=np.ones(3), where=known)))


def _lacks_work(totals: Floats, steps: Floats) -> bool:
    """Whether the last run did far less than those before it.

    The rows of `totals` are calls, kernel time and wall time.
    """
    calls, time, wall = totals[:, -1]
    if calls >= (1 - LOST_CALLS) * totals[0].max() and steps.min() == steps.max():
        return False  # the usual case, which needs no medians
    # Fewer calls in the usual wall time are lost events, not fewer profiled steps.
    as_long = abs(wall - np.median(totals[2, :-1])) < LOST_TIME * wall
    scale = 1.0 if as_long else steps[-1] / steps[:-1]
    usual_calls, usual_time = np.median(totals[:2, :-1] * scale, axis=1)
    return bool(
        calls < (1 - LOST_CALLS) * usual_calls and time < (1 - LOST_TIME) * usual_time
    )
