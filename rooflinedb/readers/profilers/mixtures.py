"""Warns where one name pools launches that sit at different places on the roofline."""

from collections.abc import Iterable, Iterator, Sequence
from math import fsum
from operator import attrgetter

from rooflinedb.analysis.pooling import grouped
from rooflinedb.records import Observation
from rooflinedb.text import listing, shorten

_MOST_DISTORTION = 1.25
_LEAST_SHARE = 0.01  # of the time


def mixed_launches(launches: Iterable[Observation]) -> Iterator[str]:
    """A warning that names the kernels whose mean launch is unlike their real ones."""
    kernels = grouped(launches, attrgetter("op"))
    times = {op: fsum(r.timing.total_us for r in rows) for op, rows in kernels.items()}
    least_us = _LEAST_SHARE * fsum(times.values())
    names = [
        shorten(name, 40)
        for name in sorted(times, key=times.__getitem__, reverse=True)
        if times[name] > least_us and _distortion(kernels[name]) > _MOST_DISTORTION
    ]
    if names:
        yield (
            f"The launches of {listing(names, 3)} differ in their FLOPs per byte, but "
            "are pooled. If some are bound by compute and others by memory, the "
            "efficiency reads too low. Profile such shapes apart."
        )


def _distortion(rows: Sequence[Observation]) -> float:
    """By what factor pooling can shorten the time on the roof, on the worst device.

    That is the device whose ridge lies at the pooled intensity.
    """
    if any(None in (row.reported.flops, row.reported.bytes) for row in rows):
        return 1  # the pooled kernel has no efficiency to distort
    flops = [(row.reported.flops or 0) * row.timing.calls for row in rows]
    moved = [(row.reported.bytes or 0) * row.timing.calls for row in rows]
    all_flops, all_moved = fsum(flops), fsum(moved)
    if not (all_flops and all_moved):
        return 1
    pairs = zip(flops, moved, strict=True)
    return fsum(max(f / all_flops, b / all_moved) for f, b in pairs)
