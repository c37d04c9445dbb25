"""Kernels as rows of plain values, made before the write lock is taken.

A kernel's figures are a row of `measurements`. Whatever repeats from run to run is
stored once, under a digest, in `kernels`, `traits`, `classifications` and `sites`.
"""

from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec import json

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.digests import known_digest
from rooflinedb.records import Arguments, CallSite, Gemm, Placement, Timing, Work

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

_reported_of = attrgetter(
    "flops", "bytes", "l2_bytes", "l1_bytes", "tflops", "tb_per_s"
)
_metrics_of = attrgetter(*METRICS)
_NO_GEMM = (None,) * len(Gemm._fields)

# A kernel's rows of `kernels`, `traits` and `classifications`, each after its digest.
# As JSON they are one value, which is quick to hand over and to know again.
Description = bytes
_DESCRIPTION = json.Decoder(list[tuple[str, list[Any]]])


class KernelRows(NamedTuple):
    """The rows of one run, as lists with an entry for each kernel."""

    descriptions: list[Description]
    figures: list[tuple[Any, ...]]
    sites: list[tuple[CallSite, ...]]

    @classmethod
    def of(cls, kernels: Iterable[Kernel]) -> "KernelRows":
        """The rows of these kernels."""
        rows = cls([], [], [])
        for kernel in kernels:
            op, arguments, timing, reported, gpu_kernels, sites = kernel.observed
            work = kernel.work
            traits = (
                reported.category,
                reported.compute_spec,
                reported.gemm,
                gpu_kernels,
            )
            rows.descriptions.append(
                _describe(op, arguments, traits, work, kernel.shape, kernel.precision)
            )
            rows.figures.append(
                (
                    *timing,
                    *_reported_of(reported),
                    work.flops,
                    work.bytes,
                    ",".join(kernel.flags),
                    *_metrics_of(kernel.placement),
                )
            )
            rows.sites.append(sites)
        return rows


@lru_cache(maxsize=16384)  # night after night, these are the same
def _describe(
    op: str,
    arguments: Arguments,
    traits: tuple[Any, ...],
    work: Work,
    shape: str,
    precision: str | None,
) -> Description:
    kind = work.category, work.family, work.compute_spec, work.source
    classification = *kind, *(work.gemm or _NO_GEMM), shape, precision
    rows = (op, *arguments), traits, classification
    return json.encode([(known_digest(*row), row) for row in rows])


def shared_rows(description: Description) -> list[tuple[str, list[Any]]]:
    """The digest and the values of each of its three rows."""
    return _DESCRIPTION.decode(description)
