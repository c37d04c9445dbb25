"""What to try for one kernel."""

from rooflinedb.records import Observation, Placement, Work

_ADVICE = {
    "memory": "Move fewer bytes: fuse with its neighbours, use a narrower type, or "
    "make its accesses contiguous.",
    "balanced": "Near the ridge, so both limits bind: tune the tiling and overlap "
    "loads with arithmetic.",
    "compute": "Keep the arithmetic units busy: tune tile sizes, align the shape, or "
    "use a lower precision.",
}


def advise(observed: Observation, work: Work, placement: Placement) -> str | None:
    """One sentence of advice; None for a kernel without a bound."""
    return _ADVICE[placement.bottleneck] if placement.bottleneck else None
