"""The frozen values that flow from readers, through the store, to the pages."""

from rooflinedb.records.kernel import CUT_SHORT, FLAGS, Gemm, Measurement
from rooflinedb.records.profile import ANY_SPEC, Ceiling, Profile
from rooflinedb.records.result import Public, Result, plain, to_frame
from rooflinedb.records.run import Collective, Report, Run, Tags, Timeline

__all__ = [
    "ANY_SPEC",
    "CUT_SHORT",
    "FLAGS",
    "Ceiling",
    "Collective",
    "Gemm",
    "Measurement",
    "Profile",
    "Public",
    "Report",
    "Result",
    "Run",
    "Tags",
    "Timeline",
    "to_frame",
    "plain",
]
