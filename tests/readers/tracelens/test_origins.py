"""Reports that were made from rocprof, Perfetto or JAX."""

import pytest
from pytest import approx

from rooflinedb.errors import InputError
from tests.readers.tracelens.reports import family, launcher, read
from tests.support import kernels_of, timeline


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


def jax_convolution(first, second, output, window):
    dims = str([first, second])
    shapes = {"param: filter_shape": str(window), "param: output_shape": str(output)}
    return read(
        ops_all=[launcher("conv", dims, 100)],
        op_conv=[family("conv", dims, 100, 2) | shapes],
    )


IMAGES, FILTERS, RESULT = (2, 3, 10, 10), (8, 3, 3, 3), (2, 8, 5, 5)


@pytest.mark.parametrize("axes", [(0, 1, 2, 3), (0, 2, 3, 1)], ids=["NCHW", "NHWC"])
@pytest.mark.parametrize(
    "shapes",
    [(IMAGES, FILTERS, RESULT), (RESULT, FILTERS, IMAGES), (IMAGES, RESULT, FILTERS)],
    ids=["forward", "gradient of the input", "gradient of the filters"],
)
def test_a_jax_convolution_counts_its_input_channels(shapes, axes):
    report = jax_convolution(*([s[i] for i in axes] for s in shapes), window=(3, 3))
    [kernel] = kernels_of(report)
    # Each of 400 outputs takes 27 products. The tensors have 600, 216 and 400 elements.
    assert (kernel.flops, kernel.bytes) == (2 * 400 * 27, 2 * 1216)
    assert kernel.tflops == approx(2 * 400 * 27 / 25e-6 / 1e12)
    assert "input channels" in report.notes[0]


@pytest.mark.parametrize("size", [32, 96])
def test_a_height_like_the_number_of_filters_is_no_channel(size):
    shapes = (1, size, size, 3), (size, 3, 3, 3), (1, size, size, size)
    assert kernels_of(jax_convolution(*shapes, (3, 3)))[0].flops == 2 * size**3 * 27


def test_a_jax_convolution_in_an_unknown_layout_has_no_work():
    report = jax_convolution((2, 9, 9, 4), (3, 3, 4, 8), (2, 9, 9, 8), window=(3, 3))
    assert kernels_of(report)[0].flops is None


def test_a_jax_convolution_with_whole_filters_keeps_its_work():
    report = jax_convolution(IMAGES, FILTERS, RESULT, window=FILTERS)
    assert (kernels_of(report)[0].flops, report.notes) == (2e9, ())


def test_a_jax_report_is_known_after_its_family_sheet_was_renamed():
    times = {"Im3d2Col": 120, "Cijk_Ailk": 100}
    report = read(
        ops_all=[launcher(op, "[[9]]", us) for op, us in times.items()],
        Convolutions=[family(op, "[[9]]", us, 2) for op, us in times.items()],
        xla_summary=[{"name": "Im3d2Col"}],
    )
    flops = {row.op: row.reported.flops for row in report.observations}
    assert flops == {"Im3d2Col": None, "Cijk_Ailk": 2e9}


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


def test_host_calls_do_not_stand_in_for_a_missing_kernel_table():
    with pytest.raises(InputError, match="has no kernel_summary"):
        read(
            category_summary=[{"GPU ID": 0, "Total count": 1}],
            hip_summary=[{"Name": "hipLaunchKernel", "Total Time (ns)": 20}],
        )
