"""A copy of a whole database, which never takes the place of a better one."""

from contextlib import closing
from pathlib import Path

from rooflinedb.errors import DatabaseError, OutputError
from rooflinedb.files import whole_file
from rooflinedb.store import Store
from rooflinedb.store.copies import (
    KnownRun,
    Lineage,
    copy_database,
    lineage_of,
    mark_as_copy,
)
from rooflinedb.store.integrity import structural_faults, unbalanced_runs
from rooflinedb.store.location import Location


def backup(store: Store, target: Path, overwrite: bool = False) -> None:
    """Writes a SQLite file, from a server too, and checks it before it counts.

    Without `overwrite`, only an earlier copy of the same database is replaced.
    """
    place = Location.parse(target, store.location.lock_wait)
    source = store.location.file
    if place.file is None:
        raise OutputError("A backup is a SQLite file. `db merge` fills a server.")
    if source and place.file.resolve() == source.resolve():
        raise OutputError(f"{target} is the database itself. Name another file.")
    with whole_file(place.file) as draft:
        copy_database(store, draft)
        if fault := _first_fault(draft):
            raise DatabaseError(
                f"{store.location} failed its check, so {target} was left as it is. "
                f"{fault}"
            )
        # Asked even with `overwrite`: opening the file settles a journal that a crash
        # left beside it, which would otherwise be applied to the new copy.
        objection = _objection(lineage_of(Location.parse(draft)), place)
        if objection and not overwrite:
            raise OutputError(
                f"{target} {objection}, and was left as it is. Are the arguments "
                "swapped? --db is what to copy, and FILE where to. --replace "
                "overwrites it all the same."
            )
        mark_as_copy(Location.parse(draft))


def _first_fault(file: Path) -> str | None:
    try:
        with closing(Store(file)) as copy, copy.reading() as connection:
            faults = structural_faults(connection) or [
                f"The kernels of {label} do not add up to the run."
                for label in unbalanced_runs(connection).values()
            ]
            return next(iter(faults), None)
    except DatabaseError:  # too damaged even to be checked
        return "The file is damaged: restore it from a backup."


def _objection(ours: Lineage, place: Location) -> str | None:
    """What speaks against replacing whatever is there with our copy."""
    if not (place.file and place.file.exists()):
        return None
    try:
        theirs = lineage_of(place)
    except DatabaseError:
        return "cannot be read as a rooflinedb database"
    if ours.identity and theirs.identity:
        if theirs.identity.uuid != ours.identity.uuid:
            return "holds another database"
        if theirs.identity.writes > ours.identity.writes:
            return "holds a newer state of this database"
        if theirs.copied_at is None and ours.copied_at is not None:
            return "is the original, and this database a copy of it"
        if theirs.copied_at not in (None, theirs.identity.writes):
            return "has been written to since it was made"
        if any(_is_another(run, ours.runs.get(n)) for n, run in theirs.runs.items()):
            return "holds runs that this database never had"
    # A file without our mark is known by its last run, since `prune` spares the newest.
    last = theirs.runs.get(max(theirs.runs, default=0))
    if last and theirs.copied_at is None and last not in ours.runs.values():
        return "holds another database, or a newer state of this one"
    return None


def _is_another(theirs: KnownRun, ours: KnownRun | None) -> bool:
    """For two runs with one id. A run may be renamed, or replaced under its name."""
    return (
        ours is not None and ours.digest != theirs.digest and ours.name != theirs.name
    )
