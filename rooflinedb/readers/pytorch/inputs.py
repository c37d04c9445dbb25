"""An op's inputs. Few ops launch anything, so they are parsed as late as can be."""

from functools import lru_cache

import msgspec

from rooflinedb.readers.pytorch.events import ABSENT, NO_ARGS, Event
from rooflinedb.records import Arguments

# The JSON of the dims, types, strides and concrete inputs.
Inputs = tuple[bytes, bytes, bytes, bytes]


def inputs_of(event: Event) -> Inputs:
    """Copies, which do not keep the text of the trace alive."""
    args = event.args or NO_ARGS
    dims = args.early_dims if args.dims is ABSENT else args.dims
    return bytes(dims), bytes(args.types), bytes(args.strides), bytes(args.values)


@lru_cache(maxsize=16384)
def arguments_of(inputs: Inputs | None) -> Arguments:
    """With the spelling that the cells of a TraceLens report give, too."""
    return Arguments.of(*map(_listed, inputs or ()))


def _listed(json: bytes) -> list[object] | None:
    try:
        value = msgspec.json.decode(json.decode(errors="replace"))
    except msgspec.ValidationError:  # a number that no float can hold
        return None
    return value if isinstance(value, list) else None
