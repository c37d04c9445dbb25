from dataclasses import replace

from rooflinedb.records import CallSite, Collective, Rank, Timeline
from rooflinedb.store.analyses import load_analysis, save_analysis
from rooflinedb.store.runs import Where, delete_run, find_runs
from tests.support import (
    HOSTILE,
    START,
    analysed,
    gemm,
    night,
    store_night,
    store_series,
    timed,
)

SITES = (CallSite((), "backward", 4, 40), CallSite(("Net", HOSTILE), None, 6, 60))


def test_a_run_comes_back_as_it_was_stored(store):
    original = analysed(
        [
            gemm(gpu_kernels=("a", "ü"), calls=2.5, flops=1.0, tflops=3.0),
            timed(HOSTILE * 100, sites=SITES),
        ],
        steps=4,
        idle_causes={"host": 3.0},
        each_rank=(Rank(0, "a", 1, None), Rank(5, "b", 2, 3)),
        tags={"free": {"rocm": "7"}, "branch": "x'; drop table runs; --"},
        timeline=Timeline(1, 2, 3, 4),
        collectives=(Collective("allreduce", None, None, 1, 2),),
    )
    with store.writing(create=True) as connection:
        saved = save_analysis(connection, original)
    with store.reading() as connection:
        [run] = find_runs(connection, Where())
        assert load_analysis(connection, run) == replace(original, run=saved)


def test_deleting_takes_the_kernels_along_and_frees_no_id(store):
    [run] = store_series(store, [1])
    with store.writing() as connection:
        delete_run(connection, run)
        assert (
            connection.exec_driver_sql("select count(*) from measurements").scalar()
            == 0
        )
    assert store_series(store, [1])[0].id > run.id


def test_runs_of_one_date_have_one_order(store):
    runs = {
        number: store_night(store, number, night(0), date=START)
        for number in (2, 0, 3, 1)
    }
    with store.reading() as connection:
        assert find_runs(connection, Where(up_to=runs[2]), last=2) == [runs[1], runs[2]]
