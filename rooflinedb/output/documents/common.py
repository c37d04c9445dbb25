"""Columns, tables and phrases that several documents share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import quote

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.roofline.geometry import SPECKS_PCT, Plot
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.formatting import UNKNOWN, number
from rooflinedb.output.model import Column, Medium, Table, Unit
from rooflinedb.records import Ceiling, Profile, Run
from rooflinedb.text import counted, shorten

T = TypeVar("T")


@dataclass(frozen=True)
class Links:
    """Where runs and commits lead. A single page has nowhere to lead a run."""

    commit_url: str | None = None
    run_pages: Mapping[int | None, str] = field(default_factory=dict)

    def run(self, run: Run) -> str | None:
        return self.run_pages.get(run.id)

    def commit(self, run: Run) -> str | None:
        if not (self.commit_url and run.commit):
            return None
        return self.commit_url.replace("{commit}", quote(run.commit, safe=""))


NO_LINKS = Links()


def brief(kernel: Kernel) -> str:
    """A kernel within a sentence."""
    shape = f" {shorten(kernel.shape, 30)}" if kernel.shape else ""
    return shorten(kernel.op, 36) + shape


def short_commit(run: Run) -> str | None:
    return run.commit and run.commit[:10]


def date_of(run: Run) -> str:
    return f"{run.date:%Y-%m-%d %H:%M}".removesuffix(" 00:00")


def describe(run: Run) -> str:
    facts = [short_commit(run), run.branch, f"{run.date:%Y-%m-%d}"]
    facts.append(f"per rank of {run.ranks}" if run.ranks > 1 else None)
    name = run.name if run.id else f"{run.label} on {run.hardware}"
    return f"{name} ({', '.join(filter(None, facts))})"


def annotation(run: Run) -> str:
    marks = {"accepted": run.accepted, "excluded": run.excluded}
    return "; ".join(
        f"{kind}: {reason}" if reason else kind
        for kind, reason in marks.items()
        if reason is not None
    )


def arrow(before: Any, after: Any, form: Callable[[Any], str] = str) -> str | None:
    """Both values, or one where they read the same."""
    old, new = (None if value is None else form(value) for value in (before, after))
    return old if old == new else f"{old or UNKNOWN} → {new or UNKNOWN}"


def undrawn(plot: Plot, where: str = "") -> str:
    reasons = [f"{counted(n, 'kernel')} with {why}" for why, n in plot.undrawn.items()]
    outside = sum(map(plot.is_outside, plot.points))
    specks = (
        f" Triangles mark {counted(outside, 'dot')} beyond the axes, with at most "
        f"{2 * SPECKS_PCT:g}% of the time."
    )
    return specks * bool(outside) + (
        f" Not drawn{where}: {'; '.join(reasons)}." if reasons else ""
    )


def kernel_columns(kernel: Callable[[T], Kernel]) -> list[Column[T]]:
    def details(row: T) -> dict[str, str | None]:
        found = kernel(row)
        return {
            "Dims": found.input_dims and shorten(found.input_dims, 400),
            "GPU kernels": "\n".join(
                shorten(name, 200) for name in found.gpu_kernels[:8]
            ),
            "Id": found.id,
        }

    return [
        Column("Op", Unit.NAME, lambda row: kernel(row).op, details=details),
        Column("Shape", Unit.NAME, lambda row: kernel(row).shape),
    ]


def metric(
    title: str, unit: Unit, name: str, media: Medium = Medium.ALL, **options: Any
) -> Column[Any]:
    """A column of one attribute of the row."""
    return Column(title, unit, lambda row: getattr(row, name), media, **options)


def run_columns(
    run: Callable[[T], Run], links: Links, media: Medium = Medium.ALL
) -> list[Column[T]]:
    return [
        Column(
            "Run",
            Unit.TEXT,
            lambda row: run(row).label,
            link=lambda row: links.run(run(row)),
        ),
        Column(
            "Commit",
            Unit.TEXT,
            lambda row: short_commit(run(row)),
            media,
            link=lambda row: links.commit(run(row)),
        ),
        Column("Date (UTC)", Unit.TEXT, lambda row: date_of(run(row)), media),
    ]


def runs_used(analyses: Sequence[RunAnalysis], links: Links) -> Table[RunAnalysis]:
    def tags(run: Run) -> str:
        return ", ".join(f"{key}={value}" for key, value in run.tags.items())

    def unmodelled(analysis: RunAnalysis) -> float | None:
        modelled = analysis.summary.modelled_time_pct
        return None if modelled is None else max(100 - modelled, 0)

    columns: list[Column[RunAnalysis]] = [
        *run_columns(lambda a: a.run, links),
        Column("Model", Unit.NAME, lambda a: a.run.model),
        Column("Hardware", Unit.TEXT, lambda a: a.profile.title or a.run.hardware),
        Column("Branch", Unit.TEXT, lambda a: a.run.branch),
        Column("Tags", Unit.NAME, lambda a: tags(a.run)),
        Column("Note", Unit.NAME, lambda a: annotation(a.run)),
        Column(
            "Bytes",
            Unit.TEXT,
            lambda a: a.run.bytes_kind if a.run.modelled_time_us else None,
        ),
        Column("Kernel time", Unit.TIME, lambda a: a.run.kernel_time_us),
        Column("Unmodelled", Unit.PERCENT, unmodelled),
        Column("Flagged", Unit.PERCENT, lambda a: a.summary.flagged_time_pct),
    ]
    return Table("Runs", analyses, columns, Medium.WIDE)


def bandwidth_of(profile: Profile) -> str:
    words = f"{number(profile.bandwidth)} TB/s ({profile.bandwidth_kind})"
    caches = (
        f", {level.upper()} {number(rate)} TB/s"
        for level, rate in profile.cache_bandwidth.items()
    )
    return words + "".join(caches)


def ceilings_table(
    used: Sequence[tuple[Profile, Sequence[Ceiling]]], media: Medium = Medium.ALL
) -> Table[tuple[Profile, Ceiling]]:
    def spec(ceiling: Ceiling) -> str:
        return ceiling.compute_spec + (
            f" (as {ceiling.same_as})" if ceiling.same_as else ""
        )

    rows = list(
        {(p.name, c): (p, c) for p, ceilings in used for c in ceilings}.values()
    )
    several = len({profile.name for profile, _ in used}) > 1
    columns: list[Column[tuple[Profile, Ceiling]]] = [
        Column("Hardware", Unit.TEXT, lambda row: row[0].name if several else None),
        Column("Compute spec", Unit.TEXT, lambda row: spec(row[1])),
        Column("Theoretical", Unit.NUMBER, lambda row: row[1].theoretical),
        Column("Achievable", Unit.NUMBER, lambda row: row[1].measured),
        Column("Ridge MTF", Unit.NUMBER, lambda row: row[1].ai_ridge_mtf),
        Column("Ridge MAF", Unit.NUMBER, lambda row: row[1].ai_ridge_maf),
    ]
    bandwidths = dict.fromkeys(f"{p.name} {bandwidth_of(p)}" for p, _ in used)
    note = f"TFLOP/s, and ridges in FLOP/byte. Bandwidth: {'; '.join(bandwidths)}."
    if any(ceiling.measured is None for _, ceiling in rows):
        note += " Where no achievable rate is given, the theoretical one is the roof."
    return Table("Ceilings", rows, columns, media, note=note)
