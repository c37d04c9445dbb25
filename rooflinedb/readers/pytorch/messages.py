"""What a collective sent, from whichever event of the trace says so."""

import math
from typing import NamedTuple

from rooflinedb.analysis.opmodels.tensors import element_bytes
from rooflinedb.readers.pytorch.events import NO_ARGS, Event
from rooflinedb.readers.pytorch.inputs import arguments_of, inputs_of
from rooflinedb.text import clean

# How recent releases, and so the reports of TraceLens, spell what earlier ones record.
_NAMES = {"all_reduce": "allreduce", "_all_gather_base": "_allgather_base"}
_TYPES = {"fp64": "Double", "fp32": "Float", "fp16": "Half", "bf16": "BFloat16"}
_TYPES |= {"int64": "Long", "int32": "Int", "int16": "Short", "int8": "Char"}
_TYPES |= {"bool": "Bool"}


class Message(NamedTuple):
    """Which collective it was, and the type and size of its input."""

    name: str
    dtype: str | None = None
    bytes: float | None = None


def message_in(event: Event) -> Message | None:
    """Recent releases state it; earlier ones give the inputs of `nccl:NAME`."""
    args = event.args or NO_ARGS
    if args.collective:
        return _message(str(args.collective), args.dtype, args.elements)
    if event.name and event.name.startswith("nccl:"):
        first = arguments_of(inputs_of(event)).at(0)
        elements = math.prod(first.shape) if first.shape else None
        name = event.name.removeprefix("nccl:")
        dtype = _TYPES.get(first.precision or "", first.dtype)
        if first.dtype == "unsignedchar":
            dtype = "Byte"
        return _message(_NAMES.get(name, name), dtype, elements)
    return None


def _message(name: str, dtype: object, elements: object) -> Message:
    if not isinstance(dtype, str):
        return Message(clean(name))
    width = element_bytes(dtype)
    size = float(elements * width) if width and isinstance(elements, int) else None
    return Message(clean(name), clean(dtype), size)
