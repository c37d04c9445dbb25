"""Queries that look at one or two things about the kernels of many runs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import BigInteger, Connection, Text, case, cast, func, or_, select

from rooflinedb.analysis.series.bounds import Side
from rooflinedb.errors import InputError
from rooflinedb.records import Run
from rooflinedb.store.schema import classifications, kernels, measurements
from rooflinedb.store.shared import batches

MAX_HITS = 100_000

# A side is packed under its kernel's row, as an index into this list.
_SIDES = [
    Side(compute, balanced) for compute in (False, True) for balanced in (False, True)
]
_PACKED = (
    measurements.c.kernel_id.cast(BigInteger) * 4
    + case((measurements.c.bound_type == "compute", 2), else_=0)
    + case((measurements.c.bottleneck == "balanced", 1), else_=0)
)


def find_kernels(
    connection: Connection,
    runs: Sequence[Run],
    op: str | None,
    sizes: Mapping[str, int] | None,
) -> dict[int, list[int]]:
    """By run id, the rows of the kernels with this in their name and these sizes."""
    query = select(measurements.c.run_id, measurements.c.kernel_id)
    if op:
        named = or_(kernels.c.op.icontains(op, autoescape=True), kernels.c.digest == op)
        query = query.join(kernels).where(named)
    if sizes is not None:
        fitting = select(classifications.c.id).where(
            classifications.c.m.is_not(None),
            *(classifications.c[name] == size for name, size in sizes.items()),
        )
        query = query.where(measurements.c.classification_id.in_(fitting))
    found, count = defaultdict(list), 0
    for batch in batches([run.id for run in runs]):
        in_batch = query.where(measurements.c.run_id.in_(batch))
        for run_id, row in connection.execute(in_batch.limit(MAX_HITS + 1 - count)):
            found[run_id].append(row)
            count += 1
    if count > MAX_HITS:
        raise InputError(
            f"More than the limit of {MAX_HITS:,} kernels match. Narrow the search "
            "with --op, --shape, --model or --hardware, or use `rooflinedb sql`."
        )
    return found


def packed_sides(connection: Connection, runs: Sequence[Run]) -> dict[int | None, str]:
    """By run id, one text that `unpack_sides` reads. Most runs have the same text.

    Millions of rows stay in the database, which is what makes years of runs quick.
    """
    query = (
        select(measurements.c.run_id, func.aggregate_strings(cast(_PACKED, Text), " "))
        .where(measurements.c.run_id.in_([run.id for run in runs]))
        .where(measurements.c.bound_type.is_not(None))
        .group_by(measurements.c.run_id)
    )
    return dict(connection.execute(query).all())


def unpack_sides(text: str) -> dict[int, Side]:
    """Each kernel's side of the ridge, by its row."""
    return {packed // 4: _SIDES[packed % 4] for packed in map(int, text.split())}


def has_op(connection: Connection, op: str) -> bool:
    """Whether any stored kernel has exactly this op."""
    query = select(kernels.c.id).where(kernels.c.op == op).limit(1)
    return connection.scalar(query) is not None
