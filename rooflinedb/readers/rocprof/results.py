"""The JSON file of rocprofv3."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct, field

from rooflinedb.readers.profilers.activity import GpuEvent, amd_device, one_device
from rooflinedb.readers.profilers.streams import GIB, blocks
from rooflinedb.readers.rocprof.dispatches import report_of_dispatches
from rooflinedb.readers.source import reading
from rooflinedb.records import Report

MAX_BYTES = 2 * GIB  # it is decoded as a whole
_GPU = 2  # a type of agent


class _Handle(Struct, frozen=True):
    handle: int = 0


class _Agent(Struct):
    id: _Handle = _Handle()
    type: int | str = _GPU
    product_name: str | None = None
    cu_count: int | None = None


class _Symbol(Struct):
    kernel_id: int = 0
    formatted_kernel_name: str = ""
    kernel_name: str = ""


class _Target(Struct):
    kernel_id: int
    dispatch_id: int = 0
    agent_id: _Handle = _Handle()


class _Timed(Struct):
    start_timestamp: int
    end_timestamp: int

    def event(self, name: str, agent: _Handle, is_copy: bool = False) -> GpuEvent:
        duration_us = (self.end_timestamp - self.start_timestamp) / 1e3
        start_us = self.start_timestamp / 1e3
        return GpuEvent(name, start_us, duration_us, agent.handle, is_copy)


class _Dispatch(_Timed):
    dispatch_info: _Target


class _Copy(_Timed):
    src_agent_id: _Handle = _Handle()
    dst_agent_id: _Handle = _Handle()


class _Records(Struct):
    kernel_dispatch: list[_Dispatch] = []
    memory_copy: list[_Copy] = []


class _Process(Struct):
    agents: list[_Agent] = []
    kernel_symbols: list[_Symbol] = []
    buffer_records: _Records = field(default_factory=_Records)


class _Results(Struct):
    processes: list[_Process] | _Process = field(name="rocprofiler-sdk-tool")


def read_results(path: Path) -> Report:
    """The dispatches and copies of every process in the file."""
    text = bytearray()
    for block in blocks(path, MAX_BYTES):
        text += block if text else block.removeprefix(b"\xef\xbb\xbf")
    with reading(path, msgspec.DecodeError, ValueError, RecursionError):
        found = msgspec.json.decode(text, type=_Results).processes
    del text
    processes = found if isinstance(found, list) else [found]
    events = [event for process in processes for event in _events(process)]
    used = {event.device for event in events}
    device = one_device(
        amd_device(agent.product_name, agent.cu_count)
        for process in processes
        for agent in process.agents
        if agent.id.handle in used and agent.type == _GPU
    )
    ids = (
        dispatch.dispatch_info.dispatch_id
        for process in processes
        for dispatch in process.buffer_records.kernel_dispatch
    )
    return report_of_dispatches(path, events, device, filter(None, ids))


def _events(process: _Process) -> Iterator[GpuEvent]:
    records = process.buffer_records
    names = {
        symbol.kernel_id: symbol.formatted_kernel_name or symbol.kernel_name
        for symbol in process.kernel_symbols
    }
    for dispatch in records.kernel_dispatch:
        target = dispatch.dispatch_info
        name = names.get(target.kernel_id) or f"kernel {target.kernel_id}"
        yield dispatch.event(name, target.agent_id)
    gpus = {dispatch.dispatch_info.agent_id for dispatch in records.kernel_dispatch}
    for copy in records.memory_copy if gpus else ():
        agent = copy.dst_agent_id if copy.dst_agent_id in gpus else copy.src_agent_id
        yield copy.event("copy", agent, is_copy=True)
