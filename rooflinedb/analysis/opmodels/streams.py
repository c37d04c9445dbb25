"""Models of the ops that stream through their tensors, with few FLOPs per byte.

docs/models.md gives the formulas.
"""

import math
from collections.abc import Sequence

from rooflinedb.analysis.opmodels.tensors import (
    INDEX_BYTES,
    Call,
    Cost,
    broadcast,
    elements,
    is_float,
    is_tensor,
    on_vector_unit,
    per_axis,
    read,
    size,
    width,
    windows,
)
from rooflinedb.records import Argument


def pointwise(call: Call, operands: int, out_width: int | None = None) -> Cost:
    """One operation for each element of the broadcast operands.

    Arguments past the operands are options, or the tensor that `out=` names.
    """
    tensors = [
        argument for argument in call.arguments[:operands] if is_tensor(argument)
    ]
    outputs = math.prod(broadcast(tensor.shape for tensor in tensors))
    result = call.at(0) if call.in_place else max(tensors, key=_promotion_rank)
    moved = read(tensors) + outputs * (out_width or width(result))
    return on_vector_unit(result, outputs, moved)


def _promotion_rank(tensor: Argument) -> tuple[bool, bool, int]:
    """Tensors with axes decide a result's type before scalars, floats before ints."""
    return bool(tensor.shape), is_float(tensor), width(tensor)


def stream(
    call: Call,
    reads: Sequence[int] = (),
    writes: Sequence[int] = (),
    flops: float = 0,
    extra_bytes: int = 0,
) -> Cost:
    """Reads some arguments, and writes a tensor like each of some others.

    `flops` and `extra_bytes`, which is for a mask or indices that it also writes,
    are per element of the largest tensor.
    """
    written = [call.at(position) for position in writes]
    touched = [call.at(position) for position in reads] + written
    largest = max((tensor for tensor in touched if tensor.tensors), key=elements)
    # A list that has no shapes here is empty, since the largest has them.
    known = [tensor for tensor in touched[: len(reads)] if tensor.tensors]
    moved = read(known) + sum(size(tensor) for tensor in written if tensor.tensors)
    count = elements(largest)
    return on_vector_unit(largest, flops * count, moved + extra_bytes * count)


def norm_backward(call: Call) -> Cost:
    """Writes the input's gradient, unless a mask asks only for others."""
    is_skipped = any(
        isinstance(argument.value, list) and argument.value[0] is False
        for argument in call.arguments
        if argument.value
    )
    return stream(call, reads=(0, 1), writes=() if is_skipped else (1,), flops=8)


def softmax(call: Call) -> Cost:
    """Reads its tensor and writes it, in FP32 if `half_to_float` is set."""
    scores = call.at(0)
    out_width = 4 if call.at(2).value is True else width(scores)
    moved = read([scores]) + elements(scores) * out_width
    return on_vector_unit(scores, 5 * elements(scores), moved)


def reduction(call: Call, dim: int = 1) -> Cost:
    """Reads a tensor and writes what is left of it. `dim` is that argument's place."""
    tensor, axes = call.at(0), call.at(dim).value
    axes = [axes] if type(axes) is int else axes
    outputs = 1
    if tensor.shape and axes and isinstance(axes, list):
        outputs = elements(tensor) // math.prod(tensor.shape[axis] for axis in axes)
    moved = read([tensor]) + outputs * width(tensor)
    return on_vector_unit(tensor, elements(tensor), moved)


def extreme(call: Call) -> Cost:
    """`max` and `min` are pointwise with two tensors, and reductions with one."""
    return pointwise(call, 2) if call.at(1).shape else reduction(call)


def pool(call: Call, axes: int, with_indices: bool = False) -> Cost:
    """A sliding window over the last axes. Only maximum pooling has a dilation."""
    image = call.at(0)
    kernel = per_axis(call.at(1), axes)
    stride = per_axis(call.at(2), axes) if call.at(2).value else kernel
    dilation = per_axis(call.at(4), axes) if with_indices else [1] * axes
    padding = per_axis(call.at(3), axes)
    places = windows(image.shape[-axes:], kernel, stride, padding, dilation)
    outputs = math.prod(image.shape[:-axes]) * places
    moved = read([image]) + outputs * (width(image) + INDEX_BYTES * with_indices)
    return on_vector_unit(image, outputs * math.prod(kernel), moved)


def resize(call: Call, sizes: int = 1) -> Cost:
    """Reads a tensor and writes it with other last axes, as the argument `sizes` says.

    Without them, the next argument holds factors.
    """
    image, lengths = call.at(0), call.at(sizes).value
    if not lengths:
        factors = call.arguments[-1].value
        old = image.shape[-len(factors) :]
        lengths = [int(n * factor) for n, factor in zip(old, factors, strict=True)]
    outputs = math.prod(image.shape[: -len(lengths)]) * math.prod(lengths)
    return on_vector_unit(image, 0, read([image]) + outputs * width(image))


def pad(call: Call) -> Cost:
    """Pairs of margins, from the last axis backwards."""
    image, margins = call.at(0), call.at(1).value
    lengths = list(reversed(image.shape))
    for place, margin in enumerate(margins):
        lengths[place // 2] += margin
    return on_vector_unit(image, 0, read([image]) + math.prod(lengths) * width(image))


def fourier(call: Call) -> Cost:
    """The usual 5 log2(n) FLOPs for each complex element, and half for a real one."""
    signal = call.at(0)
    length = math.prod(signal.shape[axis] for axis in call.at(1).value)
    per_element = (2.5 if signal.precision else 5) * math.log2(length)
    return on_vector_unit(signal, per_element * elements(signal), 2 * size(signal))


def generated(call: Call, loops: int) -> Cost:
    """A kernel that torch.compile wrote, whose last scalars count its iterations.

    Each tensor is read or written once, but no further than the loops reach. The
    arguments do not tell the arithmetic, so one FLOP stands for each iteration.
    """
    tensors, reach = _loops_of(call, loops)
    moved = sum(min(elements(tensor), reach) * width(tensor) for tensor in tensors)
    # Results are passed last, unless they overwrite an input, which then comes first.
    # Integers in that place are the indices of a scatter into the small last tensor.
    first, last = tensors[0], tensors[-1]
    if loops == 1 and is_float(first) and elements(first) == reach > elements(last):
        moved += size(first)
    return on_vector_unit(max(tensors, key=size), reach, moved)


def is_out_of_place(call: Call) -> bool:
    """Whether a generated pointwise kernel passes once over each tensor, no more."""
    tensors, reach = _loops_of(call, 1)
    sizes = [*map(elements, tensors)]
    return sizes[0] != reach == sizes[-1] and max(sizes) < 1.01 * reach


def _loops_of(call: Call, loops: int) -> tuple[list[Argument], int]:
    """A generated kernel's tensors, and its number of iterations."""
    tensors = [argument for argument in call.arguments if argument.shape]
    counts = [a.value for a in call.arguments[-2:] if type(a.value) is int]
    if len(counts) < loops:
        raise ValueError("the loop counts were not recorded")
    # A pointwise kernel has a second loop when it is tiled.
    tiled = math.prod(counts) in map(elements, tensors)
    return tensors, math.prod(counts) if loops == 2 or tiled else counts[-1]
