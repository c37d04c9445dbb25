"""A baseline against its candidates: the story, the parts, then every kernel."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rooflinedb.analysis.compare.comparison import Comparison, Comparisons, Part
from rooflinedb.analysis.modules import APPROXIMATE
from rooflinedb.analysis.roofline.geometry import lay_out
from rooflinedb.analysis.roofline.summary import BOUNDS, Group, share
from rooflinedb.analysis.run import DEFAULT_MODEL
from rooflinedb.formatting import duration
from rooflinedb.output.documents import pairs
from rooflinedb.output.documents.common import (
    NO_LINKS,
    Links,
    ceilings_table,
    describe,
    metric,
    runs_used,
    undrawn,
)
from rooflinedb.output.documents.story import story
from rooflinedb.output.documents.story.words import relative
from rooflinedb.output.model import (
    Chart,
    Column,
    Document,
    Dot,
    Figure,
    Medium,
    RooflineChart,
    Stacks,
    Table,
    Unit,
    Waterfall,
)
from rooflinedb.text import counted

_WATERFALL_STEPS = 7


class _Sides(NamedTuple):
    name: str
    before: Group
    after: Group


def comparisons_document(found: Comparisons, links: Links = NO_LINKS) -> Document:
    """One comparison as it is; several under a table of their candidates."""
    parts = [comparison_document(comparison, links) for comparison in found.comparisons]
    if len(parts) == 1:
        return parts[0]
    columns: list[Column[Comparison]] = [
        Column("Candidate", Unit.TEXT, lambda c: c.candidate.name),
        Column("Kernel time", Unit.TIME, lambda c: c.candidate.kernel_time_us),
        metric("Geometric mean", Unit.CHANGE, "suite_delta_pct", essential=True)
        if all(comparison.suite_speedup for comparison in found.comparisons)
        else metric("Change", Unit.CHANGE, "delta_pct", essential=True),
        Column(
            "Equal work",
            Unit.CHANGE,
            lambda c: (
                c.equal_work_delta_pct
                if c.overlap.same_workload and not c.suite_speedup
                else None
            ),
        ),
        metric("Matched", Unit.PERCENT, "matched_time_pct"),
    ]
    base = found.baseline
    return Document(
        title=f"{counted(len(parts), 'candidate')} against {base.label}",
        subtitle=[
            f"Baseline: {describe(base)}, {duration(base.kernel_time_us)} of kernel "
            "time"
        ],
        answer=[
            f"{c.candidate.label}: {part.answer[0]}"
            for c, part in zip(found.comparisons, parts, strict=True)
        ],
        sections=[Table("Candidates", found.comparisons, columns)],
        parts=parts,
    )


def comparison_document(found: Comparison, links: Links = NO_LINKS) -> Document:
    """The story first, then where the time went, then every kernel."""
    a, b = found.before, found.after
    modelled = a.run.modelled_time_us or b.run.modelled_time_us
    model = f"{a.run.model}: " if a.run.model == b.run.model != DEFAULT_MODEL else ""
    baseline, candidate = _names(found)
    return Document(
        title=f"{model}{candidate} against {baseline}",
        subtitle=[f"Baseline:  {describe(a.run)}", f"Candidate: {describe(b.run)}"],
        answer=story(found),
        figures=_figures(found),
        warnings=found.warnings,
        sections=[
            *([] if found.suite_speedup else [_waterfall(found)]),
            *_timeline_chart(found),
            *([_roofline(found)] if modelled else []),
            _parts("Timeline", "Part", found.timeline, found),
            _parts("Categories", "Category", found.categories, found),
            *_by_site(found),
            _parts("Collectives", "Collective", found.collectives, found),
            _bounds(found),
            pairs.bound_changes(found),
            pairs.launch_changes(found),
            pairs.kernels_table(found),
            ceilings_table(
                [(side.profile, side.ceilings) for side in (a, b)], Medium.WIDE
            ),
            runs_used([a, b], links),
        ],
    )


def _roofline(found: Comparison) -> RooflineChart:
    before = [pair.baseline for pair in found.kernels if pair.baseline]
    after = [pair.candidate for pair in found.kernels if pair.candidate]
    plot = lay_out(
        [(found.before.profile, before), (found.after.profile, after)], focus=True
    )
    whole_us = found.whole.baseline_us or 1, found.whole.candidate_us or 1
    dots = {
        (side, kernel.id): Dot(row, pair.category, kernel.total_us / whole_us[side])
        for row, pair in enumerate(found.kernels, 1)
        for side, kernel in enumerate((pair.baseline, pair.candidate))
        if kernel
    }
    note = (
        "Arrows lead from the baseline (hollow) to the candidate (filled). A dot's "
        "area is its share of its run's time, and its number is its row in the table."
    )
    devices = [found.before.run.hardware, found.after.run.hardware]
    return RooflineChart(
        plot, dots, _names(found), devices, note + undrawn(plot, ", of both runs")
    )


def _names(found: Comparison) -> list[str]:
    """The least that tells the two runs apart."""
    runs = found.before.run, found.after.run
    differ = [
        name
        for name in ("model", "hardware")
        if len({getattr(r, name) for r in runs}) > 1
    ]
    return [
        " on ".join(getattr(run, name) for name in differ or ["label"]) for run in runs
    ]


def _figures(found: Comparison) -> list[Figure]:
    suffix = ", equal work" if found.unequal_work else ""
    wall = None if found.timelines_disagree else found.wall
    totals = [found.shared] if found.overlap.is_subset else []
    totals += [p for p in (found.whole, wall) if p and found.overlap.same_workload]
    changes = {
        part.name.capitalize() + suffix: relative(found, part) for part in totals
    }
    if found.suite_speedup:
        changes = {"Geometric mean": found.suite_delta_pct}
    return [
        *(Figure(name, Unit.CHANGE, pct) for name, pct in changes.items()),
        Figure("Efficiency before", Unit.PERCENT, found.before.run.efficiency_pct),
        Figure("Efficiency after", Unit.PERCENT, found.after.run.efficiency_pct),
        Figure("Bound changes", Unit.COUNT, sum(p.bound_changed for p in found.pairs)),
        Figure("Time matched", Unit.PERCENT, found.matched_time_pct),
    ]


def _waterfall(found: Comparison) -> Waterfall:
    steps = [(part.name, found.effect_us(part)) for part in found.categories]
    if len(steps) > _WATERFALL_STEPS + 1:
        rest = steps[_WATERFALL_STEPS:]
        steps[_WATERFALL_STEPS:] = [(f"{len(rest)} more", sum(us for _, us in rest))]
    before, after = found.whole.baseline_us, found.whole.candidate_us
    note = f"From {duration(before)} to {duration(after)}."
    if found.unequal_work:
        equal = before + found.effect_us(found.whole)
        note = (
            f"From {duration(before)} to {duration(equal)}, for equal work. The "
            f"candidate makes {found.call_ratio:.3g}× the calls, and measured "
            f"{duration(after)}."
        )
    return Waterfall("Kernel time, from baseline to candidate", steps, note)


def _timeline_chart(found: Comparison) -> list[Chart]:
    a, b = found.before.run.timeline, found.after.run.timeline
    if not (a and b):
        return []
    after = {name: us / pairs.work_ratio(found) for name, us in b.parts.items()}
    bars = [("Baseline", a.parts), (pairs.after_title(found, "Candidate"), after)]
    return [Stacks("Wall time", bars)]


def _by_site(found: Comparison) -> list[Table[Part]]:
    """Time by phase, and by module."""
    runs = found.before.run, found.after.run
    doubt = APPROXIMATE if any(run.approximate_sites for run in runs) else ""
    note = f"Each time includes that of the modules inside. {doubt}".strip()
    # Long names are cut, so a module's own comes before those around it.
    modules = [
        replace(part, name=" in ".join(reversed(part.name.split("/"))))
        for part in found.modules
    ]
    return [
        replace(_parts("Phases", "Phase", found.phases, found), note=doubt),
        replace(_parts("Modules", "Module", modules, found), note=note),
    ]


def _parts(
    title: str, noun: str, parts: Sequence[Part], found: Comparison
) -> Table[Part]:
    columns: list[Column[Part]] = [
        metric(noun, Unit.NAME, "name"),
        metric("Baseline", Unit.TIME, "baseline_us"),
        Column(
            pairs.after_title(found, "Candidate"),
            Unit.TIME,
            lambda part: part.candidate_us / pairs.work_ratio(found),
        ),
        pairs.effect_column(found),
        Column(
            "Change",
            Unit.CHANGE,
            lambda part: relative(found, part) if found.overlap.same_workload else None,
            essential=True,
        ),
    ]
    if noun == "Category":
        whole = found.whole
        shares: list[Column[Part]] = [
            Column(
                "Share before",
                Unit.PERCENT,
                lambda p: share(p.baseline_us, whole.baseline_us),
            ),
            Column(
                "Share after",
                Unit.PERCENT,
                lambda p: share(p.candidate_us, whole.candidate_us),
            ),
        ]
        columns += [
            replace(c, media=Medium.WIDE, extra=True)
            if found.overlap.same_workload
            else c
            for c in shares
        ]
    return Table(title, parts, columns, long=True)


def _bounds(found: Comparison) -> Table[_Sides]:
    a, b = found.before.summary.bounds, found.after.summary.bounds
    columns: list[Column[_Sides]] = [
        metric("Bound", Unit.TEXT, "name"),
        metric("Time before", Unit.TIME, "before.time_us", Medium.WIDE, extra=True),
        Column(
            pairs.after_title(found, "Time after"),
            Unit.TIME,
            lambda row: row.after.time_us / pairs.work_ratio(found),
            Medium.WIDE,
            extra=True,
        ),
        metric("Share before", Unit.PERCENT, "before.time_pct"),
        metric("Share after", Unit.PERCENT, "after.time_pct"),
        Column(
            "Efficiency before",
            Unit.PERCENT,
            lambda row: row.before.efficiency_pct,
            shaded=True,
        ),
        Column(
            "Efficiency after",
            Unit.PERCENT,
            lambda row: row.after.efficiency_pct,
            shaded=True,
        ),
    ]
    return Table(
        "Bounds", [_Sides(bound, a[bound], b[bound]) for bound in BOUNDS], columns
    )
