"""The nightly gate: picks the runs to judge, and the runs to judge them against."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from rooflinedb.analysis import detection
from rooflinedb.analysis.series.shifts import Check, checks_in
from rooflinedb.analysis.series.tracks import Series
from rooflinedb.defaults import MIN_CHANGE_PCT, WINDOW
from rooflinedb.errors import RunError
from rooflinedb.records import Run
from rooflinedb.settings import Settings
from rooflinedb.store import Store
from rooflinedb.store.runs import Where, find_runs
from rooflinedb.usecases.select import Line, no_runs_on, refuse_unused, resolve, scope
from rooflinedb.usecases.series import StoredSource, runs_of

_BRANCH_RUNS = 5  # a branch's latest runs, which can confirm its regression
_STAND_INS = 20  # main's first runs, for a branch that is older than they are
_SAMPLED = 10  # runs from the start of the older history, and as many across it
_TRACED = 365  # at least so many runs are read in full once something is overdue


@dataclass(frozen=True)
class Gate:
    """Judges the runs of one series."""

    store: Store
    line: Line
    window: int = WINDOW
    min_change_pct: float = MIN_CHANGE_PCT

    @classmethod
    def of(cls, store: Store, line: Line, settings: Settings) -> "Gate":
        """The gate with the settings' window and minimum change."""
        return cls(store, line, settings.window, settings.min_change)

    def check(self, run: str | None = None, baseline: str | None = None) -> Check:
        """The verdict on the run that a user named, or on the latest."""
        with self.store.reading() as connection:
            judged, warnings = self._choose(connection, run)
            pinned = _pinned(connection, baseline, judged)
        check = self.judge(judged, pinned, StoredSource(self.store))
        return replace(check, warnings=(*warnings, *check.warnings))

    def replay(
        self, run: str | None = None, baseline: str | None = None
    ) -> list[Check]:
        """The verdict that each run up to `run` would have had."""
        with self.store.reading() as connection:
            last, _ = self._choose(connection, run)
            pinned = _pinned(connection, baseline, last)
        line = self._line_of(last)
        runs = _included(_up_to(runs_of(self.store, line), last)) or [last]
        source = StoredSource(self.store)
        if pinned:
            later = [run for run in runs if run.place() > pinned.place()]
            return self._against(self._ending_in(pinned), later, source, len(later))
        if line.branch:
            return [self.judge(run, None, source) for run in runs]
        return checks_in(Series(runs, source), self.window, self.min_change_pct)

    def judge(self, judged: Run, pinned: Run | None, source: StoredSource) -> Check:
        """The verdict on one run: against the pinned run, or else the main line."""
        line = self._line_of(judged)
        runs = _included(_up_to(runs_of(self.store, line), judged), judged)
        if pinned:
            return self._against_pin(runs, pinned, source)
        if line.branch:
            return self._against_main(runs, replace(line, branch=None), source)
        return self._against_history(runs, source)

    def _choose(
        self, connection: Connection, text: str | None
    ) -> tuple[Run, list[str]]:
        """The run to judge, and what a user should know about that choice."""
        if text:
            within = scope(self.line.model, self.line.hardware)
            if self.line.branch:
                within = self.line.where()
            run = resolve(connection, text, within)
            refuse_unused([run], self.line.model, self.line.hardware)
            if run.excluded is None:
                return run, []
            return run, [f"{run.label} is excluded; it is judged because you named it."]
        where = replace(self.line.completed(connection).where(), included_only=True)
        latest = find_runs(connection, where, last=1)
        if not latest:
            raise RunError(no_runs_on(connection, where))
        return latest[0], [*self._newer(connection, where, latest[0])]

    def _newer(self, connection: Connection, where: Where, run: Run) -> Iterator[str]:
        """Warnings of other runs that the user may take for the latest."""
        [newest] = find_runs(connection, replace(where, branches=None), last=1)
        if newest.id != run.id and not self.line.branch:
            yield (
                f"The newer run {newest.label} is on the branch {newest.branch}. To "
                "judge that one, name it or give --branch."
            )
        if run.date > datetime.now(UTC) + timedelta(days=1):
            yield (
                f"{run.label} is dated {run.date:%Y-%m-%d}, so it stays the latest "
                "whatever is ingested until then. `rooflinedb tag --date` corrects it."
            )

    def _against_history(self, runs: list[Run], source: StoredSource) -> Check:
        """A sample shows that something is overdue, but not what or since when."""
        recent, needed = 0, self.window + detection.HISTORY
        while recent < needed:
            recent = needed
            series = Series(_thinned(runs, recent), source)
            [check] = checks_in(series, self.window, self.min_change_pct, last=1)
            if check.overdue and len(series.runs) < len(runs):
                needed = _runs_to_trace(check, runs)
        return check

    def _against_pin(self, runs: list[Run], pinned: Run, source: StoredSource) -> Check:
        *earlier, judged = runs
        if pinned.id == judged.id:
            raise RunError(
                f"{judged.label} cannot be its own baseline. Pin an earlier run."
            )
        history = [run for run in self._ending_in(pinned) if run.id != judged.id]
        # A run from before the pinned one cannot confirm a regression.
        since = [run for run in earlier if run.place() > pinned.place()]
        later, recent = [*since, judged], self.window + detection.HISTORY
        [check] = self._against(history, later[-recent:], source)
        if check.findings and len(later) > recent:  # they may have begun earlier
            [check] = self._against(history, later, source)
        warnings = [*_unheeded(check, later), *_too_short(check, history)]
        return replace(check, warnings=(*warnings, *check.warnings))

    def _against_main(self, runs: list[Run], main: Line, source: StoredSource) -> Check:
        judged, warnings = runs[-1], []
        everything = _included(self._runs_on(main))
        history = _up_to(everything, judged)
        if len(history) < detection.MIN_HISTORY:
            history = everything[:_STAND_INS]
            warnings.append(
                f"{judged.label} is dated before the main branch had a baseline, so it "
                "is held against that branch's first runs."
            )
        if len(history) < detection.MIN_HISTORY:
            hint = (
                f"{judged.label} is on the branch {judged.branch}. If that is your "
                "default branch, name it with --main-branch."
            )
            return Check(judged, "no_baseline", None, (), (hint,))

        [check] = self._against(history, runs[-_BRANCH_RUNS:], source)
        if judged.accepted is not None:
            check = replace(check, verdict="pass", findings=())
        warnings += [*_unheeded(check, runs), *_maybe_older(check, runs)]
        slow = self.judge(history[-1], None, source).findings
        if slow:
            warnings.append(
                f"The main branch has itself been slow since {slow[0].since}. Where "
                "it is, this run is held against that slower level."
            )
        return replace(check, warnings=(*warnings, *check.warnings))

    def _against(
        self, history: list[Run], runs: list[Run], source: StoredSource, last: int = 1
    ) -> list[Check]:
        """Holds the `last` few runs against the level that `history` ends at."""
        history = history[-detection.HISTORY :]
        series = Series([*history, *runs], source)
        reference = len(history) - 1
        return checks_in(series, self.window, self.min_change_pct, last, reference)

    def _ending_in(self, run: Run) -> list[Run]:
        """The main line's runs before this one, and then the run itself."""
        main = self._runs_on(replace(self._line_of(run), branch=None))
        earlier = [other for other in _included(main) if other.place() < run.place()]
        return [*earlier, run]

    def _line_of(self, run: Run) -> Line:
        line = Line(run.model, run.hardware, run.branch, self.line.main_branch)
        with self.store.reading() as connection:
            return line.completed(connection)

    def _runs_on(self, line: Line) -> list[Run]:
        with self.store.reading() as connection:
            return find_runs(connection, line.where())


def _pinned(connection: Connection, text: str | None, judged: Run) -> Run | None:
    if not text:
        return None
    return resolve(connection, text, scope(judged.model, judged.hardware))


def _unheeded(check: Check, runs: Sequence[Run]) -> Iterator[str]:
    """A warning for a user who has accepted a run, and still sees it fail."""
    accepted = [run for run in runs if run.accepted is not None]
    if check.findings and accepted:
        yield (
            f"{accepted[-1].label} is accepted, but sets no level on a branch or "
            "against a pinned run. To judge against it, pin it with --baseline."
        )


def _too_short(check: Check, history: Sequence[Run]) -> Iterator[str]:
    """A warning where the pinned run may only have been a fast one."""
    if check.findings and len(history) < detection.MIN_HISTORY:
        yield (
            "The baseline is too short to show noise, so a noisy kernel can fail "
            "falsely, or stay a suspect however long it is slow. Store "
            f"{detection.MIN_HISTORY} runs of the commit of {history[-1].label}, and "
            "pin the last."
        )


def _maybe_older(check: Check, branch: Sequence[Run]) -> Iterator[str]:
    """A branch's older runs cannot be held against today's main, so are not read."""
    first = branch[-_BRANCH_RUNS:][0]
    if first is not branch[0] and any(f.since == first.label for f in check.findings):
        yield (
            f"The slowdown may be older than {first.label}, the first run that was "
            "read. `rooflinedb changes --branch` finds its commits."
        )


def _up_to(runs: Sequence[Run], last: Run) -> list[Run]:
    return [run for run in runs if run.place() <= last.place()]


def _included(runs: Sequence[Run], named: Run | None = None) -> list[Run]:
    """Without the excluded runs, each of which hands its acceptance to the next run."""
    kept, accepted = [], None
    for run in runs:
        if run.accepted is not None:
            accepted = run.accepted
        if run.excluded is None or (named and run.id == named.id):
            inherits = run.accepted != accepted
            kept.append(replace(run, accepted=accepted) if inherits else run)
            accepted = None
    return kept


def _thinned(runs: list[Run], recent: int) -> list[Run]:
    """The `recent` runs, after a sample of those since the last acceptance.

    The recent runs decide the verdict. The sample keeps a regression in sight however
    old it is, at a cost that does not grow with the history.
    """
    accepted = [index for index, run in enumerate(runs) if run.accepted is not None]
    older = runs[max(accepted, default=0) : max(len(runs) - recent, 0)]
    start, rest = older[:_SAMPLED], older[_SAMPLED:]
    return [*start, *rest[:: len(rest) // _SAMPLED + 1], *runs[-recent:]]


def _runs_to_trace(check: Check, runs: Sequence[Run]) -> int:
    """How many of the latest runs hold each overdue regression and its baseline."""
    start = min(finding.runs[0].place() for finding in check.overdue)
    since = sum(run.place() >= start for run in runs)
    return max(since + detection.HISTORY, _TRACED)
