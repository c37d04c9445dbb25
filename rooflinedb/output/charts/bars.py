"""Charts of horizontal bars: the waterfall, and times split into parts."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rooflinedb.formatting import duration
from rooflinedb.output.charts.style import (
    BLUE,
    GREEN,
    GREY,
    NARROW,
    ORANGE,
    PAPER,
    VERMILION,
    canvas,
)
from rooflinedb.output.model import Stacks, Waterfall
from rooflinedb.text import shorten

_ROW = 0.3  # inches
_IDLE = ("idle", "no bound")


def draw_waterfall(chart: Waterfall) -> Figure:
    """A bar for each step, starting where the one before ended."""
    bars, ends = chart.bars, chart.levels[1:]
    colours = [*(VERMILION if us > 0 else BLUE for _, us in chart.steps), GREY]
    figure, axes = canvas(
        NARROW, _ROW * len(bars) + 0.2, left=1.35, right=0.75, top=0.1, bottom=0.1
    )
    for row, (_, start, us) in enumerate(bars):
        axes.barh(row, us, 0.68, left=start, color=colours[row])
        _label(axes, max(start, start + us), row, duration(us, signed=True))
    rows = range(len(bars))
    axes.vlines(ends, rows[:-1], rows[1:], color=GREY, linewidth=0.7, zorder=0)
    _rows(axes, [name for name, _, _ in bars], max(chart.levels))
    return figure


def draw_stacks(chart: Stacks) -> Figure:
    """A bar for each time, split into its parts."""
    figure, axes = canvas(
        NARROW,
        _ROW * len(chart.bars) + 0.55,
        left=1.35,
        right=0.75,
        top=0.1,
        bottom=0.45,
    )
    totals = [0.0] * len(chart.bars)
    for part, colour in zip(
        chart.bars[0][1], (BLUE, ORANGE, GREEN, GREY), strict=False
    ):
        widths = [parts[part] for _, parts in chart.bars]
        shade = GREY if part in _IDLE else colour
        axes.barh(
            range(len(widths)),
            widths,
            0.68,
            left=totals,
            color=shade,
            edgecolor=PAPER,
            label=part,
        )
        totals = [total + width for total, width in zip(totals, widths, strict=True)]
    for row, total in enumerate(totals):
        _label(axes, total, row, duration(total))
    _rows(axes, [name for name, _ in chart.bars], max(totals))
    figure.legend(loc="lower center", ncols=4, fontsize=8.5, columnspacing=1.2)
    return figure


def _label(axes: Axes, x: float, row: int, text: str) -> None:
    axes.annotate(
        text,
        (x, row),
        (5, 0),
        textcoords="offset points",
        va="center",
        annotation_clip=False,
    )


def _rows(axes: Axes, names: list[str], longest: float) -> None:
    axes.set_yticks(range(len(names)), [shorten(name, 17) for name in names])
    axes.set(xticks=[], xlim=(0, longest or 1), ylim=(len(names) - 0.5, -0.5))
    axes.spines["bottom"].set_visible(False)
