import numpy as np
import pytest
from pytest import approx

from rooflinedb.analysis.detection import HISTORY, MIN_HISTORY, replay


def judge(timings, **options):
    return replay(timings, first=timings.runs - 1, **options)[0]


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
    for night in replay(series([1] * 20 + [1.05] * 20).timings)[24:]:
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


def test_one_normal_run_does_not_end_a_lasting_regression(series):
    nights = series([1] * 20 + [1.3] * 6 + [1] + [1.3] * 2)
    assert verdicts(nights)[26:] == ["pass", "regression", "regression"]
    assert judge(nights.timings).alarms[0].since == 20


def test_a_reverted_regression_that_lands_again_fails_once_it_has_lasted(series):
    nights = series([1] * 25 + [1.3] * 3 + [1] * 4 + [1.3] * 10)
    assert verdicts(nights)[28:32] == ["pass"] * 4
    [alarm] = judge(nights.timings).alarms
    assert (alarm.state, alarm.since) == ("regression", 32)


def test_single_odd_runs_fail_nothing(series):
    nights = series([1] * 20 + [0.6, 1, 1, 1.5, 1, 1.5, 1])
    assert verdicts(nights)[20:] == ["pass"] * 3 + ["suspect", "pass"] * 2


def test_a_known_slow_mode_is_noise_and_a_new_level_is_not(series):
    levels = [2 if run in (3, 7, 8, 14, 22, 23, 24) else 1 for run in range(30)]
    found = verdicts(series(levels + [3] * 3))
    assert (set(found[5:30]), found[-1]) == ({"pass"}, "regression")


@pytest.mark.parametrize("kernels", [1, 40])
def test_one_spike_delays_the_gate_and_does_not_blind_it(series, kernels):
    nights = series([1] * 25 + [3] + [1] * 4 + [1.2] * 5, kernels)
    [alarm] = judge(nights.timings).alarms
    assert (alarm.state, alarm.since) == ("regression", 30)


def test_runs_on_a_fast_runner_are_held_against_that_runner(series):
    nights = series([1] * 30 + [1.12] * 4)
    on_slow_runner = np.flatnonzero(np.arange(30) % 6 < 3)
    nights.time_us[:, on_slow_runner] *= np.linspace(1.4, 1.1, 40)[:, None]
    assert set(verdicts(nights)[5:30]) == {"pass"}
    [alarm] = judge(nights.timings).alarms
    assert (alarm.kernel, alarm.state, alarm.since) == (0, "regression", 30)
    assert alarm.delta_pct == approx(12, abs=1)


def test_a_regression_is_overdue_after_the_window_until_it_is_accepted(series):
    nights = series([1] * 20 + [1.3] * 80, accepted=[90])
    judgements = replay(nights.timings)
    assert [run for run, night in enumerate(judgements) if night.overdue] == [
        *range(40, 90)
    ]
    [alarm] = judgements[89].overdue
    assert (alarm.kernel, alarm.since, alarm.baseline) == (0, 20, (0, 19))
    assert alarm.delta_pct == approx(30, abs=1)


def test_a_further_step_fails_although_the_first_is_overdue(series):
    judgement = judge(series([1] * 20 + [1.3] * 25 + [1.6] * 2).timings)
    assert [(a.since, a.delta_pct) for a in judgement.alarms] == [
        (45, approx(23, abs=2))
    ]
    assert [alarm.since for alarm in judgement.overdue] == [20]


def test_a_disturbed_run_neither_fails_nor_clears_the_gate(series):
    nights = series([1] * 25 + [1.1] * 10)
    nights.time_us[10:, [15, 31]] *= np.linspace(1.1, 1.3, 30)[:, None]
    assert verdicts(nights)[15:18] == ["suspect", "pass", "pass"]
    assert set(verdicts(nights)[26:]) == {"regression"}


def test_losing_a_lasting_improvement_is_a_regression(series):
    nights = series([1] * 20 + [0.8] * 10 + [1] * 2)
    assert verdicts(nights)[20:] == ["pass"] * 10 + ["suspect", "regression"]
    assert judge(nights.timings).baseline == (20, 29)


def test_regressions_come_before_costlier_suspects(series):
    nights = series([1] * 20 + [1.15] * 2)
    nights.time_us[1, 20:] *= 1.3
    nights.time_us[2, 21] *= 3
    assert [alarm.kernel for alarm in judge(nights.timings).alarms] == [1, 0, 2]


def test_a_kernel_of_every_other_run_is_confirmed_by_its_own_runs(series):
    nights = series([1, np.nan] * 12 + [1.3, np.nan, 1.3], kernels=100)
    assert verdicts(nights)[24:] == ["suspect", "pass", "regression"]


@pytest.mark.parametrize("accepted", [20, 21, 25])
@pytest.mark.parametrize("level", [1.04, 1.3])
def test_an_accepted_level_passes(series, accepted, level):
    nights = series([1] * 20 + [level] * 25, accepted=[accepted])
    assert set(verdicts(nights)[accepted:]) == {"pass"}


def test_accepting_the_first_run_gives_a_baseline(series):
    assert verdicts(series([1] * 3, accepted=[0]))[1:] == ["pass"] * 2


@pytest.mark.parametrize("calm", [1, 2, 3, 10])
def test_a_step_after_an_accepted_one_is_caught(series, calm):
    nights = series([1] * 20 + [2] * calm + [2.2] * 2, accepted=[20])
    [alarm] = judge(nights.timings).alarms
    assert (alarm.state, alarm.since) == ("regression", 20 + calm)
    assert alarm.baseline == (20, 19 + calm)
    assert alarm.delta_pct == approx(10, abs=2)


def test_accepting_a_lucky_run_does_not_fail_the_next(series):
    assert verdicts(series([1] * 20 + [0.6] + [1] * 5, accepted=[20]))[-1] == "pass"


def test_the_window_and_its_baseline_give_the_replayed_judgement(series):
    nights = series([1] * 55 + [1.3] * 5, noise=0.02)
    [whole] = judge(nights.timings, window=8).alarms
    skipped = 60 - 8 - HISTORY
    recent = series([1] * (8 + HISTORY))
    recent.time_us = nights.time_us[:, skipped:]
    [part] = judge(recent.timings, window=8).alarms
    assert whole.since == part.since + skipped == 55
    assert whole.baseline == tuple(run + skipped for run in part.baseline)
    assert whole.delta_pct == approx(part.delta_pct)


def test_a_pinned_baseline_catches_drift(series):
    nights = series([1] * 20 + [1.002**run for run in range(60)])
    [alarm] = judge(nights.timings, reference=10).alarms
    assert (alarm.kernel, alarm.state, alarm.baseline[1]) == (0, "regression", 10)
    assert alarm.delta_pct == approx(12, abs=1.5)


@pytest.mark.parametrize(
    ("levels", "verdict"),
    [
        ([1, 1], "pass"),
        ([1, 0.7], "pass"),
        ([1, 1.5], "suspect"),
        ([1, 1, 1.5], "suspect"),
        ([1, 1.5, 1.5], "regression"),
    ],
)
@pytest.mark.parametrize("kernels", [1, 40])
def test_a_pinned_baseline_needs_no_history(series, levels, verdict, kernels):
    assert judge(series(levels, kernels).timings, reference=0).verdict == verdict


@pytest.mark.parametrize(
    ("later", "verdict"),
    [
        ([1.2, 1.4, 1.25, 1.45, 1.2, 1.35, 1.25], "suspect"),  # as noisy as it is slow
        ([1.3] * 7, "regression"),
        ([1, 1, 1, 1, 1, 1.3, 1.3], "regression"),  # a rise is no noise
        ([0.5, 0.5, 0.5, 1.3, 1.3], "regression"),  # nor is an improvement
        ([1.4, 1.4, 2.8, 1.4, 1.4], "regression"),  # nor one spike
        ([3, 3, 1.3, 1.3, 1.3], "regression"),  # nor a partial fix
    ],
)
def test_the_runs_after_a_lone_pinned_run_show_its_noise(series, later, verdict):
    assert judge(series([1, *later]).timings, reference=0).verdict == verdict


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
    ],
)
def test_a_branch_is_held_against_mains_current_level(series, main, branch, verdict):
    judgement = judge(series(main + branch).timings, reference=len(main) - 1)
    assert judgement.verdict == verdict
    assert judgement.baseline[1] < len(main)


def test_a_lucky_streak_is_no_baseline(series):
    assert set(verdicts(series([1] * 20 + [0.8] * 3 + [1] * 6))[20:]) == {"pass"}


@pytest.mark.parametrize(
    ("levels", "step"),
    [
        ([1] * 30 + [1.07] + [1.35] * 24, 31),  # the run before the step meets a rule
        ([1] * 30 + [1.03] + [1.045] * 24, 30),  # the step's first run misses them all
    ],
)
def test_a_step_is_blamed_on_the_run_that_goes_most_of_the_way(series, levels, step):
    nights = series(levels, noise=0.001)
    nights.time_us[0, :30:2] *= 1.01
    for night in replay(nights.timings)[36:]:
        [alarm] = (*night.alarms, *night.overdue)
        assert (alarm.before, alarm.since) == (step - 1, step)
        assert alarm.baseline[1] < step


def test_a_replay_does_not_suspect_what_only_later_runs_show(series):
    levels = [1] * 30 + [1.04] * 8  # too small a step for an early warning
    nights = series(levels)
    replayed = [night.verdict for night in replay(nights.timings)[30:]]
    assert replayed == ["pass"] * 4 + ["regression"] * 4


def test_a_dip_after_a_pinned_run_is_not_blamed_for_an_older_step(series):
    nights = series([1] * 22 + [1.3] * 12 + [1] * 3 + [1.3] * 4)
    [alarm] = judge(nights.timings, reference=19).alarms
    assert (alarm.before, alarm.since) == (19, 37)


@pytest.mark.parametrize("slow", [2, 3, 4])
def test_one_normal_run_does_not_clear_a_regression_for_good(series, slow):
    nights = series([1] * 10 + [1.4] * slow + [1] + [1.4] * 8)
    assert verdicts(nights)[16:] == ["regression"] * (slow + 3)
    assert judge(nights.timings).alarms[0].since == 10


@pytest.mark.parametrize(("idle_us", "gain_pct"), [(0, 35), (2000, 0)])
def test_a_regression_tells_whether_the_wall_time_fell(series, idle_us, gain_pct):
    nights = series([1] * 20 + [1.3] * 3, kernels=1, noise=0)
    nights.idle_us[:] = [2000] * 20 + [idle_us] * 3  # beside 2,000 and 2,600 µs
    night = judge(nights.timings)
    assert (night.verdict, night.wall_gain_pct) == ("regression", approx(gain_pct))


def test_a_partial_fix_is_no_recovery_even_on_a_short_baseline(series):
    nights = series([1] * 11 + [1.64] * 5 + [1.15] * 8)
    assert set(verdicts(nights)[12:]) == {"regression"}


@pytest.mark.parametrize(
    ("later", "further"),
    [
        ([1.2] * 8 + [2] * 4, (27, 28)),
        ([1.2] * 6 + [1.5] * 6 + [4], (25, 26)),
        ([1.2] * 6 + [3] * 3 + [1.2] * 4 + [1.5] * 5, (32, 33)),
        ([1.2] * 6 + [1.5] * 12 + [1.2] * 3 + [1.5] * 5, (25, 26)),
        (np.linspace(1.2, 1.5, 9).tolist(), None),
    ],
    ids=["a step", "then a spike", "after a burst", "then a dip", "a ramp"],
)
def test_a_regression_that_grew_names_its_further_step(series, later, further):
    [alarm] = judge(series([1] * 20 + later).timings, window=40).alarms
    assert (alarm.since, alarm.further) == (20, further)


def test_a_slightly_slow_run_after_a_revert_passes(series):
    nights = series([1] * 30 + [1.6] * 10 + [1, 1.035, 1], noise=0.002)
    assert verdicts(nights)[40:] == ["pass"] * 3
