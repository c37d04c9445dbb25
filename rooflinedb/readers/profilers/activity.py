"""What ran on the GPUs and when, and the kernels and timeline that follow from it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple

from rooflinedb.analysis.pooling import grouped, pool, pool_collectives
from rooflinedb.formatting import duration, percent
from rooflinedb.records import Arguments, Collective, Observation, Timeline, Timing
from rooflinedb.text import clean, shorten

# Not inside a word: "funccl" and "srccl" occur in the names of ordinary kernels.
_COLLECTIVE = re.compile(r"(?<![a-zA-Z])(nccl|rccl|msccl|NCCL|RCCL)")
_MANY_CALLS = 10
_LEAST_WORK = 0.001  # of the busiest GPU's; one with less was only set up
_SYMBOL_SUFFIX = re.compile(r"(\.kd| ?\[clone \.kd\]| ?\(\.kd\))$")


class GpuEvent(NamedTuple):
    """One run of a GPU kernel, or one copy."""

    name: str
    start_us: float
    duration_us: float
    device: int | str = 0
    is_copy: bool = False
    launch: int | str | None = None  # the id that it shares with its launch

    @property
    def end_us(self) -> float:
        """When it finished."""
        return self.start_us + self.duration_us


@lru_cache(maxsize=16384)
def is_collective(name: str) -> bool:
    """Whether this GPU kernel is one of NCCL's or RCCL's."""
    return _COLLECTIVE.search(name) is not None


@lru_cache(maxsize=16384)
def kernel_name(symbol: str) -> str:
    """Without the ending of ROCm's symbols, which only some versions keep."""
    return _SYMBOL_SUFFIX.sub("", clean(symbol)) or "unnamed"


def by_name(events: Iterable[GpuEvent]) -> list[Observation]:
    """One observation for each name among the events."""
    times = defaultdict(list)
    for event in events:
        times[event.name].append(event.duration_us)
    return [named(name, Timing.of(times_us)) for name, times_us in times.items()]


def named(symbol: str, timing: Timing) -> Observation:
    """A GPU kernel that stands for itself, as the input knows no ops."""
    name = kernel_name(symbol)
    return Observation(name, Arguments(), timing, gpu_kernels=(name,))


def split_collectives(
    rows: Sequence[Observation],
) -> tuple[tuple[Observation, ...], tuple[Collective, ...]]:
    """The rows that are kernels, and those that their names show to be collectives."""
    collectives = (
        Collective(row.op, None, None, row.timing.calls, row.timing.total_us)
        for row in rows
        if is_collective(row.op)
    )
    kernels = (row for row in rows if not is_collective(row.op))
    return pool(kernels), pool_collectives(collectives)


def long_waits(rows: Sequence[Observation]) -> Iterator[str]:
    """Warns where one call decides the time of collectives that have no sizes."""
    collectives = [row for row in rows if is_collective(row.op)]
    collective_us = math.fsum(row.timing.total_us for row in collectives)
    all_us = math.fsum(row.timing.total_us for row in rows)
    for row in collectives:
        longest_us = row.timing.max_us or 0
        is_most = longest_us > max(collective_us / 2, all_us / 10)
        if is_most and row.timing.calls >= _MANY_CALLS:
            yield (
                f"One call of {shorten(row.op, 48)} takes {duration(longest_us)}, or "
                f"{percent(100 * longest_us / collective_us)} of the collectives. "
                "Unless it sends far more than the others, it waited for another rank."
            )


def by_device(events: Sequence[GpuEvent]) -> list[list[GpuEvent]]:
    """The events of each GPU that worked, in order of their start."""
    # A profiler that could not time an event writes 0 for its start and its end.
    timed = [event for event in events if event.duration_us] or events
    ordered = sorted(timed, key=attrgetter("start_us"))
    busy_us: dict[int | str, float] = defaultdict(float)
    for event in ordered:
        if not event.is_copy:
            busy_us[event.device] += event.duration_us
    least_us = _LEAST_WORK * max(busy_us.values(), default=0)
    gpus = dict.fromkeys(gpu for gpu, us in busy_us.items() if us >= least_us)
    first = next(iter(gpus), 0)

    def gpu(event: GpuEvent) -> int | str:
        # A copy may be listed under the host, or under a GPU that only holds data.
        return event.device if event.device in gpus else first

    return list(grouped(ordered, gpu).values())


def timeline(devices: Sequence[Sequence[GpuEvent]]) -> Timeline:
    """The mean over the devices, from the first event of any to the last.

    Where events overlap, a kernel hides a collective, and either hides a copy.
    """
    start_us = min(events[0].start_us for events in devices)
    end_us = max(event.end_us for events in devices for event in events)
    compute, kernels, busy = map(fmean, zip(*map(_busy_times, devices), strict=True))
    return Timeline(
        compute_us=compute,
        communication_us=max(kernels - compute, 0),
        memcpy_us=max(busy - kernels, 0),
        idle_us=max(end_us - start_us - busy, 0),
    )


def _busy_times(events: Sequence[GpuEvent]) -> tuple[float, float, float]:
    """The time with a computation, with any kernel, and with any event running."""
    kernels = [event for event in events if not event.is_copy]
    compute = [event for event in kernels if not is_collective(event.name)]
    return _union_us(compute), _union_us(kernels), _union_us(events)


def _union_us(events: Iterable[GpuEvent]) -> float:
    # Adding durations, not differences of large timestamps, keeps the nanoseconds.
    total_us, busy_until = 0.0, -math.inf
    for event in events:
        if event.start_us >= busy_until:
            total_us += event.duration_us
        elif event.end_us > busy_until:
            total_us += event.end_us - busy_until
        busy_until = max(busy_until, event.end_us)
    return total_us


def device_notes(devices: Sequence[Sequence[GpuEvent]]) -> Iterator[str]:
    """Says how to read the figures of an input that covers several GPUs."""
    if len(devices) > 1:
        yield (
            f"It covers {len(devices)} GPUs. Kernel times and calls are their sum, "
            "and the timeline is their mean."
        )


def one_device(names: Iterable[str | None]) -> str | None:
    """What the GPUs are called; all of their names if they differ."""
    return " and ".join(sorted({clean(name or "") for name in names} - {""})) or None


def amd_device(name: str | None, compute_units: float | None) -> str | None:
    """With its size, since a partition has the name of the whole GPU."""
    return f"{name} with {compute_units:g} CUs" if name and compute_units else name
