"""The CI gate: is a run slower than it should be?"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rooflinedb.analysis.detection.baseline import Baseline
from rooflinedb.analysis.detection.findings import Alarm, Judgement
from rooflinedb.analysis.detection.signals import extract_signals, follows_shift
from rooflinedb.analysis.detection.slowdowns import Slowdown, find_slowdowns, rising
from rooflinedb.analysis.detection.timings import Timings
from rooflinedb.defaults import MIN_CHANGE_PCT, WINDOW


def replay(
    timings: Timings,
    window: int = WINDOW,
    min_change_pct: float = MIN_CHANGE_PCT,
    first: int = 0,
    reference: int | None = None,
) -> list[Judgement]:
    """The judgement of each run from the `first`, from that run and those before it.

    A slowdown is held against the runs before its onset. It fails for `window` runs
    and is overdue after that, until it recovers or one of its runs is accepted.

    With a `reference`, only later runs are judged, and all against that run's level.
    """
    signals = extract_signals(timings)
    min_change = np.log1p(min_change_pct / 100)
    start, accepted, pinned = 0, timings.accepted, None
    if reference is not None:
        start, accepted, window = reference + 1, (), timings.runs
        pinned = Baseline(signals, signals.judged, start, pinned=True)

    slowdowns: dict[int, list[Slowdown]] = defaultdict(list)  # by each of their runs
    judgements = []
    for run in range(start, timings.runs):
        rows = signals.judged if pinned else rising(signals, run, min_change)
        if run < first and not len(rows):
            continue
        baseline = pinned or Baseline(signals, rows, run, accepted)
        known = [s.row for s in slowdowns[run] if s.repeats(run, baseline)]
        rows = np.setdiff1d(rows, known, assume_unique=True)
        end = min((a for a in accepted if a >= run), default=timings.runs)
        if baseline.exists and end > run and len(rows):
            for found in find_slowdowns(baseline, rows, range(run, end), min_change):
                for slow in found.runs:
                    slowdowns[slow].append(found)
        current = [s for s in slowdowns.pop(run, []) if s.is_known(run)]
        if run >= first:
            judgements.append(_conclude(current, baseline, run, window, min_change_pct))
    return judgements


def _conclude(
    slowdowns: Sequence[Slowdown],
    baseline: Baseline,
    run: int,
    window: int,
    min_change_pct: float,
) -> Judgement:
    """The worst alarm decides."""
    incomplete = not baseline.signals.complete[run]
    if not baseline.exists:
        return Judgement("no_baseline", None, incomplete=incomplete)
    recent = [s for s in slowdowns if run - s.onset < window]
    old = [s for s in slowdowns if run - s.onset >= window and s.is_confirmed(run)]
    current = _alarms(recent, run, min_change_pct)
    # One step can begin two slowdowns, which leave the window a run or two apart.
    steps = {(alarm.kernel, alarm.cause, alarm.since) for alarm in current}
    overdue = _alarms(old, run, min_change_pct)
    span = current[0].baseline if current else baseline.span()
    return Judgement(
        verdict=current[0].state if current else "pass",
        baseline=span,
        alarms=current,
        overdue=tuple(a for a in overdue if (a.kernel, a.cause, a.since) not in steps),
        incomplete=incomplete,
        unjudged_pct=100 * (1 - baseline.share_covered(run)),
        wall_gain_pct=baseline.signals.wall_gain_pct(run, span) if current else 0,
    )


def _alarms(
    slowdowns: Sequence[Slowdown], run: int, min_change_pct: float
) -> tuple[Alarm, ...]:
    """An alarm for each row, but for kernels that only follow a common shift."""
    oldest: dict[int, Slowdown] = {}
    for slowdown in sorted(slowdowns, key=lambda s: (not s.is_confirmed(run), s.onset)):
        oldest.setdefault(slowdown.row, slowdown)
    alarms = [slowdown.alarm(run) for slowdown in oldest.values()]
    kept = [alarm for alarm in alarms if alarm.delta_pct >= min_change_pct]
    common = next((alarm for alarm in kept if alarm.cause == "all_kernels"), None)
    if common:
        kept = [
            alarm
            for alarm in kept
            if not follows_shift(alarm, common)
            or (alarm.state, common.state) == ("regression", "suspect")
        ]
    return tuple(sorted(kept, key=lambda a: (a.state == "suspect", -a.delta_us)))
