"""Why the GPU had nothing to do."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter

from rooflinedb.readers.profilers.activity import GpuEvent
from rooflinedb.readers.pytorch.spans import Span
from rooflinedb.readers.pytorch.trace import Launch, Trace

_START, _END = attrgetter("start"), attrgetter("end")
# A kernel that stays queued on an idle GPU for longer is waiting for other work.
_LONGEST_LAUNCH_US = 50


def idle_causes(
    trace: Trace, devices: Sequence[Sequence[GpuEvent]], idle_us: float
) -> dict[str, float]:
    """Splits each gap at the moment when the host had launched what ended it.

    Until then the host was late: because of a synchronisation for as long as one had
    held it up, because it was loading data, and else by itself. After that the GPU was
    between launches, or stalled.
    """
    waits = sorted(trace.waits, key=_END)
    loading = {key: _outermost(thread.loading) for key, thread in trace.threads.items()}
    causes = dict.fromkeys(("synchronisation", "data_loading", "launch", "stall"), 0.0)
    for events in devices:
        for since, event in _gaps(events):
            launch = trace.launches.get(event.launch)
            if launch is None:
                continue
            launched = min(max(launch.end, since), event.start_us)
            late_us, queued_us = launched - since, event.start_us - launched
            held_us = min(_held_up(waits, since, launched), late_us)
            loading_us = _within(loading[launch.thread], since, launched)
            causes["synchronisation"] += held_us
            causes["data_loading"] += min(loading_us, late_us - held_us)
            causes["launch"] += min(queued_us, _LONGEST_LAUNCH_US)
            causes["stall"] += max(queued_us - _LONGEST_LAUNCH_US, 0)
    means = {cause: us / len(devices) for cause, us in causes.items()}
    return {"host": max(idle_us - sum(means.values()), 0), **means}


def _gaps(events: Sequence[GpuEvent]) -> Iterator[tuple[float, GpuEvent]]:
    """Since when the GPU was idle, and the event that ended it."""
    busy_until = events[0].start_us
    for event in events:
        if event.start_us > busy_until:
            yield busy_until, event
        busy_until = max(busy_until, event.end_us)


def _held_up(waits: Sequence[Launch], since: float, until: float) -> float:
    """The longest call that was waiting when the GPU ran dry, and ended in the gap."""
    ended = waits[
        bisect_left(waits, since, key=_END) : bisect_right(waits, until, key=_END)
    ]
    return max((w.end - w.start for w in ended if w.start < since), default=0)


def _outermost(spans: Sequence[Span]) -> list[Span]:
    """In order of time. One DataLoader may draw from another."""
    found: list[Span] = []
    for span in sorted(spans, key=_START):
        if not found or span.start >= found[-1].end:
            found.append(span)
    return found


def _within(spans: Sequence[Span], since: float, until: float) -> float:
    """How much of a gap these ordered spans cover."""
    met = spans[
        bisect_right(spans, since, key=_END) : bisect_left(spans, until, key=_START)
    ]
    return sum(min(span.end, until) - max(span.start, since) for span in met)
