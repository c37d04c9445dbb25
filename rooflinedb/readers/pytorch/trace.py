"""The parts of a trace that we use, collected while its events stream past."""

import re
import sys
from collections.abc import Callable
from pathlib import Path

from rooflinedb.errors import InputError
from rooflinedb.readers.profilers.activity import GpuEvent, is_collective
from rooflinedb.readers.pytorch.events import NO_ARGS, Device, Event, Id, pieces
from rooflinedb.readers.pytorch.inputs import Inputs, inputs_of
from rooflinedb.readers.pytorch.messages import Message, message_in
from rooflinedb.readers.pytorch.spans import Span

_MODULE = "nn.Module: "
_LOADING = "enumerate(DataLoader)#"
_INSTANCE_NUMBER = re.compile(r"_\d+$")
# Before PyTorch 1.13 these were ops, and later user annotations.
_ANNOTATIONS = ("ProfilerStep#", "Optimizer.", "nccl:", _LOADING)
_MAY_BLOCK = re.compile(r"Synchronize|Memcpy|Free(_v\d+)?$")


class Op(Span, gc=False):
    """One call of an op on the host."""

    inputs: Inputs
    launches: bool = False  # itself, and not only through the ops that it calls
    calls_known_op: bool = False  # one that launches something; see owners.py


class Launch(Span, gc=False):
    """A call into CUDA or HIP, which may have started GPU events."""

    thread: tuple[str, str]


class Communication(Span, gc=False):
    """The host's side of a collective."""

    message: Message


class Thread:
    """What one thread of the host did."""

    def __init__(self, key: tuple[str, str]) -> None:
        self.key = key
        self.ops: list[Op] = []
        self.modules: list[Span] = []
        self.optimizer: list[Span] = []
        self.loading: list[Span] = []  # its waits for a DataLoader's next batch
        self.communications: list[Communication] = []
        # When a forward op, and the backward op that shares its id, began.
        self.forward_links: dict[Id, float] = {}
        self.backward_links: dict[float, Id] = {}


class Trace:
    """Reads a trace, and keeps a small record of each event that matters."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.devices: list[Device] = []
        self.rank: int | None = None
        self.base_us = 0.0  # timestamps count from here, since the epoch
        self.threads: dict[tuple[str, str], Thread] = {}
        self.steps: list[Span] = []
        self.launches: dict[Id, Launch] = {}
        self.waits: list[Launch] = []  # the calls that may have waited for the GPU
        self.gpu_events: list[GpuEvent] = []
        self.messages: dict[Id, Message] = {}  # by launch, where a kernel states it
        self.untimed = 0  # GPU events
        self._inputs: dict[Inputs, Inputs] = {}
        self._threads: dict[tuple[Id, Id], Thread] = {}
        self._read()

    def _read(self) -> None:
        # The names with a capital are those of PyTorch 1.8 to 1.12.
        categories: dict[Callable[[Event], None], tuple[str, ...]] = {
            self._add_op: ("cpu_op", "Operator", "operator"),
            self._add_annotation: ("user_annotation",),
            self._add_frame: ("python_function",),
            self._add_launch: ("cuda_runtime", "cuda_driver", "Runtime", "runtime"),
            self._add_kernel: ("kernel", "gpu_memset", "Kernel", "Memset"),
            self._add_copy: ("gpu_memcpy", "Memcpy"),
            self._add_link: ("fwdbwd", "forward_backward"),
        }
        adders: dict[str | None, Callable[[Event], None]] = {
            name: add for add, names in categories.items() for name in names
        }
        for piece in pieces(self.path):
            self.devices = piece.devices or self.devices
            self.base_us += (piece.base_ns or 0) / 1e3
            if piece.distributed:
                self.rank = piece.distributed.rank
            for event in piece.events:
                if event.cat in adders:
                    adders[event.cat](event)

    def _thread(self, event: Event) -> Thread:
        ids = event.pid, event.tid
        if ids not in self._threads:
            # One trace may write the same id as a number and as text.
            key = str(event.pid), str(event.tid)
            self._threads[ids] = self.threads.setdefault(key, Thread(key))
        return self._threads[ids]

    def _add_op(self, event: Event) -> None:
        name, start, end = _extent(event)
        if name.startswith(_ANNOTATIONS):
            self._add_annotation(event)
            return
        inputs = inputs_of(event)
        # Most calls repeat the arguments of an earlier one, and share its copy.
        inputs = self._inputs.setdefault(inputs, inputs)
        self._thread(event).ops.append(Op(name, start, end, inputs))
        if name == "record_param_comms":
            self._add_communication(event)

    def _add_annotation(self, event: Event) -> None:
        span = Span(*_extent(event))
        if span.name.startswith("ProfilerStep#"):
            self.steps.append(span)
        elif span.name.startswith("Optimizer."):
            self._thread(event).optimizer.append(span)
        elif span.name.startswith(_LOADING):
            self._thread(event).loading.append(span)
        elif span.name.startswith("nccl:"):
            self._add_communication(event)

    def _add_communication(self, event: Event) -> None:
        if message := message_in(event):
            communication = Communication(*_extent(event), message)
            self._thread(event).communications.append(communication)

    def _add_frame(self, event: Event) -> None:
        if event.name and event.name.startswith(_MODULE):
            frame, start, end = _extent(event)
            name = _INSTANCE_NUMBER.sub("", frame.removeprefix(_MODULE))
            self._thread(event).modules.append(Span(sys.intern(name), start, end))

    def _add_link(self, event: Event) -> None:
        if event.ph == "s":
            self._thread(event).forward_links[event.id] = event.ts or 0
        else:
            self._thread(event).backward_links[event.ts or 0] = event.id

    def _add_launch(self, event: Event) -> None:
        launch = Launch(*_extent(event), self._thread(event).key)
        if _MAY_BLOCK.search(launch.name):
            self.waits.append(launch)
        args = event.args or NO_ARGS
        if args.correlation is None:
            return
        first = self.launches.setdefault(args.correlation, launch)
        if first.thread[0] != launch.thread[0]:
            raise InputError(
                f"{self.path} merges the traces of several processes, whose launches "
                "cannot be told apart. Give the trace of each, and add --ranks."
            )

    def _add_copy(self, event: Event) -> None:
        self._add_kernel(event, is_copy=True)

    def _add_kernel(self, event: Event, is_copy: bool = False) -> None:
        start, duration = event.ts, event.dur
        if start is None or duration is None or not _is_plausible(start, duration):
            self.untimed += 1
            return
        args = event.args or NO_ARGS
        name = sys.intern(event.name or "")
        device = args.device if isinstance(args.device, int | str) else event.pid
        self.gpu_events.append(
            GpuEvent(name, start, duration, device or 0, is_copy, args.correlation)
        )
        if is_collective(name) and (message := message_in(event)):
            self.messages[args.correlation] = message


def _extent(event: Event) -> tuple[str, float, float]:
    start = event.ts or 0
    return sys.intern(event.name or ""), start, start + (event.dur or 0)


def _is_plausible(start_us: float, duration_us: float) -> bool:
    return abs(start_us) < 1e19 and 0 <= duration_us < 1e15
