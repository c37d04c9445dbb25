"""Pools the kernels of one run that the other run lists as a single row.

Some releases of TraceLens list a backward pass under its autograd node, such as
`ConvolutionBackward0`, whose only argument is the gradient. One such row then covers
several kernels of a trace or of another release's report.
"""

from collections.abc import Hashable
from dataclasses import replace

from rooflinedb.analysis.compare.detail import pooled
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.opmodels.names import family
from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.run import RunAnalysis, heaviest_first


def pooled_like(ours: RunAnalysis, theirs: RunAnalysis) -> RunAnalysis:
    """Our run, with one kernel wherever an autograd node of theirs covers several."""
    nodes = {_gradient(k): k for k in theirs.kernels if _is_node(k)}
    if not nodes:
        return ours
    kernels = []
    for gradient, alike in grouped(ours.kernels, _gradient).items():
        if gradient in nodes and len(alike) > 1 and not any(map(_is_node, alike)):
            kernels.append(pooled(alike, nodes[gradient].arguments, ours.profile))
        else:
            kernels += alike
    return replace(ours, kernels=heaviest_first(kernels))


def _is_node(kernel: Kernel) -> bool:
    return kernel.op.endswith("Backward0") and len(kernel.arguments.tensors) == 1


def _gradient(kernel: Kernel) -> Hashable:
    arguments = kernel.arguments
    return family(kernel.op), arguments.tensors[:1], arguments.precisions[:1]
