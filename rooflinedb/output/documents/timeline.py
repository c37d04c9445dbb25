"""The runs along a chart over commits, and the events that it marks."""

from collections.abc import Iterator, Sequence

from rooflinedb.analysis.series.history import Mark
from rooflinedb.analysis.series.review import Review, Shift
from rooflinedb.formatting import percent
from rooflinedb.output.documents import verdicts
from rooflinedb.output.documents.common import Links, date_of, short_commit
from rooflinedb.output.model import Event, RunPoint
from rooflinedb.records import Run
from rooflinedb.text import shorten

MARK_WORDS = {
    "appeared": "added",
    "vanished": "removed",
    "renamed": "new name",
    "shape": "new shape",
    "bound": "new bound",
    "gpu_kernel": "new GPU kernel",
}
_SHIFTS_IN_A_RUN = 3  # that the trend of a whole series tells of


def run_points(runs: Sequence[Run], links: Links) -> list[RunPoint]:
    """Each run with its links, and the commits since the one before."""
    points = []
    for before, run in zip([runs[0], *runs], runs, strict=False):
        old, new = short_commit(before), short_commit(run)
        points.append(
            RunPoint(
                label=run.label,
                date=date_of(run),
                href=links.run(run),
                commit=new,
                commit_href=links.commit(run),
                commits=f"{old}..{new}" if old and new and old != new else new,
                commits_href=links.commits(before, run),
                comparison_href=links.comparison(run),
            )
        )
    return points


def direction(shift: Shift) -> str:
    """Slower or faster."""
    return "slower" if shift.delta_us > 0 else "faster"


def shift_event(shift: Shift, position: int) -> Event:
    """A change point of one kernel."""
    text = f"{direction(shift).capitalize()} from here: {verdicts.size(shift)}."
    return Event(position, direction(shift), percent(shift.delta_pct, True), text)


def mark_event(mark: Mark, position: int) -> Event:
    """Anything but its time that changed about a kernel."""
    label, old, new = MARK_WORDS[mark.kind], mark.before, mark.kernel
    text = f"{label[0].upper()}{label[1:]}"
    if old and mark.kind == "gpu_kernel":
        text += f": it {verdicts.relaunch(old, new)}"
    elif old and mark.kind == "shape":
        text += f": {old.shape} → {new.shape}"
    elif mark.detail:
        text += f": {mark.detail}"
    return Event(position, mark.kind, label, text)


def run_events(review: Review) -> list[Event]:
    """The largest changes of each run, then what else sets a run apart."""
    position = {run.id: index for index, run in enumerate(review.runs)}
    told = dict.fromkeys(position, 0)
    events = []
    for shift in review.steps:
        since = shift.runs[1].id
        if since in position and told[since] < _SHIFTS_IN_A_RUN:
            told[since] += 1
            text = f"From here: {verdicts.subject(shift)}, {verdicts.size(shift)}."
            name = shorten(shift.op or "whole run", 18).removeprefix("aten::")
            label = f"{name} {percent(shift.delta_pct, signed=True)}"
            events.append(Event(position[since], direction(shift), label, text))
    return [*events, *_circumstances(review)]


def _circumstances(review: Review) -> Iterator[Event]:
    amounts = review.amounts
    for position, (run, amount) in enumerate(zip(review.runs, amounts, strict=True)):
        for kind, reason in (("accepted", run.accepted), ("excluded", run.excluded)):
            if reason is not None:
                text = kind.capitalize() + (f": {reason}" if reason else "")
                yield Event(position, kind, kind, text)
        ratio = amount.steps / amounts[max(position - 1, 0)].steps
        if amount.new_workload:
            text = "This run mostly does other work than the one before."
            yield Event(position, "work", "other work", text)
        elif ratio != 1:
            text = f"This run makes {ratio:.3g}× the calls of the one before."
            yield Event(position, "work", f"{ratio:.3g}× the calls", text)
