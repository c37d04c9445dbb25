"""Times whole commands on a generated history.

    python -m benchmarks.scale [--runs 365] [--kernels 1000] [--longer 10]

Linux only, as it reads each command's peak memory from wait4.
"""

import argparse
import csv
import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from datetime import date, timedelta
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple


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

    def repeat(self, times: int) -> None:
        """Makes the history `times` as long, by copying its runs back in time."""
        with closing(sqlite3.connect(self.file)) as database, database:
            for copy in range(1, times):
                shift = copy * self.runs
                changed = {
                    "id": f"id + {shift}",
                    "run_id": f"run_id + {shift}",
                    "label": f"label || '-{copy}'",
                    "date": f"date(date, '-{shift} days') || substr(date, 11)",
                }
                for table, key in (("runs", "id"), ("measurements", "run_id")):
                    columns = database.execute(f"PRAGMA table_info({table})")
                    values = ", ".join(changed.get(c[1], c[1]) for c in columns)
                    database.execute(
                        f"INSERT INTO {table} SELECT {values} FROM {table} "
                        f"WHERE {key} <= {self.runs}"
                    )
        self.runs *= times

    def everyday(self, repeats: int) -> dict[str, Cost]:
        """The commands that a team runs every day."""
        pair = ("compare", "latest~1", "latest")
        files = ("--html", self.folder / "c.html", "--xlsx", self.folder / "c.xlsx")
        jobs = {
            "`ingest` one report": partial(self.backfill, 1),
            "`compare`": partial(self.run, *pair),
            "`compare --html --xlsx`": partial(self.run, *pair, *files),
            "`check`": partial(self.run, "check"),
            "`changes`": partial(self.run, "changes"),
            "`kernels --shape`": partial(
                self.run, "kernels", "--shape", "513x1024x128"
            ),
            "`bounds`": partial(self.run, "bounds"),
        }
        return {name: median_of(job, repeats) for name, job in jobs.items()}

    def site(self) -> dict[str, Cost]:
        """A whole site, and its rebuild after one more night."""
        folder = self.folder / f"site{next(self._serial)}"
        full = self.run("site", folder)
        self.backfill(1)
        return {"`site`": full, "`site` after one more run": self.run("site", folder)}

    def bytes_per_row(self) -> str:
        """The SQLite file's size for each kernel and run."""
        return f"{self.file.stat().st_size / self.runs / self.kernels:.0f}"


def median_of(job: Callable[[], Cost], repeats: int) -> Cost:
    """The median time and the median memory of a few repeats."""
    return Cost(
        *map(statistics.median, zip(*(job() for _ in range(repeats)), strict=True))
    )


def report(title: str, costs: Mapping[str, object]) -> None:
    """Prints one size's figures at once, since the next may take minutes."""
    print(
        title,
        *(f"  {job}: {cost}" for job, cost in costs.items()),
        sep="\n",
        flush=True,
    )


def main() -> None:
    """Measures one size, and then the same history at `--longer` times the runs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=365)
    parser.add_argument("--kernels", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=3)
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--longer", type=int, default=1)
    where.add_argument("--postgres", metavar="URL", help="an empty database")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), given.kernels, given.postgres)
        costs: dict[str, object] = {"`ingest --manifest`": bench.backfill(given.runs)}
        if not given.postgres:
            costs["Bytes per kernel and run"] = bench.bytes_per_row()
        report(
            f"{given.runs:,} runs", costs | bench.everyday(given.repeats) | bench.site()
        )
        if given.longer > 1:
            bench.repeat(given.longer)
            report(f"{bench.runs:,} runs", bench.everyday(given.repeats))


if __name__ == "__main__":
    main()
