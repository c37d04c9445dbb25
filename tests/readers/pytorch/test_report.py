from datetime import UTC, datetime

import pytest

from rooflinedb.errors import InputError
from rooflinedb.records import Timeline
from tests.readers.pytorch.traces import (
    annotation,
    gpu,
    launch,
    matmuls,
    op,
    ran,
    read,
    times,
)


def test_the_timeline_counts_overlapping_events_once():
    report = read(
        [
            *map(launch, (1, 4, 7, 10)),
            gpu("a", 1, 100, 50),
            gpu("b", 4, 110, 10),
            gpu("ncclKernel", 7, 140, 30),
            gpu("Memcpy HtoD", 10, 165, 12, cat="gpu_memcpy"),
            launch(190),
            gpu("a", 190, 200, 5),
        ]
    )
    assert report.timeline == Timeline(55, 20, 7, 23)


@pytest.mark.parametrize(
    ("host", "causes"),
    [
        ([launch(5)], (0, 0, 50, 50)),
        ([launch(188)], (90, 0, 10, 0)),
        ([launch(60, "cudaStreamSynchronize", 45), launch(188)], (45, 45, 10, 0)),
        ([launch(5, "hipMemcpyWithStream", 150), launch(188)], (0, 90, 10, 0)),
        ([launch(120, "cudaDeviceSynchronize", 5), launch(188)], (90, 0, 10, 0)),
    ],
    ids=["queued", "late", "held up", "blocking copy", "nothing to wait for"],
)
def test_a_gap_from_100_to_200_is_split_by_its_causes(host, causes):
    second = gpu("b", host[-1]["ts"], 200, 10)
    report = read([launch(1), gpu("a", 1, 10, 90), *host, second])
    names = ("host", "synchronisation", "launch", "stall")
    expected = dict(zip(names, causes, strict=True))
    assert report.idle_causes == {**expected, "data_loading": 0}


@pytest.mark.parametrize(
    ("spans", "loading_us"),
    [
        ([{"ts": 120, "dur": 60}], 60),
        ([{"ts": 20, "dur": 130}], 50),
        ([{"ts": 120, "dur": 60}, {"ts": 130, "dur": 20}], 60),
        ([{"ts": 110, "dur": 20}, {"ts": 150, "dur": 30}], 50),
        ([{"ts": 120, "dur": 60, "tid": 99}], 0),
    ],
    ids=["in the gap", "partly hidden", "nested", "two", "in the background"],
)
def test_a_gap_from_100_to_200_in_which_data_is_loaded(spans, loading_us):
    name = "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__"
    base = {**launch(0), "cat": "user_annotation", "name": name, "args": {}}
    host = [*({**base, **span} for span in spans), launch(188)]
    report = read([launch(1), gpu("a", 1, 10, 90), *host, gpu("b", 188, 200, 10)])
    assert report.idle_causes["data_loading"] == loading_us
    assert report.idle_causes["host"] == 90 - loading_us


def test_events_without_a_launch_are_left_out_and_accounted_for():
    earlier = [gpu("old", 1, 900, 30), gpu("old", 2, 1150, 20)]
    report = read([*earlier, gpu("lost", 150, 1120, 25), *matmuls(2), op("x", 0, 1)])
    assert times(report) == {"aten::mm": (2, 20)}
    assert report.timeline == Timeline(45, 0, 0, 65)
    before, lost = report.notes
    assert "before the profile began: 2 GPU events (50.0 µs, 52.6%" in before
    assert "lost their launches in mid-run: 1 GPU event (25.0 µs, 26.3%" in lost


def test_an_event_without_a_time_is_left_out_and_counted():
    report = read([*matmuls(1), gpu("k", 105, 0, -1), {"cat": "kernel"}])
    assert report.notes == ("Left out for lack of a time: 2 GPU events.",)


@pytest.mark.parametrize("launches", [[], [launch(1), launch(4)]])
def test_without_ops_the_gpu_kernels_stand_for_themselves(launches):
    report = read([*launches, gpu("k.kd", 1, 10, 5), gpu("k", 4, 20, 7)])
    assert times(report) == {"k": (2, 12)}
    assert "ProfilerActivity.CPU" in report.notes[0]


@pytest.mark.parametrize("dims", [None, [[], []], [["4", "8"], ["8", "2"]]])
def test_without_shapes_it_says_how_to_get_them(dims):
    report = read(
        [op("aten::mm", 0, 9, dims and {"Input Dims": dims}), *ran("gemm", 2, 5)]
    )
    assert times(report) == {"aten::mm": (1, 5)}
    assert "record_shapes=True" in report.notes[0]


def test_without_gpu_events_it_is_refused():
    with pytest.raises(InputError, match="trace.json is a trace without GPU events"):
        read([op("aten::mm", 0, 9)])


def test_merged_traces_are_refused():
    with pytest.raises(InputError, match="several processes.*--ranks"):
        read([*ran("a", 5, 1), launch(5) | {"pid": 101}])


def test_steps_are_those_that_launched_something():
    steps = [annotation(f"ProfilerStep#{n}", 100 * n, 100 * n + 99) for n in (1, 2, 3)]
    on_gpu = steps[0] | {"cat": "gpu_user_annotation"}
    assert read([*steps, on_gpu, *matmuls(2)]).steps == 2
    assert read([*steps, *matmuls(6)]).steps is None
    assert read(matmuls(2)).steps is None


def test_a_last_step_with_one_stray_launch_leaves_the_steps_unknown():
    steps = [
        annotation("ProfilerStep#1", 0, 4999),
        annotation("ProfilerStep#2", 5000, 6000),
    ]
    assert read([*steps, *matmuls(20), *ran("item", 5500, 2)]).steps is None
    logging = [event for n in range(20) for event in ran("norm", 5100 + 30 * n, 2)]
    assert read([*steps, *matmuls(1), *logging]).steps == 2


def test_the_device_is_the_one_that_was_used():
    listed = [{"id": 0, "name": "NVIDIA T400"}, {"id": 1, "name": "NVIDIA B200"}]
    assert (
        read(ran("k", 1, 5, device=1), deviceProperties=listed).device == "NVIDIA B200"
    )
    amd = [{"id": 0, "name": "AMD Instinct MI300X", "numSms": 38}]
    report = read(ran("k", 1, 5, device=2), deviceProperties=amd)
    assert report.device == "AMD Instinct MI300X with 38 CUs"
    assert read(matmuls(1), deviceProperties=[{"name": ""}]).device is None


def test_several_gpus_share_one_timeline():
    copy = ran("Memcpy", 110, 4, cat="gpu_memcpy", device=2)
    report = read([*ran("k", 10, 100), *ran("k", 30, 40, device=1), *copy])
    assert times(report)["k"] == (2, 140)
    assert report.timeline == Timeline(70, 0, 2, 32)
    assert "It covers 2 GPUs" in report.notes[-1]


def test_the_date_is_that_of_the_profile():
    report = read(matmuls(1), baseTimeNanoseconds=1_767_225_600 * 10**9)
    assert report.written_at == datetime(2026, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(("step_start", "is_late"), [(10, True), (900, False)])
def test_a_first_step_that_waits_for_data_is_warned_of(step_start, is_late):
    step = annotation("ProfilerStep#1", step_start, 2000)
    work = [op("aten::mm", 900, 909), launch(905), gpu("k", 905, 910, 500)]
    assert ("leaves out the 900 µs" in "".join(read([step, *work]).notes)) == is_late
