"""A comparison's tables of kernels."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from rooflinedb.analysis.compare.comparison import Comparison
from rooflinedb.analysis.compare.pairs import NOTES, Pair
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.formatting import number, percent
from rooflinedb.output.documents.common import arrow, kernel_columns, metric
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
    return Column(
        "Δ equal work" if found.unequal_work else "Δ time", Unit.DELTA, found.effect_us
    )


def kernels_table(found: Comparison) -> Table[Pair]:
    # The status implies the match level, except between exact and equivalent.
    levels = (
        Medium.ALL if any(p.match == "equivalent" for p in found.kernels) else _WIDE
    )
    devices = _WIDE if found.across_devices else _SHEET
    columns: list[Column[Pair]] = [
        *kernel_columns(lambda pair: pair.kernel),
        metric("Category", Unit.NAME, "category", _WIDE, facet=True),
        metric("Status", Unit.TEXT, "verdict", facet=True),
        effect_column(found),
        metric("Per call", Unit.CHANGE, "per_call_delta_pct"),
        metric("Match", Unit.TEXT, "match", levels, facet=True),
        Column("Bound", Unit.TEXT, _bounds, _PAGE, facet=True),
        Column("Efficiency", Unit.TEXT, _both("efficiency_pct", percent), _PAGE),
        Column("Roof TFLOP/s", Unit.TEXT, _both("reference_roofline", number), _PAGE),
        Column("Distance TFLOP/s", Unit.TEXT, _both("bound_distance", number), _PAGE),
        metric("Speed-up", Unit.FACTOR, "speedup", devices),
        metric("Predicted", Unit.FACTOR, "predicted_speedup", devices),
        Column(
            "Time before",
            Unit.TIME,
            lambda p: p.baseline and p.baseline.total_us,
            _PAGE,
        ),
        Column(
            "Time after",
            Unit.TIME,
            lambda p: p.candidate and p.candidate.total_us,
            _PAGE,
        ),
        Column(
            "Δ time",
            Unit.DELTA,
            lambda p: p.delta_us if found.unequal_work else None,
            _SHEET,
        ),
        metric("From speed", Unit.DELTA, "speed_effect_us", _WIDE),
        Column(
            "From calls",
            Unit.DELTA,
            lambda p: p.calls_effect_us if found.calls_effect_us else None,
            _WIDE,
        ),
        Column("Notes", Unit.TEXT, _notes, _WIDE),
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


def bound_changes(found: Comparison) -> Table[Pair]:
    columns: list[Column[Pair]] = [
        *kernel_columns(lambda pair: pair.kernel),
        Column(
            "Was",
            Unit.NAME,
            lambda p: p.sides[0].shape if p.status == "reshaped" else None,
            _WIDE,
        ),
        Column("Bound", Unit.TEXT, _bounds),
        metric("Cause", Unit.TEXT, "bound_change_cause"),
        Column("Efficiency", Unit.TEXT, _both("efficiency_pct", percent), _WIDE),
    ]
    return Table(
        "Bound changes",
        [p for p in found.kernels if p.bound_changed],
        columns,
        long=True,
    )


def launch_changes(found: Comparison) -> Table[Pair]:
    def only_in(a: Kernel, b: Kernel) -> str:
        return "; ".join(name for name in a.gpu_kernels if name not in b.gpu_kernels)

    columns: list[Column[Pair]] = [
        *kernel_columns(lambda pair: pair.kernel),
        metric("Status", Unit.TEXT, "verdict"),
        metric("Per call", Unit.CHANGE, "per_call_delta_pct"),
        Column("No longer launches", Unit.NAME, lambda p: only_in(*p.sides), _WIDE),
        Column("Now launches", Unit.NAME, lambda p: only_in(*p.sides[::-1])),
    ]
    rows = [p for p in found.kernels if p.same_work and "gpu_kernel_changed" in p.notes]
    return Table("GPU kernel changes", rows, columns, long=True)


def _bounds(pair: Pair) -> str | None:
    return arrow(pair.sides[0].bound_type, pair.kernel.bound_type)


def _both(name: str, form: Callable[[float], str]) -> Callable[[Pair], str | None]:
    return lambda p: arrow(getattr(p.sides[0], name), getattr(p.kernel, name), form)


def _notes(pair: Pair) -> str:
    notes = [NOTES[note] for note in pair.notes]
    before = pair.sides[0]
    if before.op != pair.op:
        notes.append(f"was {shorten(before.op, 60)}")
    if pair.status == "reshaped":
        notes.append(f"was {before.shape}")
    return "; ".join([*notes, *sorted({flag for k in pair.sides for flag in k.flags})])


def _sheet_columns() -> list[Column[Pair]]:
    def column(
        side: str, title: str, value: Callable[[Kernel], Any], unit: Unit
    ) -> Column[Pair]:
        def of(pair: Pair) -> Any:
            return (kernel := getattr(pair, side)) and value(kernel)

        return Column(
            f"{side.title()} {title}", unit, of, _SHEET, shaded=title == "efficiency"
        )

    values = {
        title: (attrgetter(name), unit) for title, (name, unit) in _BOTH_SIDES.items()
    }
    sides = ("baseline", "candidate")
    return [
        *(column(side, title, *how) for title, how in values.items() for side in sides),
        *(
            column(side, "GPU kernels", lambda k: "; ".join(k.gpu_kernels), Unit.NAME)
            for side in sides
        ),
    ]
