"""Time and efficiency over a series' runs, with its events marked."""

import math
from collections.abc import Sequence

from matplotlib.ticker import FuncFormatter, MaxNLocator

from rooflinedb.formatting import duration
from rooflinedb.output.charts.style import (
    BLUE,
    GREEN,
    INK,
    MUTED,
    ORANGE,
    VERMILION,
    WIDE,
    Drawing,
    canvas,
)
from rooflinedb.output.model import TrendChart
from rooflinedb.text import shorten

_MARKERS = {
    "lasting change": ("v", VERMILION),
    "accepted": ("s", GREEN),
    "excluded": ("X", MUTED),
}
_DOTTED_UP_TO = 90  # runs


def draw(chart: TrendChart) -> Drawing:
    figure, times = canvas(WIDE, 4.8, left=0.9, right=0.5, top=0.45, bottom=1.6)
    box = times.get_position()
    rated = any(value is not None for value in chart.efficiency)
    efficiency = (
        figure.add_axes((box.x0, 0.08, box.width, 0.19), sharex=times)
        if rated
        else None
    )
    marker = "." if len(chart.labels) <= _DOTTED_UP_TO else ""
    for (name, values), colour in zip(
        chart.times.items(), (INK, BLUE, ORANGE), strict=True
    ):
        if any(values):
            times.plot(
                _gaps(values), color=colour, marker=marker, linewidth=1.3, label=name
            )
    totals = _gaps(next(iter(chart.times.values())))
    for kind, positions in chart.events.items():
        shape, colour = _MARKERS[kind]
        if positions:
            size = 12 if kind == "accepted" else 8
            fill = "none" if kind == "accepted" else colour
            heights = [totals[position] for position in positions]
            times.plot(
                positions,
                heights,
                shape,
                color=colour,
                markerfacecolor=fill,
                markersize=size,
                label=kind,
            )
    times.set_ylim(0, 1.1 * max(totals) or 1)
    times.yaxis.set_major_formatter(
        FuncFormatter(lambda us, _: duration(us) if us else "0")
    )
    times.grid(axis="y", linewidth=0.6)

    last = len(chart.labels) - 1
    ticks = sorted({round(last * step / 6) for step in range(7)})
    times.set_xticks(ticks, [shorten(chart.labels[tick], 16) for tick in ticks])
    if efficiency:
        times.tick_params(labelbottom=False)
        efficiency.plot(
            _gaps(chart.efficiency), color=INK, marker=marker, linewidth=1.3
        )
        efficiency.set_ylim(0, max(100, *(value or 0 for value in chart.efficiency)))
        efficiency.set_ylabel("Efficiency (%)")
        efficiency.yaxis.set_major_locator(MaxNLocator(2))
        efficiency.grid(axis="y", linewidth=0.6)
    if times.get_legend_handles_labels()[0]:
        figure.legend(loc="upper left", bbox_to_anchor=(0.07, 1), ncols=6, fontsize=8.5)
    return Drawing(figure)


def _gaps(values: Sequence[float | None]) -> list[float]:
    return [math.nan if value is None else value for value in values]
