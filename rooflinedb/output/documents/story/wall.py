"""What a comparison's story says of the wall time and of collectives."""

from collections.abc import Iterator

from rooflinedb.analysis.compare.comparison import Comparison, Part
from rooflinedb.analysis.diagnosis.waiting import is_waiting
from rooflinedb.formatting import duration
from rooflinedb.output.documents.story.words import (
    largest,
    moved,
    span,
)


def wall_leads(found: Comparison) -> bool:
    """Whether most of a sizeable change happened outside the kernels."""
    wall = found.wall
    if (
        wall is None
        or found.unequal_work
        or found.timelines_disagree
        or found.overlap.is_subset
    ):
        return False
    return abs(wall.delta_us) > max(2 * abs(found.delta_us), wall.baseline_us / 20)


def wall_time(found: Comparison) -> Iterator[str]:
    """How the parts of the timeline moved, and then the collectives."""
    if found.wall and found.timelines_disagree:
        yield (
            f"Wall time reads {span(found.wall)}, which is no verdict on speed: one "
            "timeline has computation that its kernels do not explain."
        )
    elif found.wall and _timeline_moved(found):
        parts = largest(found, found.timeline)
        told = wall_leads(found)
        wall = "For equal work, wall time" if found.unequal_work else "Wall time"
        yield (
            f"On the timeline: {parts}."
            if told
            else f"{wall} {moved(found, found.wall)}: {parts}."
        )
    if parts := largest(found, found.collectives[:1]):
        in_all = duration(sum(map(found.effect_us, found.collectives)), signed=True)
        wait = _waiting(found, found.collectives[0])
        yield f"Collectives: {in_all} in all; the largest change is {parts}.{wait}"


def _timeline_moved(found: Comparison) -> bool:
    """By more than two reports of one trace differ in their rounding."""
    return any(abs(found.effect_us(part)) >= 0.1 for part in found.timeline)


def _waiting(found: Comparison, part: Part) -> str:
    """Whether that collective is waiting, and not sending, on its slower side."""
    slower = found.after if found.effect_us(part) > 0 else found.before
    own = (one for one in slower.collectives if one.label == part.name)
    if not any(is_waiting(one, slower.collectives) for one in own):
        return ""
    side = "candidate" if slower is found.after else "baseline"
    return f" In the {side} it probably waits for a late rank, and not for the network."
