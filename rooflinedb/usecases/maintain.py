"""Whole databases: SQL, backups, merges and verification."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection

from rooflinedb.analysis.summary import RunAnalysis, time_of
from rooflinedb.errors import DatabaseError, InputError, OutputError
from rooflinedb.files import whole_file
from rooflinedb.records import Kernel, Result, Run
from rooflinedb.store import Store
from rooflinedb.store.connection import failures_of
from rooflinedb.store.integrity import structural_faults
from rooflinedb.store.kernels import load_analysis, save_analysis
from rooflinedb.store.migrate import copy_file
from rooflinedb.store.query import Rows, run_query
from rooflinedb.store.runs import Where, find_runs, load_aliases, save_alias, save_run
from rooflinedb.text import listing, shorten
from rooflinedb.usecases.compare import with_alias
from rooflinedb.usecases.select import list_runs

# Wraps a long loop, for a caller that wants to show its progress.
Progress = Callable[[Sequence[Run]], Iterable[Run]]


@dataclass
class Merged(Result):
    public = "added present updated conflicts"

    added: int = 0
    present: int = 0
    updated: list[str] = field(default_factory=list)  # gained a tag or an annotation
    conflicts: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Verified(Result):
    public = "runs faults"

    runs: int
    faults: list[str]


def query(store: Store, sql: str) -> Rows:
    with store.reading() as connection:
        return run_query(connection, sql)


def backup(store: Store, target: Path) -> None:
    """Writes a SQLite file, from a server too."""
    source = store.location.file
    if source and target.resolve() == source.resolve():
        raise OutputError(f"{target} is the database itself. Name another file.")
    with store.reading() as connection:
        if source is None:
            with whole_file(target) as draft, closing(Store(draft)) as copy:
                _copy_everything(connection, copy)
            return
    with failures_of(store.location):
        copy_file(source, target)


def merge(
    store: Store, source: Store, keep_both: bool = False, progress: Progress = iter
) -> Merged:
    """Adds what is new, a run per transaction. On a conflict, ours stays as it is."""
    merged = Merged()
    with _snapshot(source) as theirs:
        with theirs.reading() as connection:
            runs, aliases = find_runs(connection, Where()), load_aliases(connection)
        with store.writing(create=True) as connection:
            merged.conflicts += _merge_aliases(connection, aliases)
        for run in progress(runs):
            with theirs.reading() as connection:
                analysis = load_analysis(connection, run)
            with store.writing() as connection:
                _merge_run(connection, analysis, keep_both, merged)
    return merged


def verify(store: Store, progress: Progress = iter) -> Verified:
    with store.reading() as connection:
        faults = structural_faults(connection)
    runs = [] if faults else list_runs(store, Where())
    for run in progress(runs):
        with store.reading() as connection:
            # Read again: a writer may have replaced or removed it since the listing.
            current = find_runs(connection, Where(id=run.id))
            analyses = [load_analysis(connection, found) for found in current]
        faults += [
            f"{run.name}: {fault}" for found in analyses for fault in _faults(found)
        ]
    return Verified(len(runs), faults)


@contextmanager
def _snapshot(source: Store) -> Iterator[Store]:
    """A private copy of a file, so that an upgrade leaves the source alone."""
    if not source.exists():
        raise DatabaseError(f"There is no rooflinedb database at {source.location}.")
    if source.location.file is None:
        yield source
        return
    with TemporaryDirectory() as folder:
        with failures_of(source.location):
            copy_file(
                source.location.file, copy := Path(folder, source.location.file.name)
            )
        yield Store(copy)


def _copy_everything(source: Connection, target: Store) -> None:
    with target.writing(create=True) as connection:
        _merge_aliases(connection, load_aliases(source))
        for run in find_runs(source, Where()):
            save_analysis(
                connection,
                replace(load_analysis(source, run), run=replace(run, id=None)),
            )


def _merge_aliases(connection: Connection, theirs: dict[str, str]) -> list[str]:
    ours, conflicts = load_aliases(connection), []
    for old, new in theirs.items():
        try:
            if ours.get(old, new) != new:
                raise InputError(f"it is '{ours[old]}' here.")
            ours = with_alias(ours, old, new)
            save_alias(connection, old, new)
        except InputError as error:
            conflicts.append(f"The alias from '{old}' to '{new}': {error}")
    return conflicts


def _merge_run(
    connection: Connection, theirs: RunAnalysis, keep_both: bool, merged: Merged
) -> None:
    def ours_named(run: Run) -> Run | None:
        where = Where(label=run.label, model=run.model, hardware=run.hardware)
        return next(iter(find_runs(connection, where)), None)

    run = replace(theirs.run, id=None)
    ours = ours_named(run)
    if ours and ours.digest != run.digest and keep_both:
        run = replace(run, label=f"{run.label}-{run.digest[:6]}")
        ours = ours_named(run)
    if ours is None:
        save_analysis(connection, replace(theirs, run=run))
        merged.added += 1
    elif ours.digest != run.digest:
        merged.conflicts.append(
            f"{run.name} is another report here, and was not merged. --keep-both adds "
            "it under a new label."
        )
    else:
        merged.present += 1
        joined, differing = _joined(ours, run)
        if joined != ours:
            save_run(connection, joined)
            merged.updated.append(run.name)
        if differing:
            merged.conflicts.append(
                f"{run.name} differs in {listing(differing)}; ours is kept."
            )


def _joined(ours: Run, theirs: Run) -> tuple[Run, list[str]]:
    """Our run with what only theirs says about it, and where the two disagree."""
    mine, other = (
        {
            name: getattr(run, name)
            for name in ("commit", "branch", "date", "accepted", "excluded")
        }
        for run in (ours, theirs)
    )
    differing = [
        n for n, v in mine.items() if None not in (v, other[n]) and v != other[n]
    ]
    differing += [
        f"the tag {k}" for k, v in ours.tags.items() if theirs.tags.get(k, v) != v
    ]
    gaps = {name: other[name] for name, value in mine.items() if value is None}
    return replace(ours, tags={**theirs.tags, **ours.tags}, **gaps), differing


def _faults(stored: RunAnalysis) -> Iterator[str]:
    run, derived = stored.run, stored.under(stored.profile)
    if len(stored.kernels) != run.kernel_count or _differ(
        time_of(stored.kernels), run.kernel_time_us
    ):
        yield (
            "its kernels do not add up to the run. Ingest its report again with "
            "--replace."
        )
    names = [f.name for f in fields(Kernel)]
    wrong = [
        f"{name} of {shorten(ours.op, 40)}"
        for ours, right in zip(stored.kernels, derived.kernels, strict=True)
        if ours != right
        for name in names
        if _differ(getattr(ours, name), getattr(right, name))
    ]
    totals = ("compute_bound_us", "memory_bound_us", "efficiency_pct")
    wrong += [n for n in totals if _differ(getattr(run, n), getattr(derived.run, n))]
    if wrong:
        yield (
            f"{listing(wrong, 3)}: not what its profile gives. Run `rooflinedb "
            "recompute`."
        )


def _differ(a: object, b: object) -> bool:
    if isinstance(a, float | int) and isinstance(b, float | int):
        return not math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9)
    return a != b
