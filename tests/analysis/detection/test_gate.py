import numpy as np
import pytest
from pytest import approx

from rooflinedb.analysis.detection import (
    MIN_HISTORY,
    judge,
    judge_branch,
    judge_pinned,
    lookback,
    replay,
)


def verdicts(nights, **options):
    return [night.verdict for night in replay(nights.timings, **options)]


def test_a_baseline_needs_history(series):
    nights = series([1] * MIN_HISTORY + [1.3] * 2)
    assert verdicts(nights) == ["no_baseline"] * MIN_HISTORY + ["suspect", "regression"]
    assert judge(series([1]).timings).baseline is None


@pytest.mark.parametrize("window", [5, 20])
def test_a_step_fails_from_its_second_run_until_it_leaves_the_window(series, window):
    nights = series([1] * 20 + [1.3] * (window + 2))
    failing = ["suspect"] + ["regression"] * (window - 1)
    assert verdicts(nights, window=window)[19:] == ["pass", *failing, "pass", "pass"]


def test_the_baseline_does_not_slide(series):
    for night in replay(series([1] * 20 + [1.05] * 20).timings)[21:]:
        [alarm] = night.alarms
        assert (alarm.kernel, alarm.since, alarm.baseline) == (0, 20, (0, 19))
        assert alarm.delta_pct == approx(5, abs=1)
        assert alarm.delta_us == approx(5 * 20, abs=20)


@pytest.mark.parametrize(("last", "delta_pct"), [(1.6, 60), (1.1, 10)])
def test_a_further_step_keeps_the_first_baseline(series, last, delta_pct):
    nights = series([1] * 20 + [1.3] * 6 + [last] * 6)
    assert set(verdicts(nights)[21:]) == {"regression"}
    [alarm] = judge(nights.timings).alarms
    assert (alarm.since, alarm.delta_pct) == (20, approx(delta_pct, abs=2))


def test_recovery_passes_at_once(series):
    assert verdicts(series([1] * 20 + [1.3] * 6 + [1] * 4))[26:] == ["pass"] * 4


def test_a_relapse_dates_from_its_own_start(series):
    nights = series([1] * 20 + [1.3] * 6 + [1] * 4 + [1.3] * 2)
    assert [alarm.since for alarm in judge(nights.timings).alarms] == [30]


def test_single_odd_runs_fail_nothing(series):
    nights = series([1] * 20 + [0.6, 1, 1, 1.5, 1, 1.5, 1])
    assert verdicts(nights)[20:] == ["pass"] * 3 + ["suspect", "pass"] * 2


def test_a_fading_spike_is_not_confirmed(series):
    assert "regression" not in verdicts(series([1] * 20 + [1.5, 1.13, 1.04, 1]))


def test_a_disturbed_run_neither_fails_nor_clears_the_gate(series):
    nights = series([1] * 25 + [1.1] * 10)
    nights.time_us[10:, [15, 31]] *= np.linspace(1.1, 1.3, 30)[:, None]
    assert verdicts(nights)[15:18] == ["suspect", "pass", "pass"]
    assert set(verdicts(nights)[26:]) == {"regression"}


def test_losing_a_lasting_improvement_is_a_regression(series):
    nights = series([1] * 20 + [0.8] * 6 + [1] * 2)
    assert verdicts(nights)[20:] == ["pass"] * 6 + ["suspect", "regression"]
    assert judge(nights.timings).baseline == (20, 25)


def test_regressions_come_before_costlier_suspects(series):
    nights = series([1] * 20 + [1.1] * 2)
    nights.time_us[1, 20:] *= 1.3
    nights.time_us[2, 21] *= 3
    assert [alarm.kernel for alarm in judge(nights.timings).alarms] == [1, 0, 2]


def test_a_kernel_of_every_other_run_is_confirmed_by_its_own_runs(series):
    nights = series([1, np.nan] * 12 + [1.3, np.nan, 1.3], kernels=100)
    assert verdicts(nights)[24:] == ["suspect", "pass", "regression"]


@pytest.mark.parametrize("accepted", [20, 21, 25])
@pytest.mark.parametrize("level", [1.04, 1.3])
def test_an_accepted_level_passes(series, accepted, level):
    nights = series([1] * 20 + [level] * 25)
    assert set(verdicts(nights, accepted=[accepted])[accepted:]) == {"pass"}


def test_accepting_the_first_run_gives_a_baseline(series):
    assert verdicts(series([1] * 3), accepted=[0]) == ["pass"] * 3


@pytest.mark.parametrize("calm", [1, 2, 3, 10])
def test_a_step_after_an_accepted_one_is_caught(series, calm):
    nights = series([1] * 20 + [2] * calm + [2.2] * 2)
    [alarm] = judge(nights.timings, accepted=[20]).alarms
    assert (alarm.state, alarm.since) == ("regression", 20 + calm)
    assert alarm.delta_pct == approx(10, abs=2)


def test_accepting_a_lucky_run_does_not_fail_the_next(series):
    assert verdicts(series([1] * 20 + [0.6] + [1] * 5), accepted=[20])[-1] == "pass"


def test_the_lookback_alone_gives_the_replayed_judgement(series):
    nights = series([1] * 45 + [1.2] * 5 + [1.5] * 5, noise=0.02)
    nights.time_us[1:6, 8:] = np.nan
    timings, skipped = nights.timings, 55 - lookback(8)
    [whole] = replay(timings, accepted=[3, 47], window=8)[-1].alarms
    recent = timings.select(slice(skipped, None), np.r_[0, 6:40])
    [part] = judge(recent, accepted=[47 - skipped], window=8).alarms
    assert whole.since == part.since + skipped == 50
    assert whole.baseline == tuple(run + skipped for run in part.baseline)
    assert whole.delta_pct == approx(part.delta_pct)


def test_a_pinned_baseline_catches_drift(series):
    nights = series([1] * 20 + [1.002**run for run in range(60)])
    [alarm] = judge_pinned(nights.timings, baseline=10).alarms
    assert (alarm.kernel, alarm.state, alarm.baseline[1]) == (0, "regression", 10)
    assert alarm.delta_pct == approx(12, abs=1.5)


@pytest.mark.parametrize(
    ("levels", "verdict"),
    [
        ([1], "pass"),
        ([1, 1], "pass"),
        ([1, 0.7], "pass"),
        ([1, 1.3], "suspect"),
        ([1, 1, 1.3], "suspect"),
        ([1, 1.3, 1.3], "regression"),
    ],
)
@pytest.mark.parametrize("kernels", [1, 40])
def test_a_pinned_baseline_needs_no_history(series, levels, verdict, kernels):
    assert judge_pinned(series(levels, kernels).timings, 0).verdict == verdict


@pytest.mark.parametrize(
    ("main", "branch", "verdict"),
    [
        ([1] * 20, [1], "pass"),
        ([1] * 20, [1.3], "suspect"),
        ([1] * 20, [1.3, 1.3], "regression"),
        ([1] * 20, [1.3, 1], "pass"),
        ([1] * 20 + [1.3], [1.3, 1.3], "pass"),
        ([1] * 20 + [1.3] * 5, [1.3, 1.3], "pass"),
        ([1] * 20 + [1.3] * 5, [1.5, 1.5], "regression"),
        ([1] * 20 + [0.6], [1, 1], "pass"),
        ([1] * 2, [1.3], "no_baseline"),
    ],
)
def test_a_branch_is_held_against_mains_current_level(series, main, branch, verdict):
    judgement = judge_branch(series(main + branch).timings, own_runs=len(branch))
    assert judgement.verdict == verdict
    assert verdict == "no_baseline" or judgement.baseline[1] < len(main)


def test_a_lucky_streak_is_no_baseline(series):
    assert set(verdicts(series([1] * 20 + [0.8] * 3 + [1] * 6))[20:]) == {"pass"}
