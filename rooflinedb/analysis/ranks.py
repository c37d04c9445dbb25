"""Makes one run of the reports of its ranks."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from statistics import fmean

from rooflinedb.analysis.opmodels.names import communicates
from rooflinedb.analysis.pooling import grouped, pool, pool_collectives
from rooflinedb.digests import digest
from rooflinedb.errors import InputError
from rooflinedb.records import Observation, Rank, Report, Timeline
from rooflinedb.text import listing

_RANK_IN_NAME = re.compile(r"(?:rank|gpu)[\W_]?(\d{1,9})", re.IGNORECASE)
_DURATION = re.compile(r"\b[\d.,]+ [nµm]?s\b")


def pool_ranks(reports: Sequence[Report]) -> Report:
    """One report with calls and times per rank, so that fewer ranks are no faster."""
    count = len(reports)
    if len(formats := {report.format for report in reports}) > 1:
        raise InputError(f"The ranks of a run need one format, not {listing(formats)}.")
    if len(devices := {report.device for report in reports if report.device}) > 1:
        raise InputError(
            f"The ranks of a run need one kind of GPU, not {listing(sorted(devices))}. "
            "Ingest these reports as runs of their own."
        )
    rows = pool(row for report in reports for row in report.observations)
    first = min(reports, key=lambda report: (report.source, report.digest))
    steps = {report.steps for report in reports}
    return replace(
        first,
        digest=digest(*sorted(report.digest for report in reports), length=64),
        written_at=max(report.written_at for report in reports),
        observations=tuple(per_rank(row, count) for row in rows),
        timeline=_mean_timeline(reports),
        idle_causes={
            cause: fmean(report.idle_causes.get(cause, 0) for report in reports)
            for cause in first.idle_causes
        },
        collectives=pool_collectives(
            (row for report in reports for row in report.collectives), count
        ),
        steps=steps.pop() if len(steps) == 1 else None,
        ranks=count,
        each_rank=_each_rank(reports),
        notes=(*_notes(reports), *_repeated(reports), *_unlike(reports, rows)),
    )


def per_rank(row: Observation, count: int) -> Observation:
    """One rank's share of the calls and time of `count` ranks."""
    timing = row.timing
    return row._replace(
        timing=timing._replace(
            calls=timing.calls / count, total_us=timing.total_us / count
        ),
        sites=tuple(
            site._replace(calls=site.calls / count, total_us=site.total_us / count)
            for site in row.sites
        ),
    )


def _mean_timeline(reports: Sequence[Report]) -> Timeline | None:
    timelines = [astuple(report.timeline) for report in reports if report.timeline]
    return Timeline(*map(fmean, zip(*timelines, strict=True))) if timelines else None


def _each_rank(reports: Sequence[Report]) -> tuple[Rank, ...]:
    ranks = map(_rank, _numbers(reports), reports)
    return tuple(sorted(ranks, key=lambda rank: rank.rank))


def _rank(number: int, report: Report) -> Rank:
    """A rank that waits in a framework's own collective must not seem the slow one."""
    kernels: list[float] = []
    collectives = [one.total_us for one in report.collectives]
    for row in report.observations:
        (collectives if communicates(row.op) else kernels).append(row.timing.total_us)
    collective_us = math.fsum(collectives) if collectives else None
    return Rank(number, report.source, math.fsum(kernels), collective_us)


def _numbers(reports: Sequence[Report]) -> Sequence[int]:
    """As the reports say, else as their files are named, else in the order given."""
    stated = [report.rank for report in reports if report.rank is not None]
    in_names = [_RANK_IN_NAME.search(report.source) for report in reports]
    named = [int(found[1]) for found in in_names if found]
    for numbers in (stated, named):
        if len(set(numbers)) == len(reports):
            return numbers
    return range(len(reports))


def _notes(reports: Sequence[Report]) -> Iterator[str]:
    """Warnings that differ only in a duration are given once."""
    notes = sorted({note for report in reports for note in report.notes})
    for first, *alike in grouped(notes, lambda note: _DURATION.sub("", note)).values():
        yield (
            f"{first} Other ranks have this too, with other times." if alike else first
        )


def _repeated(reports: Sequence[Report]) -> Iterator[str]:
    for rank, alike in grouped(reports, lambda report: report.rank).items():
        if rank is not None and alike[1:]:
            yield (
                f"{listing(sorted(report.source for report in alike))} each say that "
                f"they are rank {rank}, but were counted and numbered as different "
                "ranks. If one is a copy, or of other steps, leave it out."
            )


def _unlike(reports: Sequence[Report], rows: Sequence[Observation]) -> Iterator[str]:
    common = set.intersection(*({row.id for row in r.observations} for r in reports))
    common_us = sum(row.timing.total_us for row in rows if row.id in common)
    if common_us < sum(row.timing.total_us for row in rows) / 2:
        yield (
            "Most of the time is in kernels that only some ranks have. That is right "
            "for pipeline stages, sharded tables or inputs of varying size; otherwise "
            "these reports are not of one run."
        )
