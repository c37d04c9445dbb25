import gzip
from pathlib import Path

import pytest

from rooflinedb.errors import InputError
from rooflinedb.readers import limits, read_report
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


@pytest.mark.parametrize(
    ("instructions", "limiter"), [(10, "memory"), (999, "compute")]
)
def test_integer_work_is_not_held_against_the_bandwidth(instructions, limiter):
    integers = {"SQ_INSTS_VALU_INT32": instructions, "SQ_INSTS_VALU_INT64": 0}
    [kernel] = kernels_of(read(pmc_perf=[dispatch() | COUNTERS | integers]))
    assert (kernel.limiter, kernel.flops) == (limiter, 64 * 2 * 3)
    assert (kernel.headroom_us is None) == (limiter == "compute")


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


FLOPS = VECTOR | MATRIX | {"SQ_INSTS_VALU_FMA_F32": 3}
MEMORY = TRAFFIC | CACHES | {"TCC_BUBBLE_sum": 5}
BYTES = 128 * 5 + 32 * 2 + 64 * 3 + WRITTEN


def a_pass(names, counters, first=0):
    return [dispatch(first + i, name, 1000) | counters for i, name in enumerate(names)]


def row_per_counter(rows):
    return [
        {key: cell for key, cell in row.items() if key not in COUNTERS}
        | {"Counter_Name": name, "Counter_Value": row[name]}
        for row in rows
        for name in COUNTERS
        if name in row
    ]


def work(report):
    return {k.op: (k.calls, k.total_us, k.flops, k.bytes) for k in kernels_of(report)}


@pytest.mark.parametrize("merged", [False, True])
def test_passes_that_launch_differently(merged):
    first, second = a_pass("aab", FLOPS), a_pass("aaab", MEMORY)
    if merged:
        report = read(pmc_perf=row_per_counter(first + second))
    else:
        report = read(pmc_perf_0=first, pmc_perf_1=second)
    assert work(report) == {"a": (2, 2, 384, BYTES), "b": (1, 1, 384, BYTES)}
    assert "launched a unequally often" in report.notes[0]


def test_passes_that_number_their_dispatches_differently():
    report = read(pmc_perf_0=a_pass("aa", FLOPS), pmc_perf_1=a_pass("aa", MEMORY, 7))
    assert (work(report), report.notes) == ({"a": (2, 2, 384, BYTES)}, ())


def test_passes_are_joined_by_name_whatever_the_size():
    report = read(
        pmc_perf_0=a_pass("a", FLOPS | {"Grid_Size": 8}),
        pmc_perf_1=a_pass("a", MEMORY | {"Grid_Size": 9}),
    )
    assert work(report) == {"a": (1, 1, 384, BYTES)}
    assert "or at unlike sizes" in report.notes[0]


def test_counters_that_take_turns():
    rows = a_pass("a", FLOPS) + a_pass("a", MEMORY, 1) + a_pass("ab", FLOPS, 2)
    report = read(pmc_perf=row_per_counter(rows))
    assert work(report) == {"a": (3, 3, 384, BYTES), "b": (1, 1, 384, None)}
    assert "took turns" in report.notes[0] and "often enough" in report.notes[1]


def test_a_counter_is_not_lent_to_a_launch_of_another_size():
    rows = [dispatch(0) | {"Grid_Size": 8} | COUNTERS, dispatch(1) | {"Grid_Size": 9}]
    assert work(read(pmc_perf=rows))["k"] == (2, 2.002, None, None)


@pytest.mark.parametrize("first", ["pmc_perf", "pmc_perf_0"])
@pytest.mark.parametrize(
    "other", ["SQ_LEVEL_WAVES", "SQC_DCACHE", "pmc_perf_SQ_IFETCH"]
)
def test_counters_in_further_files(first, other):
    report = read(**{first: a_pass("aa", MEMORY), other: a_pass("aa", FLOPS)})
    assert work(report) == {"a": (2, 2, 384, BYTES)}


def test_the_merged_file_stands_above_the_files_that_it_was_made_of():
    slow = [dispatch(name="a", ns=9000) | COUNTERS | {"SQ_INSTS_VALU_FMA_F32": 1}]
    report = read(pmc_perf=a_pass("a", COUNTERS), results_0=row_per_counter(slow))
    assert work(report) == {"a": (1, 1, 384, BYTES)}


def test_a_dispatch_without_a_duration_is_left_out_with_its_work():
    untimed = dispatch(1, "a", 0) | COUNTERS | {"SQ_INSTS_VALU_FMA_F32": 99}
    report = read(pmc_perf=[*a_pass("a", COUNTERS), untimed])
    assert work(report) == {"a": (1, 1, 384, BYTES)} and "1 of 2" in report.notes[0]


def test_an_old_mi350_workload_needs_a_newer_profiler():
    old = {name: n for name, n in COUNTERS.items() if "128B" not in name}
    [note] = read("gfx950", pmc_perf=[dispatch() | old]).notes
    assert "3.5 or later" in note and "--block" not in note


def test_counter_files_are_streamed(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2000)  # of what is read whole
    rows = row_per_counter(a_pass("a" * 20, COUNTERS))
    assert work(read(pmc_perf=rows)) == {"a": (20, 20, 384, BYTES)}


@pytest.mark.parametrize("limit", ["MAX_DISPATCHES", "MAX_DISPATCH_ROWS"])
def test_a_workload_is_limited(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="limit of 2 "):
        read(pmc_perf=row_per_counter(a_pass("aaa", COUNTERS)))


def test_a_counter_file_that_was_cut():
    path = write_csv(Path("workload/pmc_perf.csv"), a_pass("aaa", COUNTERS))
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="cut short"):
        read()


def test_rccls_kernels_are_collectives():
    rows = [dispatch(0), dispatch(1, "ncclDevKernel_Generic.kd", 5000)]
    report = read(pmc_perf=[row | COUNTERS for row in rows])
    assert [row.op for row in report.observations] == ["k"]
    assert [collective.total_us for collective in report.collectives] == [5]


def test_dispatches_of_unlike_intensity_are_warned_of():
    large = {"Grid_Size": 64, "SQ_INSTS_VALU_FMA_F32": 3000}
    rows = [dispatch(0) | COUNTERS | {"Grid_Size": 1}, dispatch(1) | COUNTERS | large]
    assert "launches of k differ" in read(pmc_perf=rows).notes[-1]


def test_a_workload_of_collectives_alone():
    counters = {name: n for name, n in COUNTERS.items() if "128B" not in name}
    report = read("gfx950", pmc_perf=[dispatch(0, "ncclDevKernel") | counters])
    assert [one.name for one in report.collectives] == ["ncclDevKernel"]
