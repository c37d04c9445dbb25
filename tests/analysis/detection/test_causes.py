"""Hindsight and the gate name the same cause for a change at run 20, and only it."""

import numpy as np
import pytest
from pytest import approx

from rooflinedb.analysis.detection import find_steps, replay

FLAT = [1] * 30


def rises(nights):
    """Percentages by (kernel, cause), on which `find_steps` and `replay` agree."""
    steps = find_steps(nights.timings)
    assert {step.run for step in steps} <= {20}
    found = {(step.kernel, step.cause): step.delta_pct for step in steps}
    judgements = replay(nights.timings)
    assert not any(night.alarms for night in judgements[:20])
    for night in judgements[21:]:
        alarms = {(a.kernel, a.cause, a.state, a.since) for a in night.alarms}
        assert alarms == {(*key, "regression", 20) for key in found if found[key] > 0}
    return found


@pytest.mark.parametrize("kernels", [2, 3, 40])
@pytest.mark.parametrize("pct", [15, -15])
def test_all_kernels_are_one_finding(series, kernels, pct):
    nights = series(FLAT, kernels)
    nights.time_us[:, 20:] *= 1 + pct / 100
    assert rises(nights) == {(None, "all_kernels"): approx(pct, abs=1)}


def test_kernels_may_follow_the_run_more_or_less(series):
    nights = series(FLAT)
    nights.time_us[:, 20:] *= np.linspace(1.1, 1.3, 40)[:, None]
    assert rises(nights) == {(None, "all_kernels"): approx(20, abs=2)}


def test_a_kernel_that_outruns_the_rest_is_its_own_finding(series):
    nights = series([1] * 20 + [1.5] * 10)
    nights.time_us[:, 20:] *= 1.1
    assert rises(nights) == {
        (None, "all_kernels"): approx(10, abs=1),
        (0, "slower_calls"): approx(65, abs=2),
    }


def test_a_kernel_that_misses_a_speedup_is_no_slower(series):
    nights = series(FLAT)
    nights.time_us[1:, 20:] *= 0.8
    assert rises(nights) == {(None, "all_kernels"): approx(-20, abs=1)}


@pytest.mark.parametrize(
    ("moved", "kernels"), [(1, 1), (1, 2), (1, 3), (2, 4), (12, 40), (18, 40)]
)
@pytest.mark.parametrize("pct", [30, -30])
@pytest.mark.parametrize("noise", [0, 0.005])
def test_a_minority_leaves_the_rest_alone(series, moved, kernels, pct, noise):
    nights = series(FLAT, kernels, noise)
    nights.time_us[:moved, 20:] *= 1 + pct / 100
    expected = {(k, "slower_calls"): approx(pct, abs=1) for k in range(moved)}
    assert rises(nights) == expected


def test_new_kernels(series):
    nights = series(FLAT, kernels=44)
    nights.time_us[:4, :20] = np.nan
    assert rises(nights) == {(None, "new_kernels"): approx(10, abs=0.5)}
    assert find_steps(nights.timings)[0].delta_us == approx(4 * 2000, rel=0.05)


def test_new_kernels_too_rare_for_a_row(series):
    nights = series(FLAT)
    nights.other_us[20:] = 8000
    assert rises(nights) == {(None, "new_kernels"): approx(10, abs=0.5)}


@pytest.mark.parametrize("replaced", [5, 20])
def test_kernels_that_replace_others_cost_nothing(series, replaced):
    nights = series(FLAT)
    nights.time_us[:replaced, :20] = nights.time_us[-replaced:, 20:] = np.nan
    assert rises(nights) == {}


def test_more_calls(series):
    nights = series(FLAT)
    nights.calls[:2, 20:] *= 3
    assert rises(nights) == {(None, "more_calls"): approx(10, abs=0.5)}


@pytest.mark.parametrize("before_us", [0, 20_000])
def test_slower_collectives(series, before_us):
    nights = series(FLAT)
    nights.collective_us[:] = before_us
    nights.collective_us[20:] += 10_000
    pct = 100 * 10_000 / (80_000 + before_us)
    assert rises(nights) == {(None, "collectives"): approx(pct, abs=0.5)}
    assert find_steps(nights.timings)[0].delta_us == approx(10_000, rel=0.02)


@pytest.mark.parametrize("factor", [0.25, 1.5, 3])
@pytest.mark.parametrize(("kernels", "one_offs"), [(1, 0), (3, 1), (40, 0), (40, 12)])
def test_more_or_fewer_profiled_steps_change_nothing(series, factor, kernels, one_offs):
    nights = series(FLAT, kernels)
    nights.collective_us[:] = nights.other_us[:] = 500 * kernels
    for scaled in (nights.calls[one_offs:], nights.collective_us, nights.other_us):
        scaled[..., 20:] *= factor
    assert rises(nights) == {}


def test_calls_that_vary_from_run_to_run_change_nothing(series):
    nights = series(FLAT)
    nights.calls[:] = np.random.default_rng(1).integers(15, 26, nights.calls.shape)
    assert rises(nights) == {}


def test_single_calls_and_zero_times(series):
    nights = series([1] * 20 + [1.2] * 10, kernels=100)
    nights.calls[:] = 1
    nights.time_us[1] = nights.time_us[2, ::2] = 0
    assert rises(nights) == {(0, "slower_calls"): approx(20, abs=1)}


@pytest.mark.parametrize("kernels", [0, 3])
def test_runs_without_any_time(series, kernels):
    nights = series(FLAT, kernels)
    nights.time_us[:] = 0
    assert rises(nights) == {}


def test_idle_time(series):
    nights = series(FLAT)
    nights.idle_us[:] = 20_000
    nights.idle_us[20:] += 30_000
    assert rises(nights) == {(None, "idle"): approx(30, abs=0.5)}
    assert find_steps(nights.timings)[0].delta_us == approx(30_000, rel=0.02)


def test_waiting_in_the_time_that_a_faster_kernel_freed_is_no_slowdown(series):
    nights = series([10] * 20 + [1] * 10)
    nights.idle_us[20:] = 9 * 2000
    assert rises(nights) == {(0, "slower_calls"): approx(-90, abs=0.5)}


def test_a_timeline_that_appears_is_no_slowdown(series):
    nights = series(FLAT)
    nights.idle_us[:20], nights.idle_us[20:] = np.nan, 30_000
    assert rises(nights) == {}


def test_a_common_shift_costs_only_what_the_kernels_lost(series):
    nights = series([100] * 30)
    nights.time_us[1:, 20:] *= 1.2
    [step] = find_steps(nights.timings)
    assert (step.cause, step.delta_pct) == ("all_kernels", approx(20, abs=1))
    assert step.delta_us == approx(39 * 400, rel=0.1)


def test_a_common_shift_does_not_cost_what_a_kernel_loses_later(series):
    nights = series([100] * 32 + [150] * 28)
    nights.time_us[1:, 20:] *= 1.2
    [shift] = (step for step in find_steps(nights.timings) if step.kernel is None)
    assert shift.delta_us == approx(39 * 400, rel=0.1)


def test_light_kernels_that_double_their_calls_are_not_more_steps(series):
    nights = series([61] * 30)
    nights.calls[1:, 20:] *= 2
    assert rises(nights) == {(None, "more_calls"): approx(39, abs=0.5)}


def test_stated_steps_overrule_the_calls(series):
    nights = series(FLAT)
    nights.calls[:, 20:] *= 2
    nights.steps = [4] * 30
    assert rises(nights) == {(None, "more_calls"): approx(100, abs=0.5)}
    nights.steps = [4] * 20 + [8] * 10
    assert rises(nights) == {}


def test_a_suite_may_grow_and_its_benchmarks_are_still_judged(series):
    nights = series([1] * 20 + [1.3] * 10, suite=True)
    nights.time_us[20:, :20] = np.nan
    nights.calls[:5, 20:] *= 10
    assert rises(nights) == {(0, "slower_calls"): approx(30, abs=1)}
