import pytest
from pytest import approx

from rooflinedb import Profile, Roofline, RooflineError, Workload, load_profile

MODEL = Roofline(Profile.simple(gflops=1000, gb_per_s=100))
WORK = [
    Workload(flops=intensity * 1e9, bytes=1e9, seconds=0.04)
    for intensity in (5, 10, 20)
]


def test_the_ridge_and_the_three_bottlenecks():
    assert MODEL.ridge == approx(10)
    found = [MODEL.analyze(work) for work in WORK]
    assert [kernel.bottleneck for kernel in found] == ["memory", "balanced", "compute"]
    assert len({kernel.advice for kernel in found}) == 3


@pytest.mark.parametrize(
    ("device", "ridge"), [("a100", 9.56), ("RTX 4090", 81.9), ("avx512", 2.56)]
)
def test_fp32_ridges(device, ridge):
    assert Roofline(load_profile(device)).ridge == approx(ridge, rel=1e-3)


def test_a_batch_summary():
    summary = MODEL.summarize(WORK)
    assert summary.mean_efficiency_pct == approx((25 + 25 + 50) / 3)
    assert [group.count for group in summary.bounds.values()] == [2, 1, 0]


def test_the_plot_holds_its_roofs_and_points():
    plot = MODEL.plot([*WORK, Workload(0, 1e9, 1)])
    slope, roof = plot.lines
    assert slope.end == roof.start == approx((10, 1))
    assert [point.intensity for point in plot.points] == [5, 10, 20]
    assert sum(plot.undrawn.values()) == 1


@pytest.mark.parametrize("amounts", [(1, 1, 0), (-1, 1, 1), (1, float("nan"), 1)])
def test_impossible_work_is_refused(amounts):
    with pytest.raises(RooflineError):
        Workload(*amounts)
