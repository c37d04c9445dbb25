"""A report as read from a file, and the run that it becomes in the database."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from rooflinedb.formatting import number
from rooflinedb.records.kernel import Measurement
from rooflinedb.records.profile import Profile
from rooflinedb.records.result import Public, Result


@dataclass(frozen=True)
class Timeline(Result):
    """Where the GPU's wall time went. The four parts add up to the total."""

    compute_us: Public[float]
    communication_us: Public[float]  # only what no computation hid
    memcpy_us: Public[float]
    idle_us: Public[float]

    @property
    def parts(self) -> dict[str, float]:
        return {
            "compute": self.compute_us,
            "exposed communication": self.communication_us,
            "memcpy": self.memcpy_us,
            "idle": self.idle_us,
        }

    @property
    def total_us(self) -> Public[float]:
        return sum(self.parts.values())


@dataclass(frozen=True)
class Collective(Result):
    name: Public[str]
    dtype: Public[str | None]
    message_bytes: Public[float | None]
    calls: Public[float]
    total_us: Public[float]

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
    id: Public[int | None] = None  # None until it is stored
    label: Public[str]
    model: Public[str]
    hardware: Public[str]
    commit: Public[str | None]
    branch: Public[str | None]
    date: Public[datetime]
    tags: Public[Mapping[str, str]]

    source: Public[str]
    digest: str
    written_at: datetime
    format: Public[str]
    bytes_kind: Public[str]
    ranks: Public[int]
    notes: tuple[str, ...]
    timeline: Public[Timeline | None]

    kernel_count: Public[int]
    kernel_time_us: Public[float]
    modelled_time_us: Public[float]
    compute_bound_us: Public[float | None]
    memory_bound_us: Public[float | None]
    efficiency_pct: Public[float | None]  # weighted by time
    collective_time_us: Public[float | None]

    # The reason that was given, which may be empty; None where it does not apply.
    accepted: Public[str | None] = None
    excluded: Public[str | None] = None

    @property
    def name(self) -> str:
        """How a command line selects this run."""
        return f"{self.model}@{self.hardware}:{self.label}"

    def place(self) -> tuple[datetime, datetime, str, str, str]:
        """Its place in history, which the order of ingesting never decides."""
        return self.date, self.written_at, self.label, self.model, self.hardware
