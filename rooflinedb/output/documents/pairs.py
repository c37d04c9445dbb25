"""A comparison's tables of kernels."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

from rooflinedb.analysis.compare.comparison import Comparison
from rooflinedb.analysis.compare.pairs import NOTES, Pair
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.formatting import number, percent
from rooflinedb.output.documents.common import (
    arrow,
    flag_words,
    kernel_columns,
    metric,
    rate,
)
from rooflinedb.output.model import Column, Medium, Table, Unit
from rooflinedb.text import shorten

_BRIEF, _PAGE, _SHEET, _WIDE = Medium.BRIEF, Medium.PAGE, Medium.SHEET, Medium.WIDE

# What a workbook gives for both sides.
_BOTH_SIDES = {
    "calls": ("calls", Unit.COUNT),
    "time": ("total_us", Unit.TIME),
    "per call": ("mean_us", Unit.TIME),
    "bound": ("bound_type", Unit.TEXT),
    "FLOP/byte": ("intensity", Unit.NUMBER),
    "TFLOP/s": ("tflops", Unit.NUMBER),
    "roof TFLOP/s": ("reference_roofline", Unit.NUMBER),
    "distance TFLOP/s": ("bound_distance", Unit.NUMBER),
    "distance": ("bound_distance_pct", Unit.PERCENT),
    "efficiency": ("efficiency_pct", Unit.PERCENT),
    "ceiling": ("ceiling_kind", Unit.TEXT),
    "input dims": ("input_dims", Unit.NAME),
    "id": ("id", Unit.TEXT),
}


def effect_column(found: Comparison) -> Column[Any]:
    """The change of a pair or a part: for equal work, where the work is unequal."""
    title = "Δ equal work" if found.unequal_work else "Δ time"
    return Column(title, Unit.DELTA, found.effect_us, essential=True, summed=True)


def work_ratio(found: Comparison) -> float:
    """What the candidate's times are divided by, to stand beside the baseline's."""
    return found.whole.call_ratio if found.unequal_work else 1


def after_title(found: Comparison, title: str) -> str:
    """The title of a column of the candidate's times, divided by `work_ratio`."""
    return f"{title}, equal work" if found.unequal_work else title


def kernels_table(found: Comparison) -> Table[Pair]:
    """Every pair. A row's times give its change, and so do its two parts."""
    # The status implies the match level, except between exact and equivalent.
    levels = (
        Medium.ALL if any(p.match == "equivalent" for p in found.kernels) else _WIDE
    )
    devices = _WIDE if found.across_devices else _SHEET
    op, shape = kernel_columns(attrgetter("kernel"))
    columns: list[Column[Pair]] = [
        replace(op, kernels=attrgetter("sides")),
        shape,
        metric("Status", Unit.TEXT, "verdict", facet=True),
        *_time_columns(found),
        metric("Per call", Unit.CHANGE, "per_call_delta_pct", essential=True),
        Column("Bound", Unit.TEXT, _bounds, _PAGE, facet=True),
        Column("Efficiency", Unit.TEXT, _efficiencies, _PAGE),
        metric("Speed-up", Unit.FACTOR, "speedup", devices),
        metric("Predicted", Unit.FACTOR, "predicted_speedup", devices),
        metric("Category", Unit.NAME, "category", _WIDE, facet=True),
        metric("Match", Unit.TEXT, "match", levels, facet=True, extra=True),
        *_cause_columns(found),
        Column(
            "Roof TFLOP/s", Unit.TEXT, _rates("reference_roofline"), _PAGE, extra=True
        ),
        Column(
            "Distance TFLOP/s", Unit.TEXT, _rates("bound_distance"), _PAGE, extra=True
        ),
        Column("Notes", Unit.TEXT, _notes, _WIDE, extra=True),
        *_sheet_columns(),
    ]
    note = "Ordered by the size of the change."
    if any(pair.verdict == "unclear" for pair in found.kernels):
        note += " Unclear: the calls' own scatter could explain it."
    if len(found.kernels) < len(found.pairs):
        note = (
            f"A filter left {len(found.kernels)} of {len(found.pairs)} kernels; the "
            "totals cover all."
        )
    return Table("Kernels", found.kernels, columns, numbered=True, long=True, note=note)


def _time_columns(found: Comparison) -> list[Column[Pair]]:
    ratio = work_ratio(found)

    def before_us(pair: Pair) -> float | None:
        return pair.baseline.total_us if pair.baseline else None

    def after_us(pair: Pair) -> float | None:
        return pair.candidate.total_us / ratio if pair.candidate else None

    return [
        Column("Before", Unit.TIME, before_us, _PAGE, summed=True),
        Column(after_title(found, "After"), Unit.TIME, after_us, _PAGE, summed=True),
        effect_column(found),
    ]


def _cause_columns(found: Comparison) -> list[Column[Pair]]:
    """The two parts that a pair's change is the sum of, and the calls behind them."""
    ratio = work_ratio(found)

    def from_speed_us(pair: Pair) -> float | None:
        if not pair.same_work:
            return None
        a, b = pair.sides
        return (b.mean_us - a.mean_us) * (a.calls + b.calls / ratio) / 2

    def from_calls_us(pair: Pair) -> float | None:
        if not pair.same_work:
            return None
        a, b = pair.sides
        return (b.calls / ratio - a.calls) * (a.mean_us + b.mean_us) / 2

    def calls(pair: Pair) -> str | None:
        return arrow(pair.sides[0].calls, pair.kernel.calls, Unit.COUNT.format)

    columns: list[Column[Pair]] = [
        Column("Δ from time per call", Unit.DELTA, from_speed_us, _WIDE, extra=True),
        Column("Δ from number of calls", Unit.DELTA, from_calls_us, _WIDE, extra=True),
        Column("Calls", Unit.TEXT, calls, _PAGE, extra=True),
    ]
    if found.unequal_work:
        columns.append(metric("Δ as measured", Unit.DELTA, "delta_us", _SHEET))
    return columns


def bound_changes(found: Comparison) -> Table[Pair]:
    """The pairs that went from one bound to the other."""
    columns: list[Column[Pair]] = [
        *kernel_columns(lambda pair: pair.kernel),
        Column(
            "Was",
            Unit.NAME,
            lambda p: p.sides[0].shape if p.status == "reshaped" else None,
            _WIDE,
        ),
        Column("Bound", Unit.TEXT, _bounds, essential=True),
        metric("Cause", Unit.TEXT, "bound_change_cause"),
        Column("Efficiency", Unit.TEXT, _efficiencies, _WIDE),
    ]
    return Table(
        "Bound changes",
        [p for p in found.kernels if p.bound_changed],
        columns,
        long=True,
    )


def launch_changes(found: Comparison) -> Table[Pair]:
    """The pairs that do the same work with other GPU kernels."""

    def only_in(a: Kernel, b: Kernel) -> str:
        return "; ".join(name for name in a.gpu_kernels if name not in b.gpu_kernels)

    columns: list[Column[Pair]] = [
        *kernel_columns(lambda pair: pair.kernel),
        metric("Status", Unit.TEXT, "verdict"),
        metric("Per call", Unit.CHANGE, "per_call_delta_pct"),
        Column("No longer launches", Unit.NAME, lambda p: only_in(*p.sides)),
        Column("Now launches", Unit.NAME, lambda p: only_in(*p.sides[::-1])),
    ]
    rows = [p for p in found.kernels if p.same_work and "gpu_kernel_changed" in p.notes]
    return Table("GPU kernel changes", rows, columns, long=True)


def _bounds(pair: Pair) -> str | None:
    return arrow(pair.sides[0].bound_type, pair.kernel.bound_type)


def _efficiencies(pair: Pair) -> str | None:
    return arrow(pair.sides[0].efficiency_pct, pair.kernel.efficiency_pct, percent)


def _rates(name: str) -> Callable[[Pair], str | None]:
    def both(pair: Pair) -> str | None:
        return arrow(rate(pair.sides[0], name), rate(pair.kernel, name), number)

    return both


def _notes(pair: Pair) -> str:
    notes = [NOTES[note] for note in pair.notes]
    before = pair.sides[0]
    if before.op != pair.op:
        notes.append(f"was {shorten(before.op, 60)}")
    if pair.status == "reshaped":
        notes.append(f"was {before.shape}")
    flags = sorted({flag for kernel in pair.sides for flag in kernel.flags})
    return "; ".join([*notes, *map(flag_words, flags)])


def _sheet_columns() -> list[Column[Pair]]:
    def column(
        side: str, title: str, value: Callable[[Kernel], Any], unit: Unit
    ) -> Column[Pair]:
        def of(pair: Pair) -> Any:
            kernel = getattr(pair, side)
            return value(kernel) if kernel else None

        return Column(
            f"{side.title()} {title}", unit, of, _SHEET, shaded=title == "efficiency"
        )

    values = {
        title: (
            partial(rate, name=name) if "TFLOP/s" in title else attrgetter(name),
            unit,
        )
        for title, (name, unit) in _BOTH_SIDES.items()
    }
    sides = ("baseline", "candidate")
    return [
        *(column(side, title, *how) for title, how in values.items() for side in sides),
        *(
            column(side, "GPU kernels", lambda k: "; ".join(k.gpu_kernels), Unit.NAME)
            for side in sides
        ),
    ]
