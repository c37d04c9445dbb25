"""Stores and loads a whole run: its profile, kernels and collectives."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from operator import attrgetter, itemgetter
from types import SimpleNamespace
from typing import Any

from sqlalchemy import Connection, select

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.run import RunAnalysis, heaviest_first
from rooflinedb.digests import digest, known_digest
from rooflinedb.errors import RunError
from rooflinedb.records import Collective, Gemm, Profile, Run
from rooflinedb.store import schema
from rooflinedb.store.runs import save_run
from rooflinedb.store.schema import collectives, kernels, measurements, traits
from rooflinedb.store.shared import batches, insert_many, intern

_KEYS = ("id", "digest", "run_id", "kernel_id", "traits_id", "position")
_IDENTITY, _TRAITS, _MEASURED, _COLLECTIVE = (
    [column for column in table.c if column.name not in _KEYS]
    for table in (kernels, traits, measurements, collectives)
)
_traits_of = attrgetter(*(column.name for column in _TRAITS))
_numbers_of = attrgetter(*(column.name for column in _MEASURED[:-1]))  # but the flags
_KERNELS = select(*_IDENTITY, *_TRAITS, *_MEASURED).select_from(
    measurements.join(kernels).join(traits)
)


def save_analysis(connection: Connection, analysis: RunAnalysis) -> Run:
    """Adds a run; or, if it has an id, puts it in that run's place."""
    document = asdict(analysis.profile)
    key = digest(json.dumps(document, sort_keys=True), length=32)
    profile_id = intern(
        connection, schema.profiles, {key: SimpleNamespace(document=document)}
    )[key]
    run_id = save_run(connection, analysis.run, profile_id=profile_id)
    for table in (measurements, collectives):
        connection.execute(table.delete().where(table.c.run_id == run_id))

    _insert_kernels(connection, run_id, analysis.kernels)
    if analysis.collectives:
        listed = enumerate(analysis.collectives)
        rows = [{"run_id": run_id, "position": i, **vars(row)} for i, row in listed]
        connection.execute(collectives.insert(), rows)
    return replace(analysis.run, id=run_id)


def load_analysis(connection: Connection, run: Run) -> RunAnalysis:
    rows = (
        connection.execute(_KERNELS.where(measurements.c.run_id == run.id))
        .mappings()
        .all()
    )
    query = select(*_COLLECTIVE).where(collectives.c.run_id == run.id)
    listed = connection.execute(query.order_by(collectives.c.position))
    return RunAnalysis(
        run=run,
        profile=load_profile_of(connection, run),
        kernels=heaviest_first(map(_kernel, rows)),
        collectives=tuple(Collective(*row) for row in listed),
    )


def load_profile_of(connection: Connection, run: Run) -> Profile:
    query = select(schema.profiles.c.document).join(schema.runs)
    document = connection.scalar(query.where(schema.runs.c.id == run.id))
    if document is None:
        raise RunError(f"Run {run.name} was deleted meanwhile. Run the command again.")
    return Profile(**document)


def load_kernels(
    connection: Connection, run: Run, row_ids: list[int]
) -> dict[int, Kernel]:
    """Some of a run's kernels, by the ids that `series` deals in."""
    query = _KERNELS.add_columns(kernels.c.id).where(measurements.c.run_id == run.id)
    found = {}
    for batch in batches(row_ids):
        for row in connection.execute(
            query.where(measurements.c.kernel_id.in_(batch))
        ).mappings():
            values = dict(row)
            row_id = values.pop("id")
            found[row_id] = _kernel(values)
    return found


def _insert_kernels(
    connection: Connection, run_id: int, rows: Sequence[Kernel]
) -> None:
    ids = [kernel.id for kernel in rows]
    described = [known_digest(*_traits_of(kernel)) for kernel in rows]
    kernel_ids = intern(connection, kernels, dict(zip(ids, rows, strict=True)))
    traits_ids = intern(connection, traits, dict(zip(described, rows, strict=True)))
    values = [
        (
            run_id,
            kernel_ids[key],
            traits_ids[trait],
            *_numbers_of(kernel),
            ",".join(kernel.flags),
        )
        for kernel, key, trait in zip(rows, ids, described, strict=True)
    ]
    # In key order, the pages of the table fill up instead of splitting.
    insert_many(connection, measurements, sorted(values, key=itemgetter(1)))


def _kernel(row: Mapping[Any, Any]) -> Kernel:
    calls = row["calls"]
    converted = {
        "calls": int(calls) if calls.is_integer() else calls,
        "gemm": row["gemm"] and Gemm(*row["gemm"]),
        "gpu_kernels": tuple(row["gpu_kernels"]),
        "flags": tuple(row["flags"].split(",")) if row["flags"] else (),
    }
    return Kernel.of({**row, **converted})
