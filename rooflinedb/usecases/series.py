"""Reads a series of runs for its history, its changes, and what it can spare."""

from collections.abc import Iterable, Sequence

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.opmodels.names import Aliases
from rooflinedb.analysis.series.history import History, history_of
from rooflinedb.analysis.series.shifts import Changes, changes_in
from rooflinedb.analysis.series.thinning import spare_runs
from rooflinedb.analysis.series.tracks import Night, Series
from rooflinedb.defaults import MIN_CHANGE_PCT
from rooflinedb.errors import RunError
from rooflinedb.records import Run
from rooflinedb.store import Store
from rooflinedb.store.kernels import load_kernels
from rooflinedb.store.runs import Where, find_runs, load_aliases, series_in
from rooflinedb.store.series import load_night
from rooflinedb.usecases.select import Line, no_runs_on, pair_in


class StoredSource:
    """Reads in short transactions, so that a long analysis keeps no writer waiting."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._nights: dict[int | None, Night] = {}
        with store.reading() as connection:
            self.aliases: Aliases = load_aliases(connection)

    def night(self, run: Run) -> Night:
        if run.id not in self._nights:
            with self._store.reading() as connection:
                self._nights[run.id] = load_night(connection, run)
        return self._nights[run.id]

    def kernels(self, run: Run, ids: Iterable[int]) -> dict[int, Kernel]:
        if not (wanted := list(ids)):
            return {}
        with self._store.reading() as connection:
            return load_kernels(connection, run, wanted)


def runs_of(store: Store, line: Line, last: int | None = None) -> list[Run]:
    with store.reading() as connection:
        where = pair_in(connection, line.where())
        if runs := find_runs(connection, where, last):
            return runs
        raise RunError(no_runs_on(connection, where))


def history(
    store: Store,
    line: Line,
    op: str | None = None,
    top: int = 10,
    last: int | None = None,
) -> History:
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
    return changes_among(
        runs_of(store, line, last), StoredSource(store), min_change_pct
    )


def changes_among(
    runs: Sequence[Run], source: StoredSource, min_change_pct: float = MIN_CHANGE_PCT
) -> Changes:
    included = [run for run in runs if run.excluded is None]
    if not included:
        return Changes(tuple(runs), ())
    return changes_in(Series(included, source), min_change_pct)


def lines_in(store: Store, where: Where, main_branch: str | None) -> list[Line]:
    """Every series among these runs: each pair's main line, and its branches."""
    with store.reading() as connection:
        found = series_in(connection)
    main = Line(main_branch=main_branch).main
    lines = (
        Line(model, hardware, None if branch in main else branch, main_branch)
        for model, hardware, branch in found
        if where.model in (None, model) and where.hardware in (None, hardware)
    )
    return sorted(
        set(lines), key=lambda line: (line.model, line.hardware, line.branch or "")
    )


def prunable(
    store: Store,
    line: Line,
    keep: int,
    every_days: int,
    min_change_pct: float = MIN_CHANGE_PCT,
) -> list[Run]:
    runs = runs_of(store, line)
    if len(runs) <= keep:
        return []
    found = changes_among(runs, StoredSource(store), min_change_pct).changes
    landmarks = {run.label for change in found for run in change.runs}
    return spare_runs(runs, landmarks, keep, every_days)
