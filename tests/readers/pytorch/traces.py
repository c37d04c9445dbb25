"""Builds traces as torch.profiler writes them. Every figure in them is made up."""

import json
from pathlib import Path

from rooflinedb.readers import read_report

MM = {
    "Input Dims": [[64, 128], [128, 32]],
    "Input type": ["c10::BFloat16", "c10::BFloat16"],
    "Input Strides": [[128, 1], [1, 128]],
    "Concrete Inputs": ["", ""],
}


def span(cat, name, start, end, tid=1, args=None):
    times = {"ts": start, "dur": end - start, "args": args or {}}
    return {"ph": "X", "cat": cat, "name": name, "pid": 100, "tid": tid} | times


def op(name, start, end, args=None, tid=1):
    return span("cpu_op", name, start, end, tid, args)


def module(name, start, end):
    return span("python_function", f"nn.Module: {name}", start, end)


def annotation(name, start, end, args=None):
    return span("user_annotation", name, start, end, args=args)


def launch(at, name="cudaLaunchKernel", lasts=2, tid=1):
    """Its time doubles as its correlation id."""
    return span("cuda_runtime", name, at, at + lasts, tid, {"correlation": at})


def gpu(name, launched_at, start, us, cat="kernel", device=0, args=None):
    args = {"correlation": launched_at, "device": device} | (args or {})
    return span(cat, name, start, start + us, 7, args) | {"pid": device}


def ran(name, at, us, tid=1, **more):
    """A launch, and its GPU event a millisecond later."""
    return [launch(at, tid=tid), gpu(name, at, at + 1000, us, **more)]


def matmuls(count):
    return [
        event
        for at in range(100, 100 * count + 1, 100)
        for event in (op("aten::mm", at, at + 20, MM), *ran("gemm", at + 5, 10))
    ]


def write(events, name="trace.json", **fields):
    Path(name).write_text(json.dumps({**fields, "traceEvents": events}))
    return Path(name)


def read(events, **fields):
    return read_report(write(events, **fields))


def times(report):
    """Calls and total time by op."""
    return {row.op: row.timing[:2] for row in report.observations}
