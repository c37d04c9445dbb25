from dataclasses import replace

import pytest

from rooflinedb.analysis.ranks import pool_ranks
from rooflinedb.errors import InputError
from rooflinedb.records import CallSite, Collective, Report
from tests.support import START, timed


def report(source, us=10, **content):
    row = timed("k", us, sites=(CallSite(("Net",), None, 10, 10 * us),))
    return Report(
        source=source,
        digest=source,
        written_at=START,
        format="f",
        observations=(row,),
        **content,
    )


def test_kernels_are_the_mean_and_each_rank_keeps_its_totals():
    allreduce = (Collective("allreduce", None, 8, 1, 70),)
    pooled = pool_ranks([report("a", 10, collectives=allreduce), report("b", 30)])
    [row] = pooled.observations
    assert (row.timing.calls, row.timing.total_us, row.sites[0].total_us) == (
        10,
        200,
        200,
    )
    assert [(r.kernel_time_us, r.collective_time_us) for r in pooled.each_rank] == [
        (100, 70),
        (300, None),
    ]


@pytest.mark.parametrize(
    ("sources", "stated", "numbers"),
    [
        (["rank1", "rank0"], [4, 6], {"rank1": 4, "rank0": 6}),
        (["v2_rank10", "v2_rank-2"], [None, None], {"v2_rank10": 10, "v2_rank-2": 2}),
        (["b", "a"], [0, 0], {"b": 0, "a": 1}),
    ],
)
def test_a_ranks_number_is_stated_or_named_or_its_place(sources, stated, numbers):
    pooled = pool_ranks(
        [report(s, rank=n) for s, n in zip(sources, stated, strict=True)]
    )
    assert {rank.source: rank.rank for rank in pooled.each_rank} == numbers


def test_different_gpus_are_no_ranks_of_one_run():
    with pytest.raises(InputError, match="one kind of GPU, not H100, MI300X"):
        pool_ranks([report("a", device="MI300X"), report("b", device="H100")])


def test_a_rank_that_is_there_twice_is_named():
    reports = [report("a.json", rank=0), report("a.json.gz", rank=0)]
    [note] = pool_ranks([*reports, report("b.json", rank=1)]).notes
    assert "a.json.gz each say that they are rank 0" in note


def test_a_frameworks_own_all_reduce_is_a_ranks_collective_time():
    waits = timed("k", 10), timed("_C_custom_ar::all_reduce", 25)
    ranks = pool_ranks([replace(report("a"), observations=waits), report("b", 30)])
    times = [(r.kernel_time_us, r.collective_time_us) for r in ranks.each_rank]
    assert times == [(100, 250), (300, None)]


def test_a_fused_kernel_beside_a_collective_is_a_kernel():
    fused = (timed("triton_red_fused_add_all_reduce_1", 25),)
    pooled = pool_ranks([replace(report("a"), observations=fused), report("b")])
    assert pooled.each_rank[0].kernel_time_us == 250


def test_warnings_that_differ_only_in_a_duration_are_given_once():
    notes = "It waited 9.01 ms.", "It waited 950 µs.", "Lost: 0.1%.", "Lost: 40.0%."
    pooled = pool_ranks([report(note, notes=(note,)) for note in notes])
    waited, *rows = pooled.notes
    assert "9.01 ms. Other ranks" in waited and rows == list(notes[2:])
