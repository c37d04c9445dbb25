"""The lines and points of a roofline chart, in FLOP/byte and TFLOP/s."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.pooling import grouped
from rooflinedb.formatting import number
from rooflinedb.records import Ceiling, Profile, Public, Result

XY = tuple[float, float]
Sides = Sequence[tuple[Profile, Sequence[Kernel]]]
# How far, as a factor, the axes reach past the outermost point or ridge.
_MARGIN = 2.5
# The share of the time that a focused plot may leave outside each axis.
SPECKS_PCT = 0.5


@dataclass(frozen=True)
class Line(Result):
    """A sloped or a flat roof."""

    label: Public[str]
    role: Public[str]  # bandwidth, cache, guide or compute
    kind: Public[str]  # theoretical or measured
    start: Public[XY]
    end: Public[XY]
    side: int
    ridge: Public[float | None] = None  # where a compute roof meets the bandwidth roof


@dataclass(frozen=True)
class Point(Result):
    """A kernel of one side, at one memory level."""

    id: str
    name: Public[str]
    level: Public[str]  # hbm, l2 or l1
    intensity: Public[float]
    tflops: Public[float]
    side: int = 0
    compute_spec: str | None = None
    total_us: float = 0  # its weight, when the axes leave out specks


@dataclass(frozen=True)
class Plot(Result):
    """All that a roofline chart draws, and the ranges of its axes."""

    lines: Public[tuple[Line, ...]]
    points: Public[tuple[Point, ...]]
    undrawn: Public[dict[str, int]]  # how many kernels have no point, by reason
    x_range: Public[XY]
    y_range: Public[XY]

    def position(self, point: Point) -> XY:
        """Where to draw it: a speck outside the axes goes on their edge."""
        return max(point.intensity, self.x_range[0]), max(point.tflops, self.y_range[0])

    def is_outside(self, point: Point) -> bool:
        """Whether the point lies beyond the axes."""
        return self.position(point) != (point.intensity, point.tflops)


def lay_out(sides: Sides, specs: Sequence[str] = (), focus: bool = False) -> Plot:
    """Roofs for `specs` and for those that the drawn kernels use.

    With `focus`, the axes leave out far specks that would squeeze all the other dots.
    """
    points = [
        point
        for side, (_, kernels) in enumerate(sides)
        for kernel in kernels
        for point in _points(kernel, side)
    ]
    reasons = (_why_undrawn(kernel) for _, kernels in sides for kernel in kernels)
    undrawn = Counter(reason for reason in reasons if reason)
    return frame([profile for profile, _ in sides], points, undrawn, specs, focus)


def frame(
    profiles: Sequence[Profile],
    points: list[Point],
    undrawn: Mapping[str, int],
    specs: Sequence[str] = (),
    focus: bool = False,
) -> Plot:
    """The roofs and axes around these points, with a profile for each side."""
    roofs = _roofs(profiles, points, specs)
    ceilings = [ceiling for group in roofs.values() for ceiling in group]
    ridges = [r for c in ceilings for r in (c.ai_ridge_maf, c.ai_ridge_mtf) if r]
    rates = [r for c in ceilings for r in (c.theoretical, c.measured) if r]

    def span(name: str, roof: list[float]) -> XY:
        values = [getattr(point, name) for point in points] + roof
        core = min([*_past_specks(points, name)[:1], *roof])
        low = core if focus and core > 10 * min(values) else min(values)
        return low / _MARGIN, max(values) * _MARGIN

    x_range = span("intensity", [*ridges, min(ridges) / 10])
    slope_start = min(profile.bandwidth for profile in profiles) * x_range[0] * _MARGIN
    return Plot(
        lines=tuple(
            line
            for side, group in roofs.items()
            for line in _lines(profiles[side], group, side, x_range)
        ),
        points=tuple(points),
        undrawn=dict(undrawn),
        x_range=x_range,
        y_range=span("tflops", [*rates, slope_start]),
    )


def _roofs(
    profiles: Sequence[Profile], points: list[Point], specs: Sequence[str]
) -> dict[int, list[Ceiling]]:
    """Each side's ceilings. Sides on the same profile share the first one's."""
    owner = [
        next(i for i, p in enumerate(profiles) if _alike(p, own)) for own in profiles
    ]
    roofs = {}
    for side in sorted(set(owner)):
        profile = profiles[side]
        used = {point.compute_spec for point in points if owner[point.side] == side}
        found = {c for spec in {*used, *specs} if (c := profile.ceiling(spec))}
        highest = max(profile.ceilings.values(), key=lambda ceiling: ceiling.rate)
        roofs[side] = sorted(found or {highest}, key=lambda c: c.compute_spec)
    return roofs


def _past_specks(points: list[Point], name: str) -> list[float]:
    """One coordinate of the points, ascending, without the lowest that take no time."""
    ordered = sorted((getattr(point, name), point.total_us) for point in points)
    spare_us = SPECKS_PCT / 100 * sum(us for _, us in ordered)
    sums = accumulate(us for _, us in ordered)
    return [
        value for (value, _), us in zip(ordered, sums, strict=True) if us > spare_us
    ]


def _alike(a: Profile, b: Profile) -> bool:
    return (a.name, a.ceilings) == (b.name, b.ceilings)


def _why_undrawn(kernel: Kernel) -> str | None:
    if kernel.limiter == "transfer":
        return "a copy to or from the host or another GPU"
    if kernel.flops is None:
        return "no FLOP model"
    if not kernel.flops:
        return "zero FLOPs, which a log axis cannot show"
    if not kernel.intensity:
        return "no bytes moved or counted"
    return None if kernel.tflops else "no measurable time"


def _points(kernel: Kernel, side: int) -> Iterator[Point]:
    intensities = {"hbm": kernel.intensity}
    intensities |= {name: level["intensity"] for name, level in kernel.levels.items()}
    for level, intensity in intensities.items():
        if intensity and kernel.tflops and kernel.limiter != "transfer":
            yield Point(
                kernel.id,
                kernel.op,
                level,
                intensity,
                kernel.tflops,
                side,
                kernel.compute_spec,
                kernel.total_us,
            )


def _lines(
    profile: Profile, ceilings: list[Ceiling], side: int, x_range: XY
) -> Iterator[Line]:
    left, right = x_range
    roofs = [
        (rate, kind, ceiling.compute_spec)
        for ceiling in ceilings
        for kind, rate in (
            ("theoretical", ceiling.theoretical),
            ("measured", ceiling.measured),
        )
        if rate
    ]
    top = max(rate for rate, _, _ in roofs)

    def slope(name: str, role: str, kind: str, bandwidth: float) -> Line:
        label = f"{name} {number(bandwidth)} TB/s"
        return Line(
            label, role, kind, (left, left * bandwidth), (top / bandwidth, top), side
        )

    memory = "HBM" if profile.cache_bandwidth else "memory"
    yield slope(memory, "bandwidth", profile.bandwidth_kind, profile.bandwidth)
    if profile.measured_bandwidth:
        yield slope("measured", "guide", "measured", profile.measured_bandwidth)
    for level, bandwidth in profile.cache_bandwidth.items():
        yield slope(level.upper(), "cache", "measured", bandwidth)
    for (rate, kind), alike in grouped(roofs, lambda roof: roof[:2]).items():
        label = ", ".join(spec for _, _, spec in alike)
        start = rate / max([profile.bandwidth, *profile.cache_bandwidth.values()])
        ridge = rate / profile.bandwidth
        yield Line(label, "compute", kind, (start, rate), (right, rate), side, ridge)
