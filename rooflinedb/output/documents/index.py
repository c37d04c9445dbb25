"""The front page of the site: what regressed, then every series with its verdict."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rooflinedb.output.documents.common import metric
from rooflinedb.output.documents.overview import RECENT_RUNS, Headline, Overview
from rooflinedb.output.model import Column, Document, Figure, Link, Notice, Table, Unit
from rooflinedb.text import counted

_URGENCY = ("regression", "suspect", "pass", "no baseline", "all excluded")
_TOO_OLD = "It is too old to fail the gate; mend it or accept it."


class _Change(NamedTuple):
    series: Overview
    headline: Headline


def index_document(
    series: Sequence[Overview], title: str, links: Sequence[Link]
) -> Document:
    """`links` lead to the pages that span all series."""
    ordered = sorted(series, key=_urgency)
    main = [s for s in ordered if s.branch is None] or ordered
    count = Counter(s.verdict for s in main)
    return Document(
        title=title,
        subtitle=[
            f"{counted(sum(s.runs for s in series), 'run')}, the latest from "
            f"{max(s.date for s in series)} UTC"
        ],
        answer=[_answer(count, sum(s.overdue_count for s in main))],
        notices=list(_notices(main)),
        figures=[
            Figure(verdict.capitalize(), Unit.COUNT, count[verdict])
            for verdict in _URGENCY[:4]
        ],
        sections=[_series(ordered), _changes(series)],
        neighbours=links,
    )


def _urgency(series: Overview) -> tuple[bool, int, str]:
    return series.branch is not None, _URGENCY.index(series.verdict), series.name


def _answer(count: Counter[str], overdue: int) -> str:
    failing = count["regression"]
    still_slow = counted(overdue, "older regression") + (
        " are" if overdue > 1 else " is"
    )
    if failing:
        verb = "have" if failing > 1 else "has"
        answer = f"{failing} of {count.total()} series {verb} a confirmed regression."
        return f"{answer} {still_slow} overdue." if overdue else answer
    if overdue:
        return f"No series has a recent regression, but {still_slow} overdue."
    if count["suspect"] or count["pass"]:
        return "No series has a confirmed regression."
    return "No series has enough runs for a verdict yet."


def _notices(series: Sequence[Overview]) -> Iterator[Notice]:
    """The first finding of each series, and its first overdue one."""
    for one in series:
        current = [h for h in one.headlines if h.is_finding and h.kind != "overdue"]
        overdue = [h for h in one.headlines if h.kind == "overdue"]
        if current:
            more = _more(one.finding_count, "more finding")
            yield current[0].notice(f"{one.name}:", more)
        if overdue:
            more = _more(one.overdue_count, "more overdue regression")
            yield overdue[0].notice(f"{one.name}:", f"{_TOO_OLD} {more}")


def _more(count: int, noun: str) -> str:
    return f"The series has {counted(count - 1, noun)}." if count > 1 else ""


def _series(series: Sequence[Overview]) -> Table[Overview]:
    columns: list[Column[Overview]] = [
        metric("Model", Unit.NAME, "model", facet=True, link=lambda s: s.href),
        metric(
            "Hardware",
            Unit.TEXT,
            "hardware",
            facet=True,
            beneath=True,
            link=lambda s: s.href,
        ),
        metric("Branch", Unit.NAME, "branch", essential=True),
        metric("Verdict", Unit.TEXT, "verdict", facet=True, essential=True),
        metric("Recent runs", Unit.TREND, "trend"),
        metric(
            "Since the run before",
            Unit.CHANGE,
            "step_pct",
            essential=True,
            link=lambda s: s.step_href,
        ),
        metric("Kernel time", Unit.TIME, "kernel_time_us"),
        metric("Efficiency", Unit.PERCENT, "efficiency_pct", shaded=True),
        metric("Latest run", Unit.NAME, "label", link=lambda s: s.run_href),
        metric("Commit", Unit.TEXT, "commit", link=lambda s: s.commit_href),
        metric("Date (UTC)", Unit.TEXT, "date"),
        metric("Time with a roofline", Unit.PERCENT, "roofline_pct"),
    ]
    note = (
        "The recent runs, and the change since the run before, are kernel time for "
        "equal work. The other figures are the latest run's, as measured."
    )
    return Table("Models and accelerators", series, columns, note=note)


def _changes(series: Sequence[Overview]) -> Table[_Change]:
    rows = [_Change(one, headline) for one in series for headline in one.headlines]
    rows.sort(key=lambda row: row.headline.date, reverse=True)
    columns: list[Column[Any]] = [
        metric("What", Unit.NAME, "headline.subject", link=lambda r: r.headline.href),
        metric(
            "Series",
            Unit.NAME,
            "series.name",
            beneath=True,
            link=lambda row: row.series.href,
        ),
        metric("Change", Unit.CHANGE, "headline.delta_pct", essential=True),
        metric("Per run", Unit.DELTA, "headline.delta_us"),
        metric("State", Unit.TEXT, "headline.kind", facet=True),
        metric(
            "Commits",
            Unit.TEXT,
            "headline.commits",
            link=lambda row: row.headline.commits_href,
        ),
        metric(
            "Since",
            Unit.NAME,
            "headline.since",
            link=lambda row: row.headline.comparison_href,
        ),
        metric("Note", Unit.NAME, "headline.note"),
        metric("Date (UTC)", Unit.TEXT, "headline.date"),
    ]
    note = (
        "Each series' first findings, and the largest lasting changes in its last "
        f"{RECENT_RUNS} runs."
    )
    return Table("Recent changes", rows, columns, note=note)
