"""Bar charts as rows of boxes. They need no script, so the template draws them."""

from typing import NamedTuple

from rooflinedb.formatting import duration, percent
from rooflinedb.output.model import Stacks, Waterfall

_OWN_COLOURS = {
    "compute-bound": "compute",
    "memory-bound": "memory",
    "no bound": "rest",
    "idle": "rest",
}


class Box(NamedTuple):
    """A stretch of a bar, in percent of the longest bar."""

    start: float
    width: float
    colour: str  # a class of templates/styles/theme.css
    tip: str


class Bar(NamedTuple):
    """One row of a bar chart."""

    name: str
    boxes: list[Box]
    value: str


class Bars(NamedTuple):
    """A bar chart, with the colour of each entry of its legend."""

    rows: list[Bar]
    legend: dict[str, str]


def bars_of(chart: Waterfall | Stacks) -> Bars:
    """The boxes that a chart comes down to."""
    return _waterfall(chart) if isinstance(chart, Waterfall) else _stacks(chart)


def _waterfall(chart: Waterfall) -> Bars:
    scale = 100 / (max(chart.levels) or 1)
    colours = ["slower-3" if us > 0 else "faster-3" for _, us in chart.steps]
    rows = []
    for (name, start, us), colour in zip(chart.bars, [*colours, "rest"], strict=True):
        value = duration(us, signed=True)
        box = Box(scale * min(start, start + us), scale * abs(us), colour, value)
        rows.append(Bar(name, [box], value))
    return Bars(rows, {})


def _stacks(chart: Stacks) -> Bars:
    names = dict.fromkeys(name for _, parts in chart.bars for name in parts)
    colours = {
        name: _OWN_COLOURS.get(name, f"colour-{index % 6}")
        for index, name in enumerate(names)
    }
    scale = 100 / (max(sum(parts.values()) for _, parts in chart.bars) or 1)
    rows, used = [], set()
    for bar_name, parts in chart.bars:
        boxes, start, whole = [], 0.0, sum(parts.values())
        for name, us in parts.items():
            if us > 0:
                tip = f"{name}: {duration(us)}, {percent(100 * us / whole)}"
                boxes.append(Box(scale * start, scale * us, colours[name], tip))
                used.add(name)
                start += us
        rows.append(Bar(bar_name, boxes, duration(whole)))
    return Bars(rows, {name: colours[name] for name in names if name in used})
