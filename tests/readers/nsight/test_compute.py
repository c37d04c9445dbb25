import csv
import io
from pathlib import Path

import pytest
from pytest import approx

from rooflinedb.errors import InputError
from rooflinedb.readers import read_report

HEADER = ["ID", "Process ID", "Kernel Name", "CC"]
LONG = [*HEADER, "Section Name", "Metric Name", "Metric Unit", "Metric Value", "Rule"]
TIME = ("gpu__time_duration.sum", "us", "10.50")
BYTES = ("dram__bytes.sum", "byte", "4,096")


def text(rows):
    stream = io.StringIO()
    csv.writer(stream, quoting=csv.QUOTE_ALL).writerows(rows)
    return stream.getvalue()


def long(*launches, kernel="k", cc="9.0"):
    rows = (
        [number, 77, kernel, cc, "Section", *metric]
        for number, metrics in enumerate(launches)
        for metric in metrics
    )
    return text([LONG, *rows])


def read(content):
    Path("ncu.csv").write_text(content, encoding="utf-8", newline="")
    return read_report(Path("ncu.csv"))


def only(*metrics, **launch):
    [row] = read(long(metrics, **launch)).observations
    return row


def counts(letter, add, mul, fma, form="sm__{}.sum", unit="inst"):
    return [
        (form.format(f"sass_thread_inst_executed_op_{letter}{kind}_pred_on"), unit, n)
        for kind, n in (("add", add), ("mul", mul), ("fma", fma))
    ]


def tensor(name, count):
    return (f"sm__ops_path_tensor_{name}.sum", "", count)


def test_launches_of_one_kernel_are_pooled():
    vector = [*counts("d", 0, 0, 0), *counts("h", 0, 0, 1)]
    caches = [("lts__t_bytes.sum", "Kbyte", "8.5"), ("l1tex__t_sectors.sum", "", "10")]
    report = read(
        long(
            [TIME, BYTES, *caches, *vector, *counts("f", 10, 20, 30)],
            [TIME, ("dram__bytes.sum", "byte", 0), *caches, *vector]
            + counts("f", 0, 0, 5),
        )
    )
    [row] = report.observations
    assert row.timing[:2] == approx((2, 21))
    work = row.reported
    assert (work.flops, work.compute_spec) == ((92 + 12) / 2, "vector_fp32")
    assert (work.bytes, work.l2_bytes, work.l1_bytes) == (2048, 8500, 320)
    assert (report.bytes_kind, report.notes) == ("measured", ())


def test_the_wide_layout_has_a_row_of_units_and_names_the_device():
    metrics = [
        ("device__attribute_display_name", "", "NVIDIA L40S"),
        ("gpu__time_duration.sum", "msecond", "2.000000"),
        ("dram__bytes_op_read.sum", "Gbyte", "1.5"),
        ("dram__bytes_op_write.sum", "Mbyte", "250"),
        ("smsp__cycles_elapsed.avg.per_second", "cycle/usecond", "1,000.0"),
        *counts("d", 1, 2, 3.5, "smsp__{}.sum.per_cycle_elapsed", "inst/cycle"),
        ("derived__smsp__sass_thread_inst_executed_op_dfma_pred_on_x2", "thread", 7),
        ("sm__sass_thread_inst_executed_op_dfma_pred_on.sum.peak_sustained", "", 60),
    ]
    names, units, values = map(list, zip(*metrics, strict=True))
    rows = [HEADER + names, [""] * 4 + units, [0, 77, "k", "8.9", *values]]
    report = read(text(rows))
    [row] = report.observations
    assert (report.device, row.timing.total_us) == ("NVIDIA L40S", approx(2000))
    assert (row.reported.flops, row.reported.bytes) == approx((10 * 2e6, 1.75e9))
    assert "in fp32, fp16, which were not counted" in report.notes[0]
    with pytest.raises(InputError, match="lacks the row of units"):
        read(text([rows[0], rows[2]]))


def wide(name, *unit_rows, below=()):
    units = [[""] * 4 + [unit] for unit in unit_rows]
    return text([[*HEADER, name], *units, [0, 77, "k", "8.9", "2.50"], *below])


def test_the_wide_layout_in_capitals_and_with_a_total_below():
    total = ["", "", "", "", "2.50"]
    report = read(wide("GPU__TIME_DURATION.SUM", "msecond", below=[total]))
    assert report.observations[0].timing[:2] == approx((1, 2500))


def test_banners_rules_and_the_output_of_the_program_are_skipped():
    before = "\ufeff==PROF== Connected\n" + 'loss, name "unclosed\n' * 80
    table = long([TIME, ("", "", "", "SOLBottleneck"), ("x", "odd unit", "n/a")])
    report = read(f"{before}{table}==PROF== Disconnected\n{table}done")
    assert report.observations[0].timing[:2] == approx((2, 21))


def test_labels_give_time_and_bytes():
    row = only(
        ("Duration", "usecond", "20"),
        ("Memory Throughput", "%", "27.5"),
        ("Memory Throughput", "Gbyte/s", "150"),
    )
    assert (row.timing.total_us, row.reported.bytes) == approx((20, 3e6))


def test_time_from_cycles():
    cycles = ("sm__cycles_elapsed.avg", "cycle", "3,000")
    clock = ("sm__cycles_elapsed.avg.per_second", "Ghz", "1.50")
    assert only(cycles, clock).timing.total_us == approx(2)


@pytest.mark.parametrize(
    ("time", "moved", "expected"),
    [
        (("us", "65,77"), "27.595.520", (65.77, 27_595_520)),
        (("ns", "13.312"), "512", (13.312, 512)),
        (("ns", "13,312"), "512", (13.312, 512)),
        (("us", "1 024,5"), "(!) n/a", (1024.5, None)),
    ],
)
def test_localised_numbers(time, moved, expected):
    row = only((TIME[0], *time), ("dram__bytes.sum", "byte", moved))
    assert (row.timing.total_us, row.reported.bytes) == approx(expected)


@pytest.mark.parametrize(
    ("metrics", "flops", "spec"),
    [
        ([tensor("src_bf16_dst_fp32", 500)], 500, "matrix_bf16"),
        (
            [
                tensor("src_fp16", 700),
                tensor("src_fp16_dst_fp32", 700),
                tensor("src_fp16_dst_fp32_sparsity_off", 700),
                tensor("op_hgmma_src_fp16_sparsity_off", 600),
                tensor("src_tf32_dst_fp32", 30),
            ],
            730,
            "matrix_fp16",
        ),
        (
            [
                tensor("op_hgmma_src_fp16_sparsity_off", 600),
                tensor("op_hmma_src_fp16_dst_fp32_sparsity_off", 100),
                *counts("f", 1, 1, 1),
            ],
            704,
            "matrix_fp16",
        ),
        ([tensor("src_fp16_bf16_tf32", 90)], 90, None),
    ],
)
def test_tensor_metrics_that_overlap_count_once(metrics, flops, spec):
    work = only(TIME, *metrics).reported
    assert (work.flops, work.compute_spec) == (flops, spec)


PIPE = "sm__inst_executed_pipe_tensor.sum"
BUSY = "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active"


@pytest.mark.parametrize(
    ("metrics", "launch", "flops"),
    [
        ([(PIPE, "inst", 1000)], {}, None),
        ([(PIPE, "inst", 1000)], {"cc": "7.0"}, 512_004),
        ([(PIPE, "inst", 100), *counts("h", 0, 0, 3200)], {}, 12804),
        ([(BUSY, "%", 60)], {}, None),
        ([], {"kernel": "cutlass_80_tensorop_bf16_s16816gemm"}, None),
        (counts("d", 5, 5, 5)[:1], {}, None),
    ],
)
def test_a_part_of_the_flops_is_not_given_as_the_whole(metrics, launch, flops):
    assert only(TIME, *counts("f", 1, 1, 1), *metrics, **launch).reported.flops == flops


def test_missing_counters_are_named():
    report = read(long([TIME], [BYTES]))
    assert not report.observations[0].reported.has_work
    flops, moved, untimed = report.notes
    assert "pred_on.sum" in flops and "sm__ops_path_tensor" in flops
    assert "dram__bytes.sum" in moved
    assert "1 of 2 launches have no duration" in untimed


def test_zero_flops_are_doubted():
    report = read(long([TIME, BYTES, *counts("f", 0, 0, 0)]))
    assert report.observations[0].reported.flops == 0
    assert "Integer instructions" in report.notes[-1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (long([BYTES]), "gpu__time_duration.sum"),
        (long([(TIME[0], "fortnight", "1")]), "row 2.*unknown unit 'fortnight'"),
        (long([(TIME[0], "us", "1,500")]), "decimal mark or a thousands separator"),
        (long([(TIME[0], "us", "-1")]), "out of range"),
        (long([(TIME[0], "", "10.5")]), "'10.5' has no unit"),
        (long([TIME, (BYTES[0], "", "1.5")]), "'1.5' has no unit"),
        (wide(TIME[0], "s", "msecond"), "row 3 is a second row of units"),
        (long([TIME, BYTES])[:-5], "cut short"),
        (long([TIME, BYTES])[:-10], "cut short"),
    ],
)
def test_refusals_name_the_cause(content, cause):
    with pytest.raises(InputError, match=f"ncu.csv.*{cause}"):
        read(content)


def test_a_kernel_in_fp16_works_on_pairs():
    assert only(TIME, *counts("h", 1, 10, 100)).reported.flops == 2 + 20 + 400


def test_fp16_as_nsight_computes_own_roofline_derives_it():
    name = "derived__smsp__sass_thread_inst_executed_op_h{}_pred_on_x{}".format
    rates = [(name("add", 2), "", 2), (name("mul", 2), "", 4), (name("fma", 4), "", 8)]
    cycles = ("sm__cycles_elapsed.avg", "cycle", 100)
    assert only(TIME, cycles, *rates).reported.flops == 1400


@pytest.mark.parametrize(("other_bytes", "is_mixed"), [(4000, True), (40, False)])
def test_launches_of_unlike_intensity_are_warned_of(other_bytes, is_mixed):
    launches = (
        [TIME, ("dram__bytes.sum", "byte", moved), *counts("f", 0, 0, fma)]
        for fma, moved in [(100_000, 4000), (1000, other_bytes)]
    )
    notes = read(long(*launches)).notes
    assert any("launches of k differ" in note for note in notes) == is_mixed


def test_a_launch_of_unknown_work_is_no_other_intensity():
    notes = read(long([TIME, BYTES, *counts("f", 0, 0, 9)], [TIME, BYTES])).notes
    assert not any("differ" in note for note in notes)
