"""Stores and loads a whole run: its profile, kernels, collectives and ranks."""

from dataclasses import asdict, fields, replace
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, select

from rooflinedb.analysis.run import RunAnalysis, heaviest_first
from rooflinedb.records import Collective, Profile, Rank, Run
from rooflinedb.store import schema
from rooflinedb.store.kernels import KnownIds, load_all_kernels, save_kernels
from rooflinedb.store.profiles import load_profile_of, save_profile
from rooflinedb.store.rows import KernelRows
from rooflinedb.store.runs import save_run

_PARTS = (schema.measurements, schema.site_times, schema.collectives, schema.ranks)


class Packed(NamedTuple):
    """A run that is ready to be written, and cheap to hand to another process."""

    run: Run
    profile: Profile
    kernels: KernelRows
    collectives: tuple[Collective, ...]
    ranks: tuple[Rank, ...]

    @classmethod
    def of(cls, analysis: RunAnalysis) -> "Packed":
        """Does the part of storing that needs no database."""
        rows = KernelRows.of(analysis.kernels)
        return cls(
            analysis.run, analysis.profile, rows, analysis.collectives, analysis.ranks
        )


def save_analysis(connection: Connection, analysis: RunAnalysis) -> Run:
    """Adds a run; or, if it has an id, puts it in that run's place."""
    return save_packed(connection, Packed.of(analysis), {})


def save_packed(connection: Connection, packed: Packed, known: KnownIds) -> Run:
    """`save_analysis` for a run that was packed beforehand."""
    profile_id = save_profile(connection, packed.profile)
    run_id = save_run(connection, packed.run, profile_id=profile_id)
    if packed.run.id is not None:
        for table in _PARTS:
            connection.execute(table.delete().where(table.c.run_id == run_id))
    save_kernels(connection, run_id, packed.kernels, known)
    if packed.collectives:
        rows = [
            {"run_id": run_id, "position": position, **asdict(collective)}
            for position, collective in enumerate(packed.collectives)
        ]
        connection.execute(schema.collectives.insert(), rows)
    if packed.ranks:
        rows = [{"run_id": run_id, **asdict(rank)} for rank in packed.ranks]
        connection.execute(schema.ranks.insert(), rows)
    return replace(packed.run, id=run_id)


def load_analysis(connection: Connection, run: Run) -> RunAnalysis:
    """A stored run with everything in it, as it was derived when it was stored."""
    return RunAnalysis(
        run=run,
        profile=load_profile_of(connection, run),
        kernels=heaviest_first(load_all_kernels(connection, run)),
        collectives=_load(connection, schema.collectives, Collective, run),
        ranks=_load(connection, schema.ranks, Rank, run),
    )


def _load(
    connection: Connection, table: Table, record: type, run: Run
) -> tuple[Any, ...]:
    """A run's rows of a table whose columns are named as the record's fields."""
    query = select(*(table.c[field.name] for field in fields(record)))
    query = query.where(table.c.run_id == run.id).order_by(*table.primary_key)
    return tuple(record(*row) for row in connection.execute(query))
