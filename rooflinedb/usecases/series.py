"""Reads a series of runs for its history, its changes, and what it can spare."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.opmodels.names import Aliases
from rooflinedb.analysis.series.history import History, history_of
from rooflinedb.analysis.series.shifts import Changes, changes_in
from rooflinedb.analysis.series.thinning import around, spare_runs
from rooflinedb.analysis.series.tracks import Night, Series, States
from rooflinedb.defaults import MIN_CHANGE_PCT
from rooflinedb.errors import RunError
from rooflinedb.records import Run
from rooflinedb.store import Store
from rooflinedb.store.kernels import load_kernels
from rooflinedb.store.runs import Where, find_runs, load_aliases, series_in
from rooflinedb.store.series import load_night, load_states
from rooflinedb.usecases.select import Line, no_runs_on, scope


class StoredSource:
    """Reads in short transactions, so that a long analysis keeps no writer waiting."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._nights: dict[int | None, Night] = {}
        with store.reading() as connection:
            self.aliases: Aliases = load_aliases(connection)

    def night(self, run: Run) -> Night:
        """The run's times, which are read once."""
        if run.id not in self._nights:
            with self._store.reading() as connection:
                self._nights[run.id] = load_night(connection, run)
        return self._nights[run.id]

    def states(self, run: Run) -> States:
        """The states of the run's kernels."""
        with self._store.reading() as connection:
            return load_states(connection, run)

    def kernels(self, run: Run, ids: Iterable[int]) -> dict[int, Kernel]:
        """Some of the run's kernels in full, by their ids."""
        wanted = list(ids)
        if not wanted:
            return {}
        with self._store.reading() as connection:
            return load_kernels(connection, run, wanted)


def runs_of(store: Store, line: Line, last: int | None = None) -> list[Run]:
    """The runs of a series, oldest first. It is an error if there are none."""
    with store.reading() as connection:
        where = line.completed(connection).where()
        runs = find_runs(connection, where, last)
        if not runs:
            raise RunError(no_runs_on(connection, where))
        return runs


def runs_on(store: Store, line: Line) -> list[Run]:
    """The runs of every series on a line's branch, as `history` lists them for one."""
    with store.reading() as connection:
        runs = find_runs(connection, scope(line.model, line.hardware))
        branches = {}
        for model, hardware in {(run.model, run.hardware) for run in runs}:
            own = replace(line, model=model, hardware=hardware).completed(connection)
            branches[model, hardware] = own.where().branches or ()
    return [run for run in runs if run.branch in branches[run.model, run.hardware]]


def history(
    store: Store,
    line: Line,
    op: str | None = None,
    top: int = 10,
    last: int | None = None,
) -> History:
    """The series over time, with its heaviest kernels or those named like `op`."""
    found = history_of(Series(runs_of(store, line, last), StoredSource(store)), op, top)
    if op and not found.kernels:
        raise RunError(
            f"No kernel of this series has '{op}' in its name. `rooflinedb show` "
            "lists them."
        )
    return found


def changes(
    store: Store,
    line: Line,
    min_change_pct: float = MIN_CHANGE_PCT,
    last: int | None = None,
) -> Changes:
    """The change points of a series."""
    return changes_among(
        runs_of(store, line, last), StoredSource(store), min_change_pct
    )


def changes_among(
    runs: Sequence[Run], source: StoredSource, min_change_pct: float = MIN_CHANGE_PCT
) -> Changes:
    """The change points among these runs, of which the excluded are ignored."""
    included = [run for run in runs if run.excluded is None]
    if not included:
        return Changes(tuple(runs), ())
    return changes_in(Series(included, source), min_change_pct)


def lines_in(store: Store, where: Where, main_branch: str | None) -> list[Line]:
    """Every series among these runs: each pair's main line, and its branches."""
    with store.reading() as connection:
        mains: dict[tuple[str, str], Line] = {}
        lines = set()
        for model, hardware, branch in series_in(connection):
            if where.model in (None, model) and where.hardware in (None, hardware):
                if (model, hardware) not in mains:
                    main = Line(model, hardware, None, main_branch)
                    mains[model, hardware] = main.completed(connection)
                main = mains[model, hardware]
                lines.add(main if branch in main.main else replace(main, branch=branch))
    return sorted(
        lines, key=lambda line: (line.model, line.hardware, line.branch or "")
    )


def prunable(
    store: Store,
    line: Line,
    keep: int,
    every_days: int,
    min_change_pct: float = MIN_CHANGE_PCT,
) -> list[Run]:
    """The old runs that can go without hiding a change point."""
    runs = runs_of(store, line)
    if len(runs) <= keep:
        return []
    found = changes_among(runs, StoredSource(store), min_change_pct)
    landmarks = {run.label for one in found.changes for run in around(one, found.runs)}
    return spare_runs(runs, landmarks, keep, every_days)
