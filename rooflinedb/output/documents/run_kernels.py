"""The tables of one run that have a row for each kernel."""

from functools import partial
from typing import Any

from rooflinedb.analysis.diagnosis.signs import is_transfer
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.roofline.summary import share
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.output.documents.common import flag_words, kernel_columns, metric, rate
from rooflinedb.output.documents.run_answer import LEVELS
from rooflinedb.output.model import Column, Medium, Table, Unit

_PAGE_HEADROOM_ROWS = 8
_BRIEF, _WIDE, _SHEET = Medium.BRIEF, Medium.WIDE, Medium.SHEET


def most_headroom(analysis: RunAnalysis) -> list[Table[Kernel]]:
    """The kernels that are furthest from their roofs, in time."""
    # An earlier release gave host copies a headroom against HBM, which they lack.
    rows = sorted(
        (
            k
            for k in analysis.kernels
            if k.headroom_us and not is_transfer(k.observed, k.work)
        ),
        key=lambda kernel: -(kernel.headroom_us or 0),
    )
    by_level = any(kernel.limiting_level for kernel in rows)
    columns: list[Column[Kernel]] = [
        *kernel_columns(_itself),
        metric("Time", Unit.TIME, "total_us"),
        metric("Limit", Unit.TEXT, "limiter", _WIDE if by_level else Medium.ALL),
        Column("Level", Unit.TEXT, _level),
        metric("Eff.", Unit.PERCENT, "efficiency_pct", _BRIEF),
        metric("Efficiency", Unit.PERCENT, "efficiency_pct", _WIDE, shaded=True),
        metric("Headroom", Unit.TIME, "headroom_us", essential=True),
        metric("Advice", Unit.TEXT, "advice", _WIDE),
    ]
    return [
        Table("Most headroom", rows, columns, _BRIEF, long=True),
        Table("Most headroom", rows[:_PAGE_HEADROOM_ROWS], columns, _WIDE),
    ]


def listed(analysis: RunAnalysis) -> list[Table[Any]]:
    """Chosen kernels in a terminal: their calls, then what each of them launched."""
    rows = list(enumerate(analysis.kernels, 1))
    number: Column[Any] = Column("#", Unit.COUNT, lambda row: row[0])
    columns: list[Column[tuple[int, Kernel]]] = [
        number,
        *kernel_columns(lambda row: row[1]),
        Column("Calls", Unit.COUNT, lambda row: row[1].calls),
        Column("Per call", Unit.TIME, lambda row: row[1].mean_us),
        Column("Time", Unit.TIME, lambda row: row[1].total_us),
        Column("Limit", Unit.TEXT, lambda row: row[1].limiter),
        Column("Eff.", Unit.PERCENT, lambda row: row[1].efficiency_pct),
    ]
    launched = [(row, name) for row, kernel in rows for name in kernel.gpu_kernels]
    name: Column[Any] = Column("GPU kernel", Unit.NAME, lambda row: row[1])
    return [
        Table("Kernels", rows, columns, _BRIEF, long=True),
        Table("Their GPU kernels", launched, [number, name], _BRIEF, long=True),
    ]


def all_kernels(analysis: RunAnalysis) -> Table[Kernel]:
    """Every kernel with every figure. A page shows as many columns as fit."""
    adds_up = not analysis.run.suite
    whole_us = analysis.run.kernel_time_us if adds_up else 0
    extra = partial(metric, media=_WIDE, extra=True)
    columns: list[Column[Kernel]] = [
        *kernel_columns(_itself),
        metric("Category", Unit.NAME, "category", _WIDE, facet=True),
        metric("Calls", Unit.COUNT, "calls"),
        metric("Time", Unit.TIME, "total_us", essential=True, summed=adds_up),
        Column(
            "Share", Unit.PERCENT, lambda k: share(k.total_us, whole_us), extra=True
        ),
        metric("Per call", Unit.TIME, "mean_us", extra=True),
        metric("Bound", Unit.TEXT, "bound_type", _WIDE, facet=True),
        metric("Limit", Unit.TEXT, "limiter", _WIDE, facet=True),
        Column("Level", Unit.TEXT, _level, _WIDE, facet=True),
        metric(
            "Efficiency",
            Unit.PERCENT,
            "efficiency_pct",
            _WIDE,
            shaded=True,
            essential=True,
        ),
        metric("Headroom", Unit.TIME, "headroom_us", _WIDE, summed=adds_up),
        metric("FLOP/byte", Unit.NUMBER, "intensity", _WIDE),
        Column("L2 FLOP/byte", Unit.NUMBER, partial(_intensity, level="l2"), _WIDE),
        Column("L1 FLOP/byte", Unit.NUMBER, partial(_intensity, level="l1"), _WIDE),
        _rate("TFLOP/s", "tflops"),
        _rate("Roof TFLOP/s", "reference_roofline"),
        _rate("Distance TFLOP/s", "bound_distance"),
        metric("Distance", Unit.PERCENT, "bound_distance_pct", _SHEET),
        Column(
            "Flags", Unit.TEXT, lambda k: ", ".join(map(flag_words, k.flags)), _WIDE
        ),
        metric("Efficiency of theoretical", Unit.PERCENT, "efficiency_mtf_pct", _SHEET),
        extra("Compute spec", Unit.TEXT, "compute_spec"),
        metric("Ceiling", Unit.TEXT, "ceiling_kind", _SHEET),
        metric("FLOPs per call", Unit.COUNT, "flops", _SHEET),
        metric("Bytes per call", Unit.COUNT, "bytes", _SHEET),
        metric("Reported FLOPs", Unit.COUNT, "reported_flops", _SHEET),
        metric("Reported bytes", Unit.COUNT, "reported_bytes", _SHEET),
        extra("TB/s", Unit.NUMBER, "tb_per_s"),
        extra("Work from", Unit.TEXT, "work_source"),
        extra("Advice", Unit.TEXT, "advice"),
        metric("Input dims", Unit.NAME, "input_dims", _SHEET),
        Column("GPU kernels", Unit.NAME, lambda k: "; ".join(k.gpu_kernels), _SHEET),
        metric("Id", Unit.TEXT, "id", _SHEET),
        metric("Input types", Unit.NAME, "input_types", _SHEET),
        metric("Input strides", Unit.NAME, "input_strides", _SHEET),
        metric("Concrete inputs", Unit.NAME, "concrete_inputs", _SHEET),
    ]
    # Without headroom to rank by, the terminal lists the heaviest kernels instead.
    media = _WIDE if analysis.summary.headroom_us or analysis.whole else Medium.ALL
    return Table("Kernels", analysis.kernels, columns, media, numbered=True, long=True)


def _itself(kernel: Kernel) -> Kernel:
    return kernel


def _level(kernel: Kernel) -> str | None:
    return LEVELS.get(kernel.limiting_level or "")


def _intensity(kernel: Kernel, level: str) -> float | None:
    return kernel.levels.get(level, {}).get("intensity")


def _rate(title: str, name: str) -> Column[Kernel]:
    return Column(title, Unit.NUMBER, partial(rate, name=name), _WIDE)
