"""Keeps what was observed apart from what was derived; adds steps, sites and ranks.

Format 0001 held one figure for each quantity. No figure moves here: the stored work
and rates become the reported ones too, unless the kernel's flags say that they were
corrected. A rate that 0001 had derived equals the one that would be derived again,
so nothing is lost by taking it for reported.
"""

import re
import uuid
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

VIEWS = {
    "kernel_metrics": """
        SELECT r.id AS run_id, r.label, r.model, r.hardware, r.commit_sha, r.branch,
            r.date, k.digest AS id, k.op, c.category, k.input_dims, k.input_types,
            k.input_strides, k.concrete_inputs, m.calls, m.total_us,
            m.total_us / m.calls AS mean_us, m.median_us, m.std_us, m.min_us, m.max_us,
            m.flops, m.bytes, m.l2_bytes, m.l1_bytes,
            CASE c.work_source WHEN 'model' THEN m.reported_flops END AS reported_flops,
            CASE c.work_source WHEN 'model' THEN m.reported_bytes END AS reported_bytes,
            m.intensity, m.tflops, m.tb_per_s, c.compute_spec,
            m.ceiling_kind, m.ai_ridge_maf, m.ai_ridge_mtf, m.bound_type, m.bottleneck,
            m.reference_roofline, m.bound_distance, m.bound_distance_pct,
            m.efficiency_pct, m.efficiency_mtf_pct, m.headroom_us, m.limiting_level,
            m.flags, CAST(t.gpu_kernels AS TEXT) AS gpu_kernels,
            c.shape, c.batch, c.m, c.n, c.k, c.precision, m.limiter, c.work_source
        FROM measurements m
        JOIN runs r ON r.id = m.run_id
        JOIN kernels k ON k.id = m.kernel_id
        JOIN traits t ON t.id = m.traits_id
        JOIN classifications c ON c.id = m.classification_id""",
    "run_metrics": """
        SELECT id AS run_id, label, model, hardware, commit_sha, branch, date, source,
            format, bytes_kind, ranks, kernel_count, kernel_time_us, modelled_time_us,
            compute_bound_us, memory_bound_us, efficiency_pct, collective_time_us,
            compute_us, communication_us, memcpy_us, idle_us,
            compute_us + communication_us + memcpy_us + idle_us AS wall_time_us,
            accepted, excluded, steps, CAST(suite AS INTEGER) AS suite
        FROM runs""",
}


def upgrade() -> None:
    """Runs in one transaction, which the caller holds."""
    for name in VIEWS:
        op.execute(f"DROP VIEW {name}")
    _create_tables()
    _add_columns()
    _classify()
    _separate_inferred_specs()
    op.execute(f"""
        UPDATE measurements SET
            classification_id = (SELECT id FROM classifications WHERE digest = {_KEY}),
            traits_id = CASE WHEN flags LIKE '%spec_inferred%' THEN (
                SELECT id FROM traits WHERE digest = '0001 inferred ' || traits_id
            ) ELSE traits_id END,
            reported_flops = CASE WHEN {_CORRECTED} THEN reported_flops ELSE flops END,
            reported_bytes = CASE WHEN {_CORRECTED} THEN reported_bytes ELSE bytes END,
            reported_tflops = CASE WHEN {_CORRECTED} THEN NULL ELSE tflops END,
            reported_tb_per_s = CASE WHEN {_CORRECTED} THEN NULL ELSE tb_per_s END
    """)
    for name, query in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query}")


def _run_id(table: str) -> sa.Column[int]:
    key = sa.ForeignKey("runs.id", name=f"fk_{table}_run_id", ondelete="CASCADE")
    return sa.Column("run_id", sa.Integer(), key, nullable=False)


def _create_shared(table: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        table,
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        *columns,
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        sa.UniqueConstraint("digest", name=f"uq_{table}_digest"),
    )


def _create_tables() -> None:
    _create_shared(
        "classifications",
        sa.Column("category", sa.Text(), nullable=False),
        sa.Column("shape", sa.Text(), nullable=False),
        sa.Column("family", sa.Text()),
        sa.Column("compute_spec", sa.Text()),
        sa.Column("precision", sa.Text()),
        sa.Column("work_source", sa.Text()),
        *(sa.Column(size, sa.BigInteger()) for size in ("batch", "m", "n", "k")),
    )
    _create_shared(
        "sites",
        sa.Column("modules", sa.JSON(), nullable=False),
        sa.Column("phase", sa.Text()),
    )
    op.create_table(
        "site_times",
        _run_id("site_times"),
        sa.Column("kernel_id", sa.Integer(), nullable=False),
        sa.Column("site_id", sa.Integer(), nullable=False),
        sa.Column("calls", sa.Double(), nullable=False),
        sa.Column("total_us", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["kernel_id"], ["kernels.id"], name="fk_site_times_kernel_id"
        ),
        sa.ForeignKeyConstraint(
            ["site_id"], ["sites.id"], name="fk_site_times_site_id"
        ),
        sa.PrimaryKeyConstraint("run_id", "kernel_id", "site_id", name="pk_site_times"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "ranks",
        _run_id("ranks"),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("kernel_time_us", sa.Double(), nullable=False),
        sa.Column("collective_time_us", sa.Double()),
        sa.PrimaryKeyConstraint("run_id", "rank", name="pk_ranks"),
    )
    identity = op.create_table(
        "identity",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("writes", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("uuid", name="pk_identity"),
    )
    op.bulk_insert(identity, [{"uuid": uuid.uuid4().hex, "writes": 0}])


def _add_columns() -> None:
    for column in (
        sa.Column("steps", sa.Integer()),
        sa.Column("suite", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column(
            "approximate_sites", sa.Boolean(), nullable=False, server_default=sa.false()
        ),
        sa.Column("idle_causes", sa.JSON(), nullable=False, server_default="{}"),
        sa.Column("rules_version", sa.Integer(), nullable=False, server_default="1"),
    ):
        op.add_column("runs", column)
    op.add_column("measurements", sa.Column("reported_tflops", sa.Double()))
    op.add_column("measurements", sa.Column("reported_tb_per_s", sa.Double()))
    op.add_column("measurements", sa.Column("limiter", sa.Text()))
    # Alembic would rebuild SQLite's largest table to add a foreign key.
    op.execute("""
        ALTER TABLE measurements ADD COLUMN classification_id INTEGER
        CONSTRAINT fk_measurements_classification_id REFERENCES classifications (id)
    """)


_CORRECTED = "flags LIKE '%work_corrected%'"
_SOURCE = f"""CASE
    WHEN {_CORRECTED} THEN 'model'
    WHEN flops IS NULL AND bytes IS NULL THEN ''
    WHEN run_id IN (SELECT id FROM runs WHERE bytes_kind = 'measured') THEN 'counters'
    ELSE 'report' END"""
# Stands in for the digest of a measurement's classification.
_KEY = f"'0001 ' || kernel_id || ' ' || traits_id || ' ' || {_SOURCE}"


def _classify() -> None:
    """Adds a classification for each combination of kernel, traits and source."""
    query = sa.text(f"""
        SELECT used.digest, used.source, k.input_dims, k.input_types,
            t.category, t.compute_spec, t.gemm
        FROM (
            SELECT DISTINCT kernel_id, traits_id, {_SOURCE} AS source, {_KEY} AS digest
            FROM measurements
        ) used
        JOIN kernels k ON k.id = used.kernel_id
        JOIN traits t ON t.id = used.traits_id
    """).columns(gemm=sa.JSON())
    rows = [_classification(row) for row in op.get_bind().execute(query)]
    if rows:
        op.bulk_insert(sa.table("classifications", *map(sa.column, rows[0])), rows)


def _classification(row: Any) -> dict[str, Any]:
    spec = row.compute_spec
    precision = spec.partition("_")[2] if spec else _first_precision(row.input_types)
    batch, m, n, k = row.gemm or (None,) * 4
    return {
        "digest": row.digest,
        "category": row.category,
        "compute_spec": spec,
        "work_source": row.source or None,
        "precision": precision,
        "shape": f"{_sizes(row.input_dims or '', row.gemm)} {precision or ''}".strip(),
        "batch": batch,
        "m": m,
        "n": n,
        "k": k,
    }


def _separate_inferred_specs() -> None:
    """Copies the traits whose spec was inferred, without it, as the report had none."""
    op.execute("""
        INSERT INTO traits (digest, category, gemm, gpu_kernels)
        SELECT '0001 inferred ' || id, category, gemm, gpu_kernels FROM traits
        WHERE id IN (
            SELECT traits_id FROM measurements WHERE flags LIKE '%spec_inferred%'
        )
    """)


# From here on, how format 0001 spelt a shape. A migration imports no live code.

_PRECISIONS = {
    "bf16": r"bfloat16|bf16",
    "tf32": r"tf32|tensorfloat\w*",
    "fp4": r"(mx|nv)?(fp|f|float)4(\D\w*)?",
    "fp6": r"(mx)?(fp|f|float)6(\D\w*)?",
    "fp8": r"(mx)?(fp|f|bf|float)8(\D\w*)?",
    "fp16": r"half|(fp|f|float)16",
    "fp32": r"float|single|(fp|f|float)32",
    "fp64": r"double|(fp|f|float)64",
    "int8": r"(un)?(signed)?char|byte|(u?int|i|s|u)8",
    "int16": r"short(int)?|(u?int|i|s|u)16",
    "int32": r"int|(u?int|i|s|u)32",
    "int64": r"long(int)?|(u?int|i|s|u)64",
    "bool": r"bool|pred",
}


def _first_precision(input_types: str | None) -> str | None:
    for dtype in re.findall(r'"([^"]*)"', input_types or ""):
        name = re.split(r"::|\.", dtype.casefold())[-1]
        for precision, form in _PRECISIONS.items():
            if re.fullmatch(form, name):
                return precision
    return None


def _sizes(dims: str, gemm: list[int] | None) -> str:
    if gemm:
        return "×".join(map(str, gemm if gemm[0] > 1 else gemm[1:]))
    if not dims.startswith("["):
        return dims
    shapes = list(dict.fromkeys(re.findall(r"\[(\d+(?:,\d+)*)\]", dims)))
    sizes = [shape.replace(",", "×") for shape in shapes[:2]]
    return ", ".join(sizes) + (", …" if shapes[2:] else "")
