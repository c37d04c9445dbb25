"""One run: where its time goes, and where the most is to be won."""

from collections.abc import Iterator
from typing import Any

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline.geometry import lay_out
from rooflinedb.analysis.roofline.summary import Group, share, time_of
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.formatting import duration, percent
from rooflinedb.output.documents.common import (
    NO_LINKS,
    Links,
    brief,
    ceilings_table,
    describe,
    kernel_columns,
    metric,
    runs_used,
    undrawn,
)
from rooflinedb.output.model import (
    Column,
    Document,
    Dot,
    Figure,
    Medium,
    RooflineChart,
    Stacks,
    Table,
    Unit,
)
from rooflinedb.records import FLAGS
from rooflinedb.text import counted

_PAGE_HEADROOM_ROWS = 8
_LEVELS = {"hbm": "HBM", "l2": "L2", "l1": "L1", "compute": "compute"}


def run_document(analysis: RunAnalysis, links: Links = NO_LINKS) -> Document:
    run, summary = analysis.run, analysis.summary
    chart = [_chart(analysis)] if run.modelled_time_us else []
    wall = (
        [Stacks("Wall time", [(run.label, run.timeline.parts)])] if run.timeline else []
    )
    return Document(
        title=f"{run.model} on {run.hardware}",
        subtitle=[describe(run)],
        answer=list(_answer(analysis)),
        figures=run_figures(analysis),
        warnings=analysis.warnings,
        sections=[
            *chart,
            *_headroom(analysis),
            _groups("Bounds", "Bound", summary.bounds, Medium.ALL),
            _groups("Categories", "Category", summary.categories, Medium.WIDE),
            *wall,
            _kernels(analysis),
            _collectives(analysis),
            _flags(analysis),
            ceilings_table([(analysis.profile, analysis.ceilings)]),
            runs_used([analysis], links),
        ],
    )


def run_figures(analysis: RunAnalysis) -> list[Figure]:
    summary = analysis.summary
    return [
        Figure("Kernel time", Unit.TIME, summary.time_us),
        Figure("Efficiency, by time", Unit.PERCENT, summary.weighted_efficiency_pct),
        Figure("Headroom", Unit.TIME, summary.headroom_us),
        Figure("Time modelled", Unit.PERCENT, summary.modelled_time_pct),
        Figure("Time flagged", Unit.PERCENT, summary.flagged_time_pct),
    ]


def _chart(analysis: RunAnalysis) -> RooflineChart:
    plot = lay_out([(analysis.profile, analysis.kernels)], focus=True)
    whole_us = analysis.run.kernel_time_us or 1
    dots = {
        (0, k.id): Dot(row, k.category, k.total_us / whole_us)
        for row, k in enumerate(analysis.kernels, 1)
    }
    note = (
        "A dot's area is its share of the time, and its number is its row in the "
        "table of kernels."
    )
    if any(kernel.levels for kernel in analysis.kernels):
        note += (
            " Each kernel has a dot for every memory level, under that level's roof."
        )
    return RooflineChart(
        plot, dots, [analysis.run.label], [analysis.run.hardware], note + undrawn(plot)
    )


def _answer(analysis: RunAnalysis) -> Iterator[str]:
    run, summary = analysis.run, analysis.summary
    opening = f"{duration(run.kernel_time_us)} in {counted(run.kernel_count, 'kernel')}"
    if summary.weighted_efficiency_pct is None:
        heaviest = analysis.kernels[0]
        yield f"{opening}, none of which has a place under the roof."
        yield f"The heaviest is {brief(heaviest)}, with {duration(heaviest.total_us)}."
        return
    rated_us = time_of(k for k in analysis.kernels if k.efficiency_pct is not None)
    rated = share(rated_us, run.kernel_time_us)
    part = (
        "It"
        if rated_us == run.kernel_time_us
        else f"The {percent(rated)} with a roofline"
    )
    yield (
        f"{opening}. {part} runs at {percent(summary.weighted_efficiency_pct)} of the "
        f"roof, weighted by time (mean {percent(summary.mean_efficiency_pct)}), with "
        f"{duration(summary.headroom_us)} of headroom."
    )
    compute, memory, unknown = (
        percent(group.time_pct) for group in summary.bounds.values()
    )
    yield (
        f"{compute} of the time is compute-bound, {memory} memory-bound and {unknown} "
        f"has no bound; {percent(summary.modelled_time_pct)} is modelled."
    )
    by_level = grouped(analysis.kernels, lambda kernel: kernel.limiting_level or "")
    if shares := [
        f"{name} {percent(share(time_of(by_level[level]), run.kernel_time_us))}"
        for level, name in _LEVELS.items()
        if level in by_level
    ]:
        yield f"Time by the level that limits it: {', '.join(shares)}."
    if (best := max(analysis.kernels, key=lambda k: k.headroom_us or 0)).headroom_us:
        yield f"The most to win is in {brief(best)}: {duration(best.headroom_us)}."
    doubts = [
        g
        for g in summary.flags.values()
        if g.name != "unmodelled" and (g.time_pct or 0) >= 5
    ]
    if doubts:
        flagged = ", ".join(f"{g.name} {percent(g.time_pct)}" for g in doubts)
        yield f"Flagged, by share of the time: {flagged}."
    if (heaviest := analysis.kernels[0]).bound_type is None:
        yield (
            f"The heaviest kernel, {brief(heaviest)} ({duration(heaviest.total_us)}), "
            "has no roofline."
        )


def _level(kernel: Kernel) -> str | None:
    return _LEVELS.get(kernel.limiting_level or "")


def _headroom(analysis: RunAnalysis) -> list[Table[Any]]:
    rows = sorted(
        (k for k in analysis.kernels if k.headroom_us),
        key=lambda k: -(k.headroom_us or 0),
    )
    hierarchical = any(kernel.limiting_level for kernel in rows)
    columns: list[Column[Kernel]] = [
        *kernel_columns(lambda kernel: kernel),
        metric("Time", Unit.TIME, "total_us"),
        metric(
            "Limit",
            Unit.TEXT,
            "bottleneck",
            Medium.WIDE if hierarchical else Medium.ALL,
        ),
        Column("Level", Unit.TEXT, _level),
        metric("Eff.", Unit.PERCENT, "efficiency_pct", Medium.BRIEF),
        metric("Efficiency", Unit.PERCENT, "efficiency_pct", Medium.WIDE, shaded=True),
        metric("Headroom", Unit.TIME, "headroom_us"),
        metric("Advice", Unit.TEXT, "advice", Medium.WIDE),
    ]
    advice = list({kernel.bottleneck: kernel for kernel in rows}.values())
    return [
        Table("Most headroom", rows, columns, Medium.BRIEF, long=True),
        Table("Most headroom", rows[:_PAGE_HEADROOM_ROWS], columns, Medium.WIDE),
        Table(
            "Advice",
            advice,
            [
                metric("Limit", Unit.TEXT, "bottleneck"),
                metric("What to try", Unit.TEXT, "advice"),
            ],
            Medium.BRIEF,
        ),
    ]


def _groups(
    title: str, noun: str, groups: dict[str, Group], media: Medium
) -> Table[Group]:
    columns = [
        metric(noun, Unit.NAME, "name"),
        metric("Kernels", Unit.COUNT, "count"),
        metric("Time", Unit.TIME, "time_us"),
        metric("Share", Unit.PERCENT, "time_pct"),
        metric("Efficiency", Unit.PERCENT, "efficiency_pct", shaded=True),
        metric("Headroom", Unit.TIME, "headroom_us"),
    ]
    return Table(title, list(groups.values()), columns, media)


def _kernels(analysis: RunAnalysis) -> Table[Kernel]:
    def intensity(level: str) -> Column[Kernel]:
        title = f"{level.upper()} FLOP/byte"
        return Column(
            title, Unit.NUMBER, lambda k: k.levels.get(level, {}).get("intensity"), wide
        )

    wide, sheet = Medium.WIDE, Medium.SHEET
    columns: list[Column[Kernel]] = [
        *kernel_columns(lambda kernel: kernel),
        metric("Category", Unit.NAME, "category", wide, facet=True),
        metric("Calls", Unit.COUNT, "calls"),
        metric("Time", Unit.TIME, "total_us"),
        Column(
            "Share",
            Unit.PERCENT,
            lambda k: share(k.total_us, analysis.run.kernel_time_us),
            ~Medium.PAGE,
        ),
        metric("Per call", Unit.TIME, "mean_us", ~Medium.PAGE),
        metric("Bound", Unit.TEXT, "bound_type", wide, facet=True),
        Column("Level", Unit.TEXT, _level, wide, facet=True),
        metric("Efficiency", Unit.PERCENT, "efficiency_pct", wide, shaded=True),
        metric("Headroom", Unit.TIME, "headroom_us", wide),
        metric("FLOP/byte", Unit.NUMBER, "intensity", wide),
        intensity("l2"),
        intensity("l1"),
        metric("TFLOP/s", Unit.NUMBER, "tflops", wide),
        metric("Roof TFLOP/s", Unit.NUMBER, "reference_roofline", wide),
        metric("Distance TFLOP/s", Unit.NUMBER, "bound_distance", wide),
        metric("Distance", Unit.PERCENT, "bound_distance_pct", sheet),
        Column("Flags", Unit.TEXT, lambda k: ", ".join(k.flags), wide),
        metric("Efficiency of theoretical", Unit.PERCENT, "efficiency_mtf_pct", sheet),
        metric("Compute spec", Unit.TEXT, "compute_spec", sheet),
        metric("Ceiling", Unit.TEXT, "ceiling_kind", sheet),
        metric("FLOPs per call", Unit.COUNT, "flops", sheet),
        metric("Bytes per call", Unit.COUNT, "bytes", sheet),
        metric("Reported FLOPs", Unit.COUNT, "reported_flops", sheet),
        metric("Reported bytes", Unit.COUNT, "reported_bytes", sheet),
        metric("TB/s", Unit.NUMBER, "tb_per_s", sheet),
        metric("Input dims", Unit.NAME, "input_dims", sheet),
        Column("GPU kernels", Unit.NAME, lambda k: "; ".join(k.gpu_kernels), sheet),
        metric("Id", Unit.TEXT, "id", sheet),
    ]
    # Without headroom to rank by, the terminal lists the heaviest kernels instead.
    media = wide if analysis.summary.headroom_us else Medium.ALL
    return Table("Kernels", analysis.kernels, columns, media, numbered=True, long=True)


def _collectives(analysis: RunAnalysis) -> Table[Any]:
    columns = [
        metric("Collective", Unit.NAME, "name"),
        metric("Type", Unit.TEXT, "dtype"),
        metric("Message bytes", Unit.COUNT, "message_bytes"),
        metric("Calls", Unit.COUNT, "calls"),
        metric("Time", Unit.TIME, "total_us"),
    ]
    rows = sorted(analysis.collectives, key=lambda row: -row.total_us)
    note = "Collectives are not part of kernel time, and may overlap with it."
    return Table("Collectives", rows, columns, note=note, long=True)


def _flags(analysis: RunAnalysis) -> Table[Group]:
    columns: list[Column[Group]] = [
        metric("Flag", Unit.TEXT, "name"),
        metric("Kernels", Unit.COUNT, "count"),
        metric("Share", Unit.PERCENT, "time_pct"),
        Column("Meaning", Unit.TEXT, lambda group: FLAGS[group.name]),
    ]
    return Table("Flags", list(analysis.summary.flags.values()), columns)
