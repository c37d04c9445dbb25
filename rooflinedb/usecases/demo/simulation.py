"""Simulated nightly reports in TraceLens's layout. No figure here was measured."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rooflinedb.output.render import xlsx
from rooflinedb.records import Profile

NIGHTS = 21
DEVICES = ("mi300x", "h100-sxm")
# From this night a library picks a worse GPU kernel for one GEMM, on one device.
REGRESSION_NIGHT = 14
REGRESSED = ("sim-llm", "mi300x")
# From this night the vision model runs a larger batch, on both devices.
BATCH_NIGHT = 9
REBATCHED = "sim-vit"
MODELS = (REGRESSED[0], REBATCHED)

_LAUNCH_US = 3.0
_REGRESSION = 1.35
_SLOW_GEMM = "mlp_down"


@dataclass(frozen=True)
class _Op:
    role: str
    name: str
    category: str
    dims: tuple[tuple[int, ...], ...]
    calls: int
    flops: float | None = None
    elements: float = 0  # bf16 values moved

    @property
    def spec(self) -> str:
        return "matrix_bf16" if self.category in ("GEMM", "SDPA_fwd") else "vector_bf16"


def _transformer(batch: int, length: int, width: int, layers: int) -> Iterator[_Op]:
    tokens, heads, hidden = batch * length, width // 128, 4 * width

    def gemm(role: str, n: int, k: int, calls: int = layers) -> _Op:
        moved = tokens * k + k * n + tokens * n
        return _Op(
            role,
            "aten::mm",
            "GEMM",
            ((tokens, k), (k, n)),
            calls,
            2 * tokens * n * k,
            moved,
        )

    def each(
        name: str, category: str, columns: int, calls: int, inputs: int, flops: int
    ) -> _Op:
        size, dims = tokens * columns, ((tokens, columns),) * inputs
        return _Op(
            name,
            f"aten::{name}",
            category,
            dims,
            calls,
            flops * size,
            (inputs + 1) * size,
        )

    yield gemm("qkv", 3 * width, width)
    yield gemm("attention_out", width, width)
    yield gemm("mlp_up", hidden, width)
    yield gemm(_SLOW_GEMM, width, hidden)
    yield gemm("router", 64, width)
    yield gemm("head", 32000, width, calls=1)
    operands = ((batch, heads, length, 128),) * 3
    flops, name = (
        4 * tokens * length * width,
        "aten::_scaled_dot_product_flash_attention",
    )
    yield _Op(
        "attention", name, "SDPA_fwd", operands, layers, flops, 4 * tokens * width
    )
    yield each("layer_norm", "NORM_fwd", width, 2 * layers, inputs=1, flops=7)
    yield each("add", "elementwise", width, 2 * layers, inputs=2, flops=1)
    yield each("mul", "elementwise", hidden, layers, inputs=2, flops=1)
    yield each("gelu", "elementwise", hidden, layers, inputs=1, flops=9)
    yield each("copy_", "elementwise", 3 * width, layers, inputs=1, flops=1)
    yield each("mean", "reduce", width, layers, inputs=1, flops=2)
    # Like real reports, these have a time but no FLOP model.
    yield _Op(
        "cat",
        "aten::cat",
        "other",
        ((tokens, width),),
        layers,
        None,
        2 * tokens * width,
    )
    yield _Op(
        "gather",
        "aten::index_select",
        "other",
        ((32000, width), (tokens,)),
        1,
        None,
        2 * tokens * width,
    )


def _ops(model: str, night: int) -> Iterator[_Op]:
    if model == REBATCHED:
        return _transformer(4 if night >= BATCH_NIGHT else 1, 144, 1024, layers=24)
    return _transformer(2, 2048, 4096, layers=32)


def _row(
    op: _Op, profile: Profile, slowed: bool, noise: random.Random
) -> dict[str, Any]:
    moved = 2 * op.elements
    on_roof_us = (
        max(moved / profile.bandwidth, (op.flops or 0) / profile.ceilings[op.spec].rate)
        / 1e6
    )
    efficiency = random.Random(f"{op.role} {profile.name}").uniform(0.55, 0.9)
    mean = (_LAUNCH_US + on_roof_us / efficiency) * noise.gauss(1, 0.005)
    mean *= _REGRESSION if slowed else 1
    spread = 0.02 * mean if op.calls > 1 else 0
    gpu_kernel = f"simulated_{op.role}_{'tile64x64' if slowed else 'tile256x128'}"
    return {
        "name": op.name,
        "op category": op.category,
        "Input Dims": str(op.dims),
        "Input type": str(("c10::BFloat16",) * len(op.dims)),
        "Input Strides": str(
            tuple(tuple(math.prod(d[i + 1 :]) for i in range(len(d))) for d in op.dims)
        ),
        "Concrete Inputs": str(("",) * len(op.dims)),
        "operation_count": op.calls,
        "GFLOPS": op.flops and op.flops / 1e9,
        "Data Moved (MB)": op.flops and moved / 2**20,
        "FLOPS/Byte": op.flops and op.flops / moved,
        "Compute Spec": op.flops and op.spec,
        "TB/s_mean": op.flops and moved / mean / 1e6,
        "TFLOPS/s_mean": op.flops and op.flops / mean / 1e6,
        "Kernel Time (µs)_mean": mean,
        "Kernel Time (µs)_median": mean,
        "Kernel Time (µs)_std": spread or None,
        "Kernel Time (µs)_min": mean - 2 * spread,
        "Kernel Time (µs)_max": mean + 2 * spread,
        "Kernel Time (µs)_sum": mean * op.calls,
        "kernel_details_summary": str([{"name": gpu_kernel, "count": op.calls}]),
    }


def write_report(path: Path, model: str, profile: Profile, night: int) -> None:
    """One night of a model on a device, as a workbook."""
    noise = random.Random(f"{model} {profile.name} {night}")
    regressed = (model, profile.name) == REGRESSED and night >= REGRESSION_NIGHT
    rows = [
        _row(op, profile, regressed and op.role == _SLOW_GEMM, noise)
        for op in _ops(model, night)
    ]
    busy_ms = sum(row["Kernel Time (µs)_sum"] for row in rows) / 1e3
    idle_ms = sum(row["operation_count"] for row in rows) * noise.gauss(2, 0.05) / 1e3
    times = {
        "computation_time": busy_ms,
        "exposed_comm_time": 0,
        "exposed_memcpy_time": 0,
    }
    times |= {
        "busy_time": busy_ms,
        "idle_time": idle_ms,
        "total_time": busy_ms + idle_ms,
    }
    timeline = [
        [kind, ms, 100 * ms / times["total_time"]] for kind, ms in times.items()
    ]

    book = xlsx.new_workbook()
    sheets: dict[str, tuple[list[str], list[list[Any]]]] = {
        "SIMULATED": (
            ["note"],
            [["Simulated by rooflinedb demo. Nothing here was measured."]],
        ),
        "gpu_timeline": (["type", "time ms", "percent"], timeline),
        "unified_perf_summary": (list(rows[0]), [list(row.values()) for row in rows]),
    }
    for name, (header, cells) in sheets.items():
        xlsx.add_rows(xlsx.add_sheet(book, name), header, cells)
    xlsx.save(book, path)
