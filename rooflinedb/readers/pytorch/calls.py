"""Gives each GPU event to one call of an op, or to a collective."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import msgspec

from rooflinedb.analysis.pooling import grouped, pool, pool_collectives
from rooflinedb.readers.profilers.activity import GpuEvent, kernel_name
from rooflinedb.readers.pytorch.inputs import Inputs, arguments_of
from rooflinedb.readers.pytorch.messages import Message
from rooflinedb.readers.pytorch.owners import note_launch, owner
from rooflinedb.readers.pytorch.sites import Modules, Sites
from rooflinedb.readers.pytorch.spans import enclosing
from rooflinedb.readers.pytorch.trace import Launch, Op, Thread, Trace
from rooflinedb.records import Arguments, CallSite, Collective, Observation, Timing
from rooflinedb.text import clean


class _Launched(NamedTuple):
    """A launch with the GPU events that it started."""

    launch: Launch
    events: list[GpuEvent]


class _Call(msgspec.Struct, gc=False):
    """One call of a kernel, which gathers the time of its GPU events."""

    site: tuple[Modules, str]
    total_us: float = 0


class _Kernel:
    """The calls of one op with the same inputs."""

    def __init__(self) -> None:
        self.calls: dict[int, _Call] = {}  # by the id of the op's call, or the event's
        self.gpu_kernels: set[str] = set()


def kernels_of(trace: Trace, events: Sequence[GpuEvent]) -> tuple[Observation, ...]:
    """The ops that launched these events, each with its calls pooled."""
    kernels: dict[tuple[str, Arguments], _Kernel] = defaultdict(_Kernel)
    model = Sites(trace)
    for thread, launched in _by_thread(trace, events):
        times = [one.launch.middle for one in launched]
        stacks = list(enclosing(thread.ops, times))
        sites = model.at(thread, times, stacks)
        for (launch, _), ops in zip(launched, stacks, strict=True):
            if not _is_replay(launch):
                note_launch(ops)
        for (launch, started), ops, site in zip(launched, stacks, sites, strict=True):
            op = None if _is_replay(launch) else owner(ops)
            for event in started:
                name, inputs = (
                    (op.name, op.inputs) if op else _unowned(event, launch, ops)
                )
                kernel = kernels[name, arguments_of(inputs)]
                kernel.gpu_kernels.add(event.name)
                call = kernel.calls.setdefault(id(op or event), _Call(site))
                call.total_us += event.duration_us
    return pool(_observation(*key, kernel) for key, kernel in kernels.items())


def collectives_of(trace: Trace, events: Sequence[GpuEvent]) -> tuple[Collective, ...]:
    """The collectives that these NCCL or RCCL kernels carried out."""
    found = []
    for thread, launched in _by_thread(trace, events):
        times = [one.launch.middle for one in launched]
        stacks = enclosing(thread.communications, times)
        for (_, started), around in zip(launched, stacks, strict=True):
            for event in started:
                message = trace.messages.get(event.launch) or (
                    around[0].message if around else Message(kernel_name(event.name))
                )
                found.append(Collective(*message, 1, event.duration_us))
    return pool_collectives(found)


def _by_thread(
    trace: Trace, events: Sequence[GpuEvent]
) -> Iterator[tuple[Thread, list[_Launched]]]:
    """Each thread with its launches, in the order of their time."""
    launched = [
        _Launched(trace.launches[launch], started)
        for launch, started in grouped(events, attrgetter("launch")).items()
    ]
    launched.sort(key=attrgetter("launch.middle"))
    for key, of_thread in grouped(launched, attrgetter("launch.thread")).items():
        yield trace.threads[key], of_thread


def _is_replay(launch: Launch) -> bool:
    return "GraphLaunch" in launch.name


def _unowned(
    event: GpuEvent, launch: Launch, ops: Sequence[Op]
) -> tuple[str, Inputs | None]:
    """The name and inputs under which TraceLens lists a GPU kernel without an op."""
    if ops and not _is_replay(launch):
        caller, inputs = ops[-1].name, ops[-1].inputs
    else:
        caller, inputs = launch.name, None
    return f"{caller}->{event.name} (Synthetic Op)", inputs


def _observation(name: str, arguments: Arguments, kernel: _Kernel) -> Observation:
    calls = kernel.calls.values()
    sites = (
        CallSite(
            tuple(map(clean, modules)),
            phase,
            len(alike),
            math.fsum(call.total_us for call in alike),
        )
        for (modules, phase), alike in grouped(calls, attrgetter("site")).items()
    )
    return Observation(
        op=clean(name) or "unnamed",
        arguments=arguments,
        timing=Timing.of([call.total_us for call in calls]),
        gpu_kernels=tuple(sorted(set(map(kernel_name, kernel.gpu_kernels)))),
        sites=tuple(sorted(sites)),
    )
