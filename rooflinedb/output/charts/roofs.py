"""The axes and roofs of a roofline chart, drawn in log10 coordinates."""

import math
import textwrap
from math import log10

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from rooflinedb.analysis.roofline.geometry import XY, Line
from rooflinedb.formatting import number
from rooflinedb.output.charts.labels import Box, stacked
from rooflinedb.output.charts.style import (
    BLUE,
    GREEN,
    INK,
    MUTED,
    ORANGE,
    PAPER,
    VERMILION,
)
from rooflinedb.output.model import RooflineChart

_LEVEL_COLOURS = {"hbm": BLUE, "l2": ORANGE, "l1": GREEN}
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def draw_axes(axes: Axes, chart: RooflineChart) -> None:
    """Sets the limits, and a grid at the powers of ten."""

    def decades(limits: XY) -> list[int]:
        low, high = math.ceil(log10(limits[0])), math.floor(log10(limits[1]))
        return list(range(low, high + 1, (high - low) // 12 + 1))

    def label(power: int) -> str:
        return (
            f"{10.0**power:,g}"
            if -3 <= power <= 4
            else f"10{str(power).translate(_SUPERSCRIPT)}"
        )

    x, y = chart.plot.x_range, chart.plot.y_range
    axes.set_xticks(decades(x), map(label, decades(x)))
    axes.set_yticks(decades(y), map(label, decades(y)))
    axes.set(xlim=[*map(log10, x)], ylim=[*map(log10, y)])
    axes.set(xlabel="Arithmetic intensity (FLOP/byte)", ylabel="Rate (TFLOP/s)")
    axes.grid(linewidth=0.6)


def draw_roofs(axes: Axes, chart: RooflineChart) -> list[Line2D]:
    """Labels the flat roofs in the margin; returns the sloped ones, for the legend."""
    slopes = []
    for line in chart.plot.lines:
        xs, ys = (
            [log10(a), log10(b)] for a, b in zip(line.start, line.end, strict=True)
        )
        flat_peak = line.role == "compute" and line.kind == "theoretical"
        style = ":" if line.role == "guide" else "--" if flat_peak else "-"
        colour = _colour(line, chart)
        [drawn] = axes.plot(
            xs, ys, style, color=colour, linewidth=1 if style != "-" else 1.4
        )
        if line.ridge:
            fill = PAPER if flat_peak else colour
            axes.plot(
                log10(line.ridge),
                ys[0],
                "D",
                markersize=4.5,
                color=colour,
                markerfacecolor=fill,
            )
        else:
            drawn.set_label(chart.device_of(line) + line.label)
            slopes.append(drawn)
    _label_flat_roofs(axes, chart)
    return slopes


def roof_boxes(axes: Axes, chart: RooflineChart) -> list[Box]:
    """Obstacles for labels: a flat roof is one box, and a slope a chain of them."""
    boxes = []
    for line in chart.plot.lines:
        (x0, y0), (x1, y1) = axes.transData.transform(
            [[*map(log10, end)] for end in (line.start, line.end)]
        )
        links = 1 if line.ridge else 40
        dx, dy = (x1 - x0) / links, (y1 - y0) / links
        boxes += [
            Box(x0 + (i + 0.5) * dx, y0 + (i + 0.5) * dy, abs(dx), abs(dy))
            for i in range(links)
        ]
    return boxes


def _colour(line: Line, chart: RooflineChart) -> str:
    if chart.two_sets_of_roofs:
        return VERMILION if line.side else INK
    by_level = _LEVEL_COLOURS.get(line.label.partition(" ")[0].lower())
    return by_level or (MUTED if line.role == "guide" else INK)


def _label_flat_roofs(axes: Axes, chart: RooflineChart) -> None:
    roofs = sorted(
        (line for line in chart.plot.lines if line.ridge), key=lambda line: -line.end[1]
    )
    texts = [
        f"{chart.device_of(line)}{number(line.end[1])} "
        f"{'achievable' if line.kind == 'measured' else 'theoretical'}\n"
        + textwrap.fill(f"{line.label}; ridge\xa0{number(line.ridge)}", 34)
        for line in roofs
    ]
    right = axes.get_xlim()[1]
    wanted = [
        axes.transData.transform((right, log10(line.end[1])))[1] for line in roofs
    ]
    heights = [9.6 * (text.count("\n") + 1) + 3 for text in texts]
    # The first label moves up to make room, as the roofs crowd at the top.
    centres = stacked([y + 12 for y in wanted], heights, axes.bbox.y1 + 12)
    for line, text, centre, y in zip(roofs, texts, centres, wanted, strict=True):
        colour = _colour(line, chart)
        _, level = axes.transData.inverted().transform((0, centre))
        x = axes.transData.inverted().transform((axes.bbox.x1 + 16, y))[0]
        axes.plot(
            [right, x],
            [log10(line.end[1]), level],
            color=colour,
            linewidth=0.5,
            clip_on=False,
        )
        axes.annotate(
            text,
            (x, level),
            (3, 0),
            textcoords="offset points",
            va="center",
            size=8,
            color=colour,
            annotation_clip=False,
        )
