"""Builds and reads small TraceLens reports."""

import tempfile
from pathlib import Path

from rooflinedb.readers import read_report
from tests.support import write_folder

BF16 = "('c10::BFloat16', 'c10::BFloat16')"


def read(rows=None, **sheets):
    with tempfile.TemporaryDirectory() as folder:
        return read_report(write_folder(Path(folder), rows, **sheets))


def launcher(op, dims, us, calls=4, names=()):
    return {
        "name": op,
        "Input Dims": dims,
        "Input type": BF16,
        "operation_count": calls,
        "total_direct_kernel_time_sum": us,
        "kernel_names": str(list(names)),
    }


def family(op, dims, us, gflops, calls=4, names=()):
    return {
        "name": op,
        "Input Dims_first": dims,
        "Input type_first": BF16,
        "name_count": calls,
        "Kernel Time (µs)_sum": us,
        "GFLOPS_first": gflops,
        "Data Moved (MB)_first": 1,
        "kernel_names_first": str(list(names)),
    }
