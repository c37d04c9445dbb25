"""Finds lasting steps in a series of runs and judges its latest run.

The method is described in docs/detection.md.
"""

from rooflinedb.analysis.detection.findings import Alarm, Cause, Judgement, Step
from rooflinedb.analysis.detection.judging import (
    MIN_HISTORY,
    judge,
    judge_branch,
    judge_pinned,
    lookback,
    replay,
)
from rooflinedb.analysis.detection.steps import find_steps
from rooflinedb.analysis.detection.timings import Floats, Timings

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
