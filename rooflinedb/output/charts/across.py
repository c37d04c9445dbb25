"""Figures of the results that span runs. Only a notebook asks for them."""

from collections.abc import Sequence
from math import isnan

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator

from rooflinedb.analysis.compare.search import Search
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.series.amounts import for_equal_work
from rooflinedb.analysis.series.bounds import Bounds
from rooflinedb.analysis.series.history import History, Trend
from rooflinedb.formatting import duration
from rooflinedb.output.charts.style import BLUE, GREY, WIDE, canvas, styled
from rooflinedb.output.documents.common import brief
from rooflinedb.records import Result, Run
from rooflinedb.text import shorten

_MOST_ROWS = 20
_ROW = 0.42  # inches, for two lines of text


def draw_across(result: Result) -> Figure | None:
    """None for another kind of result, and for one without rows."""
    with styled():
        match result:
            case Search() if result:
                return _times_per_call(result)
            case Bounds() if result:
                return _ridge_crossings(result)
            case History(runs=runs):
                totals = [run.kernel_time_us for run in runs]
                times = for_equal_work(totals, result.amounts)
                return _over_runs(runs, times, "Kernel time, for equal work")
            case Trend(runs=runs):
                times = [k.mean_us if k else None for k in result.kernels]
                return _over_runs(runs, times, f"{brief(result.latest)}, per call")
    return None


def _times_per_call(found: Search) -> Figure:
    hits = found.rows[:_MOST_ROWS]
    figure, axes = _rows([(hit.run, hit.kernel) for hit in hits], len(found))
    times = [hit.kernel.mean_us for hit in hits]
    bars = axes.barh(range(len(hits)), times, 0.68, color=BLUE)
    axes.bar_label(bars, list(map(duration, times)), padding=5)
    axes.set(xlabel="Time per call", xticks=[])
    return figure


def _ridge_crossings(found: Bounds) -> Figure:
    changes = found.rows[:_MOST_ROWS]
    figure, axes = _rows([(c.run, c.kernel) for c in changes], len(found))
    for row, change in enumerate(changes):
        old, new = _over_ridge(change.old), _over_ridge(change.kernel)
        head = ">" if change.after == "compute" else "<"
        axes.plot([old, new], [row, row], color=BLUE, marker=head, markevery=[1])
        if isnan(old + new):
            words = f" {change.before} to {change.after}; one has no intensity"
            axes.annotate(words, (1, row), va="center")
    axes.axvline(1, color=GREY)
    axes.set(xscale="log", xlabel="Intensity ÷ ridge: compute-bound above 1")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    return figure


def _over_ridge(kernel: Kernel) -> float:
    """NaN, which is not drawn, for a kernel without FLOPs or without bytes."""
    intensity, ridge = kernel.intensity, kernel.ai_ridge_maf
    return intensity / ridge if intensity and ridge else float("nan")


def _rows(kernels: Sequence[tuple[Run, Kernel]], of: int) -> tuple[Figure, Axes]:
    count = len(kernels)
    figure, axes = canvas(
        WIDE, _ROW * count + 1, left=5.4, right=0.8, top=0.35, bottom=0.55
    )
    names = [f"{brief(kernel)}\n{shorten(run.name, 60)}" for run, kernel in kernels]
    axes.set_yticks(range(count), names)
    axes.set_ylim(count - 0.5, -0.5)
    if of > count:
        axes.set_title(f"The first {count} of {of:,}", loc="left")
    return figure, axes


def _over_runs(
    runs: Sequence[Run], times_us: Sequence[float | None], title: str
) -> Figure:
    def label(position: float, _: int) -> str:
        is_run = position in range(len(runs))
        return shorten(runs[int(position)].label, 18) if is_run else ""

    figure, axes = canvas(WIDE, 3.6, left=0.9, right=0.5, top=0.4, bottom=0.4)
    axes.plot([float("nan") if us is None else us for us in times_us], ".-", color=BLUE)
    axes.set_title(title, loc="left")
    low, high = axes.get_ylim()
    axes.set_ylim(max(low * 0.95, 0), high * 1.05)  # so that noise does not fill it
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    axes.xaxis.set_major_formatter(FuncFormatter(label))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda us, _: duration(us)))
    axes.grid(axis="y")
    return figure
