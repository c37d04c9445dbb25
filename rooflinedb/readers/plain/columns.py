"""The spellings of a plain table's columns, each with its unit."""

import re

from rooflinedb.errors import InputError
from rooflinedb.readers.tabular.table import Columns, Table, spelling

_SECONDS = {"us": 1, "ms": 1e3, "ns": 1e-3, "s": 1e6, "sec": 1e6, "seconds": 1e6}
_SECONDS |= {"msec": 1e3, "milliseconds": 1e3, "nanoseconds": 1e-3}
_PREFIXES = {"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}
_BYTES = {
    "bytes": 1,
    "kb": 1e3,
    "mb": 1e6,
    "gb": 1e9,
    "kib": 2**10,
    "mib": 2**20,
    "gib": 2**30,
}
_FLOPS = {f"{p}flop{s}": factor for p, factor in _PREFIXES.items() for s in ("s", "")}
# Of two columns, the one whose name comes first here is read: the less doubtful one.
_TIMES = ("time", "duration", "latency", "runtime", "gpu time")
_PER_CALL = [
    *(
        f"{mean} {time}"
        for mean in ("mean", "avg", "average")
        for time in ("", *_TIMES)
    ),
    *(f"{time} per call" for time in _TIMES),
]
_CALLS = [
    *("calls", "launches", "invocations", "instances", "executions", "dispatches"),
    *("occurrences", "count", "iterations", "iters", "reps", "repeats", "repetitions"),
    *("runs", "hits"),
]
_NUMBER_OF = ("", "num", "n", "number of", "# of", "no of", "nr", "total", "kernel")


def _named(units: dict[str, float], *words: str) -> dict[str, float]:
    return {
        f"{word} {unit}": factor for word in words for unit, factor in units.items()
    }


def _per_second(units: dict[str, float]) -> dict[str, float]:
    pers = ("/s", "/sec", "per s", "per sec", "per second")
    return {f"{unit} {per}": factor for unit, factor in units.items() for per in pers}


COLUMNS: Columns = {
    "op": ("name", "kernel", "kernel name", "op", "op name", "operation", "benchmark"),
    "mean_us": _named(_SECONDS, *_PER_CALL, *_TIMES)
    # A bare S is a size: a sequence's length, or a filter's width.
    | {unit: factor for unit, factor in _SECONDS.items() if unit != "s"},
    "total_us": _named(_SECONDS, "total", "total time"),
    "median_us": _named(_SECONDS, "median", "median time"),
    "std_us": _named(_SECONDS, "std", "std time"),
    "calls": {f"{how} {what}": 1 for what in _CALLS for how in _NUMBER_OF}
    | {
        f"{what.removesuffix('s')} count": 1 for what in (*_CALLS, "launch", "dispatch")
    },
    "flops": _FLOPS,
    "flops_per_s": _named(_per_second(_FLOPS), "", "performance", "throughput"),
    "bytes": _named(_BYTES, "", "bytes", "data moved", "traffic", "size", "memory")
    | {"bytes moved": 1},
    "bytes_per_s": _named(_per_second(_BYTES), "", "bandwidth", "throughput"),
    "precision": ("precision", "dtype", "compute spec"),
    "category": ("category",),
    "shape": ("shape",),
    "batch": {"b": 1, "batch": 1, "batch count": 1},
    **{size: {size: 1} for size in "mnk"},
}

# Headers that mean one of our quantities, and the spellings that say in which unit.
_QUANTITIES = {
    ("mean_us", "total_us"): (
        r"time|duration|latency|elapsed|seconds",
        "time_us, time_ms, time_ns or seconds for one call, or total_us or total_ms "
        "for all",
    ),
    ("flops", "flops_per_s"): (
        r"flop",
        "flop, mflop, gflop or tflop for the work of one call, or gflop/s or the like "
        "for a rate",
    ),
    ("bytes",): (
        r"byte|traffic|moved",
        "bytes, kb, mb, gb, kib, mib or gib, for one call",
    ),
}
ANY_TIME = r"(total|mean|avg|kernel)?(time|duration|latency|elapsed|runtime)[a-z]{0,8}"


def check_units(table: Table) -> None:
    """Refuses a column that holds one of our quantities, in a unit that is unclear."""
    for fields, (pattern, accepted) in _QUANTITIES.items():
        unclear = [h for h in table.unknown_columns if re.search(pattern, spelling(h))]
        if unclear and not any(field in table for field in fields):
            raise InputError(
                f"{table.where}: the unit of column '{unclear[0]}' is unclear. "
                f"Name it {accepted}."
            )
