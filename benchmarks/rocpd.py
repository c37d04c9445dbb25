"""Measures `ingest` on simulated rocprofiler-compute workloads in the rocpd layout.

    python -m benchmarks.rocpd [--dispatches 20000]

Prints a Markdown table, for that many dispatches and for a tenth of them. Linux only.
Each dispatch has 2,000 counters, over 10 gzipped passes: 280 kB, unpacked.
"""

import argparse
import gzip
import tempfile
from pathlib import Path

from benchmarks.scale import Bench, write_table
from rooflinedb.readers.rocprofiler.formulas import ARCHITECTURES

COUNTERS, PASSES, KERNELS = 2000, 10, 50
HEADER = (
    "GPU_ID,Dispatch_ID,Grid_Size,Workgroup_Size,LDS_Per_Workgroup,Scratch_Per_Workitem,"
    "Arch_VGPR,Accum_VGPR,SGPR,Kernel_Name,Start_Timestamp,End_Timestamp,Kernel_ID,"
    "Counter_Name,Counter_Value\n"
)


def write_workload(folder: Path, dispatches: int) -> int:
    """Returns the number of bytes in its counter files, unpacked."""
    machine = {"gpu_arch": "gfx942", "gpu_model": "MI300X_A1", "cu_per_gpu": 304}
    write_table(folder / "sysinfo.csv", [machine])
    names = sorted(ARCHITECTURES["gfx942"].counters)
    names += [f"TCC_OTHER[{n}]" for n in range(COUNTERS - len(names))]
    size = 0
    for number in range(PASSES):
        endings = [f"{name},{1000 + len(name)}.0\n" for name in names[number::PASSES]]
        path = folder / f"results_pmc_perf_{number}.csv.gz"
        with gzip.open(path, "wt", compresslevel=1) as file:
            file.write(HEADER)
            for dispatch in range(dispatches):
                kernel = dispatch % KERNELS
                start_ns = 2**54 + number * 10**12 + dispatch * 10**6
                end_ns = start_ns + 5000 + 100 * kernel + number
                start = (
                    f'2,{dispatch},1048576,256,0,0,4,4,16,"simulated_{kernel}(double*, '
                    f'double*, double*, int, int)",{start_ns},{end_ns},{kernel},'
                )
                size += file.write(start + start.join(endings))
    return size


def main() -> None:
    """Writes each workload to a temporary folder, and ingests it once."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dispatches", type=int, default=20_000)
    most = parser.parse_args().dispatches
    print("| Dispatches | Unpacked | Time, peak memory |\n| --- | --- | --- |")
    for dispatches in (most // 10, most):
        with tempfile.TemporaryDirectory() as name:
            workload = Path(name) / "workload"
            size = write_workload(workload, dispatches)
            cost = Bench(Path(name), KERNELS).run(
                "ingest", workload, "--hardware", "mi300x"
            )
        print(f"| {dispatches:,} | {size / 1e6:,.0f} MB | {cost} |", flush=True)


if __name__ == "__main__":
    main()
