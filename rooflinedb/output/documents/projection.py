"""A run's likely kernel time on another device or in another precision."""

import math
from collections.abc import Iterator
from operator import attrgetter
from statistics import geometric_mean

from rooflinedb.analysis.compare.projection import (
    RANGE_FACTOR,
    Basis,
    Projected,
    Projection,
)
from rooflinedb.formatting import duration, factor, percent
from rooflinedb.output.documents.common import describe, kernel_columns, metric
from rooflinedb.output.model import (
    Column,
    Document,
    Figure,
    Medium,
    Stacks,
    Table,
    Unit,
)
from rooflinedb.text import counted

_BASES: dict[Basis, str] = {
    "measured": "was measured on the target",
    "roofline": "is scaled by each kernel's roof",
    "unchanged": "could not be projected",
}


def projection_document(found: Projection) -> Document:
    """The projected time with its range, then each kernel with its basis."""
    changes = "".join(f", {old} as {new}" for old, new in found.precision.items())
    return Document(
        title=f"{found.run.model} projected to {found.hardware}{changes}",
        subtitle=[describe(found.run)],
        answer=list(_answer(found)),
        figures=[
            Figure("Kernel time now", Unit.TIME, found.run.kernel_time_us),
            Figure("Projected", Unit.TIME, found.projected_us),
            Figure("Low", Unit.TIME, found.low_us),
            Figure("High", Unit.TIME, found.high_us),
            Figure("Not projected", Unit.PERCENT, found.unprojected_pct),
        ],
        warnings=found.warnings,
        sections=[_chart(found), _table(found)],
    )


def _answer(found: Projection) -> Iterator[str]:
    now_us, projected_us = found.run.kernel_time_us, found.projected_us
    speedups = [speedup for speedup in map(_speedup, found.kernels) if speedup]
    if not speedups and math.isclose(now_us, projected_us):
        yield (
            "Nothing can be projected: no kernel follows a known roof, or was measured "
            "on the target. The times below are today's."
        )
        return
    low, high = map(duration, (found.low_us, found.high_us))
    within = f" ({low} to {high})" if low != high else ""
    if found.run.suite and speedups:  # the sum of its benchmarks means nothing
        yield (
            f"{len(speedups)} of {counted(len(found.kernels), 'benchmark')} can be "
            f"projected, to about {factor(geometric_mean(speedups))} the speed as a "
            "geometric mean."
        )
    else:
        speedup = now_us / projected_us if projected_us else None
        yield (
            f"Kernel time would be about {duration(projected_us)}{within}, against "
            f"{duration(now_us)} now: {factor(speedup)} the speed."
        )
    shares = [
        f"{percent(found.share_of(basis))} {words}"
        for basis, words in _BASES.items()
        if found.share_of(basis)
    ]
    if shares:
        yield f"Of today's kernel time, {', '.join(shares)}."
    if within:
        yield (
            f"What was not measured may be off by {RANGE_FACTOR}× either way. That "
            "rests on a back-test of only three models on two devices."
        )


def _chart(found: Projection) -> Stacks:
    def parts(time: str) -> dict[str, float]:
        time_of = attrgetter(time)
        return {
            basis: sum(time_of(row) for row in found.kernels if row.basis == basis)
            for basis in _BASES
        }

    bars = [("Now", parts("kernel.total_us")), ("Projected", parts("projected_us"))]
    return Stacks("Kernel time, by basis", bars)


def _speedup(row: Projected) -> float | None:
    known = row.basis != "unchanged" and row.projected_us
    return row.kernel.total_us / row.projected_us if known else None


def _table(found: Projection) -> Table[Projected]:
    wide = Medium.WIDE
    columns: list[Column[Projected]] = [
        *kernel_columns(attrgetter("kernel")),
        metric("Now", Unit.TIME, "kernel.total_us", summed=True),
        metric("Projected", Unit.TIME, "projected_us", essential=True, summed=True),
        Column("Speed-up", Unit.FACTOR, _speedup, shaded=True),
        metric("Basis", Unit.TEXT, "basis", facet=True),
        Column(
            "Measured in",
            Unit.NAME,
            lambda row: row.measured_in and row.measured_in.name,
            wide,
        ),
        metric("Limiter now", Unit.TEXT, "kernel.limiter", wide, facet=True),
        metric("Efficiency now", Unit.PERCENT, "kernel.efficiency_pct", wide),
        metric("Id", Unit.TEXT, "kernel.id", Medium.SHEET),
    ]
    return Table("Kernels", found.kernels, columns, numbered=True, long=True)
