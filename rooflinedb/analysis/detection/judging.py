"""The CI gate: is the latest run slower than it should be?"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from rooflinedb.analysis.detection.alarms import find_alarms
from rooflinedb.analysis.detection.baselines import best_level, level_at
from rooflinedb.analysis.detection.findings import Alarm, Judgement
from rooflinedb.analysis.detection.levels import fit_levels
from rooflinedb.analysis.detection.signals import extract_signals
from rooflinedb.analysis.detection.timings import Timings

MIN_HISTORY = 5  # earlier runs needed before there is a baseline
LEARNING = 30  # runs before the window that also teach levels and noise
ON_TRIAL = 2  # the judged run and the one that confirms it stay out of the baseline

NO_BASELINE = Judgement("no_baseline", (), None)


def lookback(window: int) -> int:
    """How many runs `judge` looks at, the judged one included."""
    return window + LEARNING


def judge(
    timings: Timings,
    accepted: Collection[int] = (),
    window: int = 20,
    min_change_pct: float = 2.0,
) -> Judgement:
    """Holds the last run against the best lasting level of the `window` before it.

    Nothing that began at or before an `accepted` run raises an alarm.
    """
    skipped = max(timings.runs - lookback(window), 0)
    timings = timings.select(slice(skipped, None))
    last = timings.runs - 1
    oldest = max(last - window, 0)
    approvals = [run - skipped for run in accepted if oldest <= run - skipped <= last]
    if not approvals and last < MIN_HISTORY:
        return NO_BASELINE
    start = max(approvals, default=min(oldest, last - ON_TRIAL))
    history = max(timings.runs - ON_TRIAL, start + 1)

    signals = extract_signals(timings)
    levels = fit_levels(signals, history)
    baseline = best_level(signals, levels, start, accepted=bool(approvals))
    alarms = find_alarms(signals, levels, baseline, start + 1, min_change_pct)
    return _conclude(alarms, (start, history - 1), skipped)


def replay(
    timings: Timings,
    accepted: Collection[int] = (),
    window: int = 20,
    min_change_pct: float = 2.0,
) -> list[Judgement]:
    """The judgement of every run, from that run and those before it."""
    return [
        judge(timings.select(slice(run + 1)), accepted, window, min_change_pct)
        for run in range(timings.runs)
    ]


def judge_pinned(
    timings: Timings, baseline: int, min_change_pct: float = 2.0
) -> Judgement:
    """Holds the last run against the level of run `baseline`, however old."""
    signals = extract_signals(timings)
    levels = fit_levels(signals, max(timings.runs - ON_TRIAL, baseline + 1))
    level = level_at(signals, levels, baseline)
    alarms = find_alarms(signals, levels, level, baseline + 1, min_change_pct)
    return _conclude(alarms, (baseline, baseline))


def judge_branch(
    timings: Timings, own_runs: int, min_change_pct: float = 2.0
) -> Judgement:
    """Holds a branch, the last `own_runs` runs, against main's current level."""
    history = timings.runs - own_runs
    if history < MIN_HISTORY:
        return NO_BASELINE
    signals = extract_signals(timings)
    levels = fit_levels(signals, history)
    level = level_at(signals, levels, history - 1)
    alarms = find_alarms(signals, levels, level, history, min_change_pct)
    return _conclude(alarms, (int(level.first[0]), history - 1))


def _conclude(
    alarms: Iterable[Alarm], baseline: tuple[int, int], skipped: int = 0
) -> Judgement:
    """The worst alarm decides. Runs are numbered as before any were `skipped`."""

    def restore(span: tuple[int, int]) -> tuple[int, int]:
        return span[0] + skipped, span[1] + skipped

    ranked = tuple(
        replace(alarm, since=alarm.since + skipped, baseline=restore(alarm.baseline))
        for alarm in sorted(alarms, key=lambda a: (a.state == "suspect", -a.delta_us))
    )
    if not ranked:
        return Judgement("pass", (), restore(baseline))
    return Judgement(ranked[0].state, ranked, ranked[0].baseline)
