"""A copy of a whole database."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection

from rooflinedb.errors import OutputError
from rooflinedb.files import whole_file
from rooflinedb.store import Store
from rooflinedb.store.analyses import load_analysis, save_analysis
from rooflinedb.store.connection import failures_of
from rooflinedb.store.migrate import copy_file
from rooflinedb.store.runs import Where, find_runs, load_aliases
from rooflinedb.usecases.merge import merge_aliases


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
        copy_file(source, target, store.location.lock_wait)


def _copy_everything(source: Connection, target: Store) -> None:
    with target.writing(create=True) as connection:
        merge_aliases(connection, load_aliases(source))
        for run in find_runs(source, Where()):
            save_analysis(
                connection,
                replace(load_analysis(source, run), run=replace(run, id=None)),
            )
