import statistics

from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from rooflinedb.analysis.pooling import pool
from tests.support import timed

CALLS = st.lists(st.floats(1, 1e4), min_size=1, max_size=8)


def row_of(times):
    spread = statistics.stdev(times) if times[1:] else None
    return timed(
        "k",
        statistics.fmean(times),
        len(times),
        std_us=spread,
        min_us=min(times),
        max_us=max(times),
    )


@given(CALLS, CALLS)
def test_pooled_rows_equal_one_row_of_all_their_calls(first, second):
    [pooled], whole = pool([row_of(first), row_of(second)]), row_of(first + second)
    for name in ("calls", "total_us", "std_us", "min_us", "max_us"):
        assert getattr(pooled.timing, name) == approx(
            getattr(whole.timing, name), abs=1e-6
        )


def test_work_and_medians_are_weighted_by_calls():
    [pooled] = pool(
        [
            timed("k", calls=1, flops=10, median_us=2),
            timed("k", calls=3, flops=30, median_us=6),
        ]
    )
    assert (pooled.reported.flops, pooled.timing.median_us) == (25, 5)
