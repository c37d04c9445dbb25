from dataclasses import replace

import pytest
from msgspec import structs
from pytest import approx

from rooflinedb.analysis.roofline.placement import place
from tests.support import LAB, derived, timed


def placed(flops, moved, us=10.0, spec="matrix_bf16", profile=LAB, **fields):
    return derived(
        timed("k", us, flops=flops, bytes=moved, compute_spec=spec, **fields), profile
    )


def test_a_compute_bound_kernel():
    kernel = placed(flops=1.5e9, moved=1e6)
    assert (kernel.tflops, kernel.tb_per_s, kernel.intensity) == approx(
        (150, 0.1, 1500)
    )
    assert (kernel.ai_ridge_maf, kernel.ai_ridge_mtf, kernel.ceiling_kind) == (
        100,
        200,
        "measured",
    )
    assert (kernel.bound_type, kernel.reference_roofline) == ("compute", 200)
    assert (kernel.bound_distance, kernel.bound_distance_pct) == approx((50, 25))
    assert (kernel.efficiency_pct, kernel.efficiency_mtf_pct) == approx((75, 37.5))
    assert kernel.headroom_us == approx(25)


def test_a_memory_bound_kernel():
    kernel = placed(flops=1e8, moved=1e7)
    assert (kernel.bound_type, kernel.reference_roofline) == ("memory", 20)
    assert (kernel.efficiency_pct, kernel.headroom_us) == approx((50, 50))


@pytest.mark.parametrize(
    ("intensity", "bound", "bottleneck"),
    [
        (89, "memory", "memory"),
        (90, "memory", "balanced"),
        (100, "compute", "balanced"),
        (110, "compute", "balanced"),
        (111, "compute", "compute"),
    ],
)
def test_around_the_ridge(intensity, bound, bottleneck):
    kernel = placed(intensity * 1e6, 1e6)
    assert (kernel.bound_type, kernel.bottleneck) == (bound, bottleneck)


def test_the_reports_own_rate_is_used():
    assert placed(1.5e9, 1e6, tflops=160).efficiency_pct == approx(80)


@pytest.mark.parametrize("reported", [None, 80])
def test_twice_the_work_in_the_same_time_is_twice_as_efficient(reported):
    kernel = placed(0.8e9, 1e6, tflops=reported)
    again = place(kernel.observed, structs.replace(kernel.work, flops=1.6e9), LAB)
    assert (kernel.efficiency_pct, again.efficiency_pct) == approx((40, 80))


def test_the_data_sheet_stands_in_and_says_so():
    kernel = placed(1e8, 1e6, spec="vector_fp32")
    assert (kernel.ceiling_kind, kernel.ai_ridge_maf) == ("theoretical", 25)


def test_nothing_is_clamped_but_headroom():
    kernel = placed(3e9, 1e6)
    assert (kernel.efficiency_pct, kernel.bound_distance) == approx((150, -100))
    assert (kernel.headroom_us, kernel.flags) == (0, ("above_roof",))


@pytest.mark.parametrize(("intensity", "bound"), [(99, "memory"), (101, None)])
def test_no_ceiling_is_borrowed(intensity, bound):
    kernel = placed(intensity * 1e6, 1e6, spec="matrix_fp4")
    assert (kernel.bound_type, kernel.flags, kernel.ai_ridge_maf) == (
        bound,
        ("no_ceiling",),
        None,
    )


def test_zero_flops_are_held_against_the_bandwidth():
    kernel = placed(0, 5e6)
    assert (kernel.bound_type, kernel.efficiency_pct) == ("memory", approx(25))


@pytest.mark.parametrize(("flops", "flag"), [(None, "unmodelled"), (1e6, "no_bytes")])
def test_unknown_is_never_zero(flops, flag):
    kernel = placed(flops, None)
    assert kernel.flags == (flag,)
    assert {
        kernel.intensity,
        kernel.bound_type,
        kernel.efficiency_pct,
        kernel.headroom_us,
    } == {None}


def test_zero_time_has_a_bound_but_no_rate():
    kernel = placed(1e9, 1e6, us=0)
    assert (kernel.bound_type, kernel.tflops, kernel.efficiency_pct) == (
        "compute",
        None,
        None,
    )


def test_wild_calls_are_flagged():
    assert "outlier_calls" in placed(1e6, 1e6, us=100, median_us=10).flags
    assert "outlier_calls" not in placed(1e6, 1e6, us=12, median_us=10).flags
    # Under a bare name they may have been larger calls.
    assert "outlier_calls" not in placed(None, None, us=100, median_us=10).flags


def test_placing_again_forgets_the_old_roof():
    roofless = replace(LAB, theoretical={"vector_fp32": 50}, measured={})
    again = derived(placed(3e9, 1e6).observed, roofless)
    assert (again.bound_type, again.efficiency_pct, again.flags) == (
        None,
        None,
        ("no_ceiling",),
    )


def test_the_level_that_needs_most_time_limits():
    cached = replace(LAB, cache_bandwidth={"l2": 8, "l1": 20})
    kernel = placed(1e6, 1e6, profile=cached, l2_bytes=5e6, l1_bytes=6e6)
    assert kernel.limiting_level == "l2"
    assert kernel.levels["l2"] == {"bytes": 5e6, "intensity": 0.2}


def test_a_rate_too_low_for_the_stated_work_shows_unequal_calls():
    def flags(tflops):
        return placed(4e9, 1e7, us=100, tflops=tflops).flags

    assert "mixed_calls" in flags(27)
    assert "mixed_calls" not in (*flags(40), *flags(55))
