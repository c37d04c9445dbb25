"""The timeline and the collectives."""

import pytest

from tests.readers.tracelens.reports import read
from tests.support import row, timeline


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


def test_blocks_that_outlast_the_longest_leave_no_negative_idle_time():
    blocks = timeline(10, 3, is_recompute=False) + timeline(4, 1, is_recompute=True)
    report = read([row(us=1400)], gpu_timeline=blocks)
    assert list(report.timeline.parts.values()) == [14_000, 0, 0, 0]
