"""Decides a kernel's work, from what its input states and its arguments prove."""

import math
import re
from functools import lru_cache

from rooflinedb.analysis.opmodels import names
from rooflinedb.records import Arguments, Gemm, Observation, Work

# The matmuls whose dims settle their work: whether a bias comes first, and a batch.
_MATMULS = {
    "aten::mm": (False, False),
    "aten::bmm": (False, True),
    "aten::addmm": (True, False),
    "aten::baddbmm": (True, True),
}
_ELEMENT_BYTES = {"fp64": 8, "fp32": 4, "fp16": 2, "bf16": 2, "fp8": 1, "int8": 1}
_MATRIX_WORK = re.compile(
    r"gemm|matmul|conv(?!er)|sdpa|attention|attn|moe", re.IGNORECASE
)


def work_of(observed: Observation, bytes_kind: str = "estimated") -> Work:
    """The work of one call. `bytes_kind` is the run's, and tells who reported it."""
    reported = observed.reported
    gemm = _gemm_of(observed.op, observed.arguments)
    work = Work(
        category=reported.category or names.category(observed.op),
        compute_spec=reported.compute_spec,
        gemm=gemm or reported.gemm,
        flops=reported.flops,
        bytes=reported.bytes,
    )
    if reported.has_work:
        work = work._replace(
            source="counters" if bytes_kind == "measured" else "report"
        )
    if gemm:
        work = _corrected(work, observed, gemm)
    # A user's own table may leave the precision out; a profiler's did not know it.
    assumed = "fp32" if bytes_kind == "given" else None
    return _with_spec(work, observed, assumed)


def _with_spec(work: Work, observed: Observation, assumed: str | None) -> Work:
    if work.compute_spec or work.flops is None:
        return work
    precision = next(iter(observed.arguments.precisions), assumed)
    if precision is None:
        return work
    is_matrix = _MATRIX_WORK.search(f"{work.category} {names.category(observed.op)}")
    return work._replace(
        compute_spec=f"{'matrix' if is_matrix else 'vector'}_{precision}",
        flags=(*work.flags, "spec_inferred"),
    )


@lru_cache(maxsize=16384)
def _gemm_of(op: str, arguments: Arguments) -> Gemm | None:
    if op not in _MATMULS:
        return None
    biased, batched = _MATMULS[op]
    match arguments.at(biased).shape, arguments.at(biased + 1).shape:
        case (m, k), (rows, n) if k == rows and not batched:
            return Gemm(1, m, n, k)
        case (batch, m, k), (others, rows, n) if (batch, k) == (others, rows):
            return Gemm(batch, m, n, k)
    return None


def _corrected(work: Work, observed: Observation, gemm: Gemm) -> Work:
    """With the FLOPs and bytes that the dims give, where the report's are wrong."""
    if work.flops is None:
        return work
    batch, m, n, k = gemm
    biased, _ = _MATMULS[observed.op]
    outputs = batch * m * n
    # Counting the bias or not is a convention, and no error.
    if 0.99 * 2 * outputs * k <= work.flops <= 1.01 * 2 * outputs * (k + biased):
        return work
    elements = batch * (m * k + k * n) + outputs
    elements += math.prod(observed.arguments.at(0).shape) if biased else 0
    width = next(map(_ELEMENT_BYTES.get, observed.arguments.precisions), None)
    return work._replace(
        flops=float(outputs * (2 * k + biased)),
        bytes=float(elements * width) if width else None,
        source="model",
        flags=(*work.flags, "work_corrected"),
    )
