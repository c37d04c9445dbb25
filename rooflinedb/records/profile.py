"""The ceilings of one device. Rates are in TFLOP/s and bandwidths in TB/s."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from rooflinedb.errors import InputError
from rooflinedb.records.result import Public, Result
from rooflinedb.text import slug

CeilingKind = Literal["theoretical", "measured"]
# A file may give a bandwidth without saying which of the two it is.
BandwidthKind = Literal["theoretical", "measured", "stated"]

# The key of a ceiling that holds for every compute spec without one of its own.
ANY_SPEC = "any"


@dataclass(frozen=True)
class Ceiling(Result):
    """The most that one unit computes in one precision."""

    compute_spec: Public[str]
    theoretical: Public[float | None]
    measured: Public[float | None]
    bandwidth: float
    same_as: Public[str | None] = None

    @cached_property
    def kind(self) -> Public[CeilingKind]:
        """Which of the two rates is the roof."""
        return "measured" if self.measured else "theoretical"

    @cached_property
    def rate(self) -> float:
        """The most that can be achieved; the data sheet stands in where unmeasured."""
        rate = self.measured or self.theoretical
        assert rate, "a profile makes no ceiling without a rate"
        return rate

    @cached_property
    def ai_ridge_maf(self) -> Public[float]:
        """The intensity at which the achievable rate meets the bandwidth."""
        return self.rate / self.bandwidth

    @cached_property
    def ai_ridge_mtf(self) -> Public[float | None]:
        """The intensity at which the data sheet's rate meets the bandwidth."""
        return self.theoretical / self.bandwidth if self.theoretical else None


@dataclass(frozen=True, kw_only=True)
class Profile(Result):
    """One device: its bandwidths, its compute ceilings, and where they are from."""

    name: Public[str]
    title: Public[str] = ""
    bandwidth: Public[float]
    bandwidth_kind: Public[BandwidthKind] = "theoretical"
    # A guide line, which does not move the roof.
    measured_bandwidth: Public[float | None] = None
    cache_bandwidth: Public[Mapping[str, float]] = field(default_factory=dict)
    memory_gb: Public[float | None] = None
    host_bandwidth: Public[float | None] = None  # of the host link, in one direction
    shortest_kernel_us: Public[float | None] = None  # what even a tiny kernel takes
    architecture: Public[str | None] = None  # such as gfx942 or sm90
    theoretical: Mapping[str, float] = field(default_factory=dict)
    measured: Mapping[str, float] = field(default_factory=dict)
    same_as: Mapping[str, str] = field(default_factory=dict)
    sources: Public[Mapping[str, str]] = field(default_factory=dict)
    origin: str | None = None  # where today's version is: a built-in name or a file

    def __post_init__(self) -> None:
        rates = [*self.theoretical.values(), *self.measured.values()]
        if not rates or not all(0 < x < math.inf for x in (self.bandwidth, *rates)):
            raise InputError(
                f"Profile '{self.name}' needs a bandwidth and at least one compute "
                "ceiling, all above zero."
            )

    @classmethod
    def simple(
        cls, *, gflops: float, gb_per_s: float, name: str = "custom"
    ) -> "Profile":
        """A device with one peak rate for all work."""
        peak = {ANY_SPEC: gflops / 1e3}
        return cls(
            name=slug(name), title=name, bandwidth=gb_per_s / 1e3, theoretical=peak
        )

    @cached_property
    def ceilings(self) -> Public[dict[str, Ceiling]]:
        """By compute spec, with those that run at another's rate."""

        def ceiling(spec: str) -> Ceiling:
            lender = self.same_as.get(spec)
            rates = (
                self.theoretical.get(lender or spec),
                self.measured.get(lender or spec),
            )
            return Ceiling(spec, *rates, self.bandwidth, lender)

        specs = sorted({*self.theoretical, *self.measured, *self.same_as})
        return {spec: ceiling(spec) for spec in specs}

    @cached_property
    def lowest_ridge(self) -> float:
        """The intensity under which all work is memory-bound."""
        return min(ceiling.ai_ridge_maf for ceiling in self.ceilings.values())

    def lowest_ridge_like(self, compute_spec: str | None) -> float:
        """The lowest ridge of a spec's unit, matrix or vector; else of the device."""
        unit = (compute_spec or ANY_SPEC).partition("_")[0]
        ridges = (
            ceiling.ai_ridge_maf
            for spec, ceiling in self.ceilings.items()
            if spec.startswith(unit)
        )
        return min(ridges, default=self.lowest_ridge)

    def ceiling(self, compute_spec: str | None) -> Ceiling | None:
        """The ceiling that work of this spec is held against, if there is one."""
        own = self.ceilings.get(compute_spec or ANY_SPEC)
        return own or self.ceilings.get(ANY_SPEC)
