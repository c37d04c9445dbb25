"""Where a kernel stands under its roof. docs/roofline.md defines each metric."""

from typing import Literal

from msgspec import Struct

from rooflinedb.records.profile import CeilingKind

Bound = Literal["memory", "compute"]
Bottleneck = Literal["memory", "balanced", "compute"]
Limiter = Literal["compute", "memory", "launch", "transfer"]

PLACEMENT_FLAGS = {
    "above_roof": "Faster than the roof allows: caches are real, bytes may be "
    "estimates, a measured roof may be low, or the hardware is not the one named.",
    "no_ceiling": "The profile has no ceiling for this compute spec.",
    "unmodelled": "Neither the report nor our models give its FLOPs. Its time still "
    "counts in every total.",
    "no_bytes": "The report gives FLOPs but no bytes, so there is no intensity.",
    "outlier_calls": "A few wild calls pulled the mean far from the typical call.",
    "mixed_calls": "The report pools calls that do unequal work, and states the work "
    "of one. Its rate is the mean of all.",
}


class Placement(Struct, frozen=True, gc=False):
    """Derived from a timing, its work and a profile. Unknown is None."""

    intensity: float | None = None
    tflops: float | None = None
    tb_per_s: float | None = None
    ceiling_kind: CeilingKind | None = None
    ai_ridge_maf: float | None = None
    ai_ridge_mtf: float | None = None
    bound_type: Bound | None = None
    bottleneck: Bottleneck | None = None
    limiter: Limiter | None = None
    reference_roofline: float | None = None
    bound_distance: float | None = None
    bound_distance_pct: float | None = None
    efficiency_pct: float | None = None
    efficiency_mtf_pct: float | None = None
    headroom_us: float | None = None
    limiting_level: str | None = None
    flags: tuple[str, ...] = ()
