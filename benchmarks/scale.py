"""Times whole commands on generated reports, at the usual size and at ten times that.

    python -m benchmarks.scale [--runs 365] [--kernels 1000] [--postgres URL]

Prints a Markdown table. Linux only, as it reads each command's peak memory from wait4.
With the URL of an empty PostgreSQL database, the usual size is measured there too.
"""

import argparse
import csv
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from itertools import count
from pathlib import Path
from typing import NamedTuple

REPEATS = 3


class Cost(NamedTuple):
    """What one command took."""

    seconds: float
    peak_mib: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak_mib:.0f} MiB"


def write_table(path: Path, rows: Sequence[dict[str, object]]) -> None:
    """A CSV file with the rows' keys as its header."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def write_report(folder: Path, kernels: int, night: int) -> Path:
    """Every kernel is modelled and has every statistic, which makes rows large.

    The first kernel changes its shape, and with it its bound, every 50 nights.
    """
    noise = random.Random(night)

    def row(index: int) -> dict[str, object]:
        m, n, k = 512 + index, 1024, 64 * (1 + index % 50)
        if index == 0:
            m, n, k = (4096 if night // 50 % 2 else 8), 4096, 4096
        flops, moved = 2 * m * n * k, 2 * (m * k + k * n + m * n)
        us = (4 + flops / 4e8) * noise.gauss(1, 0.01)
        times = {
            "sum": 24 * us,
            "median": us,
            "std": us / 50,
            "min": us / 1.1,
            "max": us * 1.1,
        }
        return {
            "name": "aten::mm",
            "op category": "GEMM",
            "Input Dims": ((m, k), (k, n)),
            "Input type": ("c10::BFloat16",) * 2,
            "Input Strides": ((k, 1), (1, k)),
            "operation_count": 24,
            "GFLOPS": flops / 1e9,
            "Data Moved (MB)": moved / 2**20,
            "Compute Spec": "matrix_bf16",
            "TFLOPS/s_mean": flops / us / 1e6,
            "kernel_details_summary": [{"name": f"generated_{k}_" + "tile_" * 60}],
            **{f"Kernel Time (µs)_{name}": value for name, value in times.items()},
        }

    write_table(folder / "unified_perf_summary.csv", [*map(row, range(kernels))])
    return folder


class Bench:
    """One database, filled a night at a time."""

    def __init__(self, folder: Path, kernels: int, url: str | None = None) -> None:
        self.folder, self.kernels = folder, kernels
        self.file = folder / "bench.sqlite"
        self.database = url or str(self.file)
        self.runs = 0
        self._serial = count()

    def run(self, *arguments: object) -> Cost:
        """One whole command."""
        command = [sys.executable, "-m", "rooflinedb", *map(str, arguments)]
        began = time.perf_counter()
        process = subprocess.Popen(
            [*command, "--db", self.database],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 3):
            raise SystemExit(f"Failed: {' '.join(command)}")
        return Cost(time.perf_counter() - began, usage.ru_maxrss / 1024)

    def backfill(self, nights: int) -> Cost:
        """Generates the next nights, and ingests them through a manifest."""
        folder = self.folder / "reports"
        entries: list[dict[str, object]] = [
            {
                "path": write_report(folder / f"n{night}", self.kernels, night).name,
                "date": date(2016, 1, 1) + timedelta(days=night),
            }
            for night in range(self.runs, self.runs + nights)
        ]
        write_table(folder / "manifest.csv", entries)
        cost = self.run(
            "ingest", "--manifest", folder / "manifest.csv", "--hardware", "mi300x"
        )
        shutil.rmtree(folder)
        self.runs += nights
        return cost

    def everyday(self) -> dict[str, Cost]:
        """The commands that a team runs every day."""
        pair = ("compare", "latest~1", "latest")
        files = ("--html", self.folder / "c.html", "--xlsx", self.folder / "c.xlsx")
        return {
            "`ingest` one report": median_of(lambda: self.backfill(1)),
            "`compare`": median_of(lambda: self.run(*pair)),
            "`compare --html --xlsx`": median_of(lambda: self.run(*pair, *files)),
            "`check`": median_of(lambda: self.run("check")),
            "`changes`": median_of(lambda: self.run("changes")),
            "`kernels --shape`": median_of(
                lambda: self.run("kernels", "--shape", "513x1024x128")
            ),
            "`bounds`": median_of(lambda: self.run("bounds")),
        }

    def site(self) -> dict[str, Cost]:
        """A whole site, and its rebuild after one more night."""
        folder = self.folder / f"site{next(self._serial)}"
        full = self.run("site", folder)
        self.backfill(1)
        return {"`site`": full, "`site` after one more run": self.run("site", folder)}

    def bytes_per_row(self) -> str:
        """The SQLite file's size for each kernel and run."""
        return f"{self.file.stat().st_size / self.runs / self.kernels:.0f}"


def median_of(job: Callable[[], Cost]) -> Cost:
    """The median time and the median memory of a few repeats."""
    return Cost(
        *map(statistics.median, zip(*(job() for _ in range(REPEATS)), strict=True))
    )


def measure(runs: int, kernels: int, url: str | None = None) -> dict[str, object]:
    """Every job's cost on a history of this size."""
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), kernels, url)
        costs: dict[str, object] = {
            "`ingest --manifest`, all runs": bench.backfill(runs)
        }
        if url is None:
            costs["Bytes per kernel and run"] = bench.bytes_per_row()
        return {**costs, **bench.everyday(), **bench.site()}


def main() -> None:
    """Prints a column for each size."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=365, help="the usual number")
    parser.add_argument("--kernels", type=int, default=1000, help="the usual number")
    parser.add_argument("--postgres", metavar="URL", help="an empty database")
    usual = parser.parse_args()
    runs, kernels = usual.runs, usual.kernels
    columns = {
        f"{r:,} runs × {k:,} kernels": measure(r, k)
        for r, k in ((runs, kernels), (10 * runs, kernels), (runs, 10 * kernels))
    }
    if usual.postgres:
        columns[f"{runs:,} × {kernels:,} on PostgreSQL"] = measure(
            runs, kernels, usual.postgres
        )
    print("| | " + " | ".join(columns) + " |\n" + "| --- " * (len(columns) + 1) + "|")
    for job in next(iter(columns.values())):
        cells = " | ".join(str(costs.get(job, "")) for costs in columns.values())
        print(f"| {job} | {cells} |")


if __name__ == "__main__":
    main()
