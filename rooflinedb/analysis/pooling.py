"""Pools the rows of a report that share an identity."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import TypeVar

from rooflinedb.records import (
    Arguments,
    CallSite,
    Collective,
    Observation,
    Report,
    Reported,
    Timing,
)

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """The items by key, each group in the order given."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def pool(rows: Iterable[Observation]) -> tuple[Observation, ...]:
    """One observation per identity, whatever the order of the rows."""
    groups = grouped(rows, lambda row: row.id)
    return tuple(_merge(groups[key]) for key in sorted(groups))


def with_collectives_as_kernels(report: Report) -> Report:
    """A benchmark of collectives has nothing else, and every run needs kernels."""
    timeline = report.timeline and replace(
        report.timeline,
        compute_us=report.timeline.compute_us + report.timeline.communication_us,
        communication_us=0,
    )
    rows = tuple(
        Observation(one.label, Arguments(), Timing(one.calls, one.total_us))
        for one in report.collectives
    )
    note = (
        "All of its kernels are collectives. They are stored as kernels, so their time "
        "shows as computation."
    )
    notes = (*report.notes, note)
    return replace(
        report, observations=pool(rows), collectives=(), timeline=timeline, notes=notes
    )


def pool_collectives(
    rows: Iterable[Collective], ranks: int = 1
) -> tuple[Collective, ...]:
    """One collective per name, type and message size, with calls and time per rank."""
    groups = grouped(rows, lambda row: (row.name, row.dtype, row.message_bytes))
    return tuple(
        Collective(
            *key,
            calls=math.fsum(row.calls for row in groups[key]) / ranks,
            total_us=math.fsum(row.total_us for row in groups[key]) / ranks,
        )
        for key in sorted(groups, key=str)
    )


def pool_sites(sites: Iterable[CallSite]) -> tuple[CallSite, ...]:
    """One call site per module path and phase, in a fixed order."""
    groups = grouped(sites, lambda site: (site.modules, site.phase or ""))
    return tuple(
        alike[0]._replace(
            calls=math.fsum(site.calls for site in alike),
            total_us=math.fsum(site.total_us for site in alike),
        )
        for _, alike in sorted(groups.items())
    )


def _merge(rows: list[Observation]) -> Observation:
    if len(rows) == 1:
        return rows[0]
    lead = max(rows, key=_authority)
    return lead._replace(
        timing=_merge_timings([row.timing for row in rows]),
        reported=_merge_reported(lead.reported, rows),
        gpu_kernels=tuple(sorted({name for row in rows for name in row.gpu_kernels})),
        sites=pool_sites(site for row in rows for site in row.sites),
    )


def _authority(row: Observation) -> tuple[bool, float, str]:
    """Decides whose category and compute spec the pooled row takes."""
    return row.reported.has_work, row.timing.total_us, row.reported.category


def _merge_timings(timings: Sequence[Timing]) -> Timing:
    calls = [timing.calls for timing in timings]
    total = Timing(math.fsum(calls), math.fsum(timing.total_us for timing in timings))
    return total._replace(
        # Medians cannot be pooled exactly; their mean by calls is the estimate.
        median_us=_mean_of_all([timing.median_us for timing in timings], calls),
        std_us=_std(timings, total),
        min_us=min((t.min_us for t in timings if t.min_us is not None), default=None),
        max_us=max((t.max_us for t in timings if t.max_us is not None), default=None),
    )


def _merge_reported(lead: Reported, rows: Sequence[Observation]) -> Reported:
    calls = [row.timing.calls for row in rows]
    each = [row.reported for row in rows]
    return lead._replace(
        flops=_mean_of_known([one.flops for one in each], calls),
        bytes=_mean_of_known([one.bytes for one in each], calls),
        l2_bytes=_mean_of_known([one.l2_bytes for one in each], calls),
        l1_bytes=_mean_of_known([one.l1_bytes for one in each], calls),
        tflops=_mean_of_all([one.tflops for one in each], calls),
        tb_per_s=_mean_of_all([one.tb_per_s for one in each], calls),
    )


def _mean_of_known(
    values: Sequence[float | None], weights: Sequence[float]
) -> float | None:
    known = [(v, w) for v, w in zip(values, weights, strict=True) if v is not None]
    return fmean(*zip(*known, strict=True)) if known else None


def _mean_of_all(
    values: Sequence[float | None], weights: Sequence[float]
) -> float | None:
    return None if None in values else _mean_of_known(values, weights)


def _std(timings: Sequence[Timing], total: Timing) -> float | None:
    if total.calls <= 1 or any(t.std_us is None and t.calls > 1 for t in timings):
        return None
    squares = math.fsum(
        max(timing.calls - 1, 0) * (timing.std_us or 0) ** 2
        + timing.calls * (timing.mean_us - total.mean_us) ** 2
        for timing in timings
    )
    return math.sqrt(squares / (total.calls - 1))
