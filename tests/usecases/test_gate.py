from dataclasses import replace
from datetime import timedelta

import pytest
from pytest import approx

from rooflinedb.errors import RunError
from rooflinedb.records import Collective, Timeline
from rooflinedb.store import Store
from rooflinedb.store.analyses import save_analysis
from rooflinedb.store.runs import Where, save_run
from rooflinedb.usecases import edit, series
from rooflinedb.usecases.gate import Gate
from rooflinedb.usecases.select import Line
from tests.support import START, analysed, gemm, night, store_night, store_series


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


@pytest.mark.parametrize("slow_runs", [8, 90])
def test_an_old_regression_warns_until_it_is_accepted(slow_runs):
    store = Store("long.sqlite")
    runs = store_series(store, [1] * 12 + [1.3] * slow_runs)
    gate = Gate(store, Line(), window=4)
    check = gate.check()
    assert (check.verdict, check.findings) == ("pass", ())
    assert [(f.op, f.delta_pct) for f in check.overdue] == [
        ("watched", approx(30, abs=2))
    ]
    assert [run.label for run in check.overdue[0].runs] == ["n11", "n12"]
    assert "Still slow" in check.warnings[0] and "watched" in check.warnings[0]
    edit.accept(store, runs[13], "")
    assert gate.check().warnings == ()


def test_an_overdue_regression_names_its_own_commits_however_old(store, monkeypatch):
    monkeypatch.setattr("rooflinedb.usecases.gate._TRACED", 40)
    store_series(store, [1] * 43 + [1.3] * 60)
    [finding] = Gate(store, Line(), window=4).check().overdue
    assert [run.label for run in finding.runs] == ["n42", "n43"]


def test_a_run_that_died_early_gets_a_warning(store, gate):
    store_series(store, [1] * 6)
    store_night(store, 6, night(6)[:3])
    store_series(store, [1], first=7)
    assert "far fewer calls" in gate.check("n06").warnings[0]
    assert (gate.check().baseline, gate.check().warnings) == (("n00", "n05"), ())


@pytest.mark.parametrize("default", ["develop", "trunk", "amd-staging"])
def test_a_default_branch_of_any_name_is_gated(store, gate, default):
    store_series(store, [1] * 8 + [1.3] * 2, branch=default)
    store_series(store, [1], first=10, branch="a-topic")
    assert (gate.check().run, gate.check().verdict) == ("n09", "regression")
    assert gate.replay()[-1].verdict == "regression"
    assert gate.check("n10").baseline == ("n00", "n09")
    lines = series.lines_in(store, Where(), None)
    assert [line.branch for line in lines] == [None, "a-topic"]


def test_a_branch_without_a_baseline_says_how_to_make_it_the_default(store, gate):
    store_series(store, [1], branch="main")
    store_series(store, [1] * 6, first=1, branch="develop")
    assert gate.check("n06").verdict == "no_baseline"
    assert "--main-branch" in gate.check("n06").warnings[0]
    assert Gate(store, Line(main_branch="develop")).check().verdict == "pass"


def test_a_branch_that_is_older_than_main_is_judged(store, gate):
    store_series(store, [1.5] * 2, branch="topic")
    store_series(store, [1] * 8, first=2, branch="main")
    assert [check.verdict for check in gate.replay("n01")] == ["suspect", "regression"]
    assert "dated before" in gate.check("n01").warnings[0]


def test_a_named_run_must_fit_the_options_and_not_be_its_own_baseline(store, gate):
    store_series(store, [1])
    with pytest.raises(RunError, match="does not fit"):
        Gate(store, Line(hardware="b200")).check("m@lab:n00")
    with pytest.raises(RunError, match="its own baseline"):
        gate.check("n00", "n00")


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


def test_a_layout_that_gains_medians_and_collectives_is_no_regression(store, gate):
    timeline = Timeline(12_000, communication_us=9000, memcpy_us=0, idle_us=0)
    for number in range(12):
        is_new = number >= 10
        analysis = analysed(
            night(number, median_us=130 if is_new else None),
            f"n{number:02}",
            tags={"date": START + timedelta(days=number)},
            timeline=timeline,
            collectives=[Collective("allreduce", None, None, 1, 9000)] * is_new,
        )
        with store.writing(create=True) as connection:
            save_analysis(connection, analysis)
    assert gate.check().verdict == "pass"
    assert series.changes(store, Line()).changes == ()


def test_one_stalled_call_in_the_first_run_with_medians_is_no_regression(store, gate):
    store_series(store, [1] * 10)
    store_night(store, 10, night(10, 2, median_us=100))
    store_night(store, 11, night(11, median_us=100))
    assert [gate.check(run).verdict for run in ("n10", "n11")] == ["pass", "pass"]


def test_a_pass_says_when_most_of_the_time_has_no_baseline(store, gate):
    store_series(store, [1] * 8)
    for number in range(8, 14):
        store_night(store, number, [*night(number)[:4], gemm("new", us=600, calls=80)])
    warned = [bool(check.warnings) for check in gate.replay()[8:]]
    assert warned == [True] * 5 + [False]
    assert "is not judged" in gate.check(baseline="n08").warnings[0]


def test_a_step_long_after_a_pinned_run_names_its_own_commits(store):
    runs = store_series(store, [1] * 12 + [1.3] * 40)
    edit.accept(store, runs[12], "")
    check = Gate(store, Line(), window=4).check(baseline="n05")
    assert [run.label for run in check.findings[0].runs] == ["n11", "n12"]
    assert "pin it" in check.warnings[0]


def test_a_long_branch_names_its_own_commits_or_says_that_it_cannot(store, gate):
    store_series(store, [1] * 8, branch="main")
    runs = store_series(store, [1] * 2 + [1.3] * 8, 8, branch="release")
    early = gate.check("n12")
    assert [run.label for run in early.findings[0].runs] == ["n09", "n10"]
    assert early.warnings == ()
    edit.accept(store, runs[2], "")
    unheeded, older = gate.check("n17").warnings
    assert unheeded.startswith("n10 is accepted") and "older than n13" in older
    assert gate.check("n17", baseline="n10").verdict == "pass"


def test_a_finding_against_a_lone_pinned_run_says_that_noise_is_unknown(store, gate):
    store_series(store, [1] * 5 + [1.5] * 2)
    assert "too short to show noise" in gate.check(baseline="n00").warnings[0]
    assert gate.check(baseline="n04").warnings == ()
    assert gate.check("n03", baseline="n00").warnings == ()


def test_a_run_from_the_future_does_not_hide_later_nights_in_silence(store, gate):
    store_series(store, [1] * 8)
    assert gate.check().warnings == ()
    store_night(store, 8, night(8), date=START.replace(year=2206))
    assert gate.check().warnings[0].startswith("n08 is dated 2206")
    assert gate.check("n08").warnings == ()


def test_a_report_that_was_left_over_from_another_night_is_named(store, gate):
    *_, old, stale = store_series(store, [1] * 8)
    with store.writing() as connection:
        save_run(connection, replace(stale, digest=old.digest))
    assert gate.check().warnings[0].startswith("n07 holds the same report as n06")
    assert gate.check("n06").warnings == ()


def test_slower_copies_fail_where_only_the_timeline_has_them(store, gate):
    for number, copy_us in enumerate([100] * 7 + [12_000] * 3):
        timeline = Timeline(12_000, 0, copy_us, 0)
        tags = {"date": START + timedelta(days=number)}
        one = analysed(night(number), f"n{number}", tags=tags, timeline=timeline)
        one = replace(one, run=replace(one.run, format="rocprof"))
        with store.writing(create=True) as connection:
            save_analysis(connection, one)
    check = gate.check()
    assert check.verdict == "regression"
    assert check.findings[0].delta_us == approx(11_900, rel=0.02)
    assert (one.opportunities[0].title, one.opportunities[0].saving_us) == (
        "copies",
        12_000,
    )
