"""Adds one database's runs to another."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection

from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.errors import DatabaseError, InputError
from rooflinedb.files import whole_file
from rooflinedb.records import Public, Result, Run
from rooflinedb.store import Store
from rooflinedb.store.analyses import load_analysis, save_analysis
from rooflinedb.store.connection import failures_of
from rooflinedb.store.migrate import copy_file
from rooflinedb.store.runs import Where, find_runs, load_aliases, save_alias, save_run
from rooflinedb.text import listing
from rooflinedb.usecases.compare import with_alias

_JOINED = ("commit", "branch", "date", "steps", "suite", "accepted", "excluded")

# Wraps a long loop, for a caller that wants to show its progress.
Progress = Callable[[Sequence[Run]], Iterable[Run]]


@dataclass
class Merged(Result):
    """What `db merge` did."""

    added: Public[int] = 0
    present: Public[int] = 0
    updated: Public[list[str]] = field(
        default_factory=list
    )  # gained a tag or an annotation
    conflicts: Public[list[str]] = field(default_factory=list)


def merge(
    store: Store, source: Store, keep_both: bool = False, progress: Progress = iter
) -> Merged:
    """Adds what is new, a run per transaction. On a conflict, ours stays as it is."""
    merged = Merged()
    with _snapshot(source) as theirs:
        with theirs.reading() as connection:
            runs, aliases = find_runs(connection, Where()), load_aliases(connection)
        with store.writing(create=True) as connection:
            merged.conflicts += merge_aliases(connection, aliases)
        for run in progress(runs):
            with theirs.reading() as connection:
                analysis = load_analysis(connection, run)
            with store.writing() as connection:
                _merge_run(connection, analysis, keep_both, merged)
    return merged


@contextmanager
def _snapshot(source: Store) -> Iterator[Store]:
    """A private copy of a file, so that an upgrade leaves the source alone."""
    if not source.exists():
        raise DatabaseError(f"There is no rooflinedb database at {source.location}.")
    if source.location.file is None:
        yield source
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, source.location.file.name)
        with failures_of(source.location), whole_file(copy) as draft:
            copy_file(source.location.file, draft, source.location.lock_wait)
        yield Store(copy)


def merge_aliases(connection: Connection, theirs: dict[str, str]) -> list[str]:
    """Adds their aliases, and returns those that conflict with ours."""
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
        {name: getattr(run, name) for name in _JOINED} for run in (ours, theirs)
    )
    differing = [
        n for n, v in mine.items() if None not in (v, other[n]) and v != other[n]
    ]
    differing += [
        f"the tag {k}" for k, v in ours.tags.items() if theirs.tags.get(k, v) != v
    ]
    gaps = {name: other[name] for name, value in mine.items() if value is None}
    return replace(ours, tags={**theirs.tags, **ours.tags}, **gaps), differing
