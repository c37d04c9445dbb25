"""Finds runs, and changes what users say about them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, func, or_, select, true

from rooflinedb.records import Run, Timeline
from rooflinedb.store.schema import aliases, profiles, runs, tags
from rooflinedb.store.shared import batches

_TIMELINE = [field.name for field in fields(Timeline)]
# The fields of a run that have a column of the same name.
_AS_STORED = [field.name for field in fields(Run) if field.name in runs.c]


@dataclass(frozen=True)
class Where:
    """Conditions on runs. One that is None holds for all."""

    id: int | None = None
    label: str | None = None
    model: str | None = None
    hardware: str | None = None
    digest: str | None = None
    commit_prefix: str | None = None
    branches: Collection[str | None] | None = None
    since: datetime | None = None
    up_to: Run | None = None  # that run, and those before it in history
    included_only: bool = False

    def clause(self) -> ColumnElement[bool]:
        """These conditions in SQL. `find_runs` settles ties with `up_to`."""
        names = ("id", "label", "model", "hardware", "digest")
        terms = [
            runs.c[n] == getattr(self, n) for n in names if getattr(self, n) is not None
        ]
        if self.commit_prefix:
            commit = func.lower(runs.c.commit_sha)
            terms.append(commit.startswith(self.commit_prefix.lower(), autoescape=True))
        if self.branches is not None:
            terms.append(or_(*(runs.c.branch == branch for branch in self.branches)))
        if self.since:
            terms.append(runs.c.date >= self.since)
        if self.up_to:
            terms.append(runs.c.date <= self.up_to.date)
        if self.included_only:
            terms.append(runs.c.excluded.is_(None))
        return and_(true(), *terms)


def find_runs(
    connection: Connection, where: Where, last: int | None = None
) -> list[Run]:
    """Oldest first; with `last`, only that many of the newest."""
    query = select(runs).where(where.clause())
    if last is not None:
        # SQL narrows by date alone. Ties are broken here, as collations differ.
        earlier = [runs.c.date < where.up_to.date] if where.up_to else []
        dates = (
            select(runs.c.date)
            .where(where.clause(), *earlier)
            .order_by(runs.c.date.desc())
        )
        if oldest := connection.scalar(dates.offset(max(last - 1, 0)).limit(1)):
            query = query.where(runs.c.date >= oldest)
    rows = connection.execute(query).mappings().all()
    free_tags: dict[int, dict[str, str]] = defaultdict(dict)
    for batch in batches([row["id"] for row in rows]):
        for run_id, key, value in connection.execute(
            select(tags).where(tags.c.run_id.in_(batch))
        ):
            free_tags[run_id][key] = value
    found = sorted((_run(row, free_tags[row["id"]]) for row in rows), key=Run.place)
    if where.up_to:
        found = [run for run in found if run.place() <= where.up_to.place()]
    return found if last is None else found[max(len(found) - last, 0) :]


def series_in(connection: Connection) -> list[tuple[str, str, str | None]]:
    """Each model, hardware and branch that has a run."""
    query = select(runs.c.model, runs.c.hardware, runs.c.branch).distinct()
    return sorted(((m, h, b) for m, h, b in connection.execute(query)), key=str)


def labels_like(
    connection: Connection, model: str, hardware: str, start: str
) -> set[str]:
    """The labels in one series that begin with `start`."""
    where = Where(model=model, hardware=hardware).clause()
    query = select(runs.c.label).where(
        where, runs.c.label.startswith(start, autoescape=True)
    )
    return set(connection.scalars(query))


def save_run(connection: Connection, run: Run, **columns: Any) -> int:
    """Inserts the run's own row and tags, or updates them if it has an id."""
    values = {name: getattr(run, name) for name in _AS_STORED if name != "id"}
    values |= {name: getattr(run.timeline, name, None) for name in _TIMELINE}
    values |= {"commit_sha": run.commit, **columns}
    if run.id is None:
        run_id: int = connection.execute(
            runs.insert().returning(runs.c.id), values
        ).scalar_one()
    else:
        run_id = run.id
        connection.execute(runs.update().where(runs.c.id == run_id), values)
        connection.execute(tags.delete().where(tags.c.run_id == run_id))
    if run.tags:
        rows = [{"run_id": run_id, "key": k, "value": v} for k, v in run.tags.items()]
        connection.execute(tags.insert(), rows)
    return run_id


def delete_run(connection: Connection, run: Run) -> None:
    """Removes a run with all its rows."""
    connection.execute(runs.delete().where(runs.c.id == run.id))


def load_aliases(connection: Connection) -> dict[str, str]:
    """Each op's earlier name, and the name that it has now."""
    return dict(sorted(connection.execute(select(aliases)).all()))


def save_alias(connection: Connection, old_op: str, new_op: str | None) -> None:
    """Declares an op's new name; None forgets it."""
    connection.execute(aliases.delete().where(aliases.c.old_op == old_op))
    if new_op is not None:
        connection.execute(aliases.insert(), {"old_op": old_op, "new_op": new_op})


def _run(row: Mapping[Any, Any], free_tags: dict[str, str]) -> Run:
    parts = [row[name] for name in _TIMELINE]
    return Run(
        **{name: row[name] for name in _AS_STORED if name != "notes"},
        notes=tuple(row["notes"]),
        commit=row["commit_sha"],
        tags=dict(sorted(free_tags.items())),
        timeline=None if None in parts else Timeline(*parts),
    )


def profile_digests(connection: Connection) -> dict[int | None, str]:
    """For each run, a digest of the profile that it was stored with."""
    query = select(runs.c.id, profiles.c.digest).join_from(runs, profiles)
    return dict(connection.execute(query).all())
