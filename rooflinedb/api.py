"""The Python API's way into a database. docs/python.md describes it."""

import logging
from collections.abc import Mapping, Sequence
from datetime import date as Date
from pathlib import Path
from typing import TYPE_CHECKING, Self

from rooflinedb.analysis.compare.comparison import Comparisons
from rooflinedb.analysis.compare.matrix import Matrix
from rooflinedb.analysis.compare.projection import Projection
from rooflinedb.analysis.compare.search import Search
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.analysis.selection import Selection
from rooflinedb.analysis.series.bounds import Bounds
from rooflinedb.analysis.series.history import History
from rooflinedb.analysis.series.shifts import Changes, Check
from rooflinedb.errors import InputError, OptionError, RunError
from rooflinedb.readers.dates import parse_date
from rooflinedb.records import Profile, Run, Tags
from rooflinedb.settings import Settings
from rooflinedb.store import Store
from rooflinedb.usecases import compare, ingest, questions, series
from rooflinedb.usecases.edit import find
from rooflinedb.usecases.gate import Gate
from rooflinedb.usecases.query import run_sql
from rooflinedb.usecases.select import Line, list_runs, scope

if TYPE_CHECKING:
    import pandas as pd

_log = logging.getLogger("rooflinedb")


class Database:
    """A SQLite file or a PostgreSQL URL; by default, the one that the command uses.

    The settings are read once, when it is opened, and stand in for every argument
    that is left out. Only `ingest` creates the database.

    Wherever a run is asked for, give a `Run` or any text that the command takes.
    `show`, `compare` and `project` also take a report's path.
    """

    def __init__(self, location: str | Path | None = None) -> None:
        self._settings = Settings.load(db=location)
        self._store = Store.of(self._settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Lets go of the file or the server."""
        self._store.close()

    def ingest(
        self,
        report: str | Path | Sequence[str | Path],
        *,
        hardware: str | Path | Profile | None = None,
        model: str | None = None,
        label: str | None = None,
        commit: str | None = None,
        branch: str | None = None,
        date: str | Date | None = None,
        tags: Mapping[str, str] | None = None,
        steps: int | None = None,
        suite: bool = False,
        replace: bool = False,
    ) -> Run:
        """Stores one run. Several reports are taken for the ranks of that one run."""
        paths = [report] if isinstance(report, str | Path) else report
        if not paths:
            raise InputError("There is no report to ingest: the list is empty.")
        hardware = hardware or self._settings.hardware
        profile = hardware if isinstance(hardware, Profile) else None
        given = Tags(
            hardware=str(hardware) if hardware and not profile else None,
            model=model or self._settings.model,
            label=label,
            commit=commit,
            branch=branch,
            date=parse_date(date) if date else None,
            steps=steps,
            suite=suite,
            free={str(key): str(value) for key, value in (tags or {}).items()},
        )
        job = ingest.Job([*map(Path, paths)], given, profile)
        done = ingest.ingest(self._store, job, replace)
        for warning in done.warnings:
            _log.warning("%s: %s", done.run.label, warning)
        return done.run

    def runs(
        self, *, model: str | None = None, hardware: str | None = None
    ) -> list[Run]:
        """The stored runs, oldest first."""
        return list_runs(self._store, scope(model, hardware))

    def show(
        self,
        run: Run | str | Path = "latest",
        *,
        hardware: str | None = None,
        op: str | None = None,
        category: str | None = None,
        module: str | None = None,
    ) -> RunAnalysis:
        """One run's kernels under their roofs, stored or straight from a report."""
        analysis = compare.load(
            self._store, self._source(run), None, hardware, self._settings
        )
        return analysis.only(Selection(op, category, module))

    def compare(
        self,
        baseline: Run | str | Path,
        *candidates: Run | str | Path,
        hardware: str | Sequence[str] | None = None,
        min_change_pct: float | None = None,
    ) -> Comparisons:
        """How each candidate differs from the baseline."""
        runs = [self._source(run) for run in (baseline, *candidates)]
        settings = self._settings.with_options(compare_min_change=min_change_pct)
        devices = _names(hardware or ())
        return compare.compare(self._store, runs, hardware=devices, settings=settings)

    def check(
        self,
        run: Run | str | None = None,
        *,
        model: str | None = None,
        hardware: str | None = None,
        branch: str | None = None,
        main_branch: str | None = None,
        baseline: Run | str | None = None,
        window: int | None = None,
        min_change: float | None = None,
    ) -> Check:
        """The gate's verdict on a run; by default, the main branch's latest."""
        settings = self._settings.with_options(
            main_branch=main_branch, window=window, min_change=min_change
        )
        judged = self._name(run) if run else None
        line = Line.chosen(settings, model, hardware, branch, judged)
        return Gate.of(self._store, line, settings).check(
            judged, self._name(baseline) if baseline else None
        )

    def history(
        self,
        *,
        model: str | None = None,
        hardware: str | None = None,
        branch: str | None = None,
        main_branch: str | None = None,
        op: str | None = None,
        top: int = 10,
    ) -> History:
        """A series over its commits, with its `top` heaviest kernels that fit `op`."""
        if top < 1:
            raise OptionError("top", "a whole number of 1 or more")
        settings = self._settings.with_options(main_branch=main_branch)
        return series.history(
            self._store, Line.chosen(settings, model, hardware, branch), op, top
        )

    def changes(
        self,
        *,
        model: str | None = None,
        hardware: str | None = None,
        branch: str | None = None,
        main_branch: str | None = None,
        min_change: float | None = None,
    ) -> Changes:
        """The lasting changes in a series, largest first."""
        settings = self._settings.with_options(
            main_branch=main_branch, min_change=min_change
        )
        line = Line.chosen(settings, model, hardware, branch)
        return series.changes(self._store, line, settings.min_change)

    def matrix(
        self,
        *,
        against: str | None = None,
        model: str | Sequence[str] = (),
        hardware: str | Sequence[str] = (),
        main_branch: str | None = None,
    ) -> Matrix:
        """Each model's latest run on each accelerator, against one of them."""
        settings = self._settings.with_options(main_branch=main_branch)
        return questions.matrix(
            self._store, settings, against, _names(model), _names(hardware)
        )

    def kernels(
        self,
        *,
        op: str | None = None,
        shape: str | Sequence[int] | None = None,
        model: str | None = None,
        hardware: str | None = None,
        all_runs: bool = False,
        main_branch: str | None = None,
    ) -> Search:
        """Where an op, or a shape such as `"8944x2816x1024"`, runs, and where best."""
        settings = self._settings.with_options(main_branch=main_branch)
        if shape is not None and not isinstance(shape, str):
            shape = "x".join(map(str, shape))
        return questions.kernels(
            self._store, settings, op, shape, model, hardware, all_runs
        )

    def bounds(
        self,
        *,
        model: str | None = None,
        hardware: str | None = None,
        main_branch: str | None = None,
    ) -> Bounds:
        """Every change of bound over commits, with its cause, newest first."""
        settings = self._settings.with_options(main_branch=main_branch)
        return questions.bounds(self._store, settings, model, hardware)

    def project(
        self,
        run: Run | str | Path,
        to: str | None = None,
        *,
        precision: Mapping[str, str] | None = None,
        hardware: str | None = None,
    ) -> Projection:
        """A run's likely kernel time on another device, or with `{"bf16": "fp8"}`."""
        source = self._source(run)
        return questions.project(
            self._store, self._settings, source, to, precision, hardware=hardware
        )

    def sql(self, query: str) -> "pd.DataFrame":
        """One read-only query over the documented views."""
        import pandas as pd

        columns, rows = run_sql(self._store, query)
        return pd.DataFrame(rows, columns=columns)

    def _source(self, run: Run | str | Path) -> str | Path:
        return run if isinstance(run, Path) else self._name(run)

    def _name(self, run: Run | str) -> str:
        """By name, since an ID would mean another run in another database."""
        if not isinstance(run, Run):
            return str(run)
        [stored] = find(self._store, [run.name])
        if stored.digest != run.digest:
            raise RunError(
                f"{run.name} in this database holds another report than the Run that "
                "was given. Give that report's path, or ingest it."
            )
        return run.name


def _names(given: str | Sequence[str]) -> Sequence[str]:
    return [str(given)] if isinstance(given, str | Path) else given
