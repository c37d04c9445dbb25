"""What every op model starts from: a call's tensors, their sizes and their types.

A model raises one of `UNFIT` when the arguments do not settle the work.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Any, NamedTuple

from rooflinedb.records import Argument, Gemm, Shape
from rooflinedb.records.precisions import precision

UNFIT = (ValueError, TypeError, LookupError, ArithmeticError)
INDEX_BYTES = 8  # PyTorch's indices are 64 bits wide

_WIDTHS = {
    **dict.fromkeys(("fp64", "int64"), 8),
    **dict.fromkeys(("fp32", "tf32", "int32"), 4),
    **dict.fromkeys(("fp16", "bf16", "int16"), 2),
    # PyTorch packs two FP4 values into one element.
    **dict.fromkeys(("fp8", "fp4", "int8", "bool"), 1),
}


class Cost(NamedTuple):
    """The FLOPs of one call, and the least bytes that it must move."""

    flops: float
    bytes: float
    compute_spec: str | None = None
    gemm: Gemm | None = None


class Call(NamedTuple):
    """The arguments of one call, as a model sees them."""

    arguments: tuple[Argument, ...]
    in_place: bool = False

    def at(self, position: int) -> Argument:
        """The argument at a position; an empty one past the end."""
        return self.arguments[position] if position < len(self.arguments) else _ABSENT

    def named(self, signature: str) -> Mapping[str, Argument]:
        """The arguments under the words of a signature. Other names are absent."""
        return defaultdict(
            Argument, zip(signature.split(), self.arguments, strict=False)
        )


_ABSENT = Argument()


@lru_cache(maxsize=256)
def element_bytes(dtype: str | None) -> int | None:
    """The width of an element type; None for a scalar or an unknown type."""
    if not dtype:
        return None
    if opaque := re.fullmatch(r"OpaqueType<(\d+)u?>", dtype):
        return int(opaque[1])
    if parts := re.search(r"complex<(.+)>", dtype):
        return 2 * _WIDTHS.get(precision(parts[1]) or "", 0) or None
    return _WIDTHS.get(precision(dtype) or "")


def width(tensor: Argument) -> int:
    """The bytes in one of a tensor's elements."""
    found = element_bytes(tensor.dtype)
    if found is None:
        raise ValueError("the element type is unknown")
    return found


def is_tensor(argument: Argument) -> bool:
    """Whether it is a tensor or a list of them, and no scalar or None."""
    return bool(
        argument.tensors
        or argument.dtype == "TensorList"
        or element_bytes(argument.dtype)
    )


def is_float(tensor: Argument) -> bool:
    """Whether arithmetic on it counts as FLOPs."""
    return not (tensor.precision or "").startswith(("int", "bool"))


def elements(tensor: Argument) -> int:
    """How many elements a tensor has, or all tensors of a list."""
    return sum(map(math.prod, tensor.tensors)) if tensor.tensors else 1


def size(tensor: Argument) -> int:
    """The bytes that writing a tensor like this one takes."""
    return elements(tensor) * width(tensor)


def stored_size(tensor: Argument) -> int:
    """The bytes that reading it takes. An expanded axis has stride 0, and is free."""
    if not tensor.shape or len(tensor.strides) != len(tensor.shape):
        return size(tensor)
    axes = zip(tensor.shape, tensor.strides, strict=True)
    return math.prod(n if stride else min(n, 1) for n, stride in axes) * width(tensor)


def read(arguments: Iterable[Argument]) -> int:
    """The bytes that reading each tensor among the arguments once takes."""
    return sum(stored_size(argument) for argument in arguments if is_tensor(argument))


def broadcast(shapes: Iterable[Shape]) -> Shape:
    """The shape that the operands of a pointwise op are stretched to."""
    result = []
    for sizes in zip_longest(*(shape[::-1] for shape in shapes), fillvalue=1):
        (length,) = set(sizes) - {1} or {1}
        result.append(length)
    return tuple(reversed(result))


def per_axis(argument: Argument, axes: int, default: int | None = None) -> list[int]:
    """A stride, padding or the like for each axis. One value stands for all."""
    value: Any = argument.value if argument.dtype else default
    values = value if isinstance(value, list) else [value]
    if len(values) not in (1, axes) or any(type(n) is not int for n in values):
        raise ValueError("the value was not recorded")
    return values * (axes // len(values))


def windows(
    lengths: Sequence[int],
    kernel: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
) -> int:
    """How many places a sliding window takes, over all axes."""
    axes = zip(lengths, kernel, stride, padding, dilation, strict=True)
    return math.prod(
        max((n + 2 * pad - gap * (k - 1) - 1) // step + 1, 0)
        for n, k, step, pad, gap in axes
    )


def on_vector_unit(tensor: Argument, operations: float, moved: float) -> Cost:
    """The cost of arithmetic in a tensor's type. Integer operations are no FLOPs."""
    spec = tensor.precision and f"vector_{tensor.precision}"
    return Cost(operations if is_float(tensor) else 0, moved, spec)


def on_matrix_unit(
    tensor: Argument, flops: float, moved: float, gemm: Gemm | None = None
) -> Cost:
    """The cost of matrix arithmetic in a tensor's type."""
    return Cost(flops, moved, tensor.precision and f"matrix_{tensor.precision}", gemm)
