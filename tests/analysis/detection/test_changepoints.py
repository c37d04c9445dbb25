import numpy as np
import pytest
from pytest import approx

from rooflinedb.analysis.detection import find_steps


def places(nights, **options):
    return [(step.kernel, step.run) for step in find_steps(nights.timings, **options)]


def test_a_step_has_its_range_and_size(series):
    [step] = find_steps(series([1] * 15 + [1.2] * 15).timings)
    assert (step.kernel, step.cause) == (0, "slower_calls")
    assert (step.before, step.run) == (14, 15)
    assert step.delta_pct == approx(20, abs=1)
    assert step.delta_us == approx(20 * 20, abs=20)


def test_steps_in_both_directions_are_ordered_by_time(series):
    nights = series([1] * 10 + [1.5] * 20)
    nights.calls[1] = 200
    nights.time_us[1, 20:] *= 0.9
    assert places(nights) == [(1, 20), (0, 10)]
    assert find_steps(nights.timings)[0].delta_us == approx(-2000, rel=0.1)


@pytest.mark.parametrize("blip", [[0.5], [3], [1.4, 1.4]])
def test_a_blip_is_no_step(series, blip):
    assert places(series([1] * 15 + blip + [1] * 15)) == []


def test_the_latest_step_needs_two_runs(series):
    assert places(series([1] * 20 + [1.3])) == []
    assert places(series([1] * 20 + [1.3] * 2)) == [(0, 20)]


def test_a_step_below_the_minimum_is_left_out(series):
    nights = series([1] * 15 + [1.04] * 15)
    assert places(nights) == [(0, 15)]
    assert places(nights, min_change_pct=5) == []


def test_the_range_spans_runs_without_the_kernel(series):
    nights = series([1] * 12 + [np.nan] * 3 + [1.2] * 12, kernels=100)
    [step] = find_steps(nights.timings)
    assert (step.before, step.run) == (11, 15)


def test_a_short_level_is_found_in_a_long_history(series):
    nights = series([1] * 500 + [1.1] * 6 + [1] * 500, kernels=12)
    assert sorted(places(nights)) == [(0, 500), (0, 506)]


def test_the_pace_of_few_noisy_kernels_does_not_wander_into_steps(series):
    steps = find_steps(series([1] * 1500, kernels=3, noise=0.02).timings)
    assert "all_kernels" not in {step.cause for step in steps}


@pytest.mark.parametrize("runs", range(5))
def test_a_short_history_has_no_steps(series, runs):
    assert places(series([1] * runs)) == []


def test_bursts_of_a_known_slow_mode_are_no_steps(series):
    bursts = [1] * 12 + [2] * 4 + [1] * 11 + [2] + [1] * 6 + [2] * 5 + [1] * 15
    assert places(series(bursts)) == []
    assert places(series(bursts + [3] * 5)) == [(0, len(bursts))]


@pytest.mark.parametrize("seed", range(5))
def test_two_speeds_at_random_are_no_steps(series, seed):
    assert places(series(np.random.default_rng(seed).choice([1, 1.5], 80))) == []


def test_a_common_shift_does_not_include_a_kernels_later_gain(series):
    nights = series([1] * 25 + [0.2] * 25)
    nights.calls[0] = 200
    nights.time_us[:, 20:] *= 1.05
    [common] = [step for step in find_steps(nights.timings) if step.kernel is None]
    # The other 39 kernels take 2,000 µs each.
    assert common.delta_us == approx(0.05 * 39 * 2000, rel=0.1)


@pytest.mark.parametrize("shift", [1.2, 0.85])
@pytest.mark.parametrize("run", [25, 40])
def test_a_common_shift_hides_no_step_of_another_night(series, shift, run):
    nights = series([1] * run + [1.12] * (70 - run))
    nights.time_us[:, 35:] *= shift
    [step] = [step for step in find_steps(nights.timings) if step.kernel == 0]
    assert (step.run, step.delta_pct) == (run, approx(12, abs=1.5))
