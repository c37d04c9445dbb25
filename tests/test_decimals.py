from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rooflinedb.decimals import decimal_mark, parse_number


@pytest.mark.parametrize(
    "text",
    [
        "1234.5",
        "1,234.5",
        "1.234,5",
        "1\xa0234,5",
        "1'234.5",
        "1,2345E+03",
        "１２３４.５",
    ],
)
def test_an_unambiguous_number_needs_no_hint(text):
    assert parse_number(text, None) == 1234.5


def test_the_other_cells_settle_an_ambiguous_one():
    assert parse_number("1,234", decimal_mark(["1,234", "0,5"])) == 1.234
    assert parse_number("1,234", decimal_mark(["1,234", "0.5"])) == 1234
    assert decimal_mark(["0,5", "0.5"]) is None


@given(st.text("0123456789.,e+- 'n"), st.sampled_from([".", ",", None]))
def test_odd_text_is_a_number_or_a_value_error(text, mark):
    with suppress(ValueError):
        assert isinstance(parse_number(text, mark), float | None)
