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

# The key of a ceiling that holds for every compute spec without one of its own.
ANY_SPEC = "any"


@dataclass(frozen=True)
class Ceiling(Result):
    compute_spec: Public[str]
    theoretical: Public[float | None]
    measured: Public[float | None]
    bandwidth: float
    same_as: Public[str | None] = None

    @property
    def kind(self) -> Public[CeilingKind]:
        return "measured" if self.measured else "theoretical"

    @property
    def rate(self) -> float:
        """The most that can be achieved; the data sheet stands in where unmeasured."""
        rate = self.measured or self.theoretical
        assert rate, "a profile makes no ceiling without a rate"
        return rate

    @property
    def ai_ridge_maf(self) -> Public[float]:
        return self.rate / self.bandwidth

    @property
    def ai_ridge_mtf(self) -> Public[float | None]:
        return self.theoretical / self.bandwidth if self.theoretical else None


@dataclass(frozen=True, kw_only=True)
class Profile(Result):
    name: Public[str]
    title: Public[str] = ""
    bandwidth: Public[float]
    bandwidth_kind: Public[CeilingKind] = "theoretical"
    measured_bandwidth: Public[float | None] = (
        None  # a guide line; it does not move the roof
    )
    cache_bandwidth: Public[Mapping[str, float]] = field(default_factory=dict)
    memory_gb: Public[float | None] = None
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
        return min(ceiling.ai_ridge_maf for ceiling in self.ceilings.values())

    def ceiling(self, compute_spec: str | None) -> Ceiling | None:
        return self.ceilings.get(compute_spec or ANY_SPEC) or self.ceilings.get(
            ANY_SPEC
        )
