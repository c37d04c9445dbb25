"""Models of the ops that touch only the rows which their indices name.

docs/models.md gives the formulas.
"""

import math

from rooflinedb.analysis.opmodels.tensors import (
    Call,
    Cost,
    elements,
    on_vector_unit,
    read,
    size,
    stored_size,
    width,
)
from rooflinedb.records import Argument


def select_rows(call: Call, signature: str) -> Cost:
    """One slice of `table` along `dim` for each index. With `bags`, they are summed."""
    given = call.named(signature)
    table, index, bags = given["table"], given["index"], given["bags"]
    axis = given["dim"].value if "dim" in signature else 0
    row = elements(table) // table.shape[axis]
    picked = elements(index) * row
    written = elements(bags) * row if bags.shape else picked
    moved = read([index, bags]) + _part(table, picked) + written * width(table)
    return on_vector_unit(table, picked if bags.shape else 0, moved)


def gather(call: Call, index: int = 2) -> Cost:
    """One element of the first argument for each index."""
    table, picked = call.at(0), elements(call.at(index))
    moved = read([call.at(index)]) + _part(table, picked) + picked * width(table)
    return on_vector_unit(table, 0, moved)


def scatter(call: Call, adds: bool = False) -> Cost:
    """One element of the source goes to each index. Adding reads the target too."""
    target, _, index, source = call.arguments[:4]
    count = elements(index)
    moved = read([index]) + (1 + adds) * _part(target, count)
    moved += _part(source, count) if source.shape else 0
    return on_vector_unit(target, adds * count, moved)


def put_rows(call: Call, source: int, adds: bool = False) -> Cost:
    """All of the argument `source` goes into rows of the first argument."""
    target, values = call.at(0), call.at(source)
    if not values.shape:
        raise ValueError("one value goes to an unknown number of places")
    count = elements(values)
    moved = read([values]) + (1 + adds) * _part(target, count)
    return on_vector_unit(target, adds * count, moved)


def embedding_backward(call: Call, rows: int) -> Cost:
    """Writes a row for each index, of a table that another op has zeroed."""
    grad, index = call.at(0), call.at(1)
    touched = min(call.at(rows).value, elements(index))
    moved = read([grad, index]) + touched * grad.shape[-1] * width(grad)
    return on_vector_unit(grad, elements(grad), moved)


def sample_grid(call: Call) -> Cost:
    """Every channel of an image at each point of a grid."""
    image, grid = call.at(0), call.at(1)
    outputs = image.shape[1] * math.prod(grid.shape[:-1])
    moved = read([grid]) + _part(image, outputs) + outputs * width(image)
    return on_vector_unit(image, 0, moved)


def likelihood_loss(call: Call) -> Cost:
    """Reads one score for each target."""
    scores, targets = call.at(0), call.at(1)
    count = elements(targets)
    return on_vector_unit(scores, count, size(targets) + _part(scores, count))


def write_cache(call: Call) -> Cost:
    """Copies keys and values into their slots of a far larger cache."""
    keys, values, cache = call.arguments[:3]
    written = (elements(keys) + elements(values)) * width(cache)
    return on_vector_unit(keys, 0, read([keys, values]) + written)


def _part(tensor: Argument, count: int) -> int:
    """The bytes of so many of a tensor's elements, of which none is moved twice."""
    return min(count * width(tensor), stored_size(tensor))
