"""What a kernel's arguments and GPU kernels give away about why it is slow."""

import math
import re
from typing import NamedTuple

from rooflinedb.analysis.opmodels import evidence
from rooflinedb.analysis.opmodels.tensors import element_bytes
from rooflinedb.records import Argument, Observation, Placement, Shape, Work

# Matrix kernels load this many bytes at once, and need rows that start on a multiple.
_LOAD_BYTES = 16
# An odd size alone is weak evidence, so the product must also be this slow.
_SLOW_PCT = 50
_SHORTEST_WORTH_PADDING = 64
_FROM_HOST = re.compile(r"HtoD|H2D|host.?to", re.IGNORECASE)
_TO_PEER = re.compile(r"PtoP|peer.?to", re.IGNORECASE)


class Misalignment(NamedTuple):
    """A size of a matrix product that rules out wide loads."""

    size: int
    multiple: int
    mark: str | None  # in the name of the GPU kernel that ran instead

    @property
    def finding(self) -> str:
        """The evidence, as a sentence."""
        proof = f", so a slow kernel ({self.mark}) runs" if self.mark else ""
        return f"The size {self.size} is no multiple of {self.multiple}{proof}."

    @property
    def remedy(self) -> str:
        """What to try, as a sentence."""
        return f"Pad it to {math.ceil(self.size / self.multiple) * self.multiple}."


def misalignment(
    observed: Observation, work: Work, placement: Placement
) -> Misalignment | None:
    """The longest row length of a product's matrices that is unaligned, if it hurts."""
    width = element_bytes(next(iter(observed.arguments.precisions), None))
    if not (work.gemm and width and placement.efficiency_pct):
        return None
    mark = evidence.unaligned_path(observed.gpu_kernels)
    if not mark and placement.efficiency_pct >= _SLOW_PCT:
        return None
    _, m, n, k = work.gemm
    # M is the length of a row only in a matrix that is stored transposed.
    strides = {n for argument in observed.arguments.all for n in argument.strides[-2:]}
    lengths = {n, k} | ({m} & strides)
    multiple = _LOAD_BYTES // width
    shortest = multiple if mark else _SHORTEST_WORTH_PADDING
    odd = [n for n in lengths if n % multiple and n >= shortest]
    return Misalignment(max(odd), multiple, mark) if odd else None


def is_transfer(observed: Observation, work: Work) -> bool:
    """Whether it copies over the host link. Runs of old releases store no family."""
    names = evidence.names_of(observed)
    return work.family == "transfer" or evidence.transfers(names) == names


def is_to_peer(observed: Observation) -> bool:
    """Whether a transfer goes to another GPU, and never through the host link."""
    names = evidence.transfers(evidence.names_of(observed))
    return bool(names) and all(map(_TO_PEER.search, names))


def direction(observed: Observation) -> str:
    """Where a transfer goes, in words."""
    if is_to_peer(observed):
        return "to another GPU"
    names = evidence.transfers(evidence.names_of(observed))
    return "from the host" if any(map(_FROM_HOST.search, names)) else "to the host"


def transferred_bytes(observed: Observation, work: Work) -> float | None:
    """What one call of a transfer sends over the link."""
    if not observed.arguments.input_dims:
        return work.bytes
    sizes = [
        math.prod(argument.shape) * width
        for argument in observed.arguments.all[:2]
        if (width := element_bytes(argument.dtype))
    ]
    return min(sizes, default=None)


def largest_shape(observed: Observation) -> Shape:
    """The shape of the argument with the most elements."""
    return max(observed.arguments.tensors, key=math.prod, default=())


def is_strided(observed: Observation) -> bool:
    """Whether its largest tensors disagree on which axis is contiguous."""
    shape = largest_shape(observed)
    alike = (a for a in observed.arguments.all if a.shape == shape and a.strides)
    return len({_contiguous_axis(a) for a in alike if 0 not in a.strides}) > 1


def copies_its_input(observed: Observation) -> bool:
    """Whether PyTorch makes its first tensor contiguous before the op's own kernel."""
    first = observed.arguments.at(0)
    if len(first.shape) > 3:
        return False  # images may be channels_last on purpose
    is_turned = _contiguous_axis(first) not in (None, len(first.shape) - 1)
    copies = ["direct_copy_kernel" in name for name in observed.gpu_kernels]
    return is_turned and any(copies) and not all(copies)


def embeds_patches(observed: Observation, work: Work) -> bool:
    """Whether a convolution's windows tile the image, so each input is used once."""
    image, weight = (observed.arguments.at(position).shape for position in (0, 1))
    is_backward = "backward" in observed.op.lower()  # whose arguments are others
    if is_backward or math.prod(weight[2:]) == 1 or image[1:2] != weight[1:2]:
        return False
    return math.isclose(work.flops or 0, 2 * math.prod(image) * weight[0], rel_tol=0.01)


def _contiguous_axis(tensor: Argument) -> int | None:
    axes = enumerate(zip(tensor.shape, tensor.strides, strict=False))
    return next((axis for axis, (n, step) in axes if n > 1 and step == 1), None)
