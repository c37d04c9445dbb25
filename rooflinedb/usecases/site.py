"""The whole database as static pages."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from rooflinedb.analysis.compare.comparison import compare
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.analysis.series.history import history_of
from rooflinedb.analysis.series.tracks import Series
from rooflinedb.errors import RunError
from rooflinedb.output.documents.common import Links
from rooflinedb.output.documents.comparison import comparison_document
from rooflinedb.output.documents.history import series_document
from rooflinedb.output.documents.index import Overview, index_document
from rooflinedb.output.documents.matrix import matrix_document
from rooflinedb.output.documents.run import run_document
from rooflinedb.output.folder import PageFolder, page_name
from rooflinedb.output.model import Document, Link
from rooflinedb.records import Public, Result, Run
from rooflinedb.settings import Settings
from rooflinedb.store import Store
from rooflinedb.store.analyses import load_analysis
from rooflinedb.store.runs import Where, load_aliases, profile_digests
from rooflinedb.text import clean
from rooflinedb.usecases.compare import matrix
from rooflinedb.usecases.gate import Gate
from rooflinedb.usecases.select import Line
from rooflinedb.usecases.series import StoredSource, changes_among, lines_in, runs_of

_HEAVIEST, _CHANGED = 15, 25  # kernels whose history a series page shows
_BRANCH_PAGES = 2  # the gate looks no further back on a branch
_HOME = Link("All series", "index.html")
_MATRIX = Link("Accelerators", "matrix.html")

Task = Callable[[], object]


@dataclass(frozen=True)
class Built(Result):
    index: Public[str]
    written: Public[int]
    kept: Public[int]
    removed: Public[int]


def build_site(
    store: Store,
    folder: Path,
    settings: Settings,
    progress: Callable[[Sequence[Task]], Iterable[Task]] = iter,
) -> Built:
    pages = PageFolder(folder)
    pages.claim(_HOME.href)
    for task in progress(_Site(store, pages, settings).tasks()):
        task()
    pages.finish()
    return Built(str(folder / _HOME.href), pages.written, pages.kept, pages.removed)


class _Site:
    def __init__(self, store: Store, pages: PageFolder, settings: Settings) -> None:
        self._store, self._pages, self._settings = store, pages, settings
        self._overviews: list[Overview] = []
        self._load = lru_cache(maxsize=2)(self._load_by_id)
        lines = lines_in(store, Where(), settings.main_branch)
        self._runs = {line: runs_of(store, line) for line in lines}
        self._by_id = {run.id: run for runs in self._runs.values() for run in runs}
        if not self._runs:
            raise RunError(
                "There are no runs to publish. `rooflinedb ingest` stores one."
            )
        with store.reading() as connection:
            self._profiles, self._aliases = (
                profile_digests(connection),
                load_aliases(connection),
            )
        # Branches come and go without end, so only the latest have pages.
        branches = sorted(
            (x for x in lines if x.branch), key=lambda x: self._runs[x][-1].place()
        )
        self._lines = [x for x in lines if not x.branch] + branches[
            -max(settings.detail, 1) :
        ]
        detailed = (run for line in self._lines for run in self._detailed(line))
        self._links = Links(
            settings.commit_url, {run.id: _name("run", run) for run in detailed}
        )

    def tasks(self) -> list[Task]:
        tasks: list[Task] = []
        for line in self._lines:
            steps = self._steps(line)
            for run in self._detailed(line):
                if run.id in steps:
                    tasks.append(partial(self._step_page, line, steps[run.id], run))
                tasks.append(partial(self._run_page, line, run))
            tasks.append(partial(self._series_page, line))
        return [*tasks, self._matrix_page, self._index_page]

    def _detailed(self, line: Line) -> list[Run]:
        count = (
            min(self._settings.detail, _BRANCH_PAGES)
            if line.branch
            else self._settings.detail
        )
        return self._runs[line][-count:] if count else []

    def _steps(self, line: Line) -> dict[int | None, Run]:
        """For each run with a page, the included run before it."""
        steps, before = {}, None
        for earlier, run in pairwise(self._runs[line]):
            before = earlier if earlier.excluded is None else before
            if before and self._links.run(run):
                steps[run.id] = before
        return steps

    def _inputs(self, runs: Iterable[Run], *more: object) -> str:
        stamps = [(run, self._profiles.get(run.id)) for run in runs]
        return repr((stamps, self._settings.commit_url, more))

    def _load_by_id(self, run_id: int | None) -> RunAnalysis:
        with self._store.reading() as connection:
            return load_analysis(connection, self._by_id[run_id])

    def _write(
        self, name: str, inputs: str, build: Callable[[], Document], *links: Link
    ) -> None:
        self._pages.page(
            name,
            (inputs, links),
            lambda: (replace(build(), links=[_HOME, *links]), None),
        )

    def _run_page(self, line: Line, run: Run) -> None:
        def build() -> Document:
            return run_document(self._load(run.id), Links(self._settings.commit_url))

        self._write(_name("run", run), self._inputs([run]), build, _series_link(line))

    def _step_page(self, line: Line, before: Run, run: Run) -> None:
        least = self._settings.compare_min_change

        # No link to the earlier run: its page goes first, and this one need not follow.
        def build() -> Document:
            found = compare(
                self._load(before.id), self._load(run.id), self._aliases, least
            )
            return comparison_document(found, Links(self._settings.commit_url))

        links = _series_link(line), Link(run.label, _name("run", run))
        self._write(
            _name("compare", run),
            self._inputs([before, run], self._aliases, least),
            build,
            *links,
        )

    def _series_page(self, line: Line) -> None:
        runs, href = self._runs[line], _series_link(line).href

        def build() -> tuple[Document, dict[str, Any]]:
            source, recent = StoredSource(self._store), runs[-self._settings.depth :]
            changes = changes_among(recent, source, self._settings.min_change)
            changed = {change.id for change in changes.changes[:_CHANGED] if change.id}
            history = history_of(Series(recent, source), None, _HEAVIEST, changed)
            judged = next((run for run in reversed(runs) if run.excluded is None), None)
            check = (
                Gate.of(self._store, line, self._settings).judge(judged, None, source)
                if judged
                else None
            )
            steps = {i: _name("compare", self._by_id[i]) for i in self._steps(line)}
            latest = self._load(runs[-1].id)
            page = series_document(
                runs, latest, history, changes, check, self._links, Links(None, steps)
            )
            overview = Overview.of(
                runs, latest, line.branch, href, changes, check, self._links
            )
            return replace(page, title=overview.name, links=[_HOME, _MATRIX]), asdict(
                overview
            )

        main = self._runs.get(replace(line, branch=None), []) if line.branch else []
        judged_by = [run for run in main if run.place() < runs[-1].place()]
        inputs = self._inputs([*judged_by, *runs], self._aliases, self._settings)
        self._overviews.append(Overview(**self._pages.page(href, inputs, build)))

    def _matrix_page(self) -> None:
        def build() -> Document:
            return matrix_document(
                matrix(self._store, None, self._settings.main_branch), self._links
            )

        included = (
            [run for run in runs if run.excluded is None]
            for runs in self._runs.values()
        )
        latest = [run for runs in included for run in runs[-1:]]
        inputs = self._inputs(
            latest, self._aliases, [*map(self._links.run, latest)], self._settings
        )
        self._write(
            _MATRIX.href,
            inputs,
            build if latest else lambda: Document(title="All runs are excluded"),
        )

    def _index_page(self) -> None:
        document = index_document(
            self._overviews, clean(self._settings.title), [_MATRIX]
        )
        self._pages.page(
            _HOME.href, (self._overviews, self._settings), lambda: (document, None)
        )


def _name(kind: str, run: Run) -> str:
    return page_name(kind, run.model, run.hardware, run.label)


def _series_link(line: Line) -> Link:
    parts = [part for part in (line.model, line.hardware, line.branch) if part]
    return Link(" on ".join(parts), page_name("series", *parts))
