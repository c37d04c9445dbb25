"""One op with its argument shapes, pooled over its calls."""

from dataclasses import dataclass

from rooflinedb.records import plain
from rooflinedb.records.kernel import Bottleneck, Bound, Measurement
from rooflinedb.records.profile import CeilingKind
from rooflinedb.records.result import Result

_ADVICE = {
    "memory": "Move fewer bytes: fuse with its neighbours, use a narrower type, or "
    "make its accesses contiguous.",
    "balanced": "Near the ridge, so both limits bind: tune the tiling and overlap "
    "loads with arithmetic.",
    "compute": "Keep the arithmetic units busy: tune tile sizes, align the shape, or "
    "use a lower precision.",
}


@dataclass(frozen=True, kw_only=True)
class Kernel(Measurement, Result):
    """A measurement placed under its roof. docs/roofline.md defines each metric."""

    def to_dict(self) -> dict[str, object]:
        names = """id op category shape input_dims input_types input_strides
        concrete_inputs gpu_kernels calls total_us mean_us median_us std_us min_us
        max_us flops bytes reported_flops reported_bytes intensity tflops tb_per_s
        compute_spec ceiling_kind ai_ridge_maf ai_ridge_mtf bound_type bottleneck
        reference_roofline bound_distance bound_distance_pct efficiency_pct
        efficiency_mtf_pct headroom_us limiting_level levels flags advice"""
        return {name: plain(getattr(self, name)) for name in names.split()}

    intensity: float | None = None
    ceiling_kind: CeilingKind | None = None
    ai_ridge_maf: float | None = None
    ai_ridge_mtf: float | None = None
    bound_type: Bound | None = None
    bottleneck: Bottleneck | None = None
    reference_roofline: float | None = None
    bound_distance: float | None = None
    bound_distance_pct: float | None = None
    efficiency_pct: float | None = None
    efficiency_mtf_pct: float | None = None
    headroom_us: float | None = None
    limiting_level: str | None = None

    @property
    def levels(self) -> dict[str, dict[str, float | None]]:
        """Bytes and intensity at each cache level that the input measured."""
        flops = self.flops
        return {
            level: {
                "bytes": moved,
                "intensity": flops / moved if moved and flops is not None else None,
            }
            for level, moved in (("l1", self.l1_bytes), ("l2", self.l2_bytes))
            if moved is not None
        }

    @property
    def advice(self) -> str | None:
        return _ADVICE[self.bottleneck] if self.bottleneck else None
