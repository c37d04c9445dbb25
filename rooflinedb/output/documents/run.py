"""One run: where its time goes, and where the most is to be won."""

from collections.abc import Mapping
from functools import partial
from statistics import fmean
from typing import Any

from rooflinedb.analysis.diagnosis.case import Opportunity
from rooflinedb.analysis.modules import APPROXIMATE, Module
from rooflinedb.analysis.roofline.geometry import lay_out
from rooflinedb.analysis.roofline.summary import Group, share
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.formatting import percent
from rooflinedb.output.documents import run_kernels
from rooflinedb.output.documents.common import (
    NO_LINKS,
    Links,
    ceilings_table,
    describe,
    flag_words,
    metric,
    roofline_share,
    runs_used,
    undrawn,
)
from rooflinedb.output.documents.run_answer import limits_of, run_answer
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
from rooflinedb.records import FLAGS, Rank

_BRIEF_MODULES = 12


def run_document(analysis: RunAnalysis, links: Links = NO_LINKS) -> Document:
    """The answer, the opportunities, and then the evidence for them."""
    run, summary = analysis.run, analysis.summary
    is_whole = analysis.whole is None
    has_roofline = any(kernel.modelled for kernel in analysis.kernels)
    # The rows of a suite add up to nothing, and a selection's lead is its kernels.
    totals = Medium.ALL if is_whole else Medium.WIDE
    sums: list[Table[Any] | Stacks] = [
        *_wall_time(analysis),
        _groups("Limits", "Limited by", limits_of(analysis), totals),
        _groups("Bounds", "Bound", summary.bounds, Medium.SHEET),
        _groups("Categories", "Category", summary.categories, Medium.WIDE),
        _phases(analysis, totals),
        *_modules(analysis),
    ]
    return Document(
        title=f"{run.model} on {run.hardware}",
        subtitle=[describe(run)],
        answer=run_answer(analysis),
        figures=run_figures(analysis),
        warnings=analysis.warnings,
        sections=[
            *([] if is_whole else run_kernels.listed(analysis)),
            _opportunities(analysis),
            *([_chart(analysis)] if has_roofline else []),
            *(run_kernels.most_headroom(analysis) if is_whole else []),
            *([] if run.suite else sums),
            run_kernels.all_kernels(analysis),
            *([_ranks(analysis), _collectives(analysis)] if is_whole else []),
            _flags(analysis, totals),
            ceilings_table([(analysis.profile, analysis.ceilings)], totals),
            runs_used([analysis.whole or analysis], links),
        ],
    )


def run_figures(analysis: RunAnalysis) -> list[Figure]:
    """The few numbers that a run's page, and its series', lead with."""
    run, summary = analysis.run, analysis.summary
    if run.suite:
        return [
            Figure("Benchmarks", Unit.COUNT, summary.count),
            Figure("Mean efficiency", Unit.PERCENT, summary.mean_efficiency_pct),
        ]
    efficiency = summary.weighted_efficiency_pct
    figures = [
        Figure("Kernel time", Unit.TIME, summary.time_us),
        Figure("Efficiency, by time", Unit.PERCENT, efficiency),
        Figure("Headroom", Unit.TIME, summary.headroom_us),
    ]
    if analysis.whole:
        return figures
    wall = (
        [Figure("Wall time", Unit.TIME, run.timeline.total_us)] if run.timeline else []
    )
    rated = Figure("Time with a roofline", Unit.PERCENT, roofline_share(analysis))
    return [*wall, *figures, rated]


def _opportunities(analysis: RunAnalysis) -> Table[Opportunity]:
    run, rows = analysis.run, analysis.opportunities
    whole_us = run.timeline.total_us if run.timeline else run.kernel_time_us
    wide = Medium.WIDE
    columns: list[Column[Opportunity]] = [
        metric("Where", Unit.TEXT, "title", wide, link=_heaviest_kernel),
        metric("Up to", Unit.TIME, "saving_us", essential=True),
        Column(
            "Of wall time" if run.timeline else "Of kernel time",
            Unit.PERCENT,
            lambda one: None if run.suite else share(one.saving_us, whole_us),
            wide,
        ),
        metric("Evidence, and what to try", Unit.TEXT, "text", Medium.BRIEF),
        metric("Evidence", Unit.TEXT, "evidence", wide),
        metric("What to try", Unit.TEXT, "remedy", wide),
        metric("Kind", Unit.TEXT, "kind", Medium.SHEET),
        Column(
            "Kernel ids", Unit.TEXT, lambda one: " ".join(one.kernels), Medium.SHEET
        ),
    ]
    note = "Each saving is an upper limit, and none is counted twice."
    if any(row.kind in ("fusion", "unfused_attention") for row in rows):
        note += " Fusing removes work, so it can save more than the headroom."
    if analysis.whole:
        note = "Those of the whole run that these kernels are part of. " + note
    return Table("Opportunities", rows, columns, note=note, long=True)


def _heaviest_kernel(opportunity: Opportunity) -> str | None:
    return f"#kernel={opportunity.members[0].id}" if opportunity.members else None


def _chart(analysis: RunAnalysis) -> RooflineChart:
    plot = lay_out([(analysis.profile, analysis.kernels)], focus=True)
    whole_us = analysis.run.kernel_time_us or 1
    dots = {
        (0, kernel.id): Dot(row, kernel.category, kernel.total_us / whole_us)
        for row, kernel in enumerate(analysis.kernels, 1)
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


def _wall_time(analysis: RunAnalysis) -> list[Stacks]:
    run = analysis.run
    if analysis.whole or not run.timeline:
        return []
    return [Stacks("Wall time", [(run.label, run.timeline.parts)])]


def _groups(
    title: str, noun: str, groups: Mapping[str, Group], media: Medium
) -> Table[Group]:
    columns = [
        metric(noun, Unit.NAME, "name"),
        metric("Kernels", Unit.COUNT, "count"),
        metric("Time", Unit.TIME, "time_us", essential=True),
        metric("Share", Unit.PERCENT, "time_pct"),
        metric("Efficiency", Unit.PERCENT, "efficiency_pct", shaded=True),
        metric("Headroom", Unit.TIME, "headroom_us"),
    ]
    return Table(title, list(groups.values()), columns, media)


def _phases(analysis: RunAnalysis, media: Medium) -> Table[tuple[str, float]]:
    whole_us = analysis.summary.time_us
    columns: list[Column[tuple[str, float]]] = [
        Column("Phase", Unit.TEXT, lambda row: row[0]),
        Column("Time", Unit.TIME, lambda row: row[1], essential=True),
        Column("Share", Unit.PERCENT, lambda row: share(row[1], whole_us)),
    ]
    note = "Approximate: a report tells a row's phase only by its thread and its op."
    note *= analysis.run.approximate_sites
    return Table("Phases", list(analysis.phases.items()), columns, media, note=note)


def _modules(analysis: RunAnalysis) -> list[Table[Module]]:
    modules, whole_us = analysis.modules, analysis.summary.time_us
    columns: list[Column[Module]] = [
        Column("Module", Unit.NAME, _indented, Medium.NARROW),
        Column("Module", Unit.NAME, lambda m: " / ".join(m.path), Medium.SHEET),
        metric("Time", Unit.TIME, "time_us", essential=True),
        Column("Share", Unit.PERCENT, lambda module: share(module.time_us, whole_us)),
    ]
    inside_us = sum(module.time_us for module in modules if len(module.path) == 1)
    note = "Each time includes that of the modules inside."
    if inside_us < 0.99 * whole_us:
        outside = percent(share(whole_us - inside_us, whole_us))
        note += f" {outside} of the kernel time is outside any module."
    if analysis.run.approximate_sites:
        note += f" {APPROXIMATE}"
    by_time = sorted(modules, key=lambda module: (-module.time_us, len(module.path)))
    heaviest = {module.path for module in by_time[:_BRIEF_MODULES]}
    table = partial(Table, columns=columns, note=note)
    title = "Modules" if len(heaviest) == len(modules) else "Heaviest modules"
    return [
        table(title, [m for m in modules if m.path in heaviest], media=Medium.BRIEF),
        table("Modules", modules, media=Medium.WIDE, long=True),
    ]


def _indented(module: Module) -> str:
    return "· " * (len(module.path) - 1) + module.path[-1]


def _ranks(analysis: RunAnalysis) -> Table[Rank]:
    mean_us = fmean([rank.kernel_time_us for rank in analysis.ranks] or [0])
    columns: list[Column[Rank]] = [
        metric("Rank", Unit.COUNT, "rank"),
        metric("Report", Unit.NAME, "source"),
        metric("Kernel time", Unit.TIME, "kernel_time_us", essential=True),
        Column(
            "Against the mean",
            Unit.CHANGE,
            lambda rank: share(rank.kernel_time_us - mean_us, mean_us),
        ),
        metric("Collective time", Unit.TIME, "collective_time_us"),
    ]
    rows = sorted(analysis.ranks, key=lambda rank: -rank.kernel_time_us)
    note = "A rank's collectives include its waiting for slower ranks."
    return Table("Ranks, slowest first", rows, columns, note=note, long=True)


def _collectives(analysis: RunAnalysis) -> Table[Any]:
    columns = [
        metric("Collective", Unit.NAME, "name"),
        metric("Type", Unit.TEXT, "dtype"),
        metric("Message bytes", Unit.COUNT, "message_bytes"),
        metric("Calls", Unit.COUNT, "calls"),
        metric("Time", Unit.TIME, "total_us", essential=True),
    ]
    rows = sorted(analysis.collectives, key=lambda row: -row.total_us)
    note = "Collectives are not part of kernel time, and may overlap with it."
    return Table("Collectives", rows, columns, note=note, long=True)


def _flags(analysis: RunAnalysis, media: Medium) -> Table[Group]:
    columns: list[Column[Group]] = [
        Column("Flag", Unit.TEXT, lambda group: flag_words(group.name)),
        metric("Kernels", Unit.COUNT, "count"),
        metric("Share", Unit.PERCENT, "time_pct"),
        Column("Meaning", Unit.TEXT, lambda group: FLAGS[group.name]),
    ]
    return Table("Flags", list(analysis.summary.flags.values()), columns, media)
