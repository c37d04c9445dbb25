"""Places labels so that none covers another. All lengths are in points."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

_CHARACTER, _LINE = 5.4, 11.0
_GAPS = (2, 10, 20, 32, 46, 62)
_ANGLES = (0, 180, 45, -45, 135, -135, 90, -90)


class Box(NamedTuple):
    """A rectangle that a label, a dot or a roof takes up."""

    x: float  # of its centre
    y: float
    width: float
    height: float

    def overlaps(self, other: "Box") -> bool:
        """Whether the two share any area."""
        return (
            2 * abs(self.x - other.x) < self.width + other.width
            and 2 * abs(self.y - other.y) < self.height + other.height
        )

    def within(self, other: "Box") -> bool:
        """Whether this box lies wholly inside the other."""
        return (
            2 * abs(self.x - other.x) + self.width <= other.width
            and 2 * abs(self.y - other.y) + self.height <= other.height
        )


def beside(
    dot: Box, text: str, frame: Box, taken: Sequence[Box], lines: Sequence[Box]
) -> Box | None:
    """The nearest free place for a dot's label; None if there is none."""
    width = _CHARACTER * len(text) + 3
    around = Box(
        dot.x,
        dot.y,
        2 * (width + _GAPS[-1]) + dot.width,
        2 * (_LINE + _GAPS[-1]) + dot.width,
    )
    taken = list(filter(around.overlaps, taken))
    obstacles = [*taken, *filter(around.overlaps, lines)]
    # Its leader may cross a line, but behind another dot or label it would mislead.
    others = [other for other in taken if not other.overlaps(Box(dot.x, dot.y, 0, 0))]
    for gap, angle in product(_GAPS, map(math.radians, _ANGLES)):
        reach = dot.width / 2 + gap
        dx, dy = math.cos(angle), math.sin(angle)
        x, y = dot.x + reach * dx, dot.y + reach * dy
        box = Box(x + round(dx) * width / 2, y + round(dy) * _LINE / 2, width, _LINE)
        if not box.within(frame) or any(map(box.overlaps, obstacles)):
            continue
        leader = (Box(x - d * dx, y - d * dy, 0, 0) for d in range(0, gap, 3))
        if not any(step.overlaps(other) for step in leader for other in others):
            return box
    return None


def stacked(
    wanted: Sequence[float], heights: Sequence[float], top: float
) -> list[float]:
    """Centres for a column of labels, from the top down, pushed down to fit."""
    centres = []
    for y, height in zip(wanted, heights, strict=True):
        centres.append(min(y, top - height / 2))
        top = centres[-1] - height / 2
    return centres
