"""An op's arguments: the part of a kernel's identity that is not its name."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import zip_longest
from typing import Any, NamedTuple

from msgspec import DecodeError, json

from rooflinedb.records.precisions import precision

Shape = tuple[int, ...]
# A list with an entry for each argument; or text that is no list, as a cut cell is.
Listed = Sequence[Any] | str | None

_SQUARE_BRACKETS = str.maketrans("()", "[]")
_NO_LITERAL = (
    DecodeError,
    ValueError,
    SyntaxError,
    TypeError,
    RecursionError,
    MemoryError,
)


class Argument(NamedTuple):
    """One argument. Whatever the input does not say is empty or None."""

    shape: Shape = ()  # empty for a scalar, and for a list of tensors
    tensors: tuple[Shape, ...] = ()  # its own shape, or each shape of a list
    dtype: str | None = None  # as the framework spells it, without spaces
    strides: Shape = ()
    value: Any = None  # of a scalar or a list of them: 1, 0.5, False, [2, 2]

    @property
    def precision(self) -> str | None:
        """Our name for its element type, such as `bf16`."""
        return precision(self.dtype) if self.dtype else None


class Arguments(NamedTuple):
    """All arguments of an op, each at its position.

    The fields hold the text that kernel ids hash and the database stores. It is
    parsed only when asked for, since most kernels are loaded just for their times.
    """

    input_dims: str | None = None
    input_types: str | None = None
    input_strides: str | None = None
    concrete_inputs: str | None = None

    @classmethod
    def of(
        cls,
        dims: Listed = None,
        types: Listed = None,
        strides: Listed = None,
        values: Listed = None,
    ) -> "Arguments":
        """From lists as PyTorch records them: `dims=[[4, 8], []]`."""
        return cls(*map(serialise, (dims, types, strides, values)))

    @property
    def all(self) -> tuple[Argument, ...]:
        """Every argument in order, scalars included."""
        return _arguments(self)

    def at(self, position: int) -> Argument:
        """The argument at a position; an empty one past the end."""
        return self.all[position] if position < len(self.all) else Argument()

    @property
    def tensors(self) -> tuple[Shape, ...]:
        """The shapes among the arguments, in order. Scalars have none."""
        return _shapes(self.input_dims)

    @property
    def precisions(self) -> tuple[str, ...]:
        """The precisions of the arguments that have one, in order."""
        return _precisions(self.input_types)


def serialise(value: Any) -> str | None:
    """Compact JSON, alike for lists and tuples. Kernel ids rest on this spelling."""
    if value is None or isinstance(value, str):
        return value or None
    text = json.encode(value).decode().replace(" ", "").translate(_SQUARE_BRACKETS)
    return None if text == "[]" else text


def parse(text: str) -> Any:
    """The value that JSON or a Python literal spells; else the text itself."""
    for read in (json.decode, ast.literal_eval):
        with suppress(*_NO_LITERAL):
            return read(text)
    return text


_parse_value = lru_cache(maxsize=1024)(parse)  # such as False, which is slow to parse


def _entries(text: str | None) -> list[Any]:
    listed = parse(text) if text and text.startswith("[") else None
    return listed if isinstance(listed, list) else []


def _shape(entry: Any) -> Shape:
    if isinstance(entry, list) and all(type(n) is int and n >= 0 for n in entry):
        return tuple(entry)
    return ()


def _shapes_in(entry: Any) -> Iterator[Shape]:
    if shape := _shape(entry):
        yield shape
    elif isinstance(entry, list):
        for item in entry:
            yield from _shapes_in(item)


@lru_cache(maxsize=65536)
def _shapes(input_dims: str | None) -> tuple[Shape, ...]:
    return tuple(_shapes_in(_entries(input_dims)))


@lru_cache(maxsize=4096)
def _precisions(input_types: str | None) -> tuple[str, ...]:
    names = (name for name in _entries(input_types) if isinstance(name, str))
    return tuple(filter(None, map(precision, names)))


@lru_cache(maxsize=16384)
def _arguments(arguments: Arguments) -> tuple[Argument, ...]:
    return tuple(
        Argument(
            shape=_shape(dims),
            tensors=tuple(_shapes_in(dims)),
            dtype=dtype if dtype and isinstance(dtype, str) else None,
            strides=_shape(strides),
            value=_value(value),
        )
        for dims, dtype, strides, value in zip_longest(*map(_entries, arguments))
    )


def _value(entry: Any) -> Any:
    """PyTorch records each concrete input as text, and a tensor's as empty text."""
    if not isinstance(entry, str):
        return entry
    return _parse_value(entry) if entry else None
