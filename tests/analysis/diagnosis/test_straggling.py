import pytest
from pytest import approx

from rooflinedb.records import Rank, Timeline
from tests.support import analysed, gemm, timed


def savings(kernel_times_us, communication_us, idle_us):
    ranks = tuple(
        Rank(number, f"rank{number}", us, 5000 - us)
        for number, us in enumerate(kernel_times_us)
    )
    timeline = Timeline(1200, communication_us, 0, idle_us)
    found = analysed([gemm(us=120)], each_rank=ranks, timeline=timeline).opportunities
    return {one.kind: one for one in found if not one.kernels}


@pytest.mark.parametrize(
    ("communication_us", "idle_us", "expected"),
    [
        (700, 50, {"straggler": 600, "communication": 100, "idle": 50}),
        (200, 450, {"straggler": 600, "idle": 50}),
    ],
)
def test_waiting_for_a_slow_rank_is_neither_communication_nor_idling(
    communication_us, idle_us, expected
):
    found = savings([1000, 1000, 1800, 1000], communication_us, idle_us)
    assert {kind: one.saving_us for kind, one in found.items()} == approx(expected)
    assert "Rank 2 has 1.80 ms of kernel time, 80.0% more" in found["straggler"].text
    assert "take 4.00 ms against its 3.20 ms" in found["straggler"].text


def test_ranks_within_a_few_percent_have_no_straggler():
    found = savings([1190, 1200, 1230], 700, 0)
    assert {kind: one.saving_us for kind, one in found.items()} == {
        "communication": 700
    }


@pytest.mark.parametrize(
    ("timeline", "expected"),
    [
        (Timeline(2100, 0, 0, 50), {"communication": 100, "idle": 50}),
        (Timeline(1500, 0, 0, 550), {"idle": 50}),
    ],
    ids=["exposed", "hidden on another stream"],
)
def test_waiting_beside_a_frameworks_own_collective_is_promised_once(
    timeline, expected
):
    ranks = Rank(0, "a", 1000, 1100), Rank(1, "b", 2000, 100)
    rows = [gemm(us=150), timed("vllm::all_reduce", 60)]
    run = analysed(rows, each_rank=ranks, timeline=timeline)
    found = {one.kind: one.saving_us for one in run.opportunities}
    assert found.items() >= {"straggler": 500, **expected}.items()
