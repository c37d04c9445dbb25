"""What detection found, in terms of runs, commits and kernels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from rooflinedb.analysis.compare.pairs import launches_differ
from rooflinedb.analysis.detection import (
    MIN_HISTORY,
    Alarm,
    Judgement,
    Step,
    find_steps,
    replay,
)
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.series.tracks import Series
from rooflinedb.formatting import percent
from rooflinedb.records import Public, Result, Run, frame_of
from rooflinedb.text import listing, shorten

if TYPE_CHECKING:
    import pandas as pd

# A finding has grown if it is both so many times, and so many points, its first size.
_GROWTH, _NOISE_PCT = 1.5, 5.0
_LEAST_WALL_GAIN_PCT = 2
_MOST_UNJUDGED_PCT = 50


@dataclass(frozen=True)
class _Shift(Result):
    """A kernel, or the whole run, before and after it moved."""

    cause: Public[str]
    delta_pct: Public[float]
    delta_us: Public[float]
    runs: tuple[Run, Run]  # the last at the old level and the first at the new
    kernels: tuple[Kernel | None, Kernel | None]

    @property
    def kernel(self) -> Kernel | None:
        """The kernel after the move; None if the whole run moved."""
        return self.kernels[1] or self.kernels[0]

    @property
    def scope(self) -> Public[str]:
        """`kernel` or `run`."""
        return "kernel" if self.kernel else "run"

    @property
    def id(self) -> Public[str | None]:
        """The kernel's id."""
        return self.kernel.id if self.kernel else None

    @property
    def op(self) -> Public[str | None]:
        """The kernel's op."""
        return self.kernel.op if self.kernel else None

    @property
    def shape(self) -> Public[str | None]:
        """The kernel's shape."""
        return self.kernel.shape if self.kernel else None

    @property
    def before(self) -> Public[dict[str, Any]]:
        """The last run at the old level, and the kernel in it."""
        return self._side(0)

    @property
    def after(self) -> Public[dict[str, Any]]:
        """The first run at the new level, and the kernel in it."""
        return self._side(1)

    @property
    def gpu_kernel_changed(self) -> Public[bool]:
        """Whether the op launches other GPU kernels than before."""
        a, b = self.kernels
        return bool(a and b and launches_differ(a, b))

    def _side(self, index: int) -> dict[str, Any]:
        run, kernel = self.runs[index], self.kernels[index]
        subject = kernel if self.kernel else run
        return {
            "run": run.label,
            "commit": run.commit,
            "bound_type": kernel.bound_type if kernel else None,
            "efficiency_pct": subject.efficiency_pct if subject else None,
            "gpu_kernels": list(kernel.gpu_kernels) if kernel else None,
        }


@dataclass(frozen=True)
class Change(_Shift):
    """A change point: a lasting move, up or down."""

    @property
    def run(self) -> Public[str]:
        """The label of the first run at the new level."""
        return self.runs[1].label


@dataclass(frozen=True)
class Changes(Result):
    """The change points of a series, the costliest first."""

    runs: tuple[Run, ...]
    changes: Public[tuple[Change, ...]]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each change."""
        return frame_of(self.changes, Change)


@dataclass(frozen=True)
class Finding(_Shift):
    """Something that is slower in the judged run than in its baseline."""

    state: Public[str]
    baseline: Public[tuple[str, str]]  # the labels of the first and last run
    first_pct: float  # its size in its first runs
    further: tuple[Run, Run] | None  # around a step that is most of any growth

    @property
    def has_grown(self) -> bool:
        """Whether much of it came after the commits that it began with."""
        return self.delta_pct > max(
            _GROWTH * self.first_pct, self.first_pct + _NOISE_PCT
        )

    @property
    def since(self) -> Public[str]:
        """The label of the first slow run."""
        return self.runs[1].label


@dataclass(frozen=True)
class Check(Result):
    """The gate's verdict on one run."""

    judged: Run
    verdict: Public[str]
    baseline: Public[tuple[str, str] | None]
    findings: Public[tuple[Finding, ...]]
    warnings: Public[tuple[str, ...]] = ()
    overdue: Public[tuple[Finding, ...]] = ()  # regressions too old to fail

    @property
    def run(self) -> Public[str]:
        """The label of the judged run."""
        return self.judged.label

    def to_frame(self) -> "pd.DataFrame":
        """A row for each finding."""
        return frame_of(self.findings, Finding)


def changes_in(series: Series, min_change_pct: float) -> Changes:
    """The change points of a series, the costliest first."""
    timings, tracks = series.timings()
    names = _Names(series, tracks)
    steps = find_steps(timings, min_change_pct)
    return Changes(tuple(series.runs), tuple(map(names.change, steps)))


def checks_in(
    series: Series,
    window: int,
    min_change_pct: float,
    last: int | None = None,
    reference: int | None = None,
) -> list[Check]:
    """The verdicts on all runs, or on the `last` few. See `detection.replay`."""
    timings, tracks = series.timings()
    names = _Names(series, tracks)
    first = 0 if last is None else timings.runs - last
    judgements = replay(timings, window, min_change_pct, first, reference)
    return list(map(names.check, series.runs[first:], judgements))


class _Names:
    """Turns detection's rows and columns into a series' kernels and runs."""

    def __init__(self, series: Series, tracks: Sequence[int]) -> None:
        self._series, self._tracks = series, tracks
        self._kernel = cache(self._load_kernel)  # a replay asks for each many times
        self._first_with = {run.digest: run for run in reversed(series.runs)}

    def change(self, step: Step) -> Change:
        sides = self._sides(step.kernel, step.before, step.run)
        return Change(step.cause, step.delta_pct, step.delta_us, *sides)

    def check(self, run: Run, judgement: Judgement) -> Check:
        overdue = tuple(map(self._finding, judgement.overdue))
        warnings = []
        if (first := self._first_with[run.digest]) is not run:
            warnings.append(_repeat_warning(run, first))
        if judgement.incomplete:
            warnings.append(_incomplete_warning(run))
        if judgement.unjudged_pct > _MOST_UNJUDGED_PCT:
            warnings.append(_unjudged_warning(run, judgement.unjudged_pct))
        if judgement.wall_gain_pct > _LEAST_WALL_GAIN_PCT:
            warnings.append(_trade_warning(run, judgement.wall_gain_pct))
        if overdue:
            warnings.append(_overdue_warning(overdue))
        return Check(
            judged=run,
            verdict=judgement.verdict,
            baseline=judgement.baseline and self._labels(judgement.baseline),
            findings=tuple(map(self._finding, judgement.alarms)),
            warnings=tuple(warnings),
            overdue=overdue,
        )

    def _finding(self, alarm: Alarm) -> Finding:
        return Finding(
            alarm.cause,
            alarm.delta_pct,
            alarm.delta_us,
            *self._sides(alarm.kernel, alarm.before, alarm.since),
            alarm.state,
            self._labels(alarm.baseline),
            alarm.first_pct,
            alarm.further and self._runs(*alarm.further),
        )

    def _labels(self, span: tuple[int, int]) -> tuple[str, str]:
        return self._series.runs[span[0]].label, self._series.runs[span[1]].label

    def _sides(
        self, row: int | None, before: int, after: int
    ) -> tuple[tuple[Run, Run], tuple[Kernel | None, Kernel | None]]:
        kernels = self._kernel(row, before), self._kernel(row, after)
        return self._runs(before, after), kernels

    def _runs(self, before: int, after: int) -> tuple[Run, Run]:
        return self._series.runs[before], self._series.runs[after]

    def _load_kernel(self, row: int | None, column: int) -> Kernel | None:
        if row is None:
            return None
        track = self._tracks[row]
        return self._series.kernels(column, [track]).get(track)


def _repeat_warning(run: Run, first: Run) -> str:
    return (
        f"{run.label} holds the same report as {first.label}, so it measured nothing "
        "new. If the job failed to write its own, `exclude` it."
    )


def _incomplete_warning(run: Run) -> str:
    return (
        f"{run.label} made far fewer calls than the runs before it, as when a job dies "
        "early or a tracer loses events. Only its kernels' speeds are judged, and it "
        "is no baseline. If it is meant to do less, accept it."
    )


def _unjudged_warning(run: Run, unjudged_pct: float) -> str:
    return (
        f"{percent(unjudged_pct)} of the time of {run.label} is in kernels that have "
        f"fewer than {MIN_HISTORY} runs in the baseline, so their speed is not judged. "
        "`rooflinedb compare` holds them against any one run."
    )


def _trade_warning(run: Run, wall_gain_pct: float) -> str:
    return (
        f"Yet {run.label} takes {percent(wall_gain_pct)} less wall time than the "
        "fastest run of its baseline, as when kernels overlap or replace collectives. "
        "If that trade is intended, accept it."
    )


def _overdue_warning(overdue: Sequence[Finding]) -> str:
    names = (
        f"{shorten(finding.op or 'the whole run', 66)} "
        f"({percent(finding.delta_pct, signed=True)} against {finding.baseline[1]})"
        for finding in overdue
    )
    return (
        f"Still slow, and too old to fail the gate: {listing(names, 3)}. Fix that, or "
        "accept the latest run."
    )
