import pytest
from hypothesis import given
from hypothesis import strategies as st

from rooflinedb.readers.tracelens.cells import (
    gpu_kernel_names,
    literal,
    whole_numbers,
)
from rooflinedb.records import Arguments

DETAILS = (
    "[{'name': 'gemm<a, b>', 'us': np.float64(1.5)}, {'name': \"it's\", 'us': nan}]"
)


def test_lists_and_tuples_are_the_same():
    assert (
        literal("((4, 8), (8,), ())")
        == literal("[[4,8], [np.int64(8)], []]")
        == [[4, 8], [8], []]
    )


@pytest.mark.parametrize(
    ("cell", "spelling"),
    [
        ("('long int', 'c10::Half')", '["longint","c10::Half"]'),
        ("('', '(1, 1)', '1e-05')", '["","[1,1]","1e-05"]'),
        ("('float', None)", '["float",None]'),
        ("(1.50, 1e-05)", "[1.50,1e-05]"),
        ("((4, 8), (8", "[[4,8],[8"),
        ("nan", None),
    ],
)
def test_the_spelling_that_ids_hash(cell, spelling):
    assert Arguments.of(literal(cell)).input_dims == spelling


def test_names_from_details_and_from_lists():
    assert (
        gpu_kernel_names(DETAILS)
        == gpu_kernel_names("[\"it's\", 'gemm<a, b>']")
        == ("gemm<a, b>", "it's")
    )


def test_a_cut_cell_keeps_its_whole_names_and_says_that_it_is_cut():
    assert gpu_kernel_names(DETAILS[:58]) == ("gemm<a, b>", "…")


@given(
    st.one_of(
        st.integers(0, len(DETAILS)).map(lambda n: DETAILS[:n]),
        st.text("[](){}'\",:\\ 1np."),
        st.text(),
    )
)
def test_no_parser_crashes_on_cut_or_odd_text(text):
    arguments = Arguments.of(literal(text), literal(text))
    assert all(size >= 0 for shape in arguments.tensors for size in shape)
    assert all(arguments.precisions)
    assert all(gpu_kernel_names(text))
    assert all(size >= 0 for size in whole_numbers(text).values())
