import pytest

from rooflinedb.analysis.compare.steps import step_ratio


def test_known_steps_win_over_the_calls():
    assert step_ratio((4, 4), [2, 2], [1, 1]) == 1
    assert step_ratio((4, 2), [], []) == 0.5


@pytest.mark.parametrize(
    ("call_ratios", "times_us", "ratio"),
    [
        ([2, 2, 1], [10, 10, 1], 2),  # set-up calls do not repeat
        ([2, 2, 1], [1, 1, 10], 1),  # light kernels are called more often
        ([1, 1, 2], [1, 1, 10], 1),  # one heavy kernel is
        ([0.8, 0.9, 1.05, 1.2, 1.3], [1] * 5, 1),  # calls vary by chance
        ([1.8, 1.9, 2, 2.2, 2.3], [1] * 5, 2),
        ([0.5, 2], [1, 1], 1),
        ([], [], None),
    ],
)
def test_most_kernels_and_most_time_must_agree(call_ratios, times_us, ratio):
    assert step_ratio((None, 3), call_ratios, times_us) == ratio
