"""The timeline and the collectives, which lie outside the tables of kernels."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from rooflinedb.analysis.pooling import grouped, pool_collectives
from rooflinedb.formatting import duration
from rooflinedb.readers.tabular.rows import kernel_rows, timings
from rooflinedb.readers.tabular.table import Row, Table, spelling
from rooflinedb.readers.tracelens.spellings import TIMELINE_ROWS
from rooflinedb.records import Collective, Timeline, Timing

# Kernel time further than this from the timeline's is worth a warning.
_TOLERANCE = 0.1
_KINDS = {
    spelling(name): kind for kind, names in TIMELINE_ROWS.items() for name in names
}

Times = dict[str, float]


def read_collectives(table: Table) -> tuple[Collective, ...]:
    def collective(row: Row, timing: Timing) -> Collective:
        size = row.number("message_bytes")
        size = None if size is None else float(round(size))
        dtype = row.text("dtype") or None
        return Collective(row.text("op"), dtype, size, timing.calls, timing.total_us)

    rows = kernel_rows(table)
    return pool_collectives(map(collective, rows, timings(table, rows)))


def read_timeline(table: Table, kernel_us: float) -> tuple[Timeline | None, list[str]]:
    """The mean over the devices that computed, and what is doubtful about it."""
    known = [row for row in table.rows if spelling(row.text("type")) in _KINDS]
    devices = [
        _times(rows) for rows in grouped(known, lambda r: r.text("device")).values()
    ]
    devices = [times for times in devices if times.get("compute")] or devices
    if not devices or not all(
        {"compute", "total"} <= times.keys() for times in devices
    ):
        return None, [
            "The timeline lacks its computation or total time, and was left out."
        ]

    def mean(kind: str) -> float:
        return fmean(times.get(kind, 0) for times in devices)

    busy = mean("compute"), mean("communication"), mean("memcpy")
    idle_us = mean("total") - sum(busy)
    if idle_us < -_TOLERANCE * mean("total"):
        return None, ["The timeline's parts exceed its total, so it was left out."]
    return Timeline(*busy, idle_us), list(_disagreement(kernel_us, devices))


def _times(rows: Sequence[Row]) -> Times:
    times = {}
    for kind, alike in grouped(
        rows, lambda row: _KINDS[spelling(row.text("type"))]
    ).items():
        # Rows that are split add up, unless the whole stands beside them.
        whole = [row for row in alike if not row.text("split")]
        values = [row.number("time_us") for row in whole or alike]
        if None not in values:
            times[kind] = sum(value or 0 for value in values)
    return times


def _disagreement(kernel_us: float, devices: Sequence[Times]) -> Iterator[str]:
    def total(*kinds: str) -> float:
        return sum(times.get(kind, 0) for times in devices for kind in kinds)

    # Some layouts count copies and collectives among the kernels, and some do not.
    least = total("compute")
    most = (
        least + max(total("memcpy"), total("all_memcpy")) + total("all_communication")
    )
    if (1 - _TOLERANCE) * least <= kernel_us <= (1 + _TOLERANCE) * most:
        return
    if least and 990 < kernel_us / least < 1010:
        cause = (
            "That is 1,000 times as much, so the kernel table very likely holds "
            "nanoseconds under a µs header. Its times are kept as written: trust "
            "their shares and ratios, not their size."
        )
    elif kernel_us > most:
        cause = "Kernels may overlap on several streams, or a row may be counted twice."
    else:
        cause = "The kernel table misses some GPU work, or rows were removed."
    yield (
        f"The kernels add up to {duration(kernel_us)}, but the timeline has "
        f"{duration(least)} of computation. {cause}"
    )
