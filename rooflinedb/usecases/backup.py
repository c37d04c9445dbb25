"""A copy of a whole database, which never takes the place of a better one."""

from contextlib import closing
from pathlib import Path

from rooflinedb.errors import DatabaseError, OutputError
from rooflinedb.files import whole_file
from rooflinedb.store import Store
from rooflinedb.store.copies import Lineage, copy_database, lineage_of, mark_as_copy
from rooflinedb.store.integrity import structural_faults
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
            return next(iter(structural_faults(connection)), None)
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
    # A copy in format 0001 is known by its last run, since `prune` spares the newest.
    elif theirs.runs and theirs.runs[-1] not in ours.runs:
        return "holds another database, or a newer state of this one"
    return None
