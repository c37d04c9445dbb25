"""A report as read from a file, and the run that it becomes in the database."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from rooflinedb.records.kernel import Measurement
from rooflinedb.records.profile import Profile
from rooflinedb.records.result import Result
from rooflinedb.text import number


@dataclass(frozen=True)
class Timeline(Result):
    """Where the GPU's wall time went. The four parts add up to the total."""

    public = "compute_us communication_us memcpy_us idle_us total_us"

    compute_us: float
    communication_us: float  # only what no computation hid
    memcpy_us: float
    idle_us: float

    @property
    def parts(self) -> dict[str, float]:
        return {
            "compute": self.compute_us,
            "exposed communication": self.communication_us,
            "memcpy": self.memcpy_us,
            "idle": self.idle_us,
        }

    @property
    def total_us(self) -> float:
        return sum(self.parts.values())


@dataclass(frozen=True)
class Collective(Result):
    public = "name dtype message_bytes calls total_us"

    name: str
    dtype: str | None
    message_bytes: float | None
    calls: float
    total_us: float

    @property
    def label(self) -> str:
        """Names one message size, since a single slow bucket is the usual finding."""
        size = self.message_bytes and f"{number(self.message_bytes / 2**20, 5)} MiB"
        return " ".join(word for word in (self.name, self.dtype, size) if word)


@dataclass(frozen=True, kw_only=True)
class Report:
    """One input, with each identity in one measurement."""

    source: str
    digest: str
    written_at: datetime
    format: str
    measurements: tuple[Measurement, ...]
    bytes_kind: str = "estimated"  # or measured by counters, or given by the user
    timeline: Timeline | None = None
    collectives: tuple[Collective, ...] = ()
    profile: Profile | None = None  # ceilings that were measured beside the report
    device: str | None = None  # where the report names it
    ranks: int = 1
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Tags:
    """What a user says about a run. None leaves a tag to its default."""

    hardware: str | None = None
    model: str | None = None
    label: str | None = None
    commit: str | None = None
    branch: str | None = None
    date: datetime | None = None
    free: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Run(Result):
    public = """id label model hardware commit branch date tags source format
        bytes_kind ranks kernel_count kernel_time_us modelled_time_us compute_bound_us
        memory_bound_us efficiency_pct collective_time_us timeline accepted excluded"""

    id: int | None = None  # None until it is stored
    label: str
    model: str
    hardware: str
    commit: str | None
    branch: str | None
    date: datetime
    tags: Mapping[str, str]

    source: str
    digest: str
    written_at: datetime
    format: str
    bytes_kind: str
    ranks: int
    notes: tuple[str, ...]
    timeline: Timeline | None

    kernel_count: int
    kernel_time_us: float
    modelled_time_us: float
    compute_bound_us: float | None
    memory_bound_us: float | None
    efficiency_pct: float | None  # weighted by time
    collective_time_us: float | None

    # The reason that was given, which may be empty; None where it does not apply.
    accepted: str | None = None
    excluded: str | None = None

    @property
    def name(self) -> str:
        """How a command line selects this run."""
        return f"{self.model}@{self.hardware}:{self.label}"

    def place(self) -> tuple[datetime, datetime, str, str, str]:
        """Its place in history, which the order of ingesting never decides."""
        return self.date, self.written_at, self.label, self.model, self.hardware
