"""A copy of a whole database, which never takes the place of a better one."""

from contextlib import closing
from pathlib import Path

from rooflinedb.errors import DatabaseError, OutputError
from rooflinedb.files import whole_file
from rooflinedb.store import Store
from rooflinedb.store.copies import Lineage, copy_database, lineage_of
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
        objection = _objection(lineage_of(Location.parse(draft)), place, source)
        if objection and not overwrite:
            raise OutputError(
                f"{target} {objection}, and was left as it is. Are the arguments "
                "swapped? --db is what to copy, and FILE where to. --replace "
                "overwrites it all the same."
            )


def _first_fault(file: Path) -> str | None:
    try:
        with closing(Store(file)) as copy, copy.reading() as connection:
            return next(iter(structural_faults(connection)), None)
    except DatabaseError:  # too damaged even to be checked
        return "The file is damaged: restore it from a backup."


def _objection(ours: Lineage, place: Location, source: Path | None) -> str | None:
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
        # A server is never a copy, so only a file can have gone its own way.
        if source and _has_other_runs(theirs, ours):
            return "holds runs that this copy of the database never had"
    # A copy in format 0001 is known by its last run, since `prune` spares the newest.
    elif theirs.runs and theirs.runs[max(theirs.runs)] not in ours.runs.values():
        return "holds another database, or a newer state of this one"
    return None


def _has_other_runs(theirs: Lineage, ours: Lineage) -> bool:
    """Whether they gave an id to a run, and we to none or to another."""
    # A run that is edited keeps its digest, and one that is replaced its label.
    return theirs.last_id > ours.last_id or any(
        our.digest != their.digest and our.label != their.label
        for run_id, their in theirs.runs.items()
        if (our := ours.runs.get(run_id))
    )
