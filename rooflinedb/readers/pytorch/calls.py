"""Gives each GPU event to one call of an op, or to a collective."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter, itemgetter
from typing import NamedTuple

import msgspec

from rooflinedb.analysis.pooling import grouped, pool, pool_collectives
from rooflinedb.readers.profilers.activity import GpuEvent, kernel_name
from rooflinedb.readers.pytorch.events import Id
from rooflinedb.readers.pytorch.inputs import Inputs, arguments_of
from rooflinedb.readers.pytorch.messages import Message
from rooflinedb.readers.pytorch.owners import note_launch, owner
from rooflinedb.readers.pytorch.spans import Span, enclosing
from rooflinedb.readers.pytorch.trace import Launch, Op, Thread, Trace
from rooflinedb.records import Arguments, CallSite, Collective, Observation, Timing
from rooflinedb.text import clean

Modules = tuple[str, ...]
_BACKWARD = "autograd::engine::evaluate_function"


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
    forward_modules = _forward_modules(trace)
    for thread, launched in _by_thread(trace, events):
        times = [one.launch.middle for one in launched]
        stacks = list(enclosing(thread.ops, times))
        sites = _sites(thread, times, stacks, forward_modules)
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


def _sites(
    thread: Thread,
    times: Sequence[float],
    stacks: Sequence[Sequence[Op]],
    forward_modules: dict[Id, Modules],
) -> Iterator[tuple[Modules, str]]:
    """The modules and the phase at each of the times."""
    for ops, frames, optimizer in zip(
        stacks,
        enclosing(thread.modules, times),
        enclosing(thread.optimizer, times),
        strict=True,
    ):
        modules = _names(frames)
        links = [
            thread.backward_links[op.start]
            for op in ops
            if op.start in thread.backward_links
        ]
        if links or any(op.name.startswith(_BACKWARD) for op in ops):
            # Backward ops run outside any module, and count for their forward op's.
            if links and not modules:
                modules = forward_modules.get(links[-1], ())
            yield modules, "backward"
        else:
            yield modules, "optimizer" if optimizer else "forward"


def _forward_modules(trace: Trace) -> dict[Id, Modules]:
    """The modules around each forward op that a backward op is linked to."""
    modules = {}
    for thread in trace.threads.values():
        links = sorted(thread.forward_links.items(), key=itemgetter(1))
        stacks = enclosing(thread.modules, (time for _, time in links))
        for (link, _), frames in zip(links, stacks, strict=True):
            modules[link] = _names(frames)
    return modules


def _names(spans: Sequence[Span]) -> Modules:
    return tuple([span.name for span in spans])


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
