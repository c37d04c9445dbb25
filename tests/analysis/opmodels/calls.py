"""Calls of ops, with their arguments as PyTorch's profiler records them."""

from typing import NamedTuple

from rooflinedb.records import Arguments, Observation, Timing


class Tensor(NamedTuple):
    dims: list
    dtype: str = "c10::BFloat16"
    strides: tuple = ()


def bf16(*dims, strides=()):
    return Tensor(list(dims), strides=strides)


def fp32(*dims):
    return Tensor(list(dims), "float")


def int64(*dims, strides=()):
    return Tensor(list(dims), "long int", strides)


def tensors(*shapes):
    return Tensor(list(shapes), "TensorList")


def _recorded(value):
    if isinstance(value, Tensor):
        return value.dims, value.dtype, list(value.strides), ""
    if value is None:
        return [], "", [], ""
    return [], "ScalarList" if isinstance(value, list) else "Scalar", [], str(value)


def called(op, *values, us=100.0, calls=10, launched=(), **fields):
    """An observation without any reported work. An op is in aten:: unless it says."""
    name = op if "::" in op or op.startswith(("triton", "Gelu")) else f"aten::{op}"
    arguments = Arguments.of(*zip(*map(_recorded, values), strict=True))
    timing = Timing(calls, us * calls, median_us=us)
    return Observation(name, arguments, timing, gpu_kernels=tuple(launched), **fields)
