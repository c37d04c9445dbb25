"""The roofline chart: roofs, a dot for each kernel, arrows and labels."""

import math
from dataclasses import dataclass
from math import log10

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline.geometry import Point
from rooflinedb.output.charts.labels import Box, beside
from rooflinedb.output.charts.roofs import (
    draw_axes,
    draw_roofs,
    roof_boxes,
)
from rooflinedb.output.charts.style import (
    GREY,
    INK,
    MUTED,
    PALETTE,
    WIDE,
    canvas,
)
from rooflinedb.output.model import RooflineChart
from rooflinedb.text import shorten

# Areas in square points: of a dot with all the time, and the least that can be seen.
_WHOLE_AREA, _LEAST_AREA = 1500, 9
_NAMED, _NUMBERED = 5, 15
# The levels' dots often coincide, so those on top leave the others visible.
_MARKERS = {"hbm": "o", "l2": "P", "l1": "X"}
_REST = "other categories"


@dataclass(frozen=True)
class _Dot:
    point: Point
    row: int
    group: str  # what its colour stands for
    share: float
    hollow: bool
    xy: tuple[float, float]  # in log10
    marker: str

    @property
    def area(self) -> float:
        area = max(self.share * _WHOLE_AREA, _LEAST_AREA)
        return 3 * area if self.group == "HBM" else area


def draw(chart: RooflineChart) -> Figure:
    """The whole chart, with its legend."""
    figure, axes = canvas(WIDE, 6.6, left=0.75, right=2.35, top=0.25, bottom=1.1)
    draw_axes(axes, chart)
    slopes = draw_roofs(axes, chart)
    dots = _dots(chart)
    colours = {group: PALETTE[index] for group, index in chart.colours.items()}
    _draw_arrows(axes, dots)
    for marker, group in grouped(dots, lambda dot: dot.marker).items():
        _draw_dots(axes, group, marker, colours)
    _draw_labels(axes, dots, chart)

    if any(dot.group not in colours for dot in dots):
        colours[_REST] = GREY
    keys = [_key(name, colour, colour) for name, colour in colours.items()]
    if len(chart.sides) > 1:
        keys += [
            _key(chart.sides[0], MUTED, "none"),
            _key(chart.sides[1], MUTED, MUTED),
        ]
    handles = [*keys, *slopes]
    labels = [str(handle.get_label()) for handle in handles]
    figure.legend(
        handles,
        labels,
        loc="lower left",
        bbox_to_anchor=(0.055, 0),
        ncols=5,
        fontsize=8.5,
    )
    return figure


def _dots(chart: RooflineChart) -> list[_Dot]:
    """The largest first, so that the small ones lie on top."""
    dots = []
    for point in chart.plot.points:
        about = chart.dots[point.side, point.id]
        group = point.level.upper() if chart.by_level else about.category
        hollow = len(chart.sides) > 1 and not point.side
        x, y = map(log10, chart.plot.position(point))
        marker = "v" if chart.plot.is_outside(point) else _MARKERS[point.level]
        dots.append(
            _Dot(point, about.number, group, about.share, hollow, (x, y), marker)
        )
    return sorted(dots, key=lambda dot: (-dot.share, dot.row))


def _key(name: str, edge: str, face: str) -> Line2D:
    return Line2D(
        [],
        [],
        linestyle="",
        marker=_MARKERS.get(name.lower(), "o"),
        color=edge,
        markerfacecolor=face,
        label=shorten(name, 26),
    )


def _draw_dots(
    axes: Axes, dots: list[_Dot], marker: str, colours: dict[str, str]
) -> None:
    inks = [colours.get(dot.group, GREY) for dot in dots]
    opacities = [0 if dot.hollow else 0.72 for dot in dots]
    x, y = np.array([dot.xy for dot in dots]).T  # Matplotlib checks lists slowly
    axes.scatter(
        x,
        y,
        s=np.array([dot.area for dot in dots]),
        marker=marker,
        facecolors=to_rgba_array(inks, np.array(opacities)),
        edgecolors=inks,
        linewidths=1,
        clip_on=False,
        zorder=3,
    )


def _draw_arrows(axes: Axes, dots: list[_Dot]) -> None:
    groups = grouped(dots, lambda dot: (dot.row, dot.point.level)).values()
    pairs = [
        sorted(pair, key=lambda dot: dot.point.side)
        for pair in groups
        if len(pair) == 2
    ]
    moves = [
        (*a.xy, b.xy[0] - a.xy[0], b.xy[1] - a.xy[1])
        for a, b in pairs
        if math.dist(a.xy, b.xy) > 0.02
    ]
    if moves:
        axes.quiver(
            *zip(*moves, strict=True),
            angles="xy",
            scale_units="xy",
            scale=1,
            width=0.0013,
            headwidth=6,
            headlength=7,
            headaxislength=6,
            color=INK,
            alpha=0.7,
            zorder=3.5,
        )


def _draw_labels(axes: Axes, dots: list[_Dot], chart: RooflineChart) -> None:
    def box(dot: _Dot) -> Box:
        x, y = axes.transData.transform(dot.xy)
        return Box(x, y, dot.area**0.5, dot.area**0.5)

    # One label for each row, on the candidate's dot where there is one.
    rows = grouped(
        (dot for dot in dots if dot.point.level == "hbm"), lambda dot: dot.row
    )
    chosen = [max(sides, key=lambda dot: dot.point.side) for sides in rows.values()]
    chosen = chosen if chart.label_all else chosen[:_NUMBERED]
    area = axes.bbox
    frame = Box(
        area.x0 + area.width / 2, area.y0 + area.height / 2, area.width, area.height
    )
    taken, roofs = [box(dot) for dot in dots[: 5 * _NUMBERED]], roof_boxes(axes, chart)
    to_data = axes.transData.inverted().transform
    for rank, dot in enumerate(chosen):
        name = shorten(dot.point.name, 22).removeprefix("aten::")
        texts = [f"#{dot.row} {name}".strip(), str(dot.row)][rank >= _NAMED :]
        places = ((text, beside(box(dot), text, frame, taken, roofs)) for text in texts)
        text, place = next(((t, p) for t, p in places if p), (str(dot.row), None))
        place = place or (box(dot) if chart.label_all else None)
        if place is None:
            continue
        taken.append(place)
        x, y = to_data((place.x, place.y))
        axes.text(
            x,
            y,
            text,
            ha="center",
            va="center",
            size=8.5,
            color=INK,
            zorder=5,
        )
        _draw_leader(axes, box(dot), place)


def _draw_leader(axes: Axes, dot: Box, label: Box) -> None:
    """From the dot's centre to the nearest edge of its label."""
    x = min(max(dot.x, label.x - label.width / 2), label.x + label.width / 2)
    y = min(max(dot.y, label.y - label.height / 2), label.y + label.height / 2)
    ends = axes.transData.inverted().transform([(dot.x, dot.y), (x, y)])
    axes.plot(*ends.T, color=MUTED, linewidth=0.5, zorder=4)
