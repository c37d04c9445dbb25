"""Runs that lack much of the usual work."""

import numpy as np
import pytest

from rooflinedb.analysis.detection import find_steps, replay

SHORT = slice(20, 32)


def die_early(nights):
    nights.time_us[10:, SHORT] = np.nan


def lose_some_events(nights):
    nights.calls[:, SHORT] = np.random.default_rng(0).integers(1, 21, (40, 12))


def lose_half_of_all_events(nights):
    nights.calls[:, SHORT] /= 2
    nights.idle_us[SHORT] = 40_000


def incomplete(nights):
    return [run for run, night in enumerate(replay(nights.timings)) if night.incomplete]


@pytest.mark.parametrize(
    "fault", [die_early, lose_some_events, lose_half_of_all_events]
)
def test_incomplete_runs_are_marked_and_the_return_is_no_regression(series, fault):
    nights = series([1] * 45)
    fault(nights)
    judgements = replay(nights.timings)
    assert incomplete(nights) == list(range(20, 32))
    assert {night.verdict for night in judgements[5:]} == {"pass"}
    assert judgements[32].baseline == (2, 19)
    assert find_steps(nights.timings) == []


def test_the_kernels_of_an_incomplete_run_are_still_judged(series):
    nights = series([1] * 20 + [1.3] * 2)
    die_early(nights)
    assert [(a.kernel, a.state) for a in replay(nights.timings)[-1].alarms] == [
        (0, "regression")
    ]


def test_less_work_becomes_usual_when_it_lasts_or_is_accepted(series):
    nights = series([1] * 70)
    nights.time_us[10:, 40:] = np.nan
    assert incomplete(nights) == list(range(40, 56))
    nights.accepted = [42]
    assert incomplete(nights) == [40, 41]


def test_fewer_profiled_steps_are_complete(series):
    nights = series([1] * 25)
    nights.calls[:, 20:] /= 2
    assert incomplete(nights) == []


def test_fused_ops_are_no_dead_job_and_what_follows_is_judged(series):
    nights = series([1] * 40)
    nights.time_us[20:38, 20:] = np.nan
    nights.time_us[38, :20] = np.nan  # the fused kernel
    nights.time_us[39, :32] = np.nan
    nights.calls[38:] = 100
    assert incomplete(nights) == []
    assert [(step.cause, step.run) for step in find_steps(nights.timings)] == [
        ("new_kernels", 20),
        ("new_kernels", 32),
    ]
    assert replay(nights.timings)[33].verdict == "regression"


def test_a_job_that_dies_of_a_small_new_op_is_incomplete(series):
    nights = series([1] * 45)
    die_early(nights)
    nights.time_us[1, :20] = np.nan
    assert incomplete(nights) == list(range(20, 32))


def test_longer_shapes_of_one_night_are_no_fusion(series):
    nights = series([1] * 45)
    die_early(nights)
    nights.other_us[:] = 30_000
    nights.other_us[20] = 40_000
    assert 20 in incomplete(nights)
