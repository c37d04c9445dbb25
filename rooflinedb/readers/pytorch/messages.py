"""What a collective sent, from whichever event of the trace says so."""

import math
from typing import Any, NamedTuple

import msgspec

from rooflinedb.readers.pytorch.events import Event
from rooflinedb.records import Arguments
from rooflinedb.records.precisions import precision
from rooflinedb.text import clean

_BYTES = {"bool": 1, "int8": 1, "fp8": 1, "int16": 2, "fp16": 2, "bf16": 2}
_BYTES |= {"int32": 4, "fp32": 4, "int64": 8, "fp64": 8}


class Message(NamedTuple):
    """Which collective it was, and the type and size of its input."""

    name: str
    dtype: str | None = None
    bytes: float | None = None


def message_in(event: Event) -> Message | None:
    """Recent releases state it; earlier ones give the inputs of `nccl:NAME`."""
    args = msgspec.json.decode(event.args, type=dict[str, Any] | None) or {}
    if name := args.get("Collective name"):
        return _message(str(name), args.get("dtype"), args.get("In msg nelems"))
    if event.name and event.name.startswith("nccl:"):
        first = Arguments.of(args.get("Input Dims"), args.get("Input type")).at(0)
        elements = math.prod(first.shape) if first.shape else None
        return _message(event.name.removeprefix("nccl:"), first.dtype, elements)
    return None


def _message(name: str, dtype: object, elements: object) -> Message:
    if not isinstance(dtype, str):
        return Message(clean(name))
    width = _BYTES.get(precision(dtype) or "")
    size = float(elements * width) if width and isinstance(elements, int) else None
    return Message(clean(name), clean(dtype), size)
