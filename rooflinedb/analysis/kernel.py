"""A kernel as users see it: its three records, read as one flat row.

docs/json.md and docs/roofline.md define the fields.
"""

from dataclasses import dataclass
from functools import lru_cache

from rooflinedb.analysis.diagnosis.advice import Advice, advise
from rooflinedb.records import (
    Arguments,
    Bottleneck,
    Bound,
    Gemm,
    Limiter,
    Observation,
    Placement,
    Public,
    Result,
    Work,
    WorkSource,
)
from rooflinedb.records.profile import CeilingKind


@dataclass(frozen=True)
class Kernel(Result):
    """One op with its arguments: what was observed, its work, and its placement."""

    observed: Observation
    work: Work
    placement: Placement

    # What it is

    @property
    def id(self) -> Public[str]:
        return self.observed.id

    @property
    def op(self) -> Public[str]:
        return self.observed.op

    @property
    def category(self) -> Public[str]:
        return self.work.category

    @property
    def shape(self) -> Public[str]:
        """As an engineer says it: `8944×2816×1024 bf16` is M×N×K."""
        return _shape(self.arguments, self.gemm, self._cast() or self.precision)

    def _cast(self) -> str | None:
        """Such as `bf16→fp32`. Inputs disagree on which of the two a cast runs in."""
        if not self.op.endswith("::copy_"):
            return None
        target, source = (self.arguments.at(place).precision for place in (0, 1))
        return f"{source}→{target}" if source and target and source != target else None

    @property
    def arguments(self) -> Arguments:
        return self.observed.arguments

    @property
    def input_dims(self) -> Public[str | None]:
        return self.arguments.input_dims

    @property
    def input_types(self) -> Public[str | None]:
        return self.arguments.input_types

    @property
    def input_strides(self) -> Public[str | None]:
        return self.arguments.input_strides

    @property
    def concrete_inputs(self) -> Public[str | None]:
        return self.arguments.concrete_inputs

    @property
    def gpu_kernels(self) -> Public[tuple[str, ...]]:
        return self.observed.gpu_kernels

    # Its time

    @property
    def calls(self) -> Public[float]:
        return self.observed.timing.calls

    @property
    def total_us(self) -> Public[float]:
        return self.observed.timing.total_us

    @property
    def mean_us(self) -> Public[float]:
        return self.observed.timing.mean_us

    @property
    def median_us(self) -> Public[float | None]:
        return self.observed.timing.median_us

    @property
    def std_us(self) -> Public[float | None]:
        return self.observed.timing.std_us

    @property
    def min_us(self) -> Public[float | None]:
        return self.observed.timing.min_us

    @property
    def max_us(self) -> Public[float | None]:
        return self.observed.timing.max_us

    # The work of one call

    @property
    def flops(self) -> Public[float | None]:
        return self.work.flops

    @property
    def bytes(self) -> Public[float | None]:
        return self.work.bytes

    @property
    def reported_flops(self) -> Public[float | None]:
        """The report's figure, where our model took its place."""
        return self.observed.reported.flops if self.work.source == "model" else None

    @property
    def reported_bytes(self) -> Public[float | None]:
        return self.observed.reported.bytes if self.work.source == "model" else None

    @property
    def work_source(self) -> Public[WorkSource | None]:
        return self.work.source

    @property
    def modelled(self) -> bool:
        return self.work.source is not None

    @property
    def gemm(self) -> Gemm | None:
        return self.work.gemm

    @property
    def compute_spec(self) -> Public[str | None]:
        return self.work.compute_spec

    @property
    def precision(self) -> str | None:
        """Of its arithmetic where that is known, else of its first argument."""
        if self.compute_spec:
            return self.compute_spec.partition("_")[2]
        return next(iter(self.arguments.precisions), None)

    # Its place under the roof

    @property
    def intensity(self) -> Public[float | None]:
        return self.placement.intensity

    @property
    def tflops(self) -> Public[float | None]:
        return self.placement.tflops

    @property
    def tb_per_s(self) -> Public[float | None]:
        return self.placement.tb_per_s

    @property
    def ceiling_kind(self) -> Public[CeilingKind | None]:
        return self.placement.ceiling_kind

    @property
    def ai_ridge_maf(self) -> Public[float | None]:
        return self.placement.ai_ridge_maf

    @property
    def ai_ridge_mtf(self) -> Public[float | None]:
        return self.placement.ai_ridge_mtf

    @property
    def bound_type(self) -> Public[Bound | None]:
        return self.placement.bound_type

    @property
    def bottleneck(self) -> Public[Bottleneck | None]:
        return self.placement.bottleneck

    @property
    def limiter(self) -> Public[Limiter | None]:
        return self.placement.limiter

    @property
    def reference_roofline(self) -> Public[float | None]:
        return self.placement.reference_roofline

    @property
    def bound_distance(self) -> Public[float | None]:
        return self.placement.bound_distance

    @property
    def bound_distance_pct(self) -> Public[float | None]:
        return self.placement.bound_distance_pct

    @property
    def efficiency_pct(self) -> Public[float | None]:
        return self.placement.efficiency_pct

    @property
    def efficiency_mtf_pct(self) -> Public[float | None]:
        return self.placement.efficiency_mtf_pct

    @property
    def headroom_us(self) -> Public[float | None]:
        return self.placement.headroom_us

    @property
    def limiting_level(self) -> Public[str | None]:
        return self.placement.limiting_level

    @property
    def levels(self) -> Public[dict[str, dict[str, float | None]]]:
        """Bytes and intensity at each cache level that the input measured."""
        flops, reported = self.flops, self.observed.reported
        return {
            level: {
                "bytes": moved,
                "intensity": flops / moved if moved and flops is not None else None,
            }
            for level, moved in (("l1", reported.l1_bytes), ("l2", reported.l2_bytes))
            if moved is not None
        }

    @property
    def flags(self) -> Public[tuple[str, ...]]:
        return self.placement.flags + self.work.flags

    @property
    def diagnosis(self) -> Advice | None:
        """What holds it back, and what to try."""
        return advise(self.observed, self.work, self.placement)

    @property
    def advice(self) -> Public[str | None]:
        """Its diagnosis as text."""
        diagnosis = self.diagnosis
        return str(diagnosis) if diagnosis else None


@lru_cache(maxsize=65536)
def _shape(arguments: Arguments, gemm: Gemm | None, precision: str | None) -> str:
    shapes = [gemm if gemm.batch > 1 else gemm[1:]] if gemm else arguments.tensors
    sizes = ["×".join(map(str, shape)) for shape in dict.fromkeys(shapes)]
    words = ", ".join(sizes[:2]) + (", …" if len(sizes) > 2 else "")
    dims = arguments.input_dims
    if not sizes and dims and not dims.startswith("["):
        words = dims  # free text from a plain table
    return f"{words} {precision or ''}".strip()
