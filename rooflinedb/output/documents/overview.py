"""What other pages say of a series, in plain values that a rebuild can keep."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from rooflinedb.analysis.series.amounts import for_equal_work
from rooflinedb.analysis.series.review import Review, Shift
from rooflinedb.analysis.series.shifts import Finding
from rooflinedb.output.documents import verdicts
from rooflinedb.output.documents.common import (
    Links,
    annotation,
    date_of,
    roofline_share,
    short_commit,
)
from rooflinedb.output.documents.timeline import direction
from rooflinedb.output.model import Link, Notice
from rooflinedb.records import Run

RECENT_RUNS = 30
_MOST_CHANGES = 5
_MOST_NOTICES = 2


@dataclass(frozen=True, kw_only=True)
class Headline:
    """A finding or a lasting change of a series, with the ways to look into it."""

    kind: str  # regression, suspect or overdue for a finding; else slower or faster
    subject: str
    size: str
    delta_pct: float
    delta_us: float
    since: str
    date: str
    note: str
    is_accepted: bool
    commits: str | None
    commits_href: str | None
    kernel_id: str | None
    href: str
    comparison_href: str | None
    last_good_id: int | None
    run_ids: list[int | None]  # of the runs at the new level

    @property
    def is_finding(self) -> bool:
        """Whether the gate finds it in the latest run."""
        return self.kind in ("regression", "suspect", "overdue")

    def notice(self, opening: str, closing: str = "") -> Notice:
        """What changed, by how much and between which commits."""
        where = f", in commits {self.commits}" if self.commits else ""
        text = f"{opening} {self.subject}, {self.size}, since {self.since}{where}."
        links = {
            "Kernel history" if self.kernel_id else "Series": self.href,
            "Before and after": self.comparison_href,
            "Commits": self.commits_href,
        }
        known = [Link(name, href) for name, href in links.items() if href]
        return Notice(self.kind, f"{text} {closing}".strip(), known)


@dataclass(frozen=True, kw_only=True)
class Overview:
    """A series in brief. Its figures are those of its latest run."""

    name: str
    model: str
    hardware: str
    branch: str | None
    href: str
    verdict: str
    finding_count: int  # without the overdue ones
    overdue_count: int
    runs: int
    trend: list[float | None] | None  # for equal work
    kernel_time_us: float
    step_pct: float | None  # against the run before, for equal work
    step_href: str | None
    label: str
    run_href: str | None
    date: str
    commit: str | None
    commit_href: str | None
    efficiency_pct: float | None
    roofline_pct: float | None
    headlines: list[Headline]

    @property
    def landmark_ids(self) -> set[int | None]:
        """The runs on either side of each headline."""
        return {i for h in self.headlines for i in (h.last_good_id, h.run_ids[0])}

    def run_notices(self, run: Run) -> list[Notice]:
        """The slowdowns that a run is part of, or is the last run before."""
        notices = []
        for headline in self._slowdowns():
            if run.id in headline.run_ids:
                notices.append(headline.notice("This run is part of a slowdown:"))
            elif run.id == headline.last_good_id:
                notices.append(
                    headline.notice("This is the last run before a slowdown:")
                )
        return notices[:_MOST_NOTICES]

    def comparison_notices(self, run: Run) -> list[Notice]:
        """The slowdowns that began with a run, for the page of its comparison."""
        closing = "That is against many runs, while this page compares two."
        notices = []
        for headline in self._slowdowns():
            if run.id == headline.run_ids[0]:
                kind, text, links = headline.notice("A slowdown began here:", closing)
                elsewhere = [x for x in links if x.href != headline.comparison_href]
                notices.append(Notice(kind, text, elsewhere))
        return notices[:_MOST_NOTICES]

    def _slowdowns(self) -> Iterator[Headline]:
        """Of those that began in one run, only the one that matters most."""
        began = set()
        for headline in self.headlines:
            is_unwanted = headline.delta_us > 0 and not headline.is_accepted
            if (headline.is_finding or is_unwanted) and headline.since not in began:
                began.add(headline.since)
                yield headline


def headline_shifts(review: Review) -> list[Shift]:
    """The first findings, overdue ones too, and the largest recent lasting changes."""
    recent = {run.id for run in review.runs[-RECENT_RUNS:]}
    others = review.shifts[len(review.findings) :]
    changes = [shift for shift in others if shift.runs[1].id in recent]
    current = review.check.findings if review.check else ()
    kinds = current, review.overdue, changes
    return [shift for shifts in kinds for shift in shifts[:_MOST_CHANGES]]


def overview_of(
    review: Review, page: Link, branch: str | None, links: Links
) -> Overview:
    """`page` is the series' own page."""
    last = review.runs[-1]
    times = for_equal_work([run.kernel_time_us for run in review.runs], review.amounts)
    has_trend = len(review.runs) > 1 and not last.suite
    return Overview(
        name=page.text,
        model=last.model,
        hardware=last.hardware,
        branch=branch,
        href=page.href,
        verdict=verdicts.verdict_of(review.check),
        finding_count=len(review.findings) - len(review.overdue),
        overdue_count=len(review.overdue),
        runs=len(review.runs),
        trend=times[-RECENT_RUNS:] if has_trend else None,
        kernel_time_us=last.kernel_time_us,
        step_pct=_last_step_pct(review, times) if has_trend else None,
        step_href=links.comparison(last),
        label=last.label,
        run_href=links.run(last),
        date=date_of(last),
        commit=short_commit(last),
        commit_href=links.commit(last),
        efficiency_pct=last.efficiency_pct,
        roofline_pct=roofline_share(review.latest),
        headlines=[
            _headline(shift, review, page.href, links)
            for shift in headline_shifts(review)
        ],
    )


def _last_step_pct(review: Review, times: Sequence[float | None]) -> float | None:
    """Against the last included run, which is what the comparison's page does too."""
    first = len(review.runs) - len(review.recent)
    earlier = range(first, len(review.runs) - 1)
    included = [i for i in earlier if review.runs[i].excluded is None]
    if not included or any(a.new_workload for a in review.amounts[included[-1] + 1 :]):
        return None
    before, after = times[included[-1]], times[-1]
    return 100 * (after / before - 1) if before and after else None


def _kind(shift: Shift, review: Review) -> str:
    if not isinstance(shift, Finding):
        return direction(shift)
    return "overdue" if shift in review.overdue else shift.state


def _headline(shift: Shift, review: Review, page: str, links: Links) -> Headline:
    before, since = shift.runs
    is_finding = isinstance(shift, Finding)
    end = None if is_finding else review.end_of(shift)
    later = [
        run.id
        for run in review.runs
        if since.place() < run.place() and not (end and end.place() <= run.place())
    ]
    comparison = links.comparison(since)
    if shift.id:
        page += "#" + urlencode({"kernel": shift.id, "run": since.label})
        comparison = comparison and f"{comparison}#kernel={shift.id}"
    return Headline(
        kind=_kind(shift, review),
        subject=verdicts.subject(shift),
        size=verdicts.size(shift),
        delta_pct=float(shift.delta_pct),
        delta_us=float(shift.delta_us),
        since=since.label,
        date=date_of(since),
        note="; ".join(filter(None, [*verdicts.growth(shift), annotation(since)])),
        is_accepted=since.accepted is not None,
        commits=verdicts.commit_range(shift),
        commits_href=links.commits(before, since),
        kernel_id=shift.id,
        href=page,
        comparison_href=comparison,
        last_good_id=before.id,
        run_ids=[since.id, *later],
    )
