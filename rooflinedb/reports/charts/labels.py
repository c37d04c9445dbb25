"""Places labels so that none covers another. All lengths are in points."""

import math
from collections.abc import Sequence
from typing import NamedTuple

_CHARACTER, _LINE = 5.4, 11.0
_GAPS = (2, 10, 20, 32, 46, 62)
_ANGLES = (0, 180, 45, -45, 135, -135, 90, -90)


class Box(NamedTuple):
    x: float  # of its centre
    y: float
    width: float
    height: float

    def overlaps(self, other: "Box") -> bool:
        return (
            2 * abs(self.x - other.x) < self.width + other.width
            and 2 * abs(self.y - other.y) < self.height + other.height
        )

    def within(self, other: "Box") -> bool:
        return (
            2 * abs(self.x - other.x) + self.width <= other.width
            and 2 * abs(self.y - other.y) + self.height <= other.height
        )


def beside(dot: Box, text: str, frame: Box, taken: Sequence[Box]) -> Box | None:
    """The nearest free place for a dot's label; None if there is none."""
    width = _CHARACTER * len(text) + 3
    for gap in _GAPS:
        for angle in map(math.radians, _ANGLES):
            reach = dot.width / 2 + gap
            dx, dy = math.cos(angle), math.sin(angle)
            box = Box(
                dot.x + reach * dx + round(dx) * width / 2,
                dot.y + reach * dy + round(dy) * _LINE / 2,
                width,
                _LINE,
            )
            if box.within(frame) and not any(map(box.overlaps, taken)):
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
