from pytest import approx

from rooflinedb.usecases import edit, series
from rooflinedb.usecases.select import Line
from tests.support import night, store_night, store_series, timed


def test_a_change_names_the_commits_and_both_sides(store):
    store_series(store, [1] * 6 + [0.8] * 4)
    [change] = series.changes(store, Line()).changes
    assert (change.op, change.delta_pct) == ("watched", approx(-20, abs=1))
    assert (change.before["commit"], change.after["commit"]) == (
        "c0ffee0005",
        "c0ffee0006",
    )
    assert change.after["efficiency_pct"] / change.before["efficiency_pct"] == approx(
        1.25, abs=0.03
    )


def test_history_follows_an_alias(store):
    for number in range(10):
        late = number > 5
        store_night(
            store, number, night(number, 1.3 if late else 1, "v2" if late else "v1")
        )
    assert [
        len(trend.points) for trend in series.history(store, Line(), "v").kernels
    ] == [4, 6]
    edit.set_alias(store, "v1", "v2")
    [trend] = series.history(store, Line(), "v1").kernels
    assert (trend.op, len(trend.points)) == ("v2", 10)
    assert [(c.op, c.run) for c in series.changes(store, Line()).changes] == [
        ("v2", "n06")
    ]


def test_history_marks_what_changed_about_a_kernel(store):
    store_night(store, 0, [*night(0, m=1, gpu_kernels=("a",)), timed("gone")])
    store_night(store, 1, [*night(1, m=4096, gpu_kernels=("b",)), timed("new")])
    marks = {(mark.op, mark.kind) for mark in series.history(store, Line()).marks}
    watched = {("watched", kind) for kind in ("shape", "bound", "gpu_kernel")}
    assert marks == {("gone", "vanished"), ("new", "appeared"), *watched}


def test_pruning_keeps_both_sides_of_a_change_and_annotated_runs(store):
    runs = store_series(store, [1] * 10 + [1.3] * 10)
    edit.exclude(store, runs[3], "")
    edit.delete(store, series.prunable(store, Line(), keep=3, every_days=7))
    left = [int(run.label[1:]) for run in series.runs_of(store, Line())]
    assert left == [0, 3, 7, 8, 9, 10, 11, 12, 14, 17, 18, 19]


def test_a_short_regression_outlives_pruning_which_then_has_no_more_to_do(store):
    store_series(store, [1] * 22 + [1.3] * 5 + [1] * 20)
    edit.delete(store, series.prunable(store, Line(), keep=3, every_days=7))
    found = series.changes(store, Line()).changes
    assert sorted(change.run for change in found) == ["n22", "n27"]
    assert series.prunable(store, Line(), keep=3, every_days=7) == []
