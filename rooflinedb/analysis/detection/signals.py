"""Turns timings into signals: series of log times, each moved by a single cause."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rooflinedb.analysis.detection.findings import Cause, Effect
from rooflinedb.analysis.detection.robust import median, shared_move
from rooflinedb.analysis.detection.timings import Bools, Floats, Ints, Timings
from rooflinedb.analysis.detection.work import track_work

# The rows of the signals. The first four are judged, and so are the kernels. The three
# in between only help to name and to size what the first four show.
COMMON, WORK, COLLECTIVES, IDLE, CALLS, SPEED, WALL, FIRST_KERNEL = range(8)

SHIFT_MEMORY = 10  # the runs that give a kernel's usual time, for the common shift
SENSITIVITY = 0.75  # a kernel may follow the common shift by this share more, or less


@dataclass(frozen=True)
class Signals:
    """The signals of a series, and what it takes to state their moves in time."""

    values: Floats  # [row, run] NaN where there is nothing to measure
    base_us: Floats  # [row, run] the time that a row's moves are a share of
    shift: Floats  # [run] the common shift
    complete: Bools  # [run]

    @cached_property
    def judged(self) -> Ints:
        """The rows that can become findings."""
        return np.delete(np.arange(len(self.values)), [CALLS, SPEED, WALL])

    def wall_gain_pct(self, run: int, span: tuple[int, int]) -> float:
        """How much less wall time a step took than in any run of the span; else 0."""
        wall, (first, last) = self.values[WALL], span
        fastest = np.fmin.reduce(wall[first : last + 1], initial=np.nan)
        return float(np.fmax(-100 * np.expm1(wall[run] - fastest), 0))

    def effect(self, row: int, rises: Floats, runs: list[int]) -> Effect:
        """What a row's rise costs in these runs.

        `rises` are those of the whole run's rows, and then that of this row.
        """
        rise = costly = rises[-1]
        cause: Cause = "slower_calls"
        if row == COMMON:
            # Most kernels need not be most of the time.
            cause, costly = "all_kernels", np.nan_to_num(rises[SPEED], nan=rise)
        elif row == WORK:
            by_calls = abs(rises[CALLS]) > abs(rise - rises[CALLS])
            cause = "more_calls" if by_calls else "new_kernels"
        elif row == COLLECTIVES:
            cause = "collectives"
        elif row == IDLE:
            # Waiting that only fills the time which faster kernels freed costs nothing.
            cause = "idle"
            rise = costly = np.clip(rises[WALL], min(rise, 0), max(rise, 0))
        return Effect(
            kernel=row - FIRST_KERNEL if row >= FIRST_KERNEL else None,
            cause=cause,
            delta_pct=float(100 * np.expm1(rise)),
            delta_us=float(-np.expm1(-costly) * median(self.base_us[row, runs])),
        )


def extract_signals(timings: Timings) -> Signals:
    """A row for each kernel, below those that describe the whole run."""
    kernels = np.log(np.where(timings.typical_us > 0, timings.typical_us, np.nan))
    shift = common_shift(kernels)
    work = track_work(timings)
    kernel_us = timings.kernel_time_us()
    beside_us = np.where(work.complete, kernel_us / work.steps, np.nan)

    whole = np.empty((FIRST_KERNEL, timings.runs))
    whole[WORK] = work.kernels + work.calls
    whole[CALLS], whole[SPEED] = work.calls, work.speed
    whole[COLLECTIVES] = _share_of_run(timings.collective_us / work.steps, beside_us)
    whole[IDLE] = _share_of_run(timings.idle_us / work.steps, beside_us)
    whole[WALL] = _share_of_run(timings.wall_us / work.steps, 0 * beside_us)
    whole[:, ~work.complete] = np.nan
    if timings.suite:
        whole[[WORK, COLLECTIVES, IDLE]] = np.nan
    whole[COMMON] = shift

    base_us = np.tile(kernel_us, (FIRST_KERNEL, 1))
    base_us[COLLECTIVES] += timings.collective_us
    base_us[IDLE] += timings.idle_us
    return Signals(
        values=np.vstack([whole, kernels]),
        base_us=np.vstack([base_us, timings.total_us]),
        shift=shift,
        complete=work.complete,
    )


def common_shift(kernels: Floats) -> Floats:
    """[run] The log slowdown that most kernels share, as from clocks or drivers.

    Kernels are held against their recent past only, so that those which came, went
    or changed long ago do not blur the result.
    """
    shift = np.zeros(kernels.shape[1])
    for run in range(1, len(shift)):
        past = slice(max(run - SHIFT_MEMORY, 0), run)
        expected = median(kernels[:, past] - shift[past]) + shift[run - 1]
        shift[run] = shift[run - 1] + shared_move(kernels[:, run] - expected)
    return shift


def follows_shift(kernel: Effect, common: Effect) -> bool:
    """Whether a common shift explains a kernel's move, which then is no finding."""
    own, shared = np.log1p([kernel.delta_pct / 100, common.delta_pct / 100])
    return kernel.kernel is not None and 0 < own / shared < 1 + SENSITIVITY


def _share_of_run(part_us: Floats, beside_us: Floats) -> Floats:
    """[run] The log of a run's time, as it would move if only this part of it did."""
    known = np.flatnonzero(np.isfinite(part_us) & (part_us + beside_us > 0))
    part, beside = part_us[known], beside_us[known]
    rest = (beside[1:] + beside[:-1]) / 2
    series = np.full(len(part_us), np.nan)
    series[known[:1]] = 0.0
    series[known[1:]] = np.log((rest + part[1:]) / (rest + part[:-1])).cumsum()
    return series
