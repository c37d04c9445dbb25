"""Stores and loads a run's kernels.

A kernel's figures are a row of `measurements`. Whatever repeats from run to run is
stored once, in `kernels`, `traits`, `classifications` and `sites`.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter, itemgetter
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, Table, select, true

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
from rooflinedb.store.schema import (
    classifications,
    kernels,
    measurements,
    site_times,
    sites,
    traits,
)
from rooflinedb.store.shared import batches, insert_many, intern

T = TypeVar("T")

# A timing, arguments and a placement have a column for each field, under its name.
_METRICS = [name for name in Placement._fields if name != "flags"]
_metrics_of = attrgetter(*_METRICS)
_MEASUREMENT = (
    *("run_id", "kernel_id", "traits_id", "classification_id"),
    *Timing._fields,
    *("reported_flops", "reported_bytes", "l2_bytes", "l1_bytes"),
    *("reported_tflops", "reported_tb_per_s", "flops", "bytes", "flags"),
    *_METRICS,
)
_SITE_TIME = ("run_id", "kernel_id", "site_id", "calls", "total_us")

_SELECTED = [
    *(measurements.c[name] for name in _MEASUREMENT),
    *(kernels.c[name] for name in ("op", *Arguments._fields)),
    traits.c.gpu_kernels,
    *(
        traits.c[name].label(f"reported_{name}")
        for name in ("category", "compute_spec", "gemm")
    ),
    *(
        classifications.c[name]
        for name in ("category", "family", "compute_spec", "work_source", *Gemm._fields)
    ),
]
_KERNELS = select(*_SELECTED).select_from(
    measurements.join(kernels).join(traits).join(classifications)
)
_NAMES = [column.name for column in _SELECTED]
_arguments_in = itemgetter(*Arguments._fields)
_timing_in = itemgetter(*Timing._fields)
_gemm_in = itemgetter(*Gemm._fields)


def save_kernels(connection: Connection, run_id: int, rows: Sequence[Kernel]) -> None:
    """Adds the kernels of a run that has none yet."""
    observed = [kernel.observed for kernel in rows]
    kernel_ids = _shared_ids(connection, kernels, observed, _identity)
    traits_ids = _shared_ids(connection, traits, observed, _traits)
    class_ids = _shared_ids(connection, classifications, rows, _classification)
    values = [
        (run_id, *ids, *_figures(kernel))
        for kernel, *ids in zip(rows, kernel_ids, traits_ids, class_ids, strict=True)
    ]
    # In key order, the pages of the table fill up instead of splitting.
    insert_many(connection, measurements, _MEASUREMENT, sorted(values))

    called = [
        (kernel_id, site)
        for kernel_id, row in zip(kernel_ids, observed, strict=True)
        for site in row.sites
    ]
    site_ids = _shared_ids(connection, sites, [site for _, site in called], _site)
    values = [
        (run_id, kernel_id, site_id, site.calls, site.total_us)
        for (kernel_id, site), site_id in zip(called, site_ids, strict=True)
    ]
    insert_many(connection, site_times, _SITE_TIME, sorted(values))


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


def _shared_ids(
    connection: Connection,
    table: Table,
    items: Sequence[T],
    row_of: Callable[[T], Mapping[str, Hashable]],
) -> list[int]:
    """For each item, the id of its row in a table of content that runs share."""
    rows = list(map(row_of, items))
    digests = [known_digest(*row.values()) for row in rows]
    ids = intern(connection, table, dict(zip(digests, rows, strict=True)))
    return [ids[digest] for digest in digests]


def _identity(observed: Observation) -> dict[str, Hashable]:
    """In the order of `Observation.id`, so that the row's digest is that id."""
    return {"op": observed.op, **observed.arguments._asdict()}


def _traits(observed: Observation) -> dict[str, Hashable]:
    return {
        "category": observed.reported.category,
        "compute_spec": observed.reported.compute_spec,
        "gemm": observed.reported.gemm,
        "gpu_kernels": observed.gpu_kernels,
    }


def _classification(kernel: Kernel) -> dict[str, Hashable]:
    work = kernel.work
    batch, m, n, k = work.gemm or (None,) * 4
    return {
        "category": work.category,
        "family": work.family,
        "compute_spec": work.compute_spec,
        "work_source": work.source,
        "batch": batch,
        "m": m,
        "n": n,
        "k": k,
        # These two follow from the rest, and are stored for users' SQL.
        "shape": kernel.shape,
        "precision": kernel.precision,
    }


def _site(site: CallSite) -> dict[str, Hashable]:
    return {"modules": site.modules, "phase": site.phase}


def _figures(kernel: Kernel) -> tuple[Any, ...]:
    """The values for the columns of `_MEASUREMENT` that follow the ids."""
    reported = kernel.observed.reported
    return (
        *kernel.observed.timing,
        *(reported.flops, reported.bytes, reported.l2_bytes, reported.l1_bytes),
        *(reported.tflops, reported.tb_per_s, kernel.work.flops, kernel.work.bytes),
        ",".join(kernel.flags),
        *_metrics_of(kernel.placement),
    )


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
        gpu_kernels=tuple(row["gpu_kernels"]),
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
    metrics = {name: row[name] for name in _METRICS}
    return Kernel(observed, work, Placement(**metrics, flags=placement_flags))


@lru_cache(maxsize=256)
def _flags(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The flags of the work, and those of the placement."""
    flags = text.split(",") if text else []
    return (
        tuple(flag for flag in flags if flag in WORK_FLAGS),
        tuple(flag for flag in flags if flag not in WORK_FLAGS),
    )
