"""A roofline as data: its roofs, and a list for each property of its dots."""

from typing import Any

from rooflinedb.analysis.roofline.geometry import Line
from rooflinedb.output.model import RooflineChart
from rooflinedb.output.render.page.packing import packed, rounded


def roofline_data(chart: RooflineChart) -> dict[str, Any]:
    """What templates/scripts/roofline/view.js reads."""
    points = chart.plot.points
    dots = [chart.dots[point.side, point.id] for point in points]
    levels = [point.level.upper() if chart.by_level else "" for point in points]
    groups = levels if chart.by_level else [dot.category for dot in dots]
    colours = [
        {"name": f"colour-{index}", "label": group}
        for group, index in chart.colours.items()
    ]
    if not chart.colours.keys() >= set(groups):
        colours.append({"name": "rest", "label": "other categories"})
    position = {group: index for index, group in enumerate(chart.colours)}
    return {
        "type": "roofline",
        "sides": chart.sides,
        "xRange": chart.plot.x_range,
        "yRange": chart.plot.y_range,
        "lines": [_line(line, chart) for line in chart.plot.lines],
        "colours": colours,
        "dots": {
            "row": [dot.number - 1 for dot in dots],
            "side": [point.side for point in points],
            "level": packed(levels),
            "colour": [position.get(group, len(position)) for group in groups],
            "x": rounded((point.intensity for point in points), digits=6),
            "y": rounded((point.tflops for point in points), digits=6),
            "share": rounded((dot.share for dot in dots), digits=5),
        },
    }


def _line(line: Line, chart: RooflineChart) -> dict[str, Any]:
    level = line.label.partition(" ")[0]
    if chart.two_sets_of_roofs:
        colour = "second" if line.side else "ink"
    elif chart.by_level and level in chart.colours:
        colour = f"colour-{chart.colours[level]}"
    else:
        colour = "ink"
    return line.to_dict() | {"colour": colour, "device": chart.device_of(line)}
