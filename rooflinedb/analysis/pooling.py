"""Pools rows that share an identity, and the reports of one run's ranks."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from statistics import fmean
from typing import TypeVar

from rooflinedb.digests import digest
from rooflinedb.errors import InputError
from rooflinedb.records import Collective, Measurement, Report, Timeline
from rooflinedb.text import listing

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

_WORK = ("flops", "bytes", "l2_bytes", "l1_bytes", "reported_flops", "reported_bytes")


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def pool(rows: Iterable[Measurement]) -> tuple[Measurement, ...]:
    """One measurement per identity, whatever the order of the rows."""
    groups = grouped(rows, lambda row: row.id)
    return tuple(_merge(groups[key]) for key in sorted(groups))


def pool_collectives(
    rows: Iterable[Collective], ranks: int = 1
) -> tuple[Collective, ...]:
    groups = grouped(rows, lambda row: (row.name, row.dtype, row.message_bytes))
    return tuple(
        Collective(
            *key,
            calls=math.fsum(row.calls for row in groups[key]) / ranks,
            total_us=math.fsum(row.total_us for row in groups[key]) / ranks,
        )
        for key in sorted(groups, key=str)
    )


def pool_ranks(reports: Sequence[Report]) -> Report:
    """One report with calls and times per rank, so that fewer ranks are no faster."""
    ranks = len(reports)
    if len(formats := {report.format for report in reports}) > 1:
        raise InputError(f"The ranks of a run need one format, not {listing(formats)}.")
    rows = pool(row for report in reports for row in report.measurements)
    timelines = [astuple(report.timeline) for report in reports if report.timeline]
    first = min(reports, key=lambda report: (report.source, report.digest))
    return replace(
        first,
        digest=digest(*sorted(report.digest for report in reports), length=64),
        written_at=max(report.written_at for report in reports),
        measurements=tuple(
            replace(row, calls=row.calls / ranks, total_us=row.total_us / ranks)
            for row in rows
        ),
        timeline=Timeline(*map(fmean, zip(*timelines, strict=True)))
        if timelines
        else None,
        collectives=pool_collectives(
            (c for r in reports for c in r.collectives), ranks
        ),
        ranks=ranks,
        notes=(
            *sorted({note for r in reports for note in r.notes}),
            *_unlike(reports, rows),
        ),
    )


def _unlike(reports: Sequence[Report], rows: Sequence[Measurement]) -> Iterator[str]:
    common = set.intersection(*({row.id for row in r.measurements} for r in reports))
    if sum(r.total_us if r.id in common else -r.total_us for r in rows) < 0:
        yield (
            "Most of the time is in kernels that only some ranks have. That is right "
            "for pipeline stages; otherwise these reports are not of one run."
        )


def _merge(rows: list[Measurement]) -> Measurement:
    if len(rows) == 1:
        return rows[0]
    lead = max(rows, key=lambda row: (row.modelled, row.total_us, row.category))
    calls = math.fsum(row.calls for row in rows)
    total_us = math.fsum(row.total_us for row in rows)
    return replace(
        lead,
        calls=calls,
        total_us=total_us,
        # Medians cannot be pooled exactly; their mean by calls is the estimate.
        median_us=_per_call(rows, "median_us", of_all=True),
        std_us=_std(rows, calls, total_us / calls),
        min_us=min((r.min_us for r in rows if r.min_us is not None), default=None),
        max_us=max((r.max_us for r in rows if r.max_us is not None), default=None),
        tflops=_per_call(rows, "tflops", of_all=True),
        tb_per_s=_per_call(rows, "tb_per_s", of_all=True),
        gpu_kernels=tuple(sorted({name for row in rows for name in row.gpu_kernels})),
        flags=tuple(sorted({flag for row in rows for flag in row.flags})),
        **{name: _per_call(rows, name) for name in _WORK},  # type: ignore[arg-type]
    )


def _per_call(rows: list[Measurement], name: str, of_all: bool = False) -> float | None:
    known = [row for row in rows if getattr(row, name) is not None]
    if not known or (of_all and len(known) < len(rows)):
        return None
    return fmean([getattr(row, name) for row in known], [row.calls for row in known])


def _std(rows: list[Measurement], calls: float, mean_us: float) -> float | None:
    if calls <= 1 or any(row.std_us is None and row.calls > 1 for row in rows):
        return None
    squares = math.fsum(
        max(row.calls - 1, 0) * (row.std_us or 0) ** 2
        + row.calls * (row.mean_us - mean_us) ** 2
        for row in rows
    )
    return math.sqrt(squares / (calls - 1))
