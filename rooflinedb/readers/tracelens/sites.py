"""Where in the model a row's calls came from, as far as a report tells.

A row has the call stack of only one of its calls, so all of them are put there.
"""

import re
from collections.abc import Sequence

from rooflinedb.readers.tabular.table import Table
from rooflinedb.records import CallSite, Timing

# An instance is numbered, as in `Linear_3`. A cell that was cut may end in half a name.
_MODULE = re.compile(r"nn\.Module: (\w+?)(?:_\d+)?(?=[^\w])")
_BACKWARD_THREAD = "autograd"
_OPTIMIZER_FRAMES = ("Optimizer.step", "torch/optim/")
_OPTIMIZER_OPS = ("aten::_foreach_", "aten::_fused_ada", "aten::_fused_sgd")


def call_sites(table: Table, timings: Sequence[Timing]) -> list[tuple[CallSite, ...]]:
    """One site for each row; none at all if the table has no modules or phases."""
    if not any(field in table for field in ("call_stack", "parent_module", "thread")):
        return [()] * len(timings)
    stacks = [str(cell) for cell in table.cells("call_stack")]
    parents = table.texts("parent_module")
    modules = list(map(_modules, stacks, parents))
    threads = [str(cell) for cell in table.cells("thread")]
    phases: Sequence[str | None] = [None] * len(timings)
    if any(_BACKWARD_THREAD in thread for thread in threads):
        phases = list(map(_phase, threads, stacks, table.texts("op")))
    elif not any(modules):
        return [()] * len(timings)
    return [
        (CallSite(path, phase, timing.calls, timing.total_us),)
        for path, phase, timing in zip(modules, phases, timings, strict=True)
    ]


def _modules(stack: str, parent: str) -> tuple[str, ...]:
    return tuple(_MODULE.findall(stack) or _MODULE.findall(f"{parent} "))


def _phase(thread: str, stack: str, op: str) -> str:
    if _BACKWARD_THREAD in thread:
        return "backward"
    in_optimizer = any(frame in stack for frame in _OPTIMIZER_FRAMES)
    return "optimizer" if in_optimizer or op.startswith(_OPTIMIZER_OPS) else "forward"
