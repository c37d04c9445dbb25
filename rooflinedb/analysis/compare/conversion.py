"""What a kernel's work would be in another precision."""

from collections.abc import Mapping

from msgspec.structs import replace

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.errors import InputError
from rooflinedb.records import Profile, Work

_BYTES = {
    "fp64": 8,
    "fp32": 4,
    "tf32": 4,
    "bf16": 2,
    "fp16": 2,
    "fp8": 1,
    "int8": 1,
    "fp6": 0.75,
    "fp4": 0.5,
}

# A model keeps its tensors in these. In the others only its matrix products compute.
_STORED = ("fp64", "fp32", "bf16", "fp16")


def converted(kernel: Kernel, precision: Mapping[str, str]) -> Work | None:
    """The kernel's work after a change of precision; None if that cannot be known."""
    work, old = kernel.work, kernel.precision
    if precision and not work.bytes:
        return None
    if old is None and "TensorList" in (kernel.input_types or ""):
        # The type of a list's tensors is not recorded, so any change may reach them.
        return None if set(precision.values()) & set(_STORED) else work
    # TF32 is a way to multiply FP32 tensors, so it follows a change of those.
    new = precision.get(old or "", precision.get("fp32") if old == "tf32" else None)
    if not (old and new and work.bytes) or new == old:
        return work
    shrink = _BYTES[new] / _BYTES[old]
    if new in _STORED:
        spec = work.compute_spec and work.compute_spec.replace(old, new)
        return replace(work, compute_spec=spec, bytes=work.bytes * shrink)
    if not work.gemm:
        return work
    _, m, n, k = work.gemm
    operands, result = m * k + k * n, m * n  # the result keeps its type
    moved = work.bytes * (operands * shrink + result) / (operands + result)
    return replace(work, compute_spec=f"matrix_{new}", bytes=moved)


def check_precisions(
    precision: Mapping[str, str], source: RunAnalysis, target: Profile
) -> None:
    """Refuses a change of precision that would do nothing, or that the target lacks."""
    for old, new in precision.items():
        for name in (old, new):
            if name not in _BYTES:
                known = ", ".join(_BYTES)
                raise InputError(
                    f"The precision '{name}' is unknown. Use one of {known}."
                )
        if all(converted(k, {old: new}) in (None, k.work) for k in source.kernels):
            needs = "" if new in _STORED else " Only a product with known sizes can."
            raise InputError(
                f"{source.run.label} has no {old} kernel that could run in {new}."
                f"{needs} `rooflinedb show` gives each kernel's shape and precision."
            )
        if not (target.ceiling(f"matrix_{new}") or target.ceiling(f"vector_{new}")):
            raise InputError(f"{target.name} has no ceiling for {new}.")
