"""Kernel time by the module that launched it, and by the phase of a training step."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.records import Public, Result

PHASES = ("forward", "backward", "optimizer")
APPROXIMATE = (
    "The split is approximate: a report has the call stack of only one call of each "
    "row. The trace itself gives the exact one."
)

ModulePath = tuple[str, ...]


@dataclass(frozen=True)
class Module(Result):
    """All instances of one class at one place in the model."""

    path: Public[ModulePath]  # from the outermost module in
    time_us: Public[float]  # with that of the modules inside it


def time_by_module(kernels: Iterable[Kernel]) -> list[Module]:
    """Each module before those inside it, and the heavier of two siblings first."""
    times: dict[ModulePath, float] = defaultdict(float)
    for kernel in kernels:
        for site in kernel.observed.sites:
            for path in _lineage(site.modules):
                times[path] += site.total_us

    def place(path: ModulePath) -> list[tuple[float, str]]:
        return [(-times[outer], outer[-1]) for outer in _lineage(path)]

    return [Module(path, times[path]) for path in sorted(times, key=place)]


def time_by_phase(kernels: Iterable[Kernel]) -> dict[str, float]:
    """Empty unless the input tells more than a forward pass."""
    times: dict[str | None, float] = defaultdict(float)
    for kernel in kernels:
        for site in kernel.observed.sites:
            times[site.phase] += site.total_us
    known = {phase: times[phase] for phase in PHASES if phase in times}
    return known if known.keys() - {"forward"} else {}


def share_in_modules(kernels: Sequence[Kernel]) -> float:
    """The part of the kernel time, from 0 to 1, whose module is known."""
    sites = (site for kernel in kernels for site in kernel.observed.sites)
    whole_us = sum(kernel.total_us for kernel in kernels)
    return sum(site.total_us for site in sites if site.modules) / (whole_us or 1)


def _lineage(path: ModulePath) -> list[ModulePath]:
    return [path[:depth] for depth in range(1, len(path) + 1)]
