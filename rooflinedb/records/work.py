"""The work that a kernel is held to. The op models decide it, again on `recompute`."""

from typing import Literal, NamedTuple

from rooflinedb.records.observation import Gemm

WorkSource = Literal["report", "model", "counters"]

WORK_FLAGS = {
    "spec_inferred": "The compute spec comes from the category and data type.",
    "work_corrected": (
        "The dims prove the reported FLOPs wrong; the right ones are used."
    ),
}


class Work(NamedTuple):
    """What one call must do. Unknown is None."""

    category: str = "other"
    family: str | None = None  # of the op models, where one knows the op
    compute_spec: str | None = None
    gemm: Gemm | None = None
    flops: float | None = None
    bytes: float | None = None
    source: WorkSource | None = None
    flags: tuple[str, ...] = ()
