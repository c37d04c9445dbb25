"""Stores and loads a run's kernels. `rows` says how they are laid out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, select, true

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.pooling import pool_sites
from rooflinedb.digests import known_digest
from rooflinedb.records import (
    WORK_FLAGS,
    Arguments,
    CallSite,
    Gemm,
    Observation,
    Placement,
    Reported,
    Run,
    Timing,
    Work,
)
from rooflinedb.store.rows import (
    CLASSIFICATION,
    FIGURES,
    IDENTITY,
    METRICS,
    SITE,
    TRAITS,
    WORK,
    Description,
    KernelRows,
    shared_rows,
)
from rooflinedb.store.schema import (
    classifications,
    kernels,
    measurements,
    site_times,
    sites,
    traits,
)
from rooflinedb.store.shared import batches, insert_many, intern

# The ids of a description's rows. Those rows never change, so a backfill that keeps
# this from run to run need not look them up each night.
KnownIds = dict[Description, tuple[int, ...]]
_MOST_KNOWN = 30_000

_DESCRIBING = (kernels, IDENTITY), (traits, TRAITS), (classifications, CLASSIFICATION)
_MEASUREMENT = ("run_id", "kernel_id", "traits_id", "classification_id", *FIGURES)
_SITE_TIME = ("run_id", "kernel_id", "site_id", "calls", "total_us")

_SELECTED = [
    *(measurements.c[name] for name in ("kernel_id", *FIGURES)),
    *(kernels.c[name] for name in IDENTITY),
    *(traits.c[name].label(f"reported_{name}") for name in TRAITS),
    *(classifications.c[name] for name in WORK),
]
_KERNELS = select(*_SELECTED).select_from(
    measurements.join(kernels).join(traits).join(classifications)
)
_NAMES = [column.name for column in _SELECTED]
_arguments_in = itemgetter(*Arguments._fields)
_timing_in = itemgetter(*Timing._fields)
_gemm_in = itemgetter(*Gemm._fields)


def save_kernels(
    connection: Connection, run_id: int, rows: KernelRows, known: KnownIds
) -> None:
    """Adds the kernels of a run that has none yet, and their ids to `known`."""
    if len(known) > _MOST_KNOWN:
        known.clear()
    if new := [one for one in rows.descriptions if one not in known]:
        known.update(zip(new, _shared_ids(connection, new), strict=True))
    ids = [known[description] for description in rows.descriptions]
    measured = [
        (run_id, *shared, *figures)
        for shared, figures in zip(ids, rows.figures, strict=True)
    ]
    # In key order, the pages of a table fill up instead of splitting.
    insert_many(connection, measurements, _MEASUREMENT, sorted(measured))
    if any(rows.sites):
        _save_sites(connection, run_id, [shared[0] for shared in ids], rows.sites)


def _shared_ids(
    connection: Connection, descriptions: list[Description]
) -> Iterator[tuple[int, ...]]:
    by_table = zip(*map(shared_rows, descriptions), strict=True)
    columns = []
    for (table, names), rows in zip(_DESCRIBING, by_table, strict=True):
        ids = intern(connection, table, names, dict(rows))
        columns.append([ids[key] for key, _ in rows])
    return zip(*columns, strict=True)


def _save_sites(
    connection: Connection,
    run_id: int,
    kernel_ids: list[int],
    called: list[tuple[CallSite, ...]],
) -> None:
    places = (site[: len(SITE)] for of_kernel in called for site in of_kernel)
    ids = intern(connection, sites, SITE, {known_digest(*at): at for at in places})
    times = [
        (run_id, kernel_id, ids[known_digest(modules, phase)], calls, total_us)
        for kernel_id, of_kernel in zip(kernel_ids, called, strict=True)
        for modules, phase, calls, total_us in of_kernel
    ]
    insert_many(connection, site_times, _SITE_TIME, sorted(times))


def load_all_kernels(connection: Connection, run: Run) -> list[Kernel]:
    """A run's kernels with their call sites, in no particular order."""
    called = _load_sites(connection, run)
    rows = _rows(connection, run, true())
    return [_kernel(row, called.get(row["kernel_id"], ())) for row in rows]


def load_kernels(
    connection: Connection, run: Run, row_ids: list[int]
) -> dict[int, Kernel]:
    """Some of a run's kernels, without call sites, by the ids that `series` uses."""
    return {
        row["kernel_id"]: _kernel(row)
        for batch in batches(row_ids)
        for row in _rows(connection, run, measurements.c.kernel_id.in_(batch))
    }


def _rows(
    connection: Connection, run: Run, wanted: ColumnElement[bool]
) -> Iterable[dict[str, Any]]:
    result = connection.execute(_KERNELS.where(measurements.c.run_id == run.id, wanted))
    return (dict(zip(_NAMES, row, strict=True)) for row in result.all())


def _load_sites(connection: Connection, run: Run) -> dict[int, tuple[CallSite, ...]]:
    times = site_times.c
    query = select(
        times.kernel_id, sites.c.modules, sites.c.phase, times.calls, times.total_us
    )
    query = query.join_from(site_times, sites).where(times.run_id == run.id)
    found = defaultdict(list)
    for kernel_id, modules, phase, calls, total_us in connection.execute(query):
        found[kernel_id].append(CallSite(tuple(modules), phase, calls, total_us))
    return {kernel_id: pool_sites(called) for kernel_id, called in found.items()}


def _kernel(row: dict[str, Any], called: tuple[CallSite, ...] = ()) -> Kernel:
    calls, *times = _timing_in(row)
    work_flags, placement_flags = _flags(row["flags"])
    reported = Reported(
        category=row["reported_category"],
        compute_spec=row["reported_compute_spec"],
        gemm=row["reported_gemm"] and Gemm(*row["reported_gemm"]),
        flops=row["reported_flops"],
        bytes=row["reported_bytes"],
        l2_bytes=row["l2_bytes"],
        l1_bytes=row["l1_bytes"],
        tflops=row["reported_tflops"],
        tb_per_s=row["reported_tb_per_s"],
    )
    observed = Observation(
        op=row["op"],
        arguments=Arguments(*_arguments_in(row)),
        timing=Timing(int(calls) if calls.is_integer() else calls, *times),
        reported=reported,
        gpu_kernels=tuple(row["reported_gpu_kernels"]),
        sites=called,
    )
    work = Work(
        category=row["category"],
        family=row["family"],
        compute_spec=row["compute_spec"],
        gemm=None if row["m"] is None else Gemm(*_gemm_in(row)),
        flops=row["flops"],
        bytes=row["bytes"],
        source=row["work_source"],
        flags=work_flags,
    )
    metrics = {name: row[name] for name in METRICS}
    return Kernel(observed, work, Placement(**metrics, flags=placement_flags))


@lru_cache(maxsize=256)
def _flags(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The flags of the work, and those of the placement."""
    flags = text.split(",") if text else []
    return (
        tuple(flag for flag in flags if flag in WORK_FLAGS),
        tuple(flag for flag in flags if flag not in WORK_FLAGS),
    )
