"""What detection returns. Kernels are rows of the timings, and runs are columns."""

from dataclasses import dataclass
from typing import Literal

# Named for a rise; a fall has the same cause and a negative delta.
Cause = Literal[
    "slower_calls", "all_kernels", "new_kernels", "more_calls", "collectives"
]


@dataclass(frozen=True)
class Step:
    """A lasting change of level."""

    kernel: int | None  # None for the whole run
    cause: Cause
    before: int  # the last run at the old level
    run: int  # the first run at the new level
    delta_pct: float  # of a kernel's time per call, or of the run's time
    delta_us: float  # the effect on one run's total


@dataclass(frozen=True)
class Alarm:
    """Something that is slower in the judged run than in its baseline."""

    kernel: int | None  # None for the whole run
    cause: Cause
    state: Literal["suspect", "regression"]
    since: int  # the first slow run
    delta_pct: float
    delta_us: float
    baseline: tuple[int, int]  # the first and last run that it was held against


@dataclass(frozen=True)
class Judgement:
    """The gate's answer for one run."""

    verdict: Literal["pass", "suspect", "regression", "no_baseline"]
    alarms: tuple[Alarm, ...]  # regressions first, then the costliest
    baseline: tuple[int, int] | None  # first and last run; None without a baseline
