"""Makes a report of a trace, and says what the trace could not tell."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter
from pathlib import Path

from rooflinedb.errors import InputError
from rooflinedb.formatting import duration, percent
from rooflinedb.readers.profilers import activity
from rooflinedb.readers.profilers.activity import GpuEvent, is_collective
from rooflinedb.readers.profilers.streams import dated
from rooflinedb.readers.pytorch.calls import collectives_of, kernels_of
from rooflinedb.readers.pytorch.events import Device
from rooflinedb.readers.pytorch.idle import idle_causes
from rooflinedb.readers.pytorch.trace import Trace
from rooflinedb.readers.source import report_of
from rooflinedb.records import Collective, Observation, Report
from rooflinedb.text import counted

_ACTIVITIES = "activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]"
# With more of the launches outside them, the steps are no measure of the work.
_MOST_OUTSIDE_STEPS = 0.1
_LEAST_OF_A_STEP = 0.1  # of another step's launches
_MOST_BEFORE_THE_GPU = 0.1  # of the wall time


def read_trace(path: Path) -> Report:
    """The report of the GPU events whose launch the trace holds."""
    trace = Trace(path)
    if not trace.gpu_events:
        raise InputError(
            f"{path} is a trace without GPU events. Profile a run on the GPU with "
            f"torch.profiler and {_ACTIVITIES}."
        )
    launched = [event for event in trace.gpu_events if event.launch in trace.launches]
    kept = launched or trace.gpu_events
    earlier, lost = _without_launch(trace, launched) if launched else ([], [])
    # The GPU was not idle while it ran an event whose launch was lost.
    end_us = max(event.end_us for event in kept)
    devices = activity.by_device(kept + [e for e in lost if e.end_us <= end_us])
    timeline = activity.timeline(devices)
    kernels, collectives = _rows(trace, kept, bool(launched))
    report = report_of(
        path,
        format="pytorch",
        observations=kernels,
        collectives=collectives,
        timeline=timeline,
        idle_causes=idle_causes(trace, devices, timeline.idle_us) if launched else {},
        steps=_steps(trace, launched),
        rank=trace.rank,
        device=_device(trace.devices, {e.device for e in kept if not e.is_copy}),
        notes=(
            *_left_out(trace, earlier, lost),
            *_late_start(trace, timeline.total_us),
            *_missing_detail(trace, kernels, bool(launched)),
            *activity.device_notes(devices),
        ),
    )
    return dated(report, trace.base_us + end_us)


def _without_launch(
    trace: Trace, launched: Sequence[GpuEvent]
) -> tuple[list[GpuEvent], list[GpuEvent]]:
    """The events that were launched before the profile began, and the other ones."""
    first_us = min(event.start_us for event in launched)
    # Launches are numbered in order, which tells even of another stream's backlog.
    first_id = min((n for n in trace.launches if isinstance(n, int)), default=0)
    earlier, lost = [], []
    for event in trace.gpu_events:
        if event.launch in trace.launches:
            continue
        numbered_before = isinstance(event.launch, int) and 0 < event.launch < first_id
        if numbered_before or event.start_us < first_us:
            earlier.append(event)
        else:
            lost.append(event)
    return earlier, lost


def _rows(
    trace: Trace, events: Sequence[GpuEvent], have_launches: bool
) -> tuple[tuple[Observation, ...], tuple[Collective, ...]]:
    if not (have_launches and _has_ops(trace)):
        return activity.split_collectives(activity.by_name(events))
    return (
        kernels_of(trace, [e for e in events if not is_collective(e.name)]),
        collectives_of(trace, [e for e in events if is_collective(e.name)]),
    )


def _has_ops(trace: Trace) -> bool:
    return any(thread.ops for thread in trace.threads.values())


def _steps(trace: Trace, launched: Sequence[GpuEvent]) -> int | None:
    """How many steps launched anything; the last `step()` opens one that does not."""
    times = sorted(trace.launches[event.launch].middle for event in launched)
    launches = {
        step.name: bisect_right(times, step.end) - bisect_left(times, step.start)
        for step in sorted(trace.steps, key=attrgetter("start"))
    }
    if sum(launches.values()) <= (1 - _MOST_OUTSIDE_STEPS) * len(times):
        return None
    *earlier, last = filter(None, launches.values())
    if last < _LEAST_OF_A_STEP * min(earlier, default=0):
        return None  # it may be a remnant, such as a final `loss.item()`
    return len(earlier) + 1


def _device(listed: Sequence[Device], used: set[int | str]) -> str | None:
    """The trace lists every GPU of the machine, and not only those that it used."""
    if any("AMD" in (device.name or "") for device in listed):
        # ROCm numbers the devices of events in another way than those of the list.
        return activity.one_device(activity.amd_device(d.name, d.units) for d in listed)
    chosen = [device for device in listed if device.id in used] or listed
    return activity.one_device(device.name for device in chosen)


def _left_out(
    trace: Trace, earlier: Sequence[GpuEvent], lost: Sequence[GpuEvent]
) -> Iterator[str]:
    whole_us = math.fsum(event.duration_us for event in trace.gpu_events)

    def amount(events: Sequence[GpuEvent]) -> str:
        total_us = math.fsum(event.duration_us for event in events)
        return (
            f"{counted(len(events), 'GPU event')} ({duration(total_us)}, "
            f"{percent(100 * total_us / (whole_us or 1))} of the trace's GPU time)"
        )

    if earlier:
        yield (
            f"Left out, as launched before the profile began: {amount(earlier)}. To "
            "avoid that, call torch.cuda.synchronize() before it starts."
        )
    if lost:
        yield (
            f"Left out of the kernels, as the profiler lost their launches in "
            f"mid-run: {amount(lost)}."
        )
    if trace.untimed:
        yield f"Left out for lack of a time: {counted(trace.untimed, 'GPU event')}."


def _late_start(trace: Trace, wall_us: float) -> Iterator[str]:
    first_us = min(event.start_us for event in trace.gpu_events)
    step_us = max(
        (s.start for s in trace.steps if s.start < first_us), default=first_us
    )
    if (late_us := first_us - step_us) > _MOST_BEFORE_THE_GPU * wall_us:
        yield (
            f"The wall time leaves out the {duration(late_us)} in which the first step "
            "had not yet reached the GPU, as when it waits for data. Later steps "
            "include such a wait, so profile several, and always as many."
        )


def _missing_detail(
    trace: Trace, kernels: Sequence[Observation], have_launches: bool
) -> Iterator[str]:
    if not (have_launches and _has_ops(trace)):
        yield (
            "The trace does not tell which ops launched its GPU kernels, so it has "
            f"times but no roofline. Profile with {_ACTIVITIES} and record_shapes=True."
        )
        return
    replayed_us = sum(k.timing.total_us for k in kernels if "GraphLaunch->" in k.op)
    share = replayed_us / (sum(kernel.timing.total_us for kernel in kernels) or 1)
    if share > 0.05:
        yield (
            f"{percent(100 * share)} of the kernel time is in graph replays, which "
            "record no ops, and so has no roofline. Profile once without graphs "
            "to get one."
        )
    if share < 1 and not any(kernel.arguments.tensors for kernel in kernels):
        yield (
            "The trace has no shapes, so it has times but no roofline. Profile with "
            "record_shapes=True."
        )
