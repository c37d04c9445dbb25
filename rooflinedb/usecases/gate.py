"""The nightly gate: picks the runs to judge, and the runs to judge them against."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Connection

from rooflinedb.analysis import detection
from rooflinedb.analysis.series.shifts import Check, check_of
from rooflinedb.analysis.series.tracks import Series
from rooflinedb.defaults import MIN_CHANGE_PCT, WINDOW
from rooflinedb.errors import RunError
from rooflinedb.records import Run
from rooflinedb.settings import Settings
from rooflinedb.store import Store
from rooflinedb.store.runs import Where, find_runs
from rooflinedb.usecases.select import Line, no_runs_on, pair_in, resolve, scope
from rooflinedb.usecases.series import StoredSource, runs_of


@dataclass(frozen=True)
class Gate:
    store: Store
    line: Line
    window: int = WINDOW
    min_change_pct: float = MIN_CHANGE_PCT

    @classmethod
    def of(cls, store: Store, line: Line, settings: Settings) -> "Gate":
        """The gate with the settings' window and minimum change."""
        return cls(store, line, settings.window, settings.min_change)

    def check(self, run: str | None = None, baseline: str | None = None) -> Check:
        with self.store.reading() as connection:
            judged, warnings = self._choose(connection, run)
            pinned = resolve(connection, baseline, _pair(judged)) if baseline else None
        check = self.judge(judged, pinned, StoredSource(self.store))
        return replace(check, warnings=(*warnings, *check.warnings))

    def replay(
        self, run: str | None = None, baseline: str | None = None
    ) -> list[Check]:
        """The verdict that each run up to `run` would have had."""
        with self.store.reading() as connection:
            last, _ = self._choose(connection, run)
            pinned = resolve(connection, baseline, _pair(last)) if baseline else None
        line = Line(last.model, last.hardware, last.branch, self.line.main_branch)
        everything = [r for r in runs_of(self.store, line) if r.place() <= last.place()]
        runs = [r for r in everything if r.excluded is None] or [last]
        source = StoredSource(self.store)
        if pinned or last.branch not in line.main:
            later = (r for r in runs if not pinned or r.place() > pinned.place())
            return [self.judge(r, pinned, source) for r in later]
        series = Series(runs, source)
        timings, tracks = series.timings()
        accepted = _accepted(runs, everything)
        judgements = detection.replay(
            timings, accepted, self.window, self.min_change_pct
        )
        return [
            check_of(series, tracks, found, column)
            for column, found in enumerate(judgements)
        ]

    def _choose(
        self, connection: Connection, text: str | None
    ) -> tuple[Run, list[str]]:
        if text:
            named = scope(self.line.model, self.line.hardware)
            run = resolve(
                connection, text, self.line.where() if self.line.branch else named
            )
            excluded = run.excluded is not None
            return run, [
                f"{run.label} is excluded; it is judged because you named it."
            ] * excluded
        where = replace(pair_in(connection, self.line.where()), included_only=True)
        if not (latest := find_runs(connection, where, last=1)):
            raise RunError(no_runs_on(connection, where))
        [newest] = find_runs(connection, replace(where, branches=None), last=1)
        if newest.id == latest[0].id or self.line.branch:
            return latest[0], []
        return latest[0], [
            f"The newer run {newest.label} is on the branch {newest.branch}. To judge "
            "that one, name it or give --branch."
        ]

    def judge(self, judged: Run, pinned: Run | None, source: StoredSource) -> Check:
        on_main = judged.branch in self.line.main
        runs = self._leading_up_to(
            judged, self.line.main if on_main else [judged.branch]
        )
        if pinned:
            return self._against_pin(runs, pinned, source)
        if not on_main:
            return self._against_main(runs[-2:], source)
        method = partial(
            detection.judge, accepted=self._accepted(runs), window=self.window
        )
        return self._apply(method, runs, source)

    def _against_pin(self, runs: list[Run], pinned: Run, source: StoredSource) -> Check:
        *earlier, judged = runs
        if pinned.id == judged.id:
            raise RunError(
                f"{judged.label} cannot be its own baseline. Pin an earlier run."
            )
        history = [
            r for r in self._leading_up_to(pinned, self.line.main) if r.id != judged.id
        ]
        # A run from before the pinned one cannot confirm a regression.
        since = [run for run in earlier if run.place() > pinned.place()]
        method = partial(detection.judge_pinned, baseline=len(history) - 1)
        return self._apply(method, [*history, *since, judged], source)

    def _against_main(self, runs: list[Run], source: StoredSource) -> Check:
        history = self._leading_up_to(runs[-1], self.line.main)[:-1]
        method = partial(detection.judge_branch, own_runs=len(runs))
        check = self._apply(method, [*history, *runs], source)
        if check.baseline is None:
            return check
        if runs[-1].accepted is not None:
            check = replace(check, verdict="pass", findings=())
        if slow := self.judge(history[-1], None, source).findings:
            warning = (
                f"The main branch has itself been slow since {slow[0].since}. Where "
                "it is, this run is held against that slower level."
            )
            return replace(check, warnings=(warning,))
        return check

    def _apply(
        self,
        method: Callable[..., detection.Judgement],
        runs: list[Run],
        source: StoredSource,
    ) -> Check:
        series = Series(runs, source)
        timings, tracks = series.timings()
        judgement = method(timings, min_change_pct=self.min_change_pct)
        return check_of(series, tracks, judgement, len(runs) - 1)

    def _leading_up_to(self, run: Run, branches: Sequence[str | None]) -> list[Run]:
        """The run itself, after as many included runs as the gate ever looks at."""
        count = detection.lookback(self.window)
        where = replace(_pair(run), branches=branches, up_to=run, included_only=True)
        with self.store.reading() as connection:
            earlier = [r for r in find_runs(connection, where, count) if r.id != run.id]
        return [*earlier, run][-count:]

    def _accepted(self, runs: Sequence[Run]) -> set[int]:
        where = replace(
            _pair(runs[-1]), branches=self.line.main, up_to=runs[-1], since=runs[0].date
        )
        with self.store.reading() as connection:
            return _accepted(runs, find_runs(connection, where))


def _pair(run: Run) -> Where:
    return Where(model=run.model, hardware=run.hardware)


def _accepted(runs: Sequence[Run], everything: Sequence[Run]) -> set[int]:
    """The accepted columns. An excluded run hands its acceptance to the next one."""
    places = [run.place() for run in runs]
    return {
        bisect_left(places, r.place()) for r in everything if r.accepted is not None
    } - {len(runs)}
