"""Every kernel of a series, as a map over its runs and as a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

from rooflinedb.analysis.detection import MIN_HISTORY
from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline.summary import share
from rooflinedb.analysis.series.lineages import Lineage
from rooflinedb.analysis.series.review import Review, Shift
from rooflinedb.output.documents.common import Links, kernel_columns, metric
from rooflinedb.output.documents.history import thinned
from rooflinedb.output.documents.timeline import (
    MARK_WORDS,
    direction,
    mark_event,
    run_points,
    shift_event,
)
from rooflinedb.output.model import Column, Event, KernelMap, Table, Unit

_SPARKLINE_POINTS = 32


@dataclass(frozen=True)
class _Row:
    lineage: Lineage
    shifts: Sequence[Shift]  # the one that matters most first
    steps: Sequence[Shift]  # for its chart
    run_count: int

    @property
    def time_us(self) -> float | None:
        """In the latest run of the series, if that has the kernel."""
        is_current = self.lineage.end == self.run_count
        return self.lineage.latest.total_us if is_current else None

    @property
    def trend(self) -> list[float | None] | None:
        before, after = self.lineage.first, self.run_count - self.lineage.end
        values = [*[None] * before, *self.lineage.typical_us, *[None] * after]
        return thinned(values, _SPARKLINE_POINTS) if self.run_count > 1 else None

    @property
    def change_pct(self) -> float | None:
        return self.shifts[0].delta_pct if self.shifts else None

    @property
    def since(self) -> str | None:
        return self.shifts[0].runs[1].label if self.shifts else None

    @property
    def first_to_last_pct(self) -> float | None:
        first, last = self.lineage.mean_us[0], self.lineage.mean_us[-1]
        is_reshaped = any(mark.kind == "shape" for mark in self.lineage.marks)
        if len(self.lineage.typical_us) < 2 or is_reshaped or not (first and last):
            return None
        return share(last - first, first)

    @property
    def bounds(self) -> str | None:
        return " → ".join(self.lineage.successive_bounds[-3:]) or None

    @property
    def happened(self) -> str:
        words = [direction(shift) for shift in self.shifts]
        words += [MARK_WORDS[mark.kind] for mark in self.lineage.marks]
        return ", ".join(sorted(set(words), key=str.casefold)) or "nothing"

    def urgency(self) -> tuple[Any, ...]:
        """Lasting changes first, then changes of bound, then the heaviest."""
        return (
            -max((abs(shift.delta_us) for shift in self.shifts), default=0),
            len(self.lineage.successive_bounds) < 2,
            self.time_us is None,
            -self.lineage.latest.total_us,
            self.lineage.latest.id,
        )


def kernel_sections(review: Review, links: Links) -> list[KernelMap | Table[Any]]:
    """The map and the table, which a page joins."""
    shifts_of = grouped(review.shifts, lambda shift: shift.id)
    steps_of = grouped(review.steps, lambda shift: shift.id)
    rows = []
    for lineage in review.lineages:
        ids = dict.fromkeys(kernel.id for kernel in lineage.kernels)
        shifts = [shift for key in ids for shift in shifts_of.get(key, [])]
        steps = [step for key in ids for step in steps_of.get(key, [])]
        rows.append(_Row(lineage, shifts, steps, len(review.recent)))
    rows.sort(key=_Row.urgency)
    return [_map(review, rows, links), _table(review, rows)]


def _map(review: Review, rows: Sequence[_Row], links: Links) -> KernelMap:
    position = {run.id: index for index, run in enumerate(review.recent)}

    def events(row: _Row) -> list[Event]:
        shifts = (shift for shift in row.steps if shift.runs[1].id in position)
        return [
            *(shift_event(shift, position[shift.runs[1].id]) for shift in shifts),
            *(mark_event(mark, position[mark.at.id]) for mark in row.lineage.marks),
        ]

    return KernelMap(
        "Kernels over commits",
        run_points(review.runs, links)[-len(review.recent) :],
        [row.lineage for row in rows],
        [events(row) for row in rows],
        note=(
            "A cell opens its kernel at that run. The change in time is the typical "
            "call against the first runs in that shape. Where a thin line stands for "
            "several kernels, it shows the one that moved most, from 10%."
        ),
    )


def _table(review: Review, rows: Sequence[_Row]) -> Table[_Row]:
    op, shape = kernel_columns(attrgetter("lineage.latest"))
    # With enough runs, a lasting change says more than two noisy runs do.
    if len(review.recent) > MIN_HISTORY or review.shifts:
        change = metric("Change", Unit.CHANGE, "change_pct", essential=True)
        meaning = (
            "Change is per call: the gate's finding, or else the kernel's largest "
            "lasting change."
        )
    else:
        name = "first_to_last_pct"
        change = metric("First to last", Unit.CHANGE, name, essential=True)
        meaning = "First to last is the change in its mean call, noise included."
    any_new_bound = any(row.lineage.successive_bounds[1:] for row in rows)
    columns: list[Column[Any]] = [
        replace(op, kernels=lambda row: row.lineage.kernels),
        shape,
        metric("Over the runs", Unit.TREND, "trend"),
        change,
        metric("Since", Unit.NAME, "since"),
        metric("Time", Unit.TIME, "time_us", essential=not any_new_bound, summed=True),
        metric("Bound", Unit.TEXT, "bounds", facet=True, essential=any_new_bound),
        metric(
            "Efficiency", Unit.PERCENT, "lineage.latest.efficiency_pct", shaded=True
        ),
        metric("What changed", Unit.NAME, "happened", facet=True),
        metric("Category", Unit.NAME, "lineage.latest.category", facet=True),
        metric("Calls", Unit.COUNT, "lineage.latest.calls", extra=True),
        Column(
            "Typical call",
            Unit.TIME,
            lambda row: row.lineage.typical_us[-1],
            extra=True,
        ),
    ]
    note = (
        "Kernels with a lasting change or a new bound come first, then the heaviest. "
        f"{meaning} Time is in the latest run, as measured."
    )
    return Table("Kernels", rows, columns, numbered=True, note=note)
