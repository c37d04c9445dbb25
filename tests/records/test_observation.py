from pytest import approx

from rooflinedb.records import Timing
from tests.support import gemm


def test_a_timing_from_its_calls():
    assert Timing.of([2, 4, 12]) == approx((3, 18, 4, 28**0.5, 2, 12))
    assert Timing.of([5]).std_us is None


def test_reported_rates_hold_only_for_the_time_that_they_were_taken_in():
    observed = gemm(us=10, calls=4, tflops=7.0)
    assert observed.retimed(Timing(2, 20)).reported.tflops == 7
    assert observed.retimed(Timing(4, 20)).reported.tflops is None
