from pathlib import Path

from rooflinedb.store import Store
from rooflinedb.store.analyses import save_analysis
from rooflinedb.store.runs import Where
from rooflinedb.usecases import backup, edit, merge
from rooflinedb.usecases.compare import load
from rooflinedb.usecases.select import list_runs
from tests.support import analysed, gemm, store_series


def test_a_history_moves_both_ways_with_everything_in_it(store):
    theirs = Store("theirs.sqlite")
    first, _ = store_series(theirs, [1, 2], free={"rocm": "7"})
    edit.accept(theirs, first, "why")
    edit.set_alias(theirs, "old", "new")
    assert [merge.merge(store, theirs).added for _ in range(2)] == [2, 0]
    merge.merge(back := Store("back.sqlite"), store)
    backup.backup(store, Path("copy.sqlite"))
    for copy in (back, Store("copy.sqlite")):
        assert load(copy, "n00") == load(theirs, "n00")
        assert edit.aliases(copy) == {"old": "new"}


def test_a_merge_adds_annotations_and_names_disagreements(store):
    store_series(store, [1], free={"rocm": "6"})
    [run] = store_series(
        theirs := Store("theirs.sqlite"), [1], free={"rocm": "7", "host": "a"}
    )
    edit.exclude(theirs, run, "noisy")
    [conflict] = merge.merge(store, theirs).conflicts
    [ours] = list_runs(store, Where())
    assert "m@lab:n00 differs in the tag rocm" in conflict
    assert (ours.excluded, ours.tags) == ("noisy", {"rocm": "6", "host": "a"})


def test_a_merge_brings_the_steps_and_names_a_suite(store):
    store_series(store, [1])
    store_series(theirs := Store("theirs.sqlite"), [1], steps=2, suite=True)
    [conflict] = merge.merge(store, theirs).conflicts
    assert "differs in suite" in conflict
    assert [run.steps for run in list_runs(store, Where())] == [2]


def test_another_report_under_the_same_label(store):
    store_series(store, [1])
    with (theirs := Store("theirs.sqlite")).writing(create=True) as connection:
        save_analysis(connection, analysed([gemm()], "other", tags={"label": "n00"}))
    assert "another report" in merge.merge(store, theirs).conflicts[0]
    assert [merge.merge(store, theirs, keep_both=True).added for _ in range(2)] == [
        1,
        0,
    ]
