"""One op with its argument shapes, pooled over its calls."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

from rooflinedb.digests import known_digest
from rooflinedb.records.shapes import precisions, tensors

Bound = Literal["memory", "compute"]
Bottleneck = Literal["memory", "balanced", "compute"]

# Ends a list of GPU kernels whose cell was cut, so that the list proves no change.
CUT_SHORT = "…"

FLAGS = {
    "above_roof": "Faster than the roof allows: bytes are estimates and caches are "
    "real, or the hardware is not the one named.",
    "no_ceiling": "The profile has no ceiling for this compute spec.",
    "unmodelled": "The report gives no FLOPs. The time still counts in every total.",
    "no_bytes": "The report gives FLOPs but no bytes, so there is no intensity.",
    "spec_inferred": "The compute spec comes from the category and data type.",
    "work_corrected": (
        "The dims prove the reported FLOPs wrong; the right ones are used."
    ),
    "outlier_calls": "A few wild calls pulled the mean far from the typical call.",
}


class Gemm(NamedTuple):
    batch: int
    m: int
    n: int
    k: int


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """What a report says of a kernel. Work is per call; unknown is None."""

    op: str
    input_dims: str | None = None
    input_types: str | None = None
    input_strides: str | None = None
    concrete_inputs: str | None = None

    category: str = "other"
    gemm: Gemm | None = None
    gpu_kernels: tuple[str, ...] = ()

    calls: float  # per rank, so not always whole
    total_us: float
    median_us: float | None = None
    std_us: float | None = None
    min_us: float | None = None
    max_us: float | None = None

    compute_spec: str | None = None
    flops: float | None = None
    bytes: float | None = None
    l2_bytes: float | None = None
    l1_bytes: float | None = None
    tflops: float | None = None
    tb_per_s: float | None = None
    reported_flops: float | None = None  # kept where the dims corrected them
    reported_bytes: float | None = None
    flags: tuple[str, ...] = ()

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Like `cls(**values)`, without the cost of setting each frozen field."""
        record = object.__new__(cls)
        vars(record).update(values)
        return record

    @property
    def id(self) -> str:
        """The same for the same op and arguments, in every run and database."""
        arguments = self.input_types, self.input_strides, self.concrete_inputs
        return known_digest(self.op, self.input_dims, *arguments)

    @property
    def mean_us(self) -> float:
        return self.total_us / self.calls

    @property
    def modelled(self) -> bool:
        return self.flops is not None or self.bytes is not None

    @property
    def precision(self) -> str | None:
        if self.compute_spec:
            return self.compute_spec.partition("_")[2]
        return next(iter(precisions(self.input_types)), None)

    @property
    def shape(self) -> str:
        """As an engineer says it: `8944×2816×1024 bf16` is M×N×K."""
        shapes = tensors(self.input_dims)
        if self.gemm:
            shapes = (self.gemm if self.gemm.batch > 1 else self.gemm[1:],)
        sizes = ["×".join(map(str, shape)) for shape in dict.fromkeys(shapes)]
        words = ", ".join(sizes[:2]) + (", …" if len(sizes) > 2 else "")
        if not sizes and self.input_dims and not self.input_dims.startswith("["):
            words = self.input_dims  # free text from a plain table
        return f"{words} {self.precision or ''}".strip()
