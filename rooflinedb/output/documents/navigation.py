"""What ties a page into the site. Each function gives fields for its Document."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from rooflinedb.output.documents.common import Links, short_commit
from rooflinedb.output.documents.overview import Overview
from rooflinedb.output.model import Link
from rooflinedb.records import Run

HOME = Link("All series", "index.html")


@dataclass(frozen=True)
class Surroundings:
    """A run in its series, between the nearest runs that have pages."""

    series: Overview
    links: Links
    run: Run
    earlier: Sequence[Run]  # one run or none
    later: Sequence[Run]


def of_series(latest: Run, links: Links) -> dict[str, Any]:
    """The way up to the front page, and down to the latest run."""
    neighbours = _known((f"Latest run: {latest.label}", links.run(latest)))
    return {"links": [HOME], "neighbours": neighbours}


def of_run(around: Surroundings) -> dict[str, Any]:
    """The ways to the runs before and after, and to the comparisons with them."""
    run, links = around.run, around.links
    neighbours = _known(
        *((f"← {other.label}", links.run(other)) for other in around.earlier),
        ("Changes in this run", links.comparison(run)),
        (f"Commit {short_commit(run)}", links.commit(run)),
        *((f"Changes in {r.label}", links.comparison(r)) for r in around.later),
        *((f"{other.label} →", links.run(other)) for other in around.later),
    )
    notices = around.series.run_notices(run)
    return _within_series(around) | {"neighbours": neighbours, "notices": notices}


def of_comparison(around: Surroundings, before: Run) -> dict[str, Any]:
    """The ways to both runs, to their commits, and to the comparisons around."""
    run, links = around.run, around.links
    neighbours = _known(
        *(("← Earlier changes", links.comparison(other)) for other in around.earlier),
        (before.label, links.run(before)),
        (run.label, links.run(run)),
        ("Commits", links.commits(before, run)),
        *(("Later changes →", links.comparison(other)) for other in around.later),
    )
    notices = around.series.comparison_notices(run)
    return _within_series(around) | {"neighbours": neighbours, "notices": notices}


def _within_series(around: Surroundings) -> dict[str, Any]:
    series = around.series
    history = urlencode({"run": around.run.label, "kernel": ""})
    return {
        "links": [HOME, Link(series.name, series.href)],
        "history_href": f"{series.href}#{history}",
    }


def _known(*links: tuple[str, str | None]) -> list[Link]:
    return [Link(text, href) for text, href in links if href]
