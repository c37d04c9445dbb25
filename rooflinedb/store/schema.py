"""The tables. migrations/ creates them, and a test holds the two together."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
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
    false,
)

# The newest migration. Knowing it here spares every command the import of Alembic.
REVISION = "0002"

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
        """On the way into the database."""
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(
        self, value: datetime | None, dialect: Dialect
    ) -> datetime | None:
        """On the way out."""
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

# What the input says of a kernel, beside its identity and its figures.
traits = _shared(
    "traits",
    *_texts("category", nullable=False),
    *_texts("compute_spec"),
    Column("gemm", JSON(none_as_null=True)),
    Column("gpu_kernels", JSON, nullable=False),
)

# What the op models make of a kernel, beside its FLOPs and bytes.
classifications = _shared(
    "classifications",
    *_texts("category shape", nullable=False),
    *_texts("family compute_spec precision work_source"),
    *(Column(size, BigInteger) for size in ("batch", "m", "n", "k")),
)

# A place in a model from which kernels are called.
sites = _shared("sites", Column("modules", JSON, nullable=False), *_texts("phase"))

# One row, which a backup copies: the uuid tells databases apart, and the count of
# write transactions tells which of two copies is newer.
identity = Table(
    "identity",
    metadata,
    Column("uuid", Text, primary_key=True),
    Column("writes", BigInteger, nullable=False),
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
    Column("steps", Integer),
    Column("suite", Boolean, nullable=False, server_default=false()),
    Column("approximate_sites", Boolean, nullable=False, server_default=false()),
    Column("idle_causes", JSON, nullable=False, server_default="{}"),
    Column("rules_version", Integer, nullable=False, server_default="1"),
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
    Column("classification_id", ForeignKey("classifications.id")),
    # What was observed
    *_numbers("calls total_us", nullable=False),
    *_numbers("median_us std_us min_us max_us"),
    *_numbers("reported_flops reported_bytes l2_bytes l1_bytes"),
    *_numbers("reported_tflops reported_tb_per_s"),
    # The work
    *_numbers("flops bytes"),
    # The placement
    *_numbers("tflops tb_per_s intensity ai_ridge_maf ai_ridge_mtf reference_roofline"),
    *_numbers("bound_distance bound_distance_pct efficiency_pct efficiency_mtf_pct"),
    *_numbers("headroom_us"),
    *_texts("ceiling_kind bound_type bottleneck limiter limiting_level"),
    *_texts("flags", nullable=False),
    sqlite_with_rowid=False,
)

site_times = Table(
    "site_times",
    metadata,
    _run_id(),
    Column("kernel_id", ForeignKey("kernels.id"), primary_key=True),
    Column("site_id", ForeignKey("sites.id"), primary_key=True),
    *_numbers("calls total_us", nullable=False),
    sqlite_with_rowid=False,
)

ranks = Table(
    "ranks",
    metadata,
    _run_id(),
    Column("rank", Integer, primary_key=True),
    *_texts("source", nullable=False),
    *_numbers("kernel_time_us", nullable=False),
    *_numbers("collective_time_us"),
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
