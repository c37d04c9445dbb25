"""Times the ingest of a simulated PyTorch trace, and of one ten times as large.

    python -m benchmarks.traces [--steps 10]

Prints a Markdown table. Linux only, as it reads each command's peak memory from wait4.
"""

import argparse
import gzip
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

REPEATS = 3
LAYERS = 500  # in each step, which makes about 6 MB
_FRAMES = 15  # of Python around each op, as `with_stack=True` records them
_LAYER_US = 100


class Cost(NamedTuple):
    """Of one whole command."""

    seconds: float
    cpu_seconds: float
    peak_mib: float


def layer(index: int) -> Iterator[dict[str, Any]]:
    """The events of a linear layer, from its module down to its GPU kernel."""
    now, width = 1e12 + _LAYER_US * index, 64 * (1 + index % 100)

    def event(cat: str, name: str, depth: int, **args: Any) -> dict[str, Any]:
        times = {"ts": now + depth, "dur": 90 - 2 * depth}
        host = {"ph": "X", "cat": cat, "name": name, "pid": 1, "tid": 1}
        return host | times | {"args": {"External id": index, "Ev Idx": index, **args}}

    yield event("python_function", f"nn.Module: Linear_{index % LAYERS}", 0)
    for depth in range(1, _FRAMES):
        yield event("python_function", f"torch/nn/module.py({depth}): _call", depth)
    inputs = {
        "Input Dims": [[4096, width], [width, 1024]],
        "Input type": ["c10::BFloat16"] * 2,
        "Input Strides": [[width, 1], [1, width]],
        "Concrete Inputs": ["", ""],
    }
    names = ("linear", "t", "transpose", "as_strided", "matmul", "mm")
    for depth, name in enumerate(names, start=_FRAMES):
        yield event("cpu_op", f"aten::{name}", depth, **inputs)
    yield event("cuda_runtime", "cudaLaunchKernel", 30, correlation=index + 1)
    kernel = event("kernel", f"gemm_{width}_" + "tile_" * 40, 0, correlation=index + 1)
    yield kernel | {"pid": 0, "tid": 7, "ts": now + 70, "dur": 5 + width / 80}


def write_trace(path: Path, steps: int) -> int:
    """Returns its size before it was packed."""
    with gzip.open(path, "wt", compresslevel=1) as file:
        size = file.write('{"traceEvents": [')
        for index in range(steps * LAYERS):
            events = json.dumps(list(layer(index)), indent=4)[1:-1]
            size += file.write(f",{events}" if index else events)
        return size + file.write("]}")


def ingest(trace: Path) -> Cost:
    """One `rooflinedb ingest` of the trace."""
    options = ["--hardware", "h100", "--replace", "--db", f"{trace}.sqlite"]
    command = [sys.executable, "-m", "rooflinedb", "ingest", str(trace), *options]
    began = time.perf_counter()
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status):
        raise SystemExit(f"Failed: {' '.join(command)}")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - began, cpu_seconds, usage.ru_maxrss / 1024)


def measure(steps: int) -> tuple[int, Cost]:
    """The size of a trace of that many steps, and the median cost of a few ingests."""
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder) / "trace.json.gz"
        size = write_trace(trace, steps)
        ingest(trace)  # creates the database, which happens only once
        costs = [ingest(trace) for _ in range(REPEATS)]
    return size, Cost(*map(statistics.median, zip(*costs, strict=True)))


def main() -> None:
    """Prints a row for each size, and fails if the cost grew faster than the trace."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=10, help="of the smaller trace")
    steps = parser.parse_args().steps
    (small_size, small), (large_size, large) = measure(steps), measure(10 * steps)
    print("| Trace, unpacked | Time | CPU time | Peak memory |\n" + "| --- " * 4 + "|")
    for size, cost in ((small_size, small), (large_size, large)):
        print(
            f"| {size / 1e6:,.0f} MB | {cost.seconds:.1f} s | "
            f"{cost.cpu_seconds:.1f} s | {cost.peak_mib:.0f} MiB |"
        )
    ratios = [after / before for before, after in zip(small, large, strict=True)]
    print(f"| Ratio | {' | '.join(f'{ratio:.1f}×' for ratio in ratios)} |")
    if max(ratios) > 10:
        raise SystemExit("Ten times the trace cost more than ten times as much.")


if __name__ == "__main__":
    main()
