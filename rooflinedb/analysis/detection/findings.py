"""What detection returns. Kernels are rows of the timings, and runs are columns."""

from dataclasses import dataclass
from typing import Literal

# Named for a rise; a fall has the same cause and a negative delta.
Cause = Literal[
    "slower_calls", "all_kernels", "new_kernels", "more_calls", "collectives", "idle"
]


@dataclass(frozen=True)
class Effect:
    """What moved, and by how much."""

    kernel: int | None  # None for the whole run
    cause: Cause
    delta_pct: float  # of a kernel's time per call, or of the run's time
    delta_us: float  # the effect on one run's total


@dataclass(frozen=True)
class Step(Effect):
    """A change point: a lasting change of level."""

    before: int  # the last run at the old level
    run: int  # the first run at the new level


@dataclass(frozen=True)
class Alarm(Effect):
    """Something that is slower in the judged run than in its baseline."""

    state: Literal["suspect", "regression"]
    before: int  # the last run at the old level
    since: int  # the first slow run
    baseline: tuple[int, int]  # the first and last run that it was held against
    first_pct: float  # its size in its first runs, before any further step
    further: tuple[int, int] | None  # the runs around a step that is most of the rest


@dataclass(frozen=True)
class Judgement:
    """The gate's answer for one run."""

    verdict: Literal["pass", "suspect", "regression", "no_baseline"]
    baseline: tuple[int, int] | None  # first and last run; None without a baseline
    alarms: tuple[Alarm, ...] = ()  # regressions first, then the costliest
    overdue: tuple[Alarm, ...] = ()  # regressions that are older than the window
    incomplete: bool = False  # the run lacks much of the usual work
    unjudged_pct: float = 0  # of its kernel time, in kernels without a baseline
    wall_gain_pct: float = 0  # with alarms: how far it is under the baseline's fastest
