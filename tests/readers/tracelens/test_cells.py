from hypothesis import given
from hypothesis import strategies as st

from rooflinedb.readers.tracelens.cells import (
    canonical,
    gpu_kernel_names,
    whole_numbers,
)
from rooflinedb.records.shapes import precisions, tensors

DETAILS = (
    "[{'name': 'gemm<a, b>', 'us': np.float64(1.5)}, {'name': \"it's\", 'us': nan}]"
)


def test_lists_and_tuples_are_the_same():
    assert (
        canonical("((4, 8), (8,), ())")
        == canonical("[[4,8], [np.int64(8)], []]")
        == "[[4,8],[8],[]]"
    )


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
    argument = canonical(text)
    assert all(size >= 0 for shape in tensors(argument) for size in shape)
    assert all(precisions(argument))
    assert all(gpu_kernel_names(text))
    assert all(size >= 0 for size in whole_numbers(text).values())
