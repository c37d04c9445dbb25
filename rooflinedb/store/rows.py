"""Kernels as rows of plain values, made before the write lock is taken.

A kernel's figures are a row of `measurements`. Whatever repeats from run to run is
stored once, under a digest, in `kernels`, `traits`, `classifications` and `sites`.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.digests import known_digest
from rooflinedb.records import Arguments, Gemm, Placement, Timing

# The columns that each kind of row has values for. Arguments, a timing and a
# placement have a column for each field, under the field's name.
METRICS = [name for name in Placement.__struct_fields__ if name != "flags"]
IDENTITY = ("op", *Arguments._fields)  # in the order that a kernel's id hashes
TRAITS = ("category", "compute_spec", "gemm", "gpu_kernels")
WORK = ("category", "family", "compute_spec", "work_source", *Gemm._fields)
CLASSIFICATION = (*WORK, "shape", "precision")  # the last two are for users' SQL
SITE = ("modules", "phase")
FIGURES = (
    *Timing._fields,
    *("reported_flops", "reported_bytes", "l2_bytes", "l1_bytes"),
    *("reported_tflops", "reported_tb_per_s", "flops", "bytes", "flags"),
    *METRICS,
)

_metrics_of = attrgetter(*METRICS)
_NO_GEMM = (None,) * len(Gemm._fields)

Shared = dict[str, tuple[Hashable, ...]]


@dataclass
class KernelRows:
    """The rows of one run. They refer to shared rows by digest."""

    kernels: Shared = field(default_factory=dict)
    traits: Shared = field(default_factory=dict)
    classifications: Shared = field(default_factory=dict)
    sites: Shared = field(default_factory=dict)
    # The digests of a kernel, its traits and its classification; then its figures.
    measurements: list[tuple[str, str, str, tuple[Any, ...]]] = field(
        default_factory=list
    )
    # The digests of a kernel and a site; then its calls and time there.
    site_times: list[tuple[str, str, float, float]] = field(default_factory=list)

    @classmethod
    def of(cls, kernels: Iterable[Kernel]) -> "KernelRows":
        """The rows of these kernels."""
        rows = cls()
        for kernel in kernels:
            rows._add(kernel)
        return rows

    def _add(self, kernel: Kernel) -> None:
        observed, work, reported = (
            kernel.observed,
            kernel.work,
            kernel.observed.reported,
        )
        identity = _share(self.kernels, observed.op, *observed.arguments)
        traits = _share(
            self.traits,
            *(reported.category, reported.compute_spec, reported.gemm),
            observed.gpu_kernels,
        )
        classification = _share(
            self.classifications,
            *(work.category, work.family, work.compute_spec, work.source),
            *(work.gemm or _NO_GEMM),
            *(kernel.shape, kernel.precision),
        )
        figures = (
            *observed.timing,
            *(reported.flops, reported.bytes, reported.l2_bytes, reported.l1_bytes),
            *(reported.tflops, reported.tb_per_s, work.flops, work.bytes),
            ",".join(kernel.flags),
            *_metrics_of(kernel.placement),
        )
        self.measurements.append((identity, traits, classification, figures))
        for site in observed.sites:
            place = _share(self.sites, site.modules, site.phase)
            self.site_times.append((identity, place, site.calls, site.total_us))


def _share(table: Shared, *values: Hashable) -> str:
    digest = known_digest(*values)
    table[digest] = values
    return digest
