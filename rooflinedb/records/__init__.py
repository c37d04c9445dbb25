"""The frozen values that flow from readers, through the store, to the pages.

Each stage adds a record of its own: a reader an `Observation`, the op models its
`Work`, and the roofline its `Placement`.
"""

from rooflinedb.records.arguments import Argument, Arguments, Shape
from rooflinedb.records.observation import (
    CUT_SHORT,
    CallSite,
    Gemm,
    Observation,
    Reported,
    Timing,
)
from rooflinedb.records.placement import (
    PLACEMENT_FLAGS,
    Bottleneck,
    Bound,
    Limiter,
    Placement,
)
from rooflinedb.records.profile import ANY_SPEC, Ceiling, Profile
from rooflinedb.records.result import Public, Result, Rows, frame_of, plain, to_frame
from rooflinedb.records.run import Collective, Rank, Report, Run, Tags, Timeline
from rooflinedb.records.work import (
    MATRIX_FAMILIES,
    WORK_FLAGS,
    Family,
    Work,
    WorkSource,
)

FLAGS = PLACEMENT_FLAGS | WORK_FLAGS

__all__ = [
    "ANY_SPEC",
    "CUT_SHORT",
    "FLAGS",
    "MATRIX_FAMILIES",
    "WORK_FLAGS",
    "Argument",
    "Arguments",
    "Bottleneck",
    "Bound",
    "CallSite",
    "Ceiling",
    "Collective",
    "Family",
    "Gemm",
    "Limiter",
    "Observation",
    "Placement",
    "Profile",
    "Public",
    "Rank",
    "Report",
    "Reported",
    "Result",
    "Rows",
    "Run",
    "Shape",
    "Tags",
    "Timeline",
    "Timing",
    "Work",
    "WorkSource",
    "frame_of",
    "plain",
    "to_frame",
]
