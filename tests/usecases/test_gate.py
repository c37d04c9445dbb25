from datetime import timedelta

import pytest
from pytest import approx

from rooflinedb.store import Store
from rooflinedb.usecases import edit
from rooflinedb.usecases.gate import Gate
from rooflinedb.usecases.select import Line
from tests.support import START, night, store_night, store_series


@pytest.fixture
def gate(store):
    return Gate(store, Line())


def test_a_step_is_suspected_then_fails_until_it_is_accepted(store, gate):
    runs = store_series(store, [1] * 8 + [1.3] * 3)
    verdicts = [check.verdict for check in gate.replay()]
    assert verdicts == ["no_baseline"] * 5 + ["pass"] * 3 + [
        "suspect",
        "regression",
        "regression",
    ]
    assert [gate.check(run.label).verdict for run in runs] == verdicts
    [finding] = gate.check().findings
    assert (finding.op, finding.since, finding.delta_pct) == (
        "watched",
        "n08",
        approx(30, abs=2),
    )
    edit.accept(store, runs[8], "")
    assert gate.check().verdict == "pass"
    edit.accept(store, runs[8], None)
    assert gate.check().verdict == "regression"


def test_excluded_runs_are_ignored_and_pass_on_their_acceptance(store, gate):
    runs = store_series(store, [1] * 8 + [1.3] * 2)
    edit.exclude(store, runs[8], "shared node")
    assert gate.check().verdict == "suspect"
    edit.accept(store, runs[8], "")
    assert gate.check().verdict == "pass"


def test_a_regression_leaves_the_window():
    store_series(store := Store("long.sqlite"), [1] * 40 + [1.3] * 8)
    assert Gate(store, Line()).check().verdict == "regression"
    assert Gate(store, Line(), window=4).check().verdict == "pass"


def test_a_branch_is_judged_against_main_and_never_enters_it(store, gate):
    store_series(store, [1] * 8, branch="main")
    store_series(store, [1.3] * 3, first=8, branch="topic")
    assert [gate.check(label).verdict for label in ("n08", "n10")] == [
        "suspect",
        "regression",
    ]
    assert (gate.check().run, gate.check().verdict) == ("n07", "pass")
    assert "topic" in gate.check().warnings[0]
    store_series(store, [1.3], first=11, branch="main")
    assert gate.check().verdict == "suspect"
    store_series(store, [1.3], first=12, branch="other")
    assert gate.check("n12").verdict == "pass"
    assert "slow since n11" in gate.check("n12").warnings[0]


def test_a_pinned_baseline_catches_drift(store, gate):
    store_series(store, [1] * 6 + [1.01**i for i in range(15)])
    check = gate.check(baseline="n05")
    assert (check.verdict, [finding.op for finding in check.findings]) == (
        "regression",
        ["watched"],
    )
    assert gate.replay(baseline="n05")[-1] == check


def test_ingest_order_repeated_commits_and_gaps_do_not_matter(store, gate):
    for number in (9, 2, 7, 0, 8, 4, 1, 6, 3, 5):
        date = START + timedelta(days=number // 2 * 3)
        store_night(
            store,
            number,
            night(number, 1.3 if number > 7 else 1),
            date=date,
            commit=f"c{number // 2}",
        )
    assert (gate.check().verdict, gate.check().findings[0].since) == (
        "regression",
        "n08",
    )
