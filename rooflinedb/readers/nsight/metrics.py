"""Time, FLOPs and bytes from the metrics of one launch.

The formulas for instructions and bytes are those of NERSC's roofline-on-nvidia-gpus.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain

from rooflinedb.records.precisions import precision

Metrics = Mapping[str, float]

DEVICE_NAME = "device__attribute_display_name"
# The compute spec of tensor operations whose metric covers several precisions.
MIXED = "matrix"

_DURATIONS = ("gpu__time_duration.sum", "Duration", "gpu__time_duration.avg")
_UNITS = ("sm", "smsp")
_CLOCKS = (
    *(f"{unit}__cycles_elapsed.avg.per_second" for unit in _UNITS),
    "SM Frequency",
)
_CYCLES = tuple(f"{unit}__cycles_elapsed.avg" for unit in _UNITS)

VECTOR_LETTERS = {"fp64": "d", "fp32": "f", "fp16": "h"}
_VECTOR_KINDS = {"add": 1, "mul": 1, "fma": 2}
_TENSOR_OPS = re.compile(
    r"sm__ops_path_tensor(?:_op_(?P<op>[a-z]+))?_src_(?P<source>\w+?)"
    r"(?:_dst_(?P<result>\w+?))?(?:_sparsity_(?P<sparsity>on|off))?"
    r"(?=\.sum(?:\.per_cycle_elapsed|\.per_second)?$)"
)
_TENSOR_INSTRUCTIONS = tuple(f"{u}__inst_executed_pipe_tensor.sum" for u in _UNITS)
_TENSOR_BUSY = re.compile(
    r"sm(sp)?__(inst_executed_)?pipe_tensor\w*\.avg\.pct_of_peak_sustained_\w+"
)
_TENSOR_KERNEL = re.compile(
    r"tensorop|wmma|nvjet|tensor\d+x\d|[shi](884|1688|16816)|warpgroupsize|flash_|fmha"
)
_VOLTA_FLOPS_PER_TENSOR_INSTRUCTION = 512
_FP16_KERNEL = 0.75  # the share of its FLOPs from which a kernel computes in FP16
_WARP = 32
_SECTOR_BYTES = 32

_USED = re.compile(
    r"(derived__smsp|sm|smsp)__sass_thread_inst_executed_op_[dfh](add|mul|fma)_pred_on"
    r"(_x[24]|\.sum|\.sum\.per_cycle_elapsed|\.sum\.per_second)"
    r"|(dram__bytes(_op)?(_read|_write)?|(lts|l1tex)__t_(bytes|sectors))"
    r"\.sum(\.per_second)?"
)


@lru_cache(maxsize=16384)
def is_used(metric: str, unit: str) -> bool:
    """Whether any formula here takes this metric."""
    if metric == "Memory Throughput":  # the label of a percentage, too
        return "/" in unit
    named = (*_DURATIONS, *_CLOCKS, *_CYCLES, *_TENSOR_INSTRUCTIONS)
    return metric in named or bool(
        _USED.fullmatch(metric)
        or _TENSOR_OPS.match(metric)
        or _TENSOR_BUSY.fullmatch(metric)
    )


def seconds(metrics: Metrics) -> float | None:
    """How long the launch took."""
    cycles, clock = _first(metrics, _CYCLES), _first(metrics, _CLOCKS)
    return _first(metrics, _DURATIONS) or (cycles / clock if cycles and clock else None)


def dram_bytes(metrics: Metrics) -> float | None:
    """What was read from the GPU's memory and written to it."""
    if "dram__bytes.sum" in metrics:
        return metrics["dram__bytes.sum"]
    for prefix in ("dram__bytes", "dram__bytes_op"):
        read, written = (_count(metrics, f"{prefix}_{w}") for w in ("read", "write"))
        if read is not None and written is not None:
            return read + written
    rate = _first(metrics, ("dram__bytes.sum.per_second", "Memory Throughput"))
    return _product(rate, seconds(metrics))


def cache_bytes(metrics: Metrics, unit: str) -> float | None:
    """What passed through `lts`, which is the L2 cache, or through `l1tex`."""
    counted = _count(metrics, f"{unit}__t_bytes")
    sectors = _count(metrics, f"{unit}__t_sectors")
    return _product(sectors, _SECTOR_BYTES) if counted is None else counted


def vector_flops(metrics: Metrics, name: str) -> list[float | None]:
    """The FLOPs of the additions, multiplications and FMAs of one precision."""
    letter = VECTOR_LETTERS[name]
    return [
        _product(_instructions(metrics, letter + kind), flops)
        for kind, flops in _VECTOR_KINDS.items()
    ]


def flops_by_spec(
    metrics: Metrics, kernel: str, is_volta: bool
) -> dict[str, float] | None:
    """None where the metrics are known to miss a part of the work."""
    flops = {}
    for name in VECTOR_LETTERS:
        parts = vector_flops(metrics, name)
        if None not in parts:
            flops[f"vector_{name}"] = sum(filter(None, parts))
        elif any(parts):
            return None
    tensor = _tensor_flops(metrics)
    instructions = _first(metrics, _TENSOR_INSTRUCTIONS)
    if not tensor and is_volta and instructions:
        tensor = {"matrix_fp16": instructions * _VOLTA_FLOPS_PER_TENSOR_INSTRUCTION}
    if not tensor and (not flops or _used_tensor_cores(metrics, kernel)):
        return None
    flops |= tensor
    # An FP16 instruction works on two values, as the roof assumes. But conversions and
    # moves are such instructions too, and a kernel in FP32 can have many.
    if flops.get("vector_fp16", 0) > _FP16_KERNEL * sum(flops.values()):
        flops["vector_fp16"] *= 2
    return {spec: count for spec, count in flops.items() if count}


def _instructions(metrics: Metrics, kind: str) -> float | None:
    name = f"sass_thread_inst_executed_op_{kind}_pred_on"
    counts = (_count(metrics, f"{unit}__{name}") for unit in _UNITS)
    derived = (
        _product(metrics.get(f"derived__smsp__{name}_x{n}"), _cycles(metrics), 1 / n)
        for n in (2, 4)
    )
    return next((count for count in chain(counts, derived) if count is not None), None)


def _tensor_flops(metrics: Metrics) -> dict[str, float]:
    """By compute spec, leaving out those without any. The metrics count FLOPs."""
    by_source: dict[str, dict[tuple[str | None, ...], float]] = defaultdict(dict)
    for found in filter(None, map(_TENSOR_OPS.match, metrics)):
        if count := _count(metrics, found[0]):
            by_source[found["source"]][found.group("op", "result", "sparsity")] = count
    totals = {source: _without_overlap(parts) for source, parts in by_source.items()}
    single = {
        f"matrix_{precision(source) or source}": total
        for source, total in totals.items()
        if "_" not in source
    }
    whole = max(totals.values(), default=0)
    return {MIXED: whole} if whole > sum(single.values()) else single


def _without_overlap(parts: Mapping[tuple[str | None, ...], float]) -> float:
    """A metric that leaves a qualifier open holds those that spell it out."""
    if () in parts:
        return parts[()]
    groups: dict[str | None, dict[tuple[str | None, ...], float]] = defaultdict(dict)
    for (first, *others), count in parts.items():
        groups[first][tuple(others)] = count
    totals = {first: _without_overlap(group) for first, group in groups.items()}
    whole = totals.pop(None, 0)
    return max(whole, sum(totals.values()))


def _used_tensor_cores(metrics: Metrics, kernel: str) -> bool:
    instructions = _first(metrics, _TENSOR_INSTRUCTIONS)
    if instructions is not None:
        # From Ampere on, that pipe also runs plain half-precision FMAs.
        plain = (_instructions(metrics, "hfma") or 0) / _WARP
        return instructions > max(2 * plain, _WARP)
    busy_pct = [n for name, n in metrics.items() if _TENSOR_BUSY.fullmatch(name)]
    if max(busy_pct, default=0) > 5:
        return True
    return _TENSOR_KERNEL.search(kernel) is not None


def _count(metrics: Metrics, counter: str) -> float | None:
    """A counter's sum, from whichever form of it was collected."""
    if f"{counter}.sum" in metrics:
        return metrics[f"{counter}.sum"]
    if (per_second := metrics.get(f"{counter}.sum.per_second")) is not None:
        return _product(per_second, seconds(metrics))
    return _product(metrics.get(f"{counter}.sum.per_cycle_elapsed"), _cycles(metrics))


def _cycles(metrics: Metrics) -> float | None:
    clock = _first(metrics, _CLOCKS)
    return _first(metrics, _CYCLES) or _product(clock, seconds(metrics))


def _first(metrics: Metrics, names: Sequence[str]) -> float | None:
    return next((metrics[name] for name in names if name in metrics), None)


def _product(a: float | None, b: float | None, scale: float = 1) -> float | None:
    return None if a is None or b is None else a * b * scale
