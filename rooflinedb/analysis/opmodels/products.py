"""Models of the ops that multiply matrices. docs/models.md gives the formulas."""

import math
from collections.abc import Mapping
from itertools import permutations

from rooflinedb.analysis.opmodels.tensors import (
    Call,
    Cost,
    elements,
    is_tensor,
    on_matrix_unit,
    on_vector_unit,
    per_axis,
    read,
    size,
    width,
    windows,
)
from rooflinedb.records import Argument, Gemm, Shape

# The widths of PyTorch's `ScalarType` numbers for half, float and bfloat16.
_OUTPUT_WIDTHS = {5: 2, 6: 4, 15: 2}


def matmul(call: Call, signature: str, axes: int = 2, least_width: int = 2) -> Cost:
    """`a` times `b`, plus `beta` times a `bias`. Three axes make it a batch."""
    given = call.named(signature)
    a, b = given["a"], given["b"]
    *batch, m, k = a.shape
    *other_batch, rows, n = b.shape
    if (batch, k) != (other_batch, rows) or len(a.shape) != axes:
        raise ValueError("the matrices do not fit")
    return _product(given, Gemm(math.prod(batch), m, n, k), least_width)


def linear(call: Call, signature: str) -> Cost:
    """`a` times the transpose of the weights `b`, as vendors' ops take them."""
    given = call.named(signature)
    *rows, k = given["a"].shape
    n, columns = given["b"].shape
    if k != columns:
        raise ValueError("the weights are packed or shuffled")
    return _product(given, Gemm(1, math.prod(rows), n, k))


def _product(given: Mapping[str, Argument], gemm: Gemm, least_width: int = 2) -> Cost:
    a, bias = given["a"], Argument() if given["beta"].value == 0 else given["bias"]
    if a.precision == "fp4":
        gemm = gemm._replace(k=2 * gemm.k)
    outputs = gemm.batch * gemm.m * gemm.n
    flops = outputs * (2 * gemm.k + is_tensor(bias))
    # Products of 8-bit and 4-bit numbers are written in 16 bits at least.
    out_width = _OUTPUT_WIDTHS.get(given["dtype"].value, max(width(a), least_width))
    moved = read([a, given["b"], bias]) + outputs * out_width
    return on_matrix_unit(a, flops, moved, gemm)


def grouped_matmul(call: Call, offsets: int) -> Cost:
    """Rows of `a` times the matrix of their group, or the gradient of that."""
    a, b = call.at(0), call.at(1)
    *batch, m, k = a.shape
    *groups, rows, n = b.shape
    if k != rows or (batch and not groups):
        raise ValueError("the matrices do not fit")
    m *= math.prod(batch)
    # No more groups are read than there are rows.
    weights = min(math.prod(groups), m) * k * n * width(b)
    # Of two plain matrices, the groups divide K, and each has a result of its own.
    results = 1 if groups else call.at(offsets).shape[0]
    moved = read([a]) + weights + results * m * n * max(width(a), 2)
    return on_matrix_unit(a, 2 * m * n * k, moved)


def matrix_vector(call: Call, first: int = 0) -> Cost:
    """A matrix or a vector times a vector, which matrix units do not speed up."""
    a = call.at(first)
    moved = read(call.arguments[: first + 2]) + math.prod(a.shape[:-1]) * width(a)
    return on_vector_unit(a, 2 * elements(a), moved)


def distances(call: Call) -> Cost:
    """A difference, a power and a sum for each coordinate of each pair of points."""
    points, others = call.at(0), call.at(1)
    pairs = math.prod(points.shape[:-1]) * others.shape[-2]
    moved = read([points, others]) + pairs * width(points)
    return on_vector_unit(points, 3 * pairs * points.shape[-1], moved)


def recurrent(call: Call, passes: int = 1) -> Cost:
    """Every token meets every weight of a recurrent network once in each pass."""
    tokens, weights = call.at(0), call.at(1)
    if not weights.tensors:
        raise ValueError("the weights were not recorded")
    flops = 2 * math.prod(tokens.shape[:-1]) * elements(weights)
    moved = size(tokens) + elements(weights) * width(tokens)
    return on_matrix_unit(tokens, passes * flops, passes * moved)


def attention(call: Call, signature: str, heads_first: bool = False) -> Cost:
    """Fused attention. A signature with `grad` is that of its backward pass."""
    given = call.named(signature)
    q, k, v = given["q"], given["k"], given["v"]
    if len(q.shape) != len(k.shape):
        raise ValueError("the keys are in a paged cache, of which little may be read")
    if len(q.shape) == 3:
        # Sequences of unknown lengths, end to end. Equal lengths need the least work.
        batch = given["offsets"].shape[0] - 1
        heads, queries, keys = q.shape[1], q.shape[0] / batch, k.shape[0] / batch
    elif given["offsets"].shape:
        batch = given["offsets"].shape[0] - 1
        heads, queries, keys = q.shape[2], q.shape[1] / batch, k.shape[1] / batch
    elif heads_first:
        (batch, heads, queries, _), keys = q.shape, k.shape[2]
    else:
        (batch, queries, heads, _), keys = q.shape, k.shape[1]
    scores = batch * heads * _visible_pairs(given, queries, keys, heads_first)
    depth, value_depth = q.shape[-1], v.shape[-1]
    operands = read([q, k, v, given["mask"]])
    output = size(q) / depth * value_depth
    if "grad" in signature:
        # The scores are computed again, then the gradients of V, the scores, Q and K.
        flops = 2 * scores * (3 * depth + 2 * value_depth)
        gradients = size(q) + size(k) + size(v)
        return on_matrix_unit(q, flops, operands + 2 * output + gradients)
    return on_matrix_unit(q, 2 * scores * (depth + value_depth), operands + output)


def _visible_pairs(
    given: Mapping[str, Argument], queries: float, keys: float, from_start: bool
) -> float:
    """How many pairs of a query and a key one head scores."""
    causal, left, right = (given[name].value for name in ("causal", "left", "right"))
    if not isinstance(causal, int):
        raise ValueError("whether it is causal was not recorded")
    # A window's side is open if it is None or -1.
    left, right = (n if isinstance(n, int) and n >= 0 else None for n in (left, right))
    right = 0 if causal else right
    # The mask's diagonal starts at the first key, or else ends at the last.
    diagonal = 0 if from_start else keys - queries

    def before(offset: float) -> float:
        """The pairs whose key comes before a line that far from the diagonal."""
        first = diagonal + offset
        return _ramp_area(first + queries, keys) - _ramp_area(first, keys)

    seen = queries * keys if right is None else before(right)
    return seen if left is None else seen - before(-left)


def _ramp_area(end: float, height: float) -> float:
    """The area up to `end` under a line that rises from 0 to `height`, and stays."""
    return min(max(end, 0), height) ** 2 / 2 + max(end - height, 0) * height


def convolution(call: Call, signature: str, transposed: bool = False) -> Cost:
    """A convolution of any number of axes, plain or transposed."""
    given = call.named(signature)
    image, weight = given["input"], given["weight"]
    batch, channels, *lengths = image.shape
    filters, depth, *kernel = weight.shape
    axes = len(kernel)
    stride = per_axis(given["stride"], axes)
    padding = per_axis(given["padding"], axes)
    dilation = per_axis(given["dilation"], axes, default=1)
    if transposed or given["transposed"].value:
        extra = per_axis(given["output_padding"], axes)
        sizes = zip(lengths, kernel, stride, padding, dilation, extra, strict=True)
        places = math.prod(
            (n - 1) * step - 2 * pad + gap * (k - 1) + more + 1
            for n, k, step, pad, gap, more in sizes
        )
        (groups,) = per_axis(given["groups"], 1, default=1)
        outputs = batch * depth * groups * places
        flops = 2 * elements(image) * depth * math.prod(kernel)
    elif channels % depth == 0:
        outputs = batch * filters * windows(lengths, kernel, stride, padding, dilation)
        flops = 2 * outputs * depth * math.prod(kernel)
    else:
        raise ValueError("the filters do not fit the channels")
    moved = read([image, weight, given["bias"]]) + outputs * width(image)
    return on_matrix_unit(image, flops, moved)


def convolution_backward(call: Call) -> Cost:
    """Each gradient that is asked for, of input or weights, costs a forward pass."""
    grad, image, weight = call.arguments[:3]
    for_input, for_weight, _ = call.at(10).value
    passes = for_input + for_weight
    transposed = call.at(7).value
    forward = 2 * elements(image if transposed else grad) * math.prod(weight.shape[1:])
    # Either gradient reads one of the two tensors, and writes one like the other.
    moved = read([grad]) + passes * (size(image) + size(weight))
    return on_matrix_unit(image, passes * forward, moved)


def convolution_pass(call: Call, output: Shape, window: Shape) -> Cost:
    """Any one pass, known by its three tensors: the filters, and two sets of images."""
    first, second = call.at(0), call.at(1)
    flops_by_groups = {}
    for axis, spatial in (1, slice(2, None)), (-1, slice(1, -1)):
        for filters, other in (second.shape, output), (output, second.shape):
            for source, result in permutations((first.shape, other)):
                groups, rest = divmod(source[axis], filters[axis])
                if (
                    filters[spatial] == window
                    and filters[0] == result[axis]
                    and not rest
                ):
                    # With a stride, filters meet only the smaller images' places.
                    places = min(math.prod(s) / s[axis] for s in (source, result))
                    flops_by_groups[groups] = 2 * places * math.prod(filters)
    # Sizes may fit a wrong layout by chance, but then as a convolution with groups.
    flops = flops_by_groups[min(flops_by_groups)]
    moved = read(call.arguments) + math.prod(output) * width(first)
    return on_matrix_unit(first, flops, moved)
