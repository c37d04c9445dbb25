"""The timeline and the collectives, which lie outside the tables of kernels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from rooflinedb.analysis.pooling import grouped, pool_collectives
from rooflinedb.formatting import duration
from rooflinedb.readers.tabular.rows import keep_kernels, timings
from rooflinedb.readers.tabular.table import Row, Table, spelling
from rooflinedb.readers.tracelens.spellings import TIMELINE_ROWS
from rooflinedb.records import Collective, Timeline, Timing

# Kernel time further than this from the timeline's is worth a warning.
_TOLERANCE = 0.1
_KINDS = {
    spelling(name): kind for kind, names in TIMELINE_ROWS.items() for name in names
}

Times = dict[str, float]  # µs, by the keys of TIMELINE_ROWS


@dataclass(frozen=True)
class TimelineSheet:
    """What the sheet says, as the mean over the GPUs that computed."""

    times: Times = field(default_factory=dict)
    gpus: int = 1
    is_split: bool = False  # into blocks of recomputed and other work

    @classmethod
    def read(cls, table: Table) -> "TimelineSheet":
        """Without any times if a GPU lacks its computation or total time."""
        known = [row for row in table.rows if spelling(row.text("type")) in _KINDS]
        by_gpu = grouped(known, lambda row: row.text("device"))
        gpus = [_times(rows) for rows in by_gpu.values()]
        gpus = [times for times in gpus if _busy(times)] or gpus
        if not gpus or any("total" not in t or _busy(t) is None for t in gpus):
            return cls()
        kinds = {kind for times in gpus for kind in times}
        means = {kind: fmean(times.get(kind, 0) for times in gpus) for kind in kinds}
        blocks = {row.text("split") for row in known}
        return cls(means, len(gpus), is_split=len(blocks) > 1 and "" not in blocks)

    def us(self, *kinds: str) -> float:
        """The time of these kinds together."""
        return sum(self.times.get(kind, 0) for kind in kinds)

    def with_collectives_apart(self, kernel_us: float) -> "TimelineSheet":
        """Where all kernels have one row, what the computing ones leave is exposed."""
        if "kernel" not in self.times:
            return self
        compute_us = min(kernel_us, self.us("kernel"))
        parts = {"compute": compute_us, "communication": self.us("kernel") - compute_us}
        return replace(self, times=self.times | parts | {"kernel": 0})

    def timeline(self) -> Timeline | None:
        """None if the sheet has no times, or parts that exceed their total."""
        compute_us, total_us = self.us("compute", "kernel"), self.us("total")
        communication_us, memcpy_us = self.us("communication"), self.us("memcpy")
        if self.is_split:
            total_us = max(
                total_us, compute_us
            )  # together they may outlast the longest
            # One block's computation hides some of what the other calls exposed.
            memcpy_us = min(memcpy_us, max(total_us - compute_us, 0))
            room_us = max(total_us - compute_us - memcpy_us, 0)
            communication_us = min(communication_us, room_us)
        idle_us = total_us - (compute_us + communication_us + memcpy_us)
        if not self.times or idle_us < -_TOLERANCE * total_us:
            return None
        return Timeline(compute_us, communication_us, memcpy_us, idle_us)

    def doubts(self, kernel_us: float) -> Iterator[str]:
        """Warnings about the sheet, beside kernels that add up to this time."""
        if not self.times:
            yield "The timeline lacks its computation or total time, and was left out."
            return
        if self.timeline() is None:
            yield "The timeline's parts exceed its total, so it was left out."
            return
        if self.is_split and self.us("communication"):
            yield (
                "The timeline is split into overlapping blocks by is_recompute, so "
                "exposed communication is an upper limit, and idle time a lower one."
            )
        # Some layouts count copies and collectives among the kernels, and some do not.
        least = self.us("compute", "kernel")
        copies = max(self.us("memcpy"), self.us("all_memcpy"))
        most = least + copies + self.us("all_communication")
        if kernel_us > (1 + _TOLERANCE) * most:
            cause = (
                "Kernels may overlap on several streams, or a row may be counted twice."
            )
        elif kernel_us < (1 - _TOLERANCE) * least:
            cause = "The kernel table misses some GPU work, or rows were removed."
        else:
            return
        yield (
            f"The kernels add up to {duration(kernel_us)}, but the timeline has "
            f"{duration(least)} of computation. {cause}"
        )


def read_collectives(table: Table) -> tuple[Collective, ...]:
    """One collective for each name, type and message size."""

    def collective(row: Row, timing: Timing) -> Collective:
        size = row.number("message_bytes")
        size = None if size is None else float(round(size))
        dtype = row.text("dtype") or None
        return Collective(row.text("op"), dtype, size, timing.calls, timing.total_us)

    keep_kernels(table)
    return pool_collectives(map(collective, table.rows, timings(table)))


def _busy(times: Times) -> float | None:
    return times.get("compute", times.get("kernel"))


def _times(rows: Sequence[Row]) -> Times:
    times = {}
    for kind, alike in grouped(rows, _kind).items():
        # The whole may stand beside its blocks.
        whole = [row for row in alike if not row.text("split")]
        values = [row.number("time_us") for row in whole or alike]
        if None not in values:
            # The blocks lie within one span of time: their work adds, their spans not.
            combined = max if kind == "total" else sum
            times[kind] = combined([value or 0 for value in values])
    return times


def _kind(row: Row) -> str:
    return _KINDS[spelling(row.text("type"))]
