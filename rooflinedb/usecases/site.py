"""The whole database as static pages."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec

from rooflinedb.analysis.compare.comparison import compare
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.errors import InputError, RunError
from rooflinedb.output.documents import navigation
from rooflinedb.output.documents.bounds import bounds_document
from rooflinedb.output.documents.common import Links
from rooflinedb.output.documents.comparison import comparison_document
from rooflinedb.output.documents.index import index_document
from rooflinedb.output.documents.matrix import matrix_document
from rooflinedb.output.documents.navigation import HOME, Surroundings
from rooflinedb.output.documents.overview import Overview, headline_shifts, overview_of
from rooflinedb.output.documents.run import run_document
from rooflinedb.output.documents.search import search_document
from rooflinedb.output.documents.series import series_document
from rooflinedb.output.folder import PageFolder, page_name
from rooflinedb.output.model import Document, Link
from rooflinedb.records import Public, Result, Run
from rooflinedb.settings import Settings
from rooflinedb.store import Store
from rooflinedb.store.analyses import load_analysis
from rooflinedb.store.runs import Where, load_aliases, profile_digests
from rooflinedb.text import clean
from rooflinedb.usecases import questions
from rooflinedb.usecases.review import review_of
from rooflinedb.usecases.select import Line
from rooflinedb.usecases.series import lines_in, runs_of

_BRANCH_PAGES = 2  # the gate looks no further back on a branch
_MATRIX = Link("Accelerators", "matrix.html")
_BOUNDS = Link("Changes of bound", "bounds.html")
_SHAPES = Link("Find a shape", "kernels.html")

Task = Callable[[], object]


@dataclass(frozen=True)
class Built(Result):
    """Where the site starts, and how many pages the build touched."""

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
    """Writes the pages whose inputs have changed, and removes those that are gone."""
    pages = PageFolder(folder)
    pages.claim(HOME.href)
    site = _Site(store, pages, settings)
    # The series come first: what they find decides which runs get pages.
    for stage in (site.series_tasks, site.other_tasks):
        for task in progress(stage()):
            task()
    pages.finish()
    return Built(str(folder / HOME.href), pages.written, pages.kept, pages.removed)


class _Site:
    def __init__(self, store: Store, pages: PageFolder, settings: Settings) -> None:
        self._store, self._pages, self._settings = store, pages, settings
        self._overviews: dict[Line, Overview] = {}
        self._load = lru_cache(maxsize=2)(self._load_by_id)
        lines = lines_in(store, Where(), settings.main_branch)
        self._runs = {line: runs_of(store, line) for line in lines}
        if not self._runs:
            raise RunError(
                "There are no runs to publish. `rooflinedb ingest` stores one."
            )
        self._by_id = {run.id: run for runs in self._runs.values() for run in runs}
        self._before = _predecessors(self._runs.values())
        with store.reading() as connection:
            self._profiles = profile_digests(connection)
            self._aliases = load_aliases(connection)
        # Branches come and go without end, so only the latest have pages.
        branches = [line for line in lines if line.branch]
        branches.sort(key=lambda line: self._runs[line][-1].place())
        self._lines = [line for line in lines if not line.branch]
        self._lines += branches[-max(settings.detail, 1) :]

    def series_tasks(self) -> list[Task]:
        return [partial(self._series_page, line) for line in self._lines]

    def other_tasks(self) -> list[Task]:
        landmarks = (i for o in self._overviews.values() for i in o.landmark_ids)
        links = self._links(self._lines, landmarks)
        tasks: list[Task] = []
        for line, overview in self._overviews.items():
            paged = [run for run in self._runs[line] if links.run(run)]
            for position, run in enumerate(paged):
                earlier, later = paged[:position][-1:], paged[position + 1 :][:1]
                around = Surroundings(overview, links, run, earlier, later)
                if links.comparison(run):
                    tasks.append(partial(self._comparison_page, around))
                tasks.append(partial(self._run_page, around))
        return [*tasks, *self._question_tasks(links), self._index_page]

    def _links(self, lines: Iterable[Line], landmarks: Iterable[int | None]) -> Links:
        """To the latest runs of these lines, and to the runs around their changes."""
        detail, paged = self._settings.detail, []
        if detail:
            paged = [self._by_id[run_id] for run_id in landmarks]
            for line in lines:
                count = min(detail, _BRANCH_PAGES) if line.branch else detail
                paged += self._runs[line][-count:]
        return replace(
            self._outward_links(),
            run_pages={run.id: _name("run", run) for run in paged},
            comparison_pages={
                run.id: _name("compare", run) for run in paged if run.id in self._before
            },
        )

    def _outward_links(self) -> Links:
        settings = self._settings
        return Links(settings.commit_url, repository_url=settings.repository_url)

    def _inputs(self, runs: Iterable[Run], *more: object) -> str:
        """All that a page of these runs depends on."""
        stamps = [(run, self._profiles.get(run.id)) for run in runs]
        return repr((stamps, self._outward_links(), more))

    def _load_by_id(self, run_id: int | None) -> RunAnalysis:
        with self._store.reading() as connection:
            return load_analysis(connection, self._by_id[run_id])

    def _write(
        self, name: str, inputs: str, build: Callable[[], Document], **placing: Any
    ) -> None:
        """`placing` holds the fields of a Document that tie it into the site."""

        def placed() -> tuple[Document, None]:
            return replace(build(), **placing), None

        self._pages.page(name, (inputs, placing), placed)

    def _run_page(self, around: Surroundings) -> None:
        def build() -> Document:
            return run_document(self._load(run.id), self._outward_links())

        run = around.run
        inputs = self._inputs([run])
        self._write(_name("run", run), inputs, build, **navigation.of_run(around))

    def _comparison_page(self, around: Surroundings) -> None:
        def build() -> Document:
            sides = self._load(before.id), self._load(run.id)
            found = compare(*sides, self._aliases, least)
            return comparison_document(found, self._outward_links())

        run, before = around.run, self._before[around.run.id]
        least = self._settings.compare_min_change
        inputs = self._inputs([before, run], self._aliases, least)
        placing = navigation.of_comparison(around, before)
        self._write(_name("compare", run), inputs, build, **placing)

    def _series_page(self, line: Line) -> None:
        runs, page = self._runs[line], _series_link(line)

        def build() -> tuple[Document, Any]:
            review = review_of(self._store, line, runs, self._settings)
            around = (run.id for shift in headline_shifts(review) for run in shift.runs)
            links = self._links([line], around)
            document = replace(
                series_document(review, page.text, links),
                **navigation.of_series(runs[-1], links),
            )
            overview = overview_of(review, page, line.branch, links)
            return document, msgspec.to_builtins(overview)

        main = self._runs.get(replace(line, branch=None), []) if line.branch else []
        judged_by = [run for run in main if run.place() < runs[-1].place()]
        inputs = self._inputs([*judged_by, *runs], self._aliases, self._settings)
        kept = self._pages.page(page.href, inputs, build)
        self._overviews[line] = msgspec.convert(kept, Overview)

    def _question_tasks(self, links: Links) -> list[Task]:
        """The pages that span all series."""
        store, settings = self._store, self._settings
        included: list[Run] = []
        for runs in self._runs.values():
            included += [r for r in runs if r.excluded is None][-settings.depth :]

        series_pages = {
            run.id: overview.href
            for line, overview in self._overviews.items()
            for run in self._runs[line][-settings.depth :]
        }
        links = replace(links, series_pages=series_pages)

        def matrix() -> Document:
            if not included:
                return Document(title="All runs are excluded")
            return matrix_document(questions.matrix(store, settings), links)

        def bounds() -> Document:
            found = questions.bounds(store, settings, last=settings.depth)
            return bounds_document(found, links)

        def shapes() -> Document:
            try:
                found = questions.kernels(store, settings, main_only=True)
            except InputError as too_many:
                return Document(title=_SHAPES.text, answer=[str(too_many)])
            return search_document(found, links)

        pages = sorted({*links.run_pages.values(), *series_pages.values()})
        inputs = self._inputs(included, self._aliases, pages, settings)
        builds = {_MATRIX: matrix, _BOUNDS: bounds, _SHAPES: shapes}
        return [
            partial(self._write, page.href, inputs, build, links=[HOME])
            for page, build in builds.items()
        ]

    def _index_page(self) -> None:
        overviews, title = list(self._overviews.values()), clean(self._settings.title)
        build = partial(index_document, overviews, title, [_MATRIX, _BOUNDS, _SHAPES])
        self._write(HOME.href, repr((overviews, title)), build)


def _predecessors(series: Iterable[Sequence[Run]]) -> dict[int | None, Run]:
    """For each run that has one, the last included run before it."""
    found = {}
    for runs in series:
        before = None
        for earlier, run in pairwise(runs):
            before = earlier if earlier.excluded is None else before
            if before:
                found[run.id] = before
    return found


def _name(kind: str, run: Run) -> str:
    return page_name(kind, run.model, run.hardware, run.label)


def _series_link(line: Line) -> Link:
    parts = [part for part in (line.model, line.hardware, line.branch) if part]
    branch = f", branch {line.branch}" if line.branch else ""
    return Link(f"{line.model} on {line.hardware}{branch}", page_name("series", *parts))
