"""The tables. migrations/ creates them, and a test holds the two together."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)

# The newest migration. Knowing it here spares every command the import of Alembic.
REVISION = "0001"

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


class Moment(TypeDecorator[datetime]):
    """Stored as UTC without a zone, which both databases sort and return alike."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(
        self, value: datetime | None, dialect: Dialect
    ) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(
        self, value: datetime | None, dialect: Dialect
    ) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def _numbers(names: str, nullable: bool = True) -> list[Column[float]]:
    return [Column(name, Double, nullable=nullable) for name in names.split()]


def _texts(names: str, nullable: bool = True) -> list[Column[str]]:
    return [Column(name, Text, nullable=nullable) for name in names.split()]


def _run_id() -> Column[int]:
    return Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)


def _shared(name: str, *columns: Column[Any]) -> Table:
    """Content that many runs repeat, stored once under a digest of itself."""
    return Table(
        name,
        metadata,
        Column("id", Integer, primary_key=True),
        Column("digest", Text, nullable=False, unique=True),
        *columns,
    )


profiles = _shared("profiles", Column("document", JSON, nullable=False))

# A kernel's identity. Its digest is the id that users see.
kernels = _shared(
    "kernels",
    *_texts("op", nullable=False),
    *_texts("input_dims input_types input_strides concrete_inputs"),
)

# What describes a kernel but may change between runs, such as the GPU kernels' names.
traits = _shared(
    "traits",
    *_texts("category", nullable=False),
    *_texts("compute_spec"),
    Column("gemm", JSON(none_as_null=True)),
    Column("gpu_kernels", JSON, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    *_texts("label model hardware", nullable=False),
    *_texts("commit_sha branch"),
    Column("date", Moment, nullable=False),
    Column("written_at", Moment, nullable=False),
    *_texts("source digest format bytes_kind", nullable=False),
    Column("profile_id", ForeignKey("profiles.id"), nullable=False),
    Column("ranks", Integer, nullable=False),
    Column("notes", JSON, nullable=False),
    Column("kernel_count", Integer, nullable=False),
    *_numbers("kernel_time_us modelled_time_us", nullable=False),
    *_numbers("compute_bound_us memory_bound_us efficiency_pct collective_time_us"),
    *_numbers("compute_us communication_us memcpy_us idle_us"),
    *_texts("accepted excluded"),
    UniqueConstraint("label", "model", "hardware"),
    Index(None, "model", "hardware", "date"),
    Index(None, "date"),
    Index(None, "digest"),
    sqlite_autoincrement=True,  # so that #ID never comes to mean another run
)

tags = Table(
    "tags",
    metadata,
    _run_id(),
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

# Clustered by run. An index by kernel would slow inserts and speed up no read.
measurements = Table(
    "measurements",
    metadata,
    _run_id(),
    Column("kernel_id", ForeignKey("kernels.id"), primary_key=True),
    Column("traits_id", ForeignKey("traits.id"), nullable=False),
    *_numbers("calls total_us", nullable=False),
    *_numbers("median_us std_us min_us max_us"),
    *_numbers("flops bytes l2_bytes l1_bytes reported_flops reported_bytes"),
    *_numbers("tflops tb_per_s intensity ai_ridge_maf ai_ridge_mtf reference_roofline"),
    *_numbers("bound_distance bound_distance_pct efficiency_pct efficiency_mtf_pct"),
    *_numbers("headroom_us"),
    *_texts("ceiling_kind bound_type bottleneck limiting_level"),
    *_texts("flags", nullable=False),
    sqlite_with_rowid=False,
)

collectives = Table(
    "collectives",
    metadata,
    _run_id(),
    Column("position", Integer, primary_key=True),
    *_texts("name", nullable=False),
    *_texts("dtype"),
    *_numbers("message_bytes"),
    *_numbers("calls total_us", nullable=False),
)

aliases = Table(
    "aliases",
    metadata,
    Column("old_op", Text, primary_key=True),
    Column("new_op", Text, nullable=False),
)
