import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.errors import InputError
from rooflinedb.readers import read_report
from rooflinedb.records import Tags
from tests.support import LAB, grid, kernels_of, row, timeline, write_folder

BF16 = "('c10::BFloat16', 'c10::BFloat16')"
ROWS = st.lists(
    st.builds(
        row, k=st.integers(1, 5), us=st.floats(0.1, 1e4), calls=st.integers(2, 50)
    ),
    min_size=1,
    max_size=6,
)


def read(rows=None, **sheets):
    with tempfile.TemporaryDirectory() as folder:
        return read_report(write_folder(Path(folder), rows, **sheets))


def totals(rows):
    return {
        m.id: approx((m.calls, m.total_us, m.flops, m.bytes))
        for m in kernels_of(read(rows))
    }


def by_op(report):
    return {m.op: (m.total_us, m.flops) for m in kernels_of(report)}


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


@given(ROWS, st.randoms(use_true_random=False))
def test_row_and_column_order_change_nothing(rows, random):
    header, *body = grid(rows)
    order = random.sample(range(len(header)), len(header))
    shuffled = [
        [cells[i] for i in order] for cells in (header, *random.sample(body, len(body)))
    ]
    assert kernels_of(read(shuffled)) == kernels_of(read(rows))


@given(ROWS, st.floats(0.1, 0.9))
def test_splitting_a_row_changes_no_total(rows, part):
    first, time = rows[0], "Kernel Time (µs)_sum"
    halves = [
        first | {"operation_count": 1, time: first[time] * part},
        first
        | {
            "operation_count": first["operation_count"] - 1,
            time: first[time] * (1 - part),
        },
    ]
    split = kernels_of(read([*halves, *rows[1:]]))
    assert {m.id: (m.calls, m.total_us, m.flops, m.bytes) for m in split} == totals(
        rows
    )


def test_units_and_the_time_that_is_the_gpus():
    [kernel] = kernels_of(
        read(
            [
                row(
                    "own",
                    **{"GFLOPS": 2, "Data Moved (MB)": 3, "total_duration_us": 9e9},
                )
            ]
        )
    )
    assert (kernel.flops, kernel.bytes, kernel.total_us) == (2e9, 3 * 2**20, 100)


def test_sheets_are_never_added_together():
    report = read(
        [row()],
        ops_unique_args=[launcher("aten::mm", "()", 100)],
        GEMM=[family("x", "[]", 100, 1)],
    )
    assert sum(m.total_us for m in kernels_of(report)) == 100


def test_a_second_table_of_time_is_named():
    report = read(monday=[row()], tuesday=[row(us=20)])
    assert report.observations[0].timing.total_us == 100
    assert "monday.csv alone, and not from tuesday" in report.notes[0]


def test_a_size_too_large_to_store():
    with pytest.raises(InputError, match="aten::mm is too large to store: 1e\\+20"):
        RunAnalysis.of(read([row(m=10**20, GFLOPS=1)]), LAB, Tags())


def test_a_wrapper_lends_its_flops_and_not_its_time():
    shapes = "[[1, 3, 9], [8, 3, 3]]"
    report = read(
        ops_unique_args=[
            launcher("aten::miopen_convolution", shapes, 90),
            launcher(
                "aten::convolution_backward", "[[1, 8, 7], [1, 3, 9], [8, 3, 3]]", 200
            ),
            launcher("aten::add_", "[[8]]", 10),
        ],
        CONV_fwd=[family("aten::convolution", shapes, 100, 1)],
        CONV_bwd=[family("aten::convolution", shapes, 205, 2)],
    )
    assert by_op(report) == {
        "aten::miopen_convolution": (90, 1e9),
        "aten::convolution_backward": (200, 2e9),
        "aten::add_": (10, 8),  # from our own model
    }


def test_an_unseen_family_joins_by_its_gpu_kernels():
    report = read(
        ops_unique_args=[launcher("inner", "[[5]]", 95, names=["scan"])],
        Scan_fwd=[family("Outer", "[[7]]", 100, 3, names=["scan", "fill"])],
    )
    [kernel] = kernels_of(report)
    assert (kernel.category, kernel.flops, kernel.compute_spec) == (
        "Scan_fwd",
        3e9,
        "vector_bf16",
    )


def test_an_op_listed_twice_counts_once():
    rows = [
        family(op, "[[4, 8]]", 50, 1)
        for op in ("aten::layer_norm", "aten::native_layer_norm")
    ]
    by_name = [{"name": "aten::native_layer_norm", "count": 4, "kernel_time_ms": 0.05}]
    for table in (
        {"kernel_launchers": by_name},
        {"ops_all": [launcher("aten::native_layer_norm", "[[4, 8]]", 50)]},
    ):
        assert by_op(read(Normalization=rows, **table)) == {
            "aten::native_layer_norm": (50, 1e9)
        }


def test_a_table_by_name_keeps_what_the_families_leave():
    params = {"param: M": 2, "param: N": 3, "param: K": 4, "param: dtype_A_B": BF16}
    modelled = {
        "name": "aten::mm",
        "name_count": 1,
        "Kernel Time (µs)_sum": 30,
        "GFLOPS_first": 48e-9,
    }
    summary = [{"name": "aten::mm", "Count": 3, "total_direct_kernel_time_sum": 100}]
    report = read(kernel_launchers_summary=summary, GEMM=[modelled | params])
    assert {(m.shape, m.calls, m.total_us) for m in kernels_of(report)} == {
        ("2×3×4 bf16", 1, 30),
        ("", 2, 70),
    }


def test_a_memcpy_that_the_table_of_time_omits_is_kept():
    copy = family("aten::copy_", "[[8]]", 5, 1e-8, names=["Memcpy HtoD"])
    report = read(
        kernel_launchers_unique_args=[launcher("cat", "[[8]]", 9)],
        UnaryElementwise=[copy],
    )
    assert by_op(report) == {"cat": (9, None), "aten::copy_": (5, approx(10))}


def test_times_alone_are_stored_with_the_reason():
    rows = [{"name": "k", "Count": 2, "Total Kernel Time (ms)": 3}]
    report = read(kernel_summary=rows, gpu_timeline=timeline(3))
    assert by_op(report) == {"k": (3000, None)}
    [note] = report.notes
    assert "no roofline" in note
    assert "no gpu_timeline to tell by" in read(kernel_summary=rows).notes[1]


def test_a_report_from_rocprof_holds_nanoseconds_and_collectives():
    rows = [
        {"name": name, "Count": 2, "Total Kernel Time (ms)": ms}
        | {"Median Kernel Time (µs)": 500 * ms}
        for name, ms in [("k", 3000), ("ncclDevKernel_Generic_1", 8000)]
    ]
    times = {"total_time": 20, "kernel": 10, "memory": 1}  # 1 ms of kernels overlaps
    report = read(
        kernel_summary=rows,
        gpu_timeline=[{"type": kind, "time ms": ms} for kind, ms in times.items()],
    )
    [kernel], [collective] = report.observations, report.collectives
    assert kernel.timing[:3] == approx((2, 3000, 1500))
    assert (collective.calls, collective.total_us) == approx((2, 8000))
    assert list(report.timeline.parts.values()) == approx([3000, 7000, 1000, 9000])
    assert len(report.notes) == 2 and "divided by 1,000" in report.notes[1]


def test_nanoseconds_are_known_after_most_rows_were_deleted():
    kept = {"name": "k", "Count": 2, "Total Kernel Time (ms)": 200, "Percentage (%)": 2}
    times = [{"type": kind, "time ms": 10} for kind in ("total_time", "kernel")]
    [kernel] = read(kernel_summary=[kept], gpu_timeline=times).observations
    assert kernel.timing.total_us == approx(200)


def test_shares_as_fractions_are_no_sign_of_nanoseconds():
    whole = {"name": "k", "Count": 2, "Total Kernel Time (ms)": 11, "Percentage (%)": 1}
    times = [{"type": kind, "time ms": 10} for kind in ("total_time", "kernel")]
    [kernel] = read(kernel_summary=[whole], gpu_timeline=times).observations
    assert kernel.timing.total_us == approx(11_000)


def test_a_report_from_a_perfetto_trace():
    rows = [
        {"Total Time": "ignored", "Instances": 2, "Name": "k", "Total Time (ns)": ns}
        for ns in (6000, 10_000)
    ]
    gpus = [
        {"GPU ID": gpu, "Total count": n}
        for gpu, n in [(0, 2), (1, 2), (2, 0), ("ALL", 4)]
    ]
    report = read(kernel_summary=rows, category_summary=gpus)
    assert (report.observations[0].timing[:2], report.ranks) == ((2, 8), 2)
    assert "under 5 µs" in report.notes[1]


@pytest.mark.parametrize(
    ("exposed_ms", "parts"), [(0, [5000, 0, 0, 5000]), (6, [5000, 5000, 0, 0])]
)
def test_blocks_of_a_timeline_overlap(exposed_ms, parts):
    blocks = timeline(3, 7 - exposed_ms, exposed_ms, is_recompute=False)
    blocks += timeline(2, 4, is_recompute=True)
    report = read([row(us=500)], gpu_timeline=blocks)
    assert list(report.timeline.parts.values()) == parts
    assert ["upper limit" in note for note in report.notes] == [True] * bool(exposed_ms)


@pytest.mark.parametrize(
    ("rows", "cause"), [(timeline(1)[:2], "lacks"), (timeline(2, -1), "exceed")]
)
def test_an_impossible_timeline_is_left_out(rows, cause):
    report = read([row()], gpu_timeline=rows)
    assert report.timeline is None and cause in report.notes[0]


def test_a_report_of_several_gpus_is_of_one_of_them():
    report = read(
        kernel_launchers_unique_args=[launcher("fusion", "[[8]]", 8000, calls=8)],
        gpu_timeline=timeline(3, 1, gpu_pid=1) + timeline(5, 1, gpu_pid=2),
    )
    assert report.observations[0].timing[:2] == (4, 4000)
    assert (report.timeline.compute_us, report.ranks) == (4000, 2)
    assert len(report.notes) == 2 and "2 GPUs" in report.notes[1]


@pytest.mark.parametrize(
    ("sheet", "op", "category"),
    [
        ("op_te", "FmhaFwdKernel", "SDPA_fwd"),
        ("op_te", "FmhaBwdKernel", "SDPA_bwd"),
        ("op_fa_fwd", "FmhaFwdKernel", "SDPA_fwd"),
        ("op_fa_bwd", "FmhaBwdKernel", "SDPA_bwd"),
        ("op_fa_v3", "kernel_func", "SDPA_fwd"),
    ],
)
def test_jax_attention_is_matrix_work(sheet, op, category):
    dims = "[[2, 64, 8, 16]]"
    sheets = {sheet: [family(op, dims, 90, 1)], "ops_all": [launcher(op, dims, 90)]}
    [kernel] = kernels_of(read(**sheets))
    assert (kernel.category, kernel.compute_spec) == (category, "matrix_bf16")


def test_one_gpu_kernel_of_a_jax_op_does_its_work():
    times = {"Im3d2Col": 120, "Cijk_Ailk": 100, "Cijk_Alik": 90, "Cijk_Post": 5}
    report = read(
        ops_all=[launcher(op, "[[9]]", us) for op, us in times.items()],
        op_conv=[family(op, "[[9]]", us, 2) for op, us in times.items()],
    )
    assert {row.op: row.reported.flops for row in report.observations} == {
        "Im3d2Col": None,
        "Cijk_Ailk": 2e9,
        "Cijk_Alik": 2e9,
        "Cijk_Post": None,
    }


def test_a_jax_report_is_known_after_its_family_sheet_was_renamed():
    times = {"Im3d2Col": 120, "Cijk_Ailk": 100}
    report = read(
        ops_all=[launcher(op, "[[9]]", us) for op, us in times.items()],
        Convolutions=[family(op, "[[9]]", us, 2) for op, us in times.items()],
        xla_summary=[{"name": "Im3d2Col"}],
    )
    flops = {row.op: row.reported.flops for row in report.observations}
    assert flops == {"Im3d2Col": None, "Cijk_Ailk": 2e9}


def test_the_timeline_is_of_the_devices_that_computed():
    report = read(
        [row()], gpu_timeline=timeline(0.1, 0.4, gpu_pid=8) + timeline(0, 9, gpu_pid=1)
    )
    assert (report.timeline.compute_us, report.timeline.idle_us, report.notes) == (
        100,
        400,
        (),
    )


def test_a_timeline_that_disagrees_is_a_warning():
    [note] = read([row()], gpu_timeline=timeline(0.2)).notes
    assert "100 µs" in note and "200 µs" in note


def test_collectives_are_pooled_over_streams():
    sent = {
        "Collective name": "allreduce",
        "In msg size (MB)_first": 2,
        "operation_count": 3,
        "dur_sum": 7,
    }
    [found] = read(
        [row()], coll_analysis=[sent | {"stream": 1}, sent | {"stream": 2}]
    ).collectives
    assert (found.message_bytes, found.calls, found.total_us) == (2**21, 6, 14)


@pytest.mark.parametrize(
    ("main", "helper_calls"), [("Cijk_Ailk", 16), ("Winograd_f2x3", 4), ("solver", 4)]
)
def test_a_helper_has_no_work_however_often_it_runs(main, helper_calls):
    rows = [(main, 300, 4), ("batched_transpose", 200, helper_calls)]
    report = read(
        ops_all=[launcher(op, "[[9]]", us, calls) for op, us, calls in rows],
        op_conv=[family(op, "[[9]]", us, 2, calls) for op, us, calls in rows],
    )
    flops = {row.op: row.reported.flops for row in report.observations}
    assert flops == {main: 2e9, "batched_transpose": None}


@pytest.mark.parametrize(
    ("name", "is_collective"),
    [
        ("_Z23ncclDevKernel_Generic_1P11ncclDevComm.kd", True),
        ("void (anonymous namespace)::ncclDevKernel_Generic", True),
        ("funccl_kernel", False),
    ],
)
def test_a_collective_under_any_spelling(name, is_collective):
    rows = [{"name": op, "Count": 2, "Total Kernel Time (ms)": 1} for op in ("k", name)]
    assert len(read(kernel_summary=rows).collectives) == is_collective


def test_a_report_of_collectives_alone_says_so():
    rows = [{"name": "ncclDevKernel_Generic", "Count": 2, "Total Kernel Time (ms)": 1}]
    assert "All of its kernels are collectives" in read(kernel_summary=rows).notes[-1]


def test_blocks_that_outlast_the_longest_leave_no_negative_idle_time():
    blocks = timeline(10, 3, is_recompute=False) + timeline(4, 1, is_recompute=True)
    report = read([row(us=1400)], gpu_timeline=blocks)
    assert list(report.timeline.parts.values()) == [14_000, 0, 0, 0]


def test_host_calls_do_not_stand_in_for_a_missing_kernel_table():
    with pytest.raises(InputError, match="has no kernel_summary"):
        read(
            category_summary=[{"GPU ID": 0, "Total count": 1}],
            hip_summary=[{"Name": "hipLaunchKernel", "Total Time (ns)": 20}],
        )


@pytest.mark.parametrize(
    ("sheets", "note"),
    [
        ({"gpu_timeline": [{"type": "total_time", "long": 1}]}, "gpu_timeline lacks"),
        ({"mine": [{"name": "k", "time_us": 1}]}, "mine.csv"),
    ],
)
def test_a_sheet_that_is_left_out_is_named(sheets, note):
    [only] = read([row()], **sheets).notes
    assert note in only
