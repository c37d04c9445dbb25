"""The machine behind a workload: its architecture and its measured ceilings."""

import re
from dataclasses import dataclass

from rooflinedb.errors import InputError
from rooflinedb.readers.rocprofiler.formulas import ARCHITECTURES, Architecture
from rooflinedb.readers.tabular.book import Book
from rooflinedb.readers.tabular.headers import has_table, require_table
from rooflinedb.readers.tabular.table import Columns, spelling
from rooflinedb.records import Profile
from rooflinedb.text import listing, slug

_SYSINFO: Columns = {
    "architecture": ("gpu_arch", "gpu_soc"),
    "model": ("gpu_model", "name"),
    "units": {"cu_per_gpu": 1, "numCU": 1},
    "compute_partition": ("compute_partition",),
    "memory_partition": ("memory_partition",),
}
_UNPARTITIONED = ("", "na", "n/a", "spx", "nps1")

_BANDWIDTHS = {"hbm": "HBMBw", "l2": "L2Bw", "l1": "L1Bw"}
# The vendor withdrew its vector BF16 and FP8 figures as mistakes, so they are not here.
_RATES = {
    "vector_fp16": "FP16Flops",
    "vector_fp32": "FP32Flops",
    "vector_fp64": "FP64Flops",
    "matrix_fp4": "MFMAF4Flops",
    "matrix_fp8": "MFMAF8Flops",
    "matrix_fp16": "MFMAF16Flops",
    "matrix_bf16": "MFMABF16Flops",
    "matrix_fp32": "MFMAF32Flops",
    "matrix_fp64": "MFMAF64Flops",
}
_ROOFLINE: Columns = {
    field: {name: 1e-3} for field, name in (_BANDWIDTHS | _RATES).items()
}


@dataclass(frozen=True)
class Machine:
    """The GPU that a workload was profiled on."""

    name: str  # made of what stays the same from day to day
    architecture: Architecture


def sheet_named(book: Book, name: str) -> str | None:
    """The sheet that has this name in any spelling."""
    return next((sheet for sheet in book.names if spelling(sheet) == name), None)


def describes_machine(book: Book) -> bool:
    """Whether it has rocprofiler-compute's sysinfo.csv, and not someone's own."""
    sheet = sheet_named(book, "sysinfo")
    return sheet is not None and has_table(book, sheet, _SYSINFO, ["architecture"])


def read_machine(book: Book) -> Machine:
    """From sysinfo.csv."""
    sheet = sheet_named(book, "sysinfo")
    rows = require_table(book, sheet, _SYSINFO, ["architecture"]).rows if sheet else []
    row = next((row for row in rows if row.text("architecture")), None)
    if row is None:
        raise InputError(
            f"{book.path} has no sysinfo.csv with a row that names the GPU "
            "architecture. `rocprof-compute profile` writes it beside the counters: "
            "copy the whole folder."
        )
    name = row.text("architecture").lower().partition(":")[0]
    if name not in ARCHITECTURES:
        row.fail(
            "architecture",
            f"there are no roofline formulas for '{name}'; profile on "
            f"{listing(ARCHITECTURES)}",
        )
    model = re.sub(r"_A\d$", "", row.text("model")) or name  # without the stepping
    units = row.number("units")
    partitions = (
        row.text(field).lower() for field in ("compute_partition", "memory_partition")
    )
    words = [
        model,
        f"{units:g}cu" if units else "",
        *(p for p in partitions if p not in _UNPARTITIONED),
    ]
    return Machine(slug(" ".join(words)), ARCHITECTURES[name])


def read_ceilings(book: Book, machine: Machine) -> Profile | None:
    """From the first device of roofline.csv, as the vendor's plot takes them."""
    sheet = sheet_named(book, "roofline")
    if sheet is None or book.is_blank(sheet):
        return None
    rows = require_table(book, sheet, _ROOFLINE, ["hbm"]).rows
    rows = [row for row in rows if any(map(row.is_number, _ROOFLINE))]
    figures = {field: n for field in _ROOFLINE if rows and (n := rows[0].number(field))}
    rates = {spec: figures[spec] for spec in _RATES if spec in figures}
    if "hbm" not in figures or not rates:
        return None
    return Profile(
        name=machine.name,
        title=f"{machine.name}, as measured",
        bandwidth=figures["hbm"],
        bandwidth_kind="measured",
        cache_bandwidth={
            level: figures[level] for level in ("l2", "l1") if level in figures
        },
        measured=rates,
        sources={"all figures": "the workload's roofline.csv"},
    )
