"""The tables of time and the family sheets, in every layout."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.errors import InputError
from rooflinedb.records import Tags
from tests.readers.tracelens.reports import BF16, family, launcher, read
from tests.support import LAB, grid, kernels_of, row, timeline

ROWS = st.lists(
    st.builds(
        row, k=st.integers(1, 5), us=st.floats(0.1, 1e4), calls=st.integers(2, 50)
    ),
    min_size=1,
    max_size=6,
)


def totals(rows):
    return {
        m.id: approx((m.calls, m.total_us, m.flops, m.bytes))
        for m in kernels_of(read(rows))
    }


def by_op(report):
    return {m.op: (m.total_us, m.flops) for m in kernels_of(report)}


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
