"""Which old runs a series can spare."""

from collections.abc import Collection, Sequence

from rooflinedb.analysis.detection.changepoints import LASTING
from rooflinedb.analysis.series.shifts import Change
from rooflinedb.records import Run


def spare_runs(
    runs: Sequence[Run], landmarks: Collection[str], keep: int, every_days: int
) -> list[Run]:
    """All but the newest, the first of each period, the annotated and the landmarks.

    Periods follow the calendar, so thinning again keeps the same run of each.
    """
    periods = set()
    spare = []
    for run in runs[: max(len(runs) - keep, 0)]:
        period = (run.date.toordinal() - 1) // every_days
        annotated = run.accepted is not None or run.excluded is not None
        if period in periods and not annotated and run.label not in landmarks:
            spare.append(run)
        if run.excluded is None:
            periods.add(period)
    return spare


def around(change: Change, runs: Sequence[Run]) -> list[Run]:
    """As many runs on each side of a change as it takes to find it again."""
    before, after = map(runs.index, change.runs)
    return [
        *runs[max(before + 1 - LASTING, 0) : before + 1],
        *runs[after : after + LASTING],
    ]
