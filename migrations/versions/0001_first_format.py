"""The first format: runs, their kernels and profiles, and the public views."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

VIEWS = {
    "kernel_metrics": """
        SELECT r.id AS run_id, r.label, r.model, r.hardware, r.commit_sha, r.branch,
            r.date, k.digest AS id, k.op, t.category, k.input_dims, k.input_types,
            k.input_strides, k.concrete_inputs, m.calls, m.total_us,
            m.total_us / m.calls AS mean_us, m.median_us, m.std_us, m.min_us, m.max_us,
            m.flops, m.bytes, m.l2_bytes, m.l1_bytes, m.reported_flops,
            m.reported_bytes, m.intensity, m.tflops, m.tb_per_s, t.compute_spec,
            m.ceiling_kind, m.ai_ridge_maf, m.ai_ridge_mtf, m.bound_type, m.bottleneck,
            m.reference_roofline, m.bound_distance, m.bound_distance_pct,
            m.efficiency_pct, m.efficiency_mtf_pct, m.headroom_us, m.limiting_level,
            m.flags, CAST(t.gpu_kernels AS TEXT) AS gpu_kernels
        FROM measurements m
        JOIN runs r ON r.id = m.run_id
        JOIN kernels k ON k.id = m.kernel_id
        JOIN traits t ON t.id = m.traits_id""",
    "run_metrics": """
        SELECT id AS run_id, label, model, hardware, commit_sha, branch, date, source,
            format, bytes_kind, ranks, kernel_count, kernel_time_us, modelled_time_us,
            compute_bound_us, memory_bound_us, efficiency_pct, collective_time_us,
            compute_us, communication_us, memcpy_us, idle_us,
            compute_us + communication_us + memcpy_us + idle_us AS wall_time_us,
            accepted, excluded
        FROM runs""",
    "run_tags": """
        SELECT r.id AS run_id, r.label, r.model, r.hardware, t.key, t.value
        FROM tags t JOIN runs r ON r.id = t.run_id""",
    "collective_metrics": """
        SELECT r.id AS run_id, r.label, r.model, r.hardware, c.name, c.dtype,
            c.message_bytes, c.calls, c.total_us
        FROM collectives c JOIN runs r ON r.id = c.run_id""",
}


def upgrade() -> None:
    op.create_table(
        "aliases",
        sa.Column("old_op", sa.Text(), nullable=False),
        sa.Column("new_op", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("old_op", name="pk_aliases"),
    )
    op.create_table(
        "kernels",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("op", sa.Text(), nullable=False),
        sa.Column("input_dims", sa.Text()),
        sa.Column("input_types", sa.Text()),
        sa.Column("input_strides", sa.Text()),
        sa.Column("concrete_inputs", sa.Text()),
        sa.PrimaryKeyConstraint("id", name="pk_kernels"),
        sa.UniqueConstraint("digest", name="uq_kernels_digest"),
    )
    op.create_table(
        "profiles",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("document", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_profiles"),
        sa.UniqueConstraint("digest", name="uq_profiles_digest"),
    )
    op.create_table(
        "traits",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("category", sa.Text(), nullable=False),
        sa.Column("compute_spec", sa.Text()),
        sa.Column("gemm", sa.JSON(none_as_null=True)),
        sa.Column("gpu_kernels", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_traits"),
        sa.UniqueConstraint("digest", name="uq_traits_digest"),
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("hardware", sa.Text(), nullable=False),
        sa.Column("commit_sha", sa.Text()),
        sa.Column("branch", sa.Text()),
        sa.Column("date", sa.DateTime(), nullable=False),
        sa.Column("written_at", sa.DateTime(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("format", sa.Text(), nullable=False),
        sa.Column("bytes_kind", sa.Text(), nullable=False),
        sa.Column("profile_id", sa.Integer(), nullable=False),
        sa.Column("ranks", sa.Integer(), nullable=False),
        sa.Column("notes", sa.JSON(), nullable=False),
        sa.Column("kernel_count", sa.Integer(), nullable=False),
        sa.Column("kernel_time_us", sa.Double(), nullable=False),
        sa.Column("modelled_time_us", sa.Double(), nullable=False),
        sa.Column("compute_bound_us", sa.Double()),
        sa.Column("memory_bound_us", sa.Double()),
        sa.Column("efficiency_pct", sa.Double()),
        sa.Column("collective_time_us", sa.Double()),
        sa.Column("compute_us", sa.Double()),
        sa.Column("communication_us", sa.Double()),
        sa.Column("memcpy_us", sa.Double()),
        sa.Column("idle_us", sa.Double()),
        sa.Column("accepted", sa.Text()),
        sa.Column("excluded", sa.Text()),
        sa.ForeignKeyConstraint(
            ["profile_id"], ["profiles.id"], name="fk_runs_profile_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_runs"),
        sa.UniqueConstraint(
            "label", "model", "hardware", name="uq_runs_label_model_hardware"
        ),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_runs_date", "runs", ["date"])
    op.create_index("ix_runs_digest", "runs", ["digest"])
    op.create_index(
        "ix_runs_model_hardware_date", "runs", ["model", "hardware", "date"]
    )
    op.create_table(
        "collectives",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("dtype", sa.Text()),
        sa.Column("message_bytes", sa.Double()),
        sa.Column("calls", sa.Double(), nullable=False),
        sa.Column("total_us", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="fk_collectives_run_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "position", name="pk_collectives"),
    )
    op.create_table(
        "measurements",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("kernel_id", sa.Integer(), nullable=False),
        sa.Column("traits_id", sa.Integer(), nullable=False),
        sa.Column("calls", sa.Double(), nullable=False),
        sa.Column("total_us", sa.Double(), nullable=False),
        sa.Column("median_us", sa.Double()),
        sa.Column("std_us", sa.Double()),
        sa.Column("min_us", sa.Double()),
        sa.Column("max_us", sa.Double()),
        sa.Column("flops", sa.Double()),
        sa.Column("bytes", sa.Double()),
        sa.Column("l2_bytes", sa.Double()),
        sa.Column("l1_bytes", sa.Double()),
        sa.Column("reported_flops", sa.Double()),
        sa.Column("reported_bytes", sa.Double()),
        sa.Column("tflops", sa.Double()),
        sa.Column("tb_per_s", sa.Double()),
        sa.Column("intensity", sa.Double()),
        sa.Column("ai_ridge_maf", sa.Double()),
        sa.Column("ai_ridge_mtf", sa.Double()),
        sa.Column("reference_roofline", sa.Double()),
        sa.Column("bound_distance", sa.Double()),
        sa.Column("bound_distance_pct", sa.Double()),
        sa.Column("efficiency_pct", sa.Double()),
        sa.Column("efficiency_mtf_pct", sa.Double()),
        sa.Column("headroom_us", sa.Double()),
        sa.Column("ceiling_kind", sa.Text()),
        sa.Column("bound_type", sa.Text()),
        sa.Column("bottleneck", sa.Text()),
        sa.Column("limiting_level", sa.Text()),
        sa.Column("flags", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["kernel_id"], ["kernels.id"], name="fk_measurements_kernel_id"
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="fk_measurements_run_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["traits_id"], ["traits.id"], name="fk_measurements_traits_id"
        ),
        sa.PrimaryKeyConstraint("run_id", "kernel_id", name="pk_measurements"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tags",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="fk_tags_run_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "key", name="pk_tags"),
    )
    for name, query in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query}")
