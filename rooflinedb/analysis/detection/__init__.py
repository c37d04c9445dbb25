"""Finds lasting steps in a series of runs and judges its latest run.

The method is described in docs/detection.md.
"""

from .findings import Alarm, Cause, Judgement, Step
from .gate import MIN_HISTORY, judge, judge_branch, judge_pinned, lookback, replay
from .steps import find_steps
from .timings import Floats, Timings

__all__ = [
    "MIN_HISTORY",
    "Alarm",
    "Cause",
    "Floats",
    "Judgement",
    "Step",
    "Timings",
    "find_steps",
    "judge",
    "judge_branch",
    "judge_pinned",
    "lookback",
    "replay",
]
