"""One name for each precision and compute spec, whatever the input calls it."""

import re
from functools import lru_cache

# The first pattern that fits names the precision, so the narrower come first.
_PRECISIONS = {
    "bf16": r"bfloat16|bf16",
    "tf32": r"tf32|tensorfloat\w*",
    "fp4": r"(mx|nv)?(fp|f|float)4(\D\w*)?",
    "fp6": r"(mx)?(fp|f|float)6(\D\w*)?",
    "fp8": r"(mx)?(fp|f|bf|float)8(\D\w*)?",
    "fp16": r"half|(fp|f|float)16",
    "fp32": r"float|single|(fp|f|float)32",
    "fp64": r"double|(fp|f|float)64",
    "int8": r"(un)?(signed)?char|byte|(u?int|i|s|u)8",
    "int16": r"short(int)?|(u?int|i|s|u)16",
    "int32": r"int|(u?int|i|s|u)32",
    "int64": r"long(int)?|(u?int|i|s|u)64",
    "bool": r"bool|pred",
}


@lru_cache(maxsize=1024)
def precision(dtype: str) -> str | None:
    """`bf16` for `c10::BFloat16`, `torch.bfloat16`, `BF16` and the like."""
    name = re.split(r"::|\.", re.sub(r"[\s-]|\.$", "", dtype.casefold()))[-1]
    return next(
        (p for p, form in _PRECISIONS.items() if re.fullmatch(form, name)), None
    )


@lru_cache(maxsize=1024)
def compute_spec(text: str) -> str | None:
    """`vector_bf16` for `Vector_bfloat16`; None for what is no compute spec."""
    found = re.fullmatch(r"(matrix|vector)[\s_-]+(.+)", text, re.IGNORECASE)
    if not found:
        return None
    unit, dtype = found[1].lower(), found[2].lower()
    known = None if "spars" in dtype else precision(dtype)  # a sparse rate is twofold
    return f"{unit}_{known or dtype}"
