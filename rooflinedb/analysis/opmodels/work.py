"""What a kernel's name and arguments prove about its work."""

import math
import re
from dataclasses import replace
from functools import lru_cache

from rooflinedb.analysis.opmodels import names
from rooflinedb.records import Gemm, Measurement
from rooflinedb.records.shapes import precisions, tensors

# The matmuls whose dims settle their work, and whether a bias comes first.
_HAS_BIAS = {
    "aten::mm": False,
    "aten::bmm": False,
    "aten::addmm": True,
    "aten::baddbmm": True,
}
_ELEMENT_BYTES = {"fp64": 8, "fp32": 4, "fp16": 2, "bf16": 2, "fp8": 1, "int8": 1}
_MATRIX_WORK = re.compile(
    r"gemm|matmul|conv(?!er)|sdpa|attention|attn|moe", re.IGNORECASE
)


def inferred_spec(op: str, category: str, precision: str) -> str:
    on_matrix_units = _MATRIX_WORK.search(f"{category} {names.category(op)}")
    return f"{'matrix' if on_matrix_units else 'vector'}_{precision}"


def with_spec(kernel: Measurement) -> Measurement:
    if kernel.compute_spec or kernel.flops is None or not kernel.precision:
        return kernel
    spec = inferred_spec(kernel.op, kernel.category, kernel.precision)
    return replace(kernel, compute_spec=spec, flags=(*kernel.flags, "spec_inferred"))


@lru_cache(maxsize=16384)
def gemm_of(op: str, input_dims: str | None) -> Gemm | None:
    if op not in _HAS_BIAS:
        return None
    # A scalar bias has no shape, so the operands may come first after all.
    skip = _HAS_BIAS[op] and not (input_dims or "").startswith("[[]")
    match tensors(input_dims)[skip : skip + 2]:
        case (m, k), (rows, n) if k == rows:
            return Gemm(1, m, n, k)
        case (batch, m, k), (others, rows, n) if (batch, k) == (others, rows):
            return Gemm(batch, m, n, k)
    return None


def corrected(kernel: Measurement) -> Measurement:
    """With the FLOPs and bytes that its dims give, where the report's are wrong."""
    gemm = gemm_of(kernel.op, kernel.input_dims)
    if gemm is None or kernel.flops is None:
        return kernel
    batch, m, n, k = gemm
    biased = _HAS_BIAS[kernel.op]
    outputs = batch * m * n
    # Counting the bias or not is a convention, and no error.
    if 0.99 * 2 * outputs * k <= kernel.flops <= 1.01 * 2 * outputs * (k + biased):
        return kernel
    elements = batch * (m * k + k * n) + outputs
    elements += math.prod(tensors(kernel.input_dims)[0]) if biased else 0
    width = next((_ELEMENT_BYTES.get(p) for p in precisions(kernel.input_types)), None)
    return replace(
        kernel,
        flops=float(outputs * (2 * k + biased)),
        bytes=float(elements * width) if width else None,
        tflops=None,
        tb_per_s=None,
        reported_flops=kernel.flops,
        reported_bytes=kernel.bytes,
        flags=(*kernel.flags, "work_corrected"),
    )
