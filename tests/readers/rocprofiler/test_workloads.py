import gzip
from pathlib import Path

import pytest

from rooflinedb.errors import InputError
from rooflinedb.readers import read_report
from tests.support import kernels_of, write_csv, write_folder

LATE = 2**53 + 1  # a timestamp that no float holds
VECTOR = {
    f"SQ_INSTS_VALU_{k}_{p}": 0
    for k in ("ADD", "MUL", "TRANS", "FMA")
    for p in ("F16", "F32", "F64")
}
MATRIX = {f"SQ_INSTS_VALU_MFMA_MOPS_{p}": 0 for p in ("F16", "BF16", "F32", "F64")}
CACHES = {
    f"TCP_TCC_{k}_REQ_sum": 1
    for k in ("READ", "WRITE", "ATOMIC_WITH_RET", "ATOMIC_WITHOUT_RET")
}
CACHES["TCP_TOTAL_CACHE_ACCESSES_sum"] = 10
REQUESTS = {
    "RDREQ": 10,
    "RDREQ_32B": 2,
    "RDREQ_64B": 3,
    "RDREQ_128B": 5,
    "WRREQ": 4,
    "WRREQ_64B": 1,
}
TRAFFIC = {
    f"TCC_{ea}_{name}_sum": n for ea in ("EA", "EA0") for name, n in REQUESTS.items()
}
COUNTERS = (
    VECTOR
    | MATRIX
    | CACHES
    | TRAFFIC
    | {"TCC_BUBBLE_sum": 5, "SQ_INSTS_VALU_FMA_F32": 3}
)
WRITTEN = 64 * 1 + 32 * 3


def dispatch(number=0, name="k.kd", ns=1001):
    return {
        "Dispatch_ID": number,
        "Kernel_Name": name,
        "Start_Timestamp": LATE,
        "End_Timestamp": LATE + ns,
    }


def read(architecture="gfx942", **files):
    info = [{"gpu_arch": architecture, "gpu_model": "MI300X_A1", "cu_per_gpu": 304}]
    return read_report(write_folder(Path("workload"), sysinfo=info, **files))


@pytest.mark.parametrize(
    ("architecture", "bytes_read", "line"),
    [
        ("gfx90a", 32 * 2 + 64 * 8, 64),
        ("gfx942", 128 * 5 + 32 * 2 + 64 * 3, 128),
        ("gfx950", 128 * 5 + 64 * 3 + 32 * 2, 128),
    ],
)
def test_the_formulas_follow_the_architecture(architecture, bytes_read, line):
    [kernel] = kernels_of(read(architecture, pmc_perf=[dispatch() | COUNTERS]))
    assert (kernel.op, kernel.total_us, kernel.flops) == ("k", 1.001, 64 * 2 * 3)
    assert (
        kernel.bytes,
        kernel.observed.reported.l2_bytes,
        kernel.observed.reported.l1_bytes,
    ) == (
        bytes_read + WRITTEN,
        4 * line,
        10 * line,
    )


def test_the_spec_is_the_one_with_most_flops():
    [kernel] = kernels_of(
        read(pmc_perf=[dispatch() | COUNTERS | {"SQ_INSTS_VALU_MFMA_MOPS_F8": 2}])
    )
    assert (kernel.compute_spec, kernel.flops) == ("matrix_fp8", 1024 + 384)


def test_dispatches_are_pooled_by_name_in_the_oldest_layout():
    calls = [("k [clone .kd]", 1000), ("k (.kd)", 3000), ("k", 8000)]
    rows = [
        {"Index": i, "KernelName": k, "BeginNs": 5, "EndNs": 5 + ns} | COUNTERS
        for i, (k, ns) in enumerate(calls)
    ]
    [kernel] = kernels_of(read(pmc_perf=rows))
    assert (kernel.calls, kernel.total_us, kernel.median_us) == (3, 12, 3)


def test_gzipped_passes_with_a_row_per_counter():
    rows = [{"Counter_Name": name, "Counter_Value": n} for name, n in COUNTERS.items()]
    for number, (part, ns) in enumerate([(rows[:5], 9000), (rows[5:], 2000)]):
        path = write_csv(
            Path(f"workload/results_pmc_perf_{number}.csv"),
            [dispatch(ns=ns) | r for r in part],
        )
        path.with_suffix(".csv.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    [kernel] = kernels_of(read())
    assert (kernel.calls, kernel.total_us, kernel.flops) == (1, 2, 384)


def test_passes_with_a_column_per_counter():
    [kernel] = kernels_of(
        read(
            pmc_perf_0=[dispatch() | VECTOR], pmc_perf_1=[dispatch() | MATRIX | CACHES]
        )
    )
    assert (kernel.calls, kernel.flops, kernel.observed.reported.l2_bytes) == (
        1,
        0,
        512,
    )


def test_a_group_that_was_not_collected_is_unknown():
    report = read(pmc_perf=[dispatch() | VECTOR | CACHES])
    assert (kernels_of(report)[0].flops, kernels_of(report)[0].bytes) == (None, None)
    assert "FLOPs, HBM bytes were not collected" in report.notes[0]


def test_measured_ceilings_name_the_machine_and_not_the_day():
    ceilings = {
        "device": 0,
        "HBMBw": 4000,
        "HBMBwLow": 1,
        "L2Bw": 9000,
        "FP32Flops": 8e4,
        "MFMAF8Flops": 0,
    }
    profile = read(pmc_perf=[dispatch() | COUNTERS], roofline=[ceilings]).profile
    assert (profile.name, profile.bandwidth, profile.cache_bandwidth) == (
        "mi300x-304cu",
        4,
        {"l2": 9},
    )
    assert profile.measured == {"vector_fp32": 80}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"architecture": "gfx908"}, "no roofline formulas for 'gfx908'"),
        ({}, "no FLOP or memory counters"),
        ({"pmc_perf": [dispatch(ns=0) | COUNTERS]}, "give no duration"),
    ],
)
def test_what_is_missing_is_named(files, cause):
    with pytest.raises(InputError, match=cause):
        read(**files)


def test_counters_without_sysinfo():
    with pytest.raises(InputError, match="no sysinfo.csv"):
        read_report(write_folder(Path("workload"), pmc_perf=[dispatch() | COUNTERS]))
