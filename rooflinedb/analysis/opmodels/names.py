"""The names under which vendors, wrappers and versions know one and the same op."""

import re
from collections.abc import Hashable, Mapping
from functools import lru_cache
from typing import NamedTuple

from rooflinedb.records import Observation, Shape

# An op's earlier name, and the name that the user says it has now.
Aliases = Mapping[str, str]


class Family(NamedTuple):
    """The spellings of one op."""

    category: str
    operands: int  # how many leading tensors all of its spellings agree on
    pattern: str


_ATTENTION = (
    r"(scaled_?dot_?product_?)?((flash|efficient|cudnn)_?)?attention"
    r"|flash_?attn(func)?|fmha_v3|mha"
)
_VENDOR = r"((native|miopen|cudnn)_)?"
_CONVOLUTION = rf"{_VENDOR}(depthwise_)?(convolution|conv[123]d)(_transpose)?"
_BACKWARD = r"_?(backward\d*|bwd)"
_COLLECTIVE = re.compile(
    r"all_?reduce|all_?gather|reduce_?scatter|all_?to_?all|cross_device_reduce"
    r"|deep_ep::|(?<![a-z])[nr]ccl",
    re.IGNORECASE,
)

FAMILIES = {
    "gemm": Family(
        "GEMM",
        0,
        r"(add|b|baddb|scaled_)?mm|matmul|linear|gemm(_a\d+w\d+\w*)?"
        r"|rocm_unquantized_gemm",
    ),
    "attention": Family("SDPA_fwd", 3, rf"({_ATTENTION})(_forward|_fwd)?"),
    "attention_backward": Family("SDPA_bwd", 3, rf"({_ATTENTION}){_BACKWARD}"),
    "convolution": Family("CONV_fwd", 2, _CONVOLUTION),
    "convolution_backward": Family("CONV_bwd", 1, _CONVOLUTION + _BACKWARD),
    "batch_norm": Family("NORM_fwd", 1, rf"{_VENDOR}batch_norm"),
    "batch_norm_backward": Family("NORM_bwd", 1, rf"{_VENDOR}batch_?norm{_BACKWARD}"),
    "layer_norm": Family("NORM_fwd", 1, rf"{_VENDOR}layer_norm"),
    "group_norm": Family("NORM_fwd", 1, rf"{_VENDOR}group_norm"),
}


@lru_cache(maxsize=16384)
def family(op: str) -> str:
    """One name for all spellings of an op; an op with no others keeps its own."""
    bare = op.rpartition("::")[2].lstrip("_").casefold()
    found = (
        name for name, known in FAMILIES.items() if re.fullmatch(known.pattern, bare)
    )
    return next(found, unnumbered(op))


def unnumbered(name: str) -> str:
    """Without a Triton name's suffix, which is only its place in the graph."""
    return re.sub(r"_\d+$", "", name) if name.startswith("triton_") else name


def category(op: str) -> str:
    """The category that an op's name alone tells."""
    known = FAMILIES.get(family(op))
    return known.category if known else "other"


def operands(kernel: Observation) -> tuple[Shape, ...]:
    """The leading tensors, blind to the order of axes, which wrappers transpose."""
    known = FAMILIES.get(family(kernel.op))
    leading = kernel.arguments.tensors[: known.operands if known else 0]
    return tuple(tuple(sorted(shape)) for shape in leading)


def is_autograd_node(kernel: Observation) -> bool:
    """Some reports list a backward op as its node, whose input is the gradient."""
    return kernel.op[-9:-1] == "Backward" and len(kernel.arguments.tensors) == 1


def gradient(kernel: Observation) -> Hashable:
    """All that an autograd node and the op inside it have in common."""
    arguments = kernel.arguments
    return family(kernel.op), arguments.tensors[:1], arguments.precisions[:1]


def communicates(op: str) -> bool:
    """Whether a kernel is a framework's own collective, as vLLM's all-reduce is."""
    # torch.compile names a kernel after the ops around it, a collective among them.
    return bool(_COLLECTIVE.search(op)) and not re.search(r"triton_\w+?_fused", op)


def is_synthetic(op: str) -> bool:
    """Whether a row is a single GPU kernel that no op owns, as in a graph replay."""
    return op.endswith("(Synthetic Op)")


def current_name(op: str, aliases: Aliases) -> str:
    """Follows the user's renames to their end. The store admits no cycle."""
    while op in aliases:
        op = aliases[op]
    return op
