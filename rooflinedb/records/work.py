"""The work that a kernel is held to. The op models decide it, again on `recompute`."""

from typing import Literal

from msgspec import Struct

from rooflinedb.records.observation import Gemm

WorkSource = Literal["report", "model", "counters"]
Family = Literal[
    "matmul",
    "attention",
    "convolution",
    "pointwise",
    "reduction",
    "normalisation",
    "softmax",
    "movement",
    "gather",
    "sort",
    "pooling",
    "loss",
    "optimiser",
    "transfer",
    "integer",  # counters show that most of its arithmetic is in integers
]
# The families that may do many FLOPs per byte. The others never do.
MATRIX_FAMILIES = ("matmul", "attention", "convolution")

WORK_FLAGS = {
    "spec_inferred": "The compute spec comes from the category and data type.",
    "spec_corrected": "Its GPU kernels' names show the precision that really ran.",
    "work_corrected": (
        "The arguments prove the reported work wrong, so our model's is used."
    ),
}


class Work(Struct, frozen=True, gc=False):
    """What one call must do. Unknown is None."""

    category: str = "other"
    family: Family | None = None  # where its name or its GPU kernels tell
    compute_spec: str | None = None
    gemm: Gemm | None = None
    flops: float | None = None
    bytes: float | None = None
    source: WorkSource | None = None
    flags: tuple[str, ...] = ()
