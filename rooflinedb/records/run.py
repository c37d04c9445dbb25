"""A report as read from a file, and the run that it becomes in the database."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from string import hexdigits

from rooflinedb.formatting import number
from rooflinedb.records.observation import Observation
from rooflinedb.records.profile import Profile
from rooflinedb.records.result import Public, Result

SHORT_HASH = 7  # the fewest characters to which git shortens a commit


@dataclass(frozen=True)
class Timeline(Result):
    """Where the GPU's wall time went. The four parts add up to the total."""

    compute_us: Public[float]
    communication_us: Public[float]  # only what no computation hid
    memcpy_us: Public[float]
    idle_us: Public[float]

    @property
    def parts(self) -> dict[str, float]:
        """The four parts, under the names that readers see."""
        return {
            "compute": self.compute_us,
            "exposed communication": self.communication_us,
            "memcpy": self.memcpy_us,
            "idle": self.idle_us,
        }

    @property
    def total_us(self) -> Public[float]:
        """The wall time."""
        return sum(self.parts.values())


@dataclass(frozen=True)
class Collective(Result):
    """The calls of one collective with one type and message size."""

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


@dataclass(frozen=True)
class Rank(Result):
    """The totals of one of the ranks that were pooled into a run."""

    rank: Public[int]
    source: Public[str]
    kernel_time_us: Public[float]
    collective_time_us: Public[float | None]


@dataclass(frozen=True, kw_only=True)
class Report:
    """One input, with each identity in one observation."""

    source: str
    digest: str
    written_at: datetime
    format: str
    observations: tuple[Observation, ...]
    bytes_kind: str = "estimated"  # or measured by counters, or given by the user
    timeline: Timeline | None = None
    collectives: tuple[Collective, ...] = ()
    profile: Profile | None = None  # ceilings that were measured beside the report
    device: str | None = None  # the product, where the report names it
    machine: str | None = None  # or only its generation and size: mi200-104cu
    architecture: str | None = None  # or only its instruction set: sm89
    approximate_sites: bool = False  # it has the call stack of one call of each row
    steps: int | None = None  # how many steps were profiled, where it says
    idle_causes: Mapping[str, float] = field(default_factory=dict)  # µs by cause
    rank: int | None = None  # which one it is, where it says
    ranks: int = 1  # how many were pooled into it
    each_rank: tuple[Rank, ...] = ()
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
    steps: int | None = None
    suite: bool = False
    free: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Run(Result, short_repr=False):
    """One profile of one model on one hardware: its tags and its totals."""

    id: Public[int | None] = None  # None until it is stored
    label: Public[str]
    model: Public[str]
    hardware: Public[str]
    commit: Public[str | None]
    branch: Public[str | None]
    date: Public[datetime]
    tags: Public[Mapping[str, str]]
    steps: Public[int | None] = None  # how many were profiled, where that is known
    suite: Public[bool] = False  # its rows are independent benchmarks

    source: Public[str]
    digest: str
    written_at: datetime
    format: Public[str]
    bytes_kind: Public[str]
    ranks: Public[int]
    notes: tuple[str, ...]
    approximate_sites: bool = False
    timeline: Public[Timeline | None]
    idle_causes: Public[Mapping[str, float]] = field(default_factory=dict)

    rules_version: int  # of the op models and roofline rules behind its metrics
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

    @property
    def unlisted_copy_us(self) -> float:
        """The time of copies that the timeline has and no kernel does."""
        has_no_rows = self.format == "rocprof"
        return self.timeline.memcpy_us if self.timeline and has_no_rows else 0

    def is_of_commit(self, name: str) -> bool:
        """Whether that is its commit or the start of it, or a hash that it shortens."""
        own, name = (self.commit or "").lower(), name.lower()
        is_hash = set(name) <= set(hexdigits) and not name.isdigit()
        is_shortened = is_hash and len(own) >= SHORT_HASH and name.startswith(own)
        return own.startswith(name) or is_shortened

    def place(self) -> tuple[datetime, datetime, str, str, str]:
        """Its place in history, which the order of ingesting never decides."""
        return self.date, self.written_at, self.label, self.model, self.hardware
