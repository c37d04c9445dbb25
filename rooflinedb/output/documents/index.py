"""The front page of the site: every series with its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.analysis.series.shifts import Changes, Check
from rooflinedb.output.documents import verdicts
from rooflinedb.output.documents.common import (
    Links,
    annotation,
    date_of,
    metric,
    short_commit,
)
from rooflinedb.output.model import Column, Document, Figure, Link, Table, Unit
from rooflinedb.records import Run
from rooflinedb.text import counted

_RECENT_RUNS = 30
_RECENT_CHANGES = 5
_URGENCY = ("regression", "suspect", "pass", "no baseline", "all excluded")


@dataclass(frozen=True)
class Overview:
    """What the index says of a series, in plain values that a rebuild can keep."""

    name: str
    model: str
    hardware: str
    branch: str | None
    href: str
    verdict: str
    finding: str
    runs: int
    trend: list[float]
    label: str
    date: str
    commit: str | None
    commit_href: str | None
    efficiency_pct: float | None
    modelled_pct: float | None
    flagged_pct: float | None
    changes: list[dict[str, Any]]

    @classmethod
    def of(
        cls,
        runs: Sequence[Run],
        latest: RunAnalysis,
        branch: str | None,
        href: str,
        changes: Changes,
        check: Check | None,
        links: Links,
    ) -> "Overview":
        last = runs[-1]
        first = check.findings[0] if check and check.findings else None
        recent = {run.id for run in runs[-_RECENT_RUNS:]}
        return cls(
            name=f"{last.model} on {last.hardware}"
            + (f", branch {branch}" if branch else ""),
            model=last.model,
            hardware=last.hardware,
            branch=branch,
            href=href,
            verdict=verdicts.verdict_of(check),
            finding=(
                f"{verdicts.subject(first)}, {verdicts.size(first)}, since "
                f"{first.since}"
            )
            if first
            else "",
            runs=len(runs),
            trend=[run.kernel_time_us for run in runs[-_RECENT_RUNS:]],
            label=last.label,
            date=date_of(last),
            commit=short_commit(last),
            commit_href=links.commit(last),
            efficiency_pct=last.efficiency_pct,
            modelled_pct=latest.summary.modelled_time_pct,
            flagged_pct=latest.summary.flagged_time_pct,
            changes=[
                {
                    "date": date_of(change.runs[1]),
                    "subject": verdicts.subject(change),
                    "delta_pct": change.delta_pct,
                    "delta_us": change.delta_us,
                    "commits": verdicts.commit_range(change),
                    "href": links.commit(change.runs[1]),
                    "note": annotation(change.runs[1]),
                }
                for change in changes.changes
                if change.runs[1].id in recent
            ][:_RECENT_CHANGES],
        )


def index_document(
    series: Sequence[Overview], title: str, links: Sequence[Link]
) -> Document:
    ordered = sorted(
        series, key=lambda s: (s.branch is not None, _URGENCY.index(s.verdict), s.name)
    )
    main = [s for s in ordered if s.branch is None] or ordered
    count = {verdict: sum(s.verdict == verdict for s in main) for verdict in _URGENCY}
    failing = (
        f"{count['regression']} of {len(main)} series"
        if count["regression"]
        else "No series"
    )
    headline = (
        f"{failing} {'have' if count['regression'] > 1 else 'has'} a confirmed "
        "regression."
    )
    if not count["regression"] + count["suspect"] + count["pass"]:
        headline = "No series has enough runs for a verdict yet."
    return Document(
        title=title,
        subtitle=[
            f"{counted(sum(s.runs for s in series), 'run')}, the latest from "
            f"{max(s.date for s in series)} UTC"
        ],
        answer=[
            headline,
            *(f"{s.name} ({s.verdict}): {s.finding}." for s in main[:5] if s.finding),
        ],
        figures=[
            Figure(verdict.capitalize(), Unit.COUNT, count[verdict])
            for verdict in _URGENCY[:4]
        ],
        sections=[_series(ordered), _changes(series)],
        links=links,
    )


def _series(series: Sequence[Overview]) -> Table[Overview]:
    columns: list[Column[Overview]] = [
        metric("Model", Unit.NAME, "model", facet=True, link=lambda s: s.href),
        metric("Hardware", Unit.TEXT, "hardware", facet=True, link=lambda s: s.href),
        metric("Branch", Unit.NAME, "branch"),
        metric("Verdict", Unit.TEXT, "verdict", facet=True),
        Column("Recent runs", Unit.TREND, lambda s: s.trend if s.runs > 1 else None),
        Column("Kernel time", Unit.TIME, lambda s: s.trend[-1]),
        metric("Efficiency", Unit.PERCENT, "efficiency_pct"),
        metric("Modelled", Unit.PERCENT, "modelled_pct"),
        metric("Flagged", Unit.PERCENT, "flagged_pct"),
        metric("Latest run", Unit.NAME, "label"),
        metric("Commit", Unit.TEXT, "commit", link=lambda s: s.commit_href),
        metric("Date (UTC)", Unit.TEXT, "date"),
    ]
    note = (
        "The figures are the latest run's. A series' page lists the ceilings behind "
        "them."
    )
    return Table("Models and accelerators", series, columns, note=note)


def _changes(series: Sequence[Overview]) -> Table[Any]:
    rows = [{"series": s, **change} for s in series for change in s.changes]
    columns: list[Column[Any]] = [
        Column("Date (UTC)", Unit.TEXT, itemgetter("date")),
        Column(
            "Series",
            Unit.NAME,
            lambda row: row["series"].name,
            link=lambda row: row["series"].href,
        ),
        Column("What", Unit.TEXT, itemgetter("subject")),
        Column("Change", Unit.CHANGE, itemgetter("delta_pct")),
        Column("Per run", Unit.DELTA, itemgetter("delta_us")),
        Column("Commits", Unit.TEXT, itemgetter("commits"), link=itemgetter("href")),
        Column("Note", Unit.NAME, itemgetter("note")),
    ]
    note = f"The largest lasting changes in each series' last {_RECENT_RUNS} runs."
    return Table(
        "Recent changes",
        sorted(rows, key=itemgetter("date"), reverse=True),
        columns,
        note=note,
    )
