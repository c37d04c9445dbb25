from dataclasses import replace

import pytest
from pytest import approx

from rooflinedb.analysis.compare.projection import RANGE_FACTOR, project
from rooflinedb.errors import InputError
from rooflinedb.output.documents.projection import projection_document
from rooflinedb.records import Profile, Timeline
from tests.support import LAB, analysed, gemm, timed

# Against LAB: twice the bandwidth, and four times the data sheet's bf16 rate.
BIG = Profile(
    name="big", bandwidth=4, theoretical={"matrix_bf16": 1600, "matrix_fp8": 3200}
)
SQUARE = gemm(m=4096, n=4096, k=4096, us=1000, calls=2)
SKINNY = gemm(m=8, n=4096, k=4096, us=100, calls=10)


def projected(observations, measured=(), precision=None, target=BIG, **content):
    source = analysed(observations, **content)
    runs = [analysed(rows, "there", target) for rows in measured]
    return project(source, target, runs, precision or {}, {})


def times(projection):
    return [(row.basis, approx(row.projected_us)) for row in projection.kernels]


def test_each_kernel_follows_its_own_roof():
    found = projected([SQUARE, SKINNY, timed("lab::secret", us=50)])
    assert times(found) == [("roofline", 500), ("roofline", 500), ("unchanged", 500)]
    assert found.unprojected_pct == approx(100 * 500 / 3500)
    assert (found.low_us, found.high_us) == approx(
        (1500 / RANGE_FACTOR, 1500 * RANGE_FACTOR)
    )


def test_measured_ceilings_are_used_where_both_devices_have_them():
    target = replace(BIG, measured={"matrix_bf16": 1000})
    assert times(projected([SQUARE], target=target)) == [("roofline", 400)]


def test_a_measurement_of_the_same_work_wins_and_has_no_range():
    elsewhere = [
        gemm("vendor::gemm", 4096, 4096, 4096, us=300, calls=7),
        timed("x", 1e6),
    ]
    found = projected([SQUARE], [elsewhere])
    assert times(found) == [("measured", 600)]
    assert found.low_us == found.high_us == 600


def test_a_name_alone_is_no_measurement_in_another_workload():
    here = [SQUARE, timed("lab::secret", us=50)]
    other = [timed("lab::secret", us=1), timed("other", us=1e6)]
    assert times(projected(here, [other]))[1] == ("unchanged", 500)
    same = [SQUARE, timed("lab::secret", us=1)]
    assert times(projected(here, [same]))[1] == ("measured", 10)


def test_fp8_doubles_the_rate_and_halves_the_operands_of_products_alone():
    add = timed("lab::add", us=40, flops=1e6, bytes=4e7, compute_spec="vector_bf16")
    found = projected([SQUARE, SKINNY, add], precision={"bf16": "fp8"})
    operands, result = 8 * 4096 + 4096 * 4096, 8 * 4096
    narrower = (operands / 2 + result) / (operands + result)
    assert [row.projected_us for row in found.kernels] == approx(
        [250, 500 * narrower, 200]
    )
    assert found.kernels[0].high_us == approx(500 * RANGE_FACTOR)
    assert any("No back-test" in warning for warning in found.warnings)


def test_a_storage_type_shrinks_every_kernel():
    add = timed("lab::add", us=100, flops=1e6, bytes=4e7, compute_spec="vector_fp32")
    found = projected([add], precision={"fp32": "bf16"}, target=LAB)
    assert times(found) == [("roofline", 500)]


def test_tf32_products_follow_fp32_and_unknown_work_is_not_called_measured():
    target = replace(BIG, theoretical={"matrix_tf32": 800, "matrix_bf16": 1600})
    rows = [
        gemm(m=4096, n=4096, k=4096, us=900, compute_spec="matrix_tf32"),
        timed("x"),
    ]
    found = projected(rows, [rows], {"fp32": "bf16"}, target)
    assert times(found) == [("roofline", 4500), ("unchanged", 100)]


def test_a_product_measured_in_the_new_precision_is_used():
    narrow = gemm("lab::mm", 4096, 4096, 4096, us=170, compute_spec="matrix_fp8")
    found = projected([SQUARE], [[narrow]], {"bf16": "fp8"})
    assert times(found) == [("measured", 340)]


@pytest.mark.parametrize(
    ("precision", "cause"),
    [
        ({"bf16": "fp9"}, "'fp9' is unknown"),
        ({"fp16": "fp8"}, "no fp16 kernel"),
        ({"bf16": "fp4"}, "big has no ceiling for fp4"),
    ],
)
def test_a_change_that_cannot_apply_is_refused(precision, cause):
    with pytest.raises(InputError, match=cause):
        projected([SQUARE], precision=precision)


def test_what_the_projection_does_not_cover_is_a_warning():
    rows = [SQUARE, timed("lab::secret", us=200)]
    unprojected, wall, *_ = projected(
        rows, timeline=Timeline(4000, 0, 0, 12000)
    ).warnings
    assert "50.0% of the time could not" in unprojected
    assert "75.0% of the run's wall time" in wall


def test_another_models_names_are_no_measurement():
    there = analysed([timed("aten::conv", us=1)], "there", BIG, {"model": "other"})
    found = project(analysed([timed("aten::conv")]), BIG, [there], {}, {})
    assert times(found) == [("unchanged", 100)]


def test_other_work_under_the_same_shapes_is_no_measurement():
    causal, full = (
        gemm("attention", gemm=None, flops=flops, concrete_inputs=given)
        for flops, given in ((1e9, '["True"]'), (2e9, '["False"]'))
    )
    assert projected([causal], [[full]]).kernels[0].basis == "roofline"


def test_kernels_that_only_the_target_runs_are_named():
    there = [SQUARE, timed("lab::fallback", us=100)]
    assert "also spends 1.00 ms" in projected([SQUARE], [there]).warnings[0]


def test_a_tiny_kernel_does_not_beat_the_roof_of_a_slow_target():
    tiny = timed("lab::add", us=3, flops=0, bytes=2e6)  # 1 µs here and 20 µs there
    here, there = replace(LAB, shortest_kernel_us=2), replace(BIG, bandwidth=0.1)
    assert times(projected([tiny], target=there, profile=here)) == [("roofline", 200)]


def test_a_suite_is_projected_by_the_mean_of_its_benchmarks():
    found = projected([SQUARE, SKINNY, timed("lab::secret")], tags={"suite": True})
    first, *_ = projection_document(found).answer
    assert first.startswith("2 of 3 benchmarks") and "2.83×" in first  # of 4 and 2


def test_a_list_of_unknown_type_is_not_called_measured_in_a_new_precision():
    cat = timed("lab::cat", us=1, flops=0, bytes=1e6, input_types='["TensorList"]')
    found = projected([SQUARE, cat], [[SQUARE, cat]], {"bf16": "fp32"}, LAB)
    assert times(found)[1] == ("unchanged", 10)


def test_a_run_with_nothing_to_project_gets_no_speed_up():
    [answer] = projection_document(projected([timed("lab::secret")])).answer
    assert answer.startswith("Nothing can be projected")


@pytest.mark.parametrize(
    ("model", "flops", "moved", "basis"),
    [("m", 1.05e9, 1e9, "measured"), ("other", 1e9, 1e7, "roofline")],
)
def test_counted_work_may_vary_only_within_one_model(model, flops, moved, basis):
    def counted(flops, moved, *where):
        row = timed("k", 900, flops=flops, bytes=moved, compute_spec="matrix_bf16")
        return analysed([row], *where, bytes_kind="measured")

    here = counted(1e9, 1e9, "here", LAB, {"model": "m"})
    there = counted(flops, moved, "there", BIG, {"model": model})
    assert project(here, BIG, [there], {}, {}).kernels[0].basis == basis
