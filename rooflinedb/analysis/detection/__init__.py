"""Finds the change points in a series of runs, and judges its latest run.

The method is described in docs/detection.md.
"""

from rooflinedb.analysis.detection.baseline import HISTORY, MIN_HISTORY
from rooflinedb.analysis.detection.changepoints import find_steps
from rooflinedb.analysis.detection.findings import Alarm, Cause, Judgement, Step
from rooflinedb.analysis.detection.timings import Floats, Timings
from rooflinedb.analysis.detection.verdicts import replay

__all__ = [
    "HISTORY",
    "MIN_HISTORY",
    "Alarm",
    "Cause",
    "Floats",
    "Judgement",
    "Step",
    "Timings",
    "find_steps",
    "replay",
]
