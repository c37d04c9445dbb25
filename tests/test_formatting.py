import pytest

from rooflinedb import formatting


@pytest.mark.parametrize(
    ("us", "shown"),
    [
        (None, "–"),
        (0, "0 µs"),
        (0.7604, "0.760 µs"),
        (5308.3, "5.31 ms"),
        (2.5e6, "2.50 s"),
    ],
)
def test_durations_have_a_unit_and_three_digits(us, shown):
    assert formatting.duration(us) == shown


def test_a_small_share_is_not_shown_as_zero():
    assert [formatting.percent(value) for value in (0.001, 0, None)] == [
        "<0.1%",
        "0.0%",
        "–",
    ]
