"""Pools the kernels of one run that the other run lists as a single row.

Some releases of TraceLens list a backward pass under its autograd node, such as
`ConvolutionBackward0`, whose only argument is the gradient. One such row then covers
several kernels of a trace or of another release's report.
"""

from dataclasses import replace

from rooflinedb.analysis.compare.detail import pooled
from rooflinedb.analysis.opmodels.names import gradient, is_autograd_node
from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.run import RunAnalysis, heaviest_first


def pooled_like(ours: RunAnalysis, theirs: RunAnalysis) -> RunAnalysis:
    """Our run, with one kernel wherever an autograd node of theirs covers several."""
    nodes = {
        gradient(k.observed): k for k in theirs.kernels if is_autograd_node(k.observed)
    }
    if not nodes:
        return ours
    kernels = []
    for key, alike in grouped(ours.kernels, lambda k: gradient(k.observed)).items():
        are_ops = not any(is_autograd_node(k.observed) for k in alike)
        if key in nodes and len(alike) > 1 and are_ops:
            kernels.append(pooled(alike, nodes[key].arguments, ours.profile))
        else:
            kernels += alike
    return replace(ours, kernels=heaviest_first(kernels))
