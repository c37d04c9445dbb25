"""Columns, tables and phrases that several documents share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from operator import attrgetter
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.roofline.geometry import SPECKS_PCT, Plot
from rooflinedb.analysis.roofline.summary import share, time_of
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.formatting import UNKNOWN, number
from rooflinedb.output.model import Column, Medium, Ranked, Table, Unit
from rooflinedb.records import Ceiling, Profile, Run
from rooflinedb.text import counted, shorten

T = TypeVar("T")

_ARGUMENTS = ("Dims", "Types", "Strides", "Scalars")
_FLAG_WORDS = {
    "above_roof": "above the roof",
    "unmodelled": "work unknown",
    "no_bytes": "bytes unknown",
    "spec_inferred": "precision inferred",
    "spec_corrected": "precision from its GPU kernels",
    "work_corrected": "reported work corrected",
    "outlier_calls": "a few outlying calls",
    "mixed_calls": "calls of unequal work",
}


@dataclass(frozen=True)
class Links:
    """Where runs and commits lead. A single page has nowhere to lead a run."""

    commit_url: str | None = None
    run_pages: Mapping[int | None, str] = field(default_factory=dict)
    repository_url: str | None = None
    comparison_pages: Mapping[int | None, str] = field(default_factory=dict)
    series_pages: Mapping[int | None, str] = field(default_factory=dict)

    def run(self, run: Run) -> str | None:
        """The run's page, if it has one."""
        return self.run_pages.get(run.id)

    def kernel(self, run: Run, kernel: Kernel) -> str | None:
        """The kernel on the run's page; for a run without one, in its history."""
        if run.id in self.run_pages:
            return f"{self.run_pages[run.id]}#kernel={kernel.id}"
        if run.id in self.series_pages:
            view = urlencode({"kernel": kernel.id, "run": run.label})
            return f"{self.series_pages[run.id]}#{view}"
        return None

    def comparison(self, run: Run) -> str | None:
        """The page that compares the run with the one before it."""
        return self.comparison_pages.get(run.id)

    def commit(self, run: Run) -> str | None:
        """The run's commit in the repository."""
        if not run.commit:
            return None
        commit = quote(run.commit, safe="")
        if self.commit_url:
            return self.commit_url.replace("{commit}", commit)
        return self._in_repository(f"commit/{commit}")

    def commits(self, before: Run, after: Run) -> str | None:
        """The commits between two runs; the later one where ranges have no address."""
        if not (before.commit and after.commit) or before.commit == after.commit:
            return self.commit(after)
        first, last = quote(before.commit, safe=""), quote(after.commit, safe="")
        return self._in_repository(f"compare/{first}...{last}") or self.commit(after)

    def _in_repository(self, path: str) -> str | None:
        if not self.repository_url:
            return None
        return f"{self.repository_url.rstrip('/').removesuffix('.git')}/{path}"


NO_LINKS = Links()


def brief(kernel: Kernel) -> str:
    """A kernel within a sentence."""
    shape = f" {shorten(kernel.shape, 30)}" if kernel.shape else ""
    # Without a shape, the name is all that tells one benchmark from the next.
    return shorten(kernel.op, 36 if shape else 66) + shape


def flag_words(flag: str) -> str:
    """A kernel's flag as a reader would say it."""
    return _FLAG_WORDS.get(flag) or flag.replace("_", " ")


def rate(kernel: Kernel, name: str) -> float | None:
    """One of a kernel's figures in TFLOP/s. They say nothing of one with no FLOPs."""
    return getattr(kernel, name) if kernel.flops else None


def short_commit(run: Run) -> str | None:
    """Enough of the commit to find it."""
    return run.commit and run.commit[:10]


def date_of(run: Run) -> str:
    """The run's date in UTC, with its time unless that is midnight."""
    return f"{run.date:%Y-%m-%d %H:%M}".removesuffix(" 00:00")


def describe(run: Run) -> str:
    """A run in one line: its name, commit, branch and date."""
    facts = [short_commit(run), run.branch, f"{run.date:%Y-%m-%d}"]
    facts.append(f"per rank of {run.ranks}" if run.ranks > 1 else None)
    name = run.name if run.id else f"{run.label} on {run.hardware}"
    return f"{name} ({', '.join(filter(None, facts))})"


def series_name(run: Run) -> str:
    """The run's model and hardware, and its branch unless that is a usual main one."""
    branch = "" if run.branch in (None, "main", "master") else f" ({run.branch})"
    return f"{run.model}@{run.hardware}{branch}"


def annotation(run: Run) -> str:
    """Whether the run was accepted or excluded, and why."""
    marks = {"accepted": run.accepted, "excluded": run.excluded}
    return "; ".join(
        f"{kind}: {reason}" if reason else kind
        for kind, reason in marks.items()
        if reason is not None
    )


def arrow(before: Any, after: Any, form: Callable[[Any], str] = str) -> str | None:
    """Both values, or one where they read the same. Numbers sort by the later."""
    if before is None and after is None:
        return None
    old = UNKNOWN if before is None else form(before)
    new = UNKNOWN if after is None else form(after)
    text = old if old == new else f"{old} → {new}"
    if isinstance(before, str) or isinstance(after, str):
        return text
    return Ranked(text, after)


def undrawn(plot: Plot, where: str = "") -> str:
    """Sentences on the kernels that a roofline leaves out, each after a space."""
    reasons = [f"{counted(n, 'kernel')} with {why}" for why, n in plot.undrawn.items()]
    outside = sum(map(plot.is_outside, plot.points))
    specks = (
        f" Triangles mark {counted(outside, 'dot')} beyond the axes, with at most "
        f"{2 * SPECKS_PCT:g}% of the time."
    )
    return specks * bool(outside) + (
        f" Not drawn{where}: {'; '.join(reasons)}." if reasons else ""
    )


@lru_cache(maxsize=4096)  # names are long, and many ops share one
def _brief(gpu_kernel: str) -> str:
    return shorten(gpu_kernel, 200)


def kernel_columns(kernel: Callable[[T], Kernel]) -> list[Column[T]]:
    """The op and the shape. On a page, the op opens the kernel."""

    def details(row: T) -> dict[str, str | None]:
        found = kernel(row)
        # Kernels of one op and shape differ in one of these.
        arguments = zip(_ARGUMENTS, found.arguments, strict=True)
        return {
            **{title: text and shorten(text, 400) for title, text in arguments},
            "GPU kernels": "\n".join(_brief(name) for name in found.gpu_kernels[:8]),
        }

    return [
        Column(
            "Op",
            Unit.NAME,
            lambda row: kernel(row).op,
            details=details,
            kernels=lambda row: [kernel(row)],
        ),
        Column("Shape", Unit.NAME, lambda row: kernel(row).shape, beneath=True),
    ]


def metric(
    title: str, unit: Unit, name: str, media: Medium = Medium.ALL, **options: Any
) -> Column[Any]:
    """A column of one attribute of the row."""
    return Column(title, unit, attrgetter(name), media, **options)


def run_columns(
    run: Callable[[T], Run], links: Links, media: Medium = Medium.ALL
) -> list[Column[T]]:
    """A run's label, commit and date."""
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


def roofline_share(analysis: RunAnalysis) -> float | None:
    """The share of kernel time that the run's efficiency speaks for."""
    rated = (k for k in analysis.kernels if k.efficiency_pct is not None)
    return share(time_of(rated), analysis.run.kernel_time_us)


def runs_used(analyses: Sequence[RunAnalysis], links: Links) -> Table[RunAnalysis]:
    """The runs that a document rests on."""

    def tags(run: Run) -> str:
        return ", ".join(f"{key}={value}" for key, value in run.tags.items())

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
        Column(
            "Kernel time", Unit.TIME, lambda a: a.run.kernel_time_us, essential=True
        ),
        Column("Time with a roofline", Unit.PERCENT, roofline_share),
    ]
    return Table("Runs", analyses, columns, Medium.WIDE)


def bandwidth_of(profile: Profile) -> str:
    """The bandwidth of a device's memory and caches, in words."""
    words = f"{number(profile.bandwidth)} TB/s ({profile.bandwidth_kind})"
    caches = (
        f", {level.upper()} {number(rate)} TB/s"
        for level, rate in profile.cache_bandwidth.items()
    )
    return words + "".join(caches)


def ceilings_table(
    used: Sequence[tuple[Profile, Sequence[Ceiling]]], media: Medium = Medium.ALL
) -> Table[tuple[Profile, Ceiling]]:
    """The compute ceilings of each profile, with its bandwidth in the note."""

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
        Column(
            "Theoretical", Unit.NUMBER, lambda row: row[1].theoretical, essential=True
        ),
        Column("Achievable", Unit.NUMBER, lambda row: row[1].measured, essential=True),
        Column("Theoretical ridge", Unit.NUMBER, lambda row: row[1].ai_ridge_mtf),
        Column("Achievable ridge", Unit.NUMBER, lambda row: row[1].ai_ridge_maf),
    ]
    bandwidths = dict.fromkeys(f"{p.name} {bandwidth_of(p)}" for p, _ in used)
    note = f"TFLOP/s, and ridges in FLOP/byte. Bandwidth: {'; '.join(bandwidths)}."
    if any(ceiling.measured is None for _, ceiling in rows):
        note += " Where no achievable rate is given, the theoretical one is the roof."
    return Table("Ceilings", rows, columns, media, note=note)
