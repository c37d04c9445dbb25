"""Builders for reports and records. Every figure in them is made up."""

import csv
import random
from datetime import UTC, datetime, timedelta

import openpyxl

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.opmodels.work import work_of
from rooflinedb.analysis.pooling import pool
from rooflinedb.analysis.roofline.placement import place
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.records import (
    Arguments,
    Gemm,
    Observation,
    Profile,
    Report,
    Reported,
    Tags,
    Timing,
)
from rooflinedb.store.analyses import save_analysis

START = datetime(2026, 1, 5, tzinfo=UTC)
HOSTILE = "k<T, 2></script><img src=x onerror=window.ran=1> $x^$ [/b] | `a` @team"

# Round numbers: the bf16 ridges are 100 (achievable) and 200; the fp32 ridge is 25.
LAB = Profile(
    name="lab",
    bandwidth=2,
    theoretical={"matrix_bf16": 400, "vector_fp32": 50},
    measured={"matrix_bf16": 200},
)


def row(op="aten::mm", m=256, n=512, k=1024, us=10.0, calls=10, **cells):
    """A bf16 matmul as a row of unified_perf_summary."""
    return {
        "name": op,
        "op category": "GEMM",
        "Input Dims": f"(({m}, {k}), ({k}, {n}))",
        "Input type": "('c10::BFloat16', 'c10::BFloat16')",
        "operation_count": calls,
        "GFLOPS": 2 * m * n * k / 1e9,
        "Data Moved (MB)": 2 * (m * k + k * n + m * n) / 2**20,
        "Compute Spec": "matrix_bf16",
        "Kernel Time (µs)_sum": us * calls,
        "Kernel Time (µs)_median": us,
        "Kernel Time (µs)_std": us / 100,
    } | cells


def timeline(compute_ms, idle_ms=0, comm_ms=0, **cells):
    times = {
        "computation_time": compute_ms,
        "exposed_comm_time": comm_ms,
        "total_time": compute_ms + idle_ms + comm_ms,
    }
    return [{"type": kind, "time ms": ms} | cells for kind, ms in times.items()]


def grid(rows):
    if rows and isinstance(rows[0], dict):
        header = list(dict.fromkeys(name for cells in rows for name in cells))
        return [header, *([cells.get(name) for name in header] for cells in rows)]
    return rows


def write_csv(path, rows, encoding="utf-8", **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows(grid(rows))
    return path


def _sheets(rows, others):
    return ({"unified_perf_summary": rows} if rows else {}) | others


def write_folder(path, rows=None, **sheets):
    for name, content in _sheets(rows, sheets).items():
        write_csv(path / f"{name}.csv", content)
    return path


def write_workbook(path, rows=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, content in _sheets(rows, sheets).items():
        sheet = book.create_sheet(name)
        for cells in grid(content):
            sheet.append(cells)
    path.parent.mkdir(parents=True, exist_ok=True)
    book.save(path)
    return path


def gemm(op="aten::mm", m=256, n=512, k=1024, us=10.0, calls=10, **fields):
    """An observed bf16 matmul, with its work reported."""
    usual = {
        "category": "GEMM",
        "input_dims": f"[[{m},{k}],[{k},{n}]]",
        "input_types": '["bf16","bf16"]',
        "gemm": Gemm(1, m, n, k),
        "median_us": us,
        "std_us": us / 100,
        "compute_spec": "matrix_bf16",
        "flops": 2.0 * m * n * k,
        "bytes": 2.0 * (m * k + k * n + m * n),
    }
    return timed(op, us, calls, **usual | fields)


def timed(op, us=10.0, calls=10, **fields):
    """An observation. Each of `fields` goes to the record that has such a field."""

    def record(kind, **usual):
        given = {name: fields.pop(name) for name in kind._fields if name in fields}
        return kind(**usual | given)

    parts = record(Arguments), record(Timing, calls=calls, total_us=us * calls)
    return Observation(op, *parts, record(Reported), **fields)


def derived(observed, profile=LAB, bytes_kind="estimated"):
    """The kernel that an observation becomes."""
    work = work_of(observed, bytes_kind)
    return Kernel(observed, work, place(observed, work, profile))


def kernels_of(report):
    return [derived(row, LAB, report.bytes_kind) for row in report.observations]


def analysed(observations, label="run", profile=LAB, tags=None, **content):
    report = Report(
        source=label,
        digest=label,
        written_at=START,
        format="tracelens",
        observations=pool(observations),
        **content,
    )
    return RunAnalysis.of(
        report, profile, Tags(**{"label": label, "model": "m"} | (tags or {}))
    )


def night(number, level=1.0, watched="watched", **fields):
    """Twelve quiet kernels, of which one takes `level` times its usual time."""
    noise = random.Random(number)
    steady = [
        gemm(f"op{i}", k=64 + i, us=100 * noise.gauss(1, 0.004)) for i in range(11)
    ]
    return [*steady, gemm(watched, us=100 * level * noise.gauss(1, 0.004), **fields)]


def store_night(store, number, observations, **tags):
    tags = {
        "date": START + timedelta(days=number),
        "commit": f"c0ffee{number:04}",
    } | tags
    with store.writing(create=True) as connection:
        return save_analysis(
            connection, analysed(observations, f"n{number:02}", tags=tags)
        )


def store_series(store, levels, first=0, **tags):
    return [
        store_night(store, i, night(i, level), **tags)
        for i, level in enumerate(levels, first)
    ]
