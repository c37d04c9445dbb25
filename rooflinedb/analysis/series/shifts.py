"""What detection found, in terms of runs, commits and kernels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rooflinedb.analysis.compare.pairs import launches_differ
from rooflinedb.analysis.detection import Alarm, Judgement, Step, find_steps
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.series.tracks import Series
from rooflinedb.records import Public, Result, Run, to_frame

if TYPE_CHECKING:
    import pandas as pd

# A kernel seen in fewer runs cannot show a lasting step.
_MIN_RUNS = 3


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
        return self.kernels[1] or self.kernels[0]

    @property
    def scope(self) -> Public[str]:
        return "kernel" if self.kernel else "run"

    @property
    def id(self) -> Public[str | None]:
        return self.kernel.id if self.kernel else None

    @property
    def op(self) -> Public[str | None]:
        return self.kernel.op if self.kernel else None

    @property
    def shape(self) -> Public[str | None]:
        return self.kernel.shape if self.kernel else None

    @property
    def before(self) -> Public[dict[str, str | float | None]]:
        return self._side(0)

    @property
    def after(self) -> Public[dict[str, str | float | None]]:
        return self._side(1)

    @property
    def gpu_kernel_changed(self) -> Public[bool]:
        a, b = self.kernels
        return bool(a and b and launches_differ(a, b))

    def _side(self, index: int) -> dict[str, str | float | None]:
        run, kernel = self.runs[index], self.kernels[index]
        subject = kernel if self.kernel else run
        return {
            "run": run.label,
            "commit": run.commit,
            "bound_type": kernel.bound_type if kernel else None,
            "efficiency_pct": subject.efficiency_pct if subject else None,
        }


@dataclass(frozen=True)
class Change(_Shift):
    @property
    def run(self) -> Public[str]:
        return self.runs[1].label


@dataclass(frozen=True)
class Changes(Result):
    runs: tuple[Run, ...]
    changes: Public[tuple[Change, ...]]

    def to_frame(self) -> "pd.DataFrame":
        return to_frame(self.changes)


@dataclass(frozen=True)
class Finding(_Shift):
    state: Public[str]
    baseline: Public[tuple[str, str]]  # the labels of the first and last run

    @property
    def since(self) -> Public[str]:
        return self.runs[1].label


@dataclass(frozen=True)
class Check(Result):
    judged: Run
    verdict: Public[str]
    baseline: Public[tuple[str, str] | None]
    findings: Public[tuple[Finding, ...]]
    warnings: Public[tuple[str, ...]] = ()

    @property
    def run(self) -> Public[str]:
        return self.judged.label

    def to_frame(self) -> "pd.DataFrame":
        return to_frame(self.findings)


def changes_in(series: Series, min_change_pct: float) -> Changes:
    timings, tracks = series.timings(_MIN_RUNS)

    def change(step: Step) -> Change:
        sides = _sides(series, tracks, step.kernel, step.before, step.run)
        return Change(step.cause, step.delta_pct, step.delta_us, *sides)

    return Changes(
        tuple(series.runs), tuple(map(change, find_steps(timings, min_change_pct)))
    )


def check_of(
    series: Series, tracks: Sequence[int], judgement: Judgement, column: int
) -> Check:
    def labels(span: tuple[int, int]) -> tuple[str, str]:
        return series.runs[span[0]].label, series.runs[span[1]].label

    def finding(alarm: Alarm) -> Finding:
        sides = _sides(series, tracks, alarm.kernel, alarm.baseline[1], alarm.since)
        return Finding(
            alarm.cause,
            alarm.delta_pct,
            alarm.delta_us,
            *sides,
            alarm.state,
            labels(alarm.baseline),
        )

    return Check(
        judged=series.runs[column],
        verdict=judgement.verdict,
        baseline=judgement.baseline and labels(judgement.baseline),
        findings=tuple(map(finding, judgement.alarms)),
    )


def _sides(
    series: Series, tracks: Sequence[int], row: int | None, before: int, after: int
) -> tuple[tuple[Run, Run], tuple[Kernel | None, Kernel | None]]:
    def kernel(column: int) -> Kernel | None:
        return (
            None
            if row is None
            else series.kernels(column, [tracks[row]]).get(tracks[row])
        )

    return (series.runs[before], series.runs[after]), (kernel(before), kernel(after))
