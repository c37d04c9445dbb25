from hypothesis import given
from hypothesis import strategies as st

from rooflinedb.output.names import shorten_all


def short(names, width):
    return list(shorten_all(names, width).values())


def test_names_that_differ_in_the_middle_show_that_word():
    names = [
        "xops::_scaled_dot_product_flash_attention",
        "xops::_scaled_dot_product_efficient_attention",
    ]
    assert short(names, 34) == [
        "xops::_scaled_dot_…flash_attention",
        "xops::_scaled_…efficient_attention",
    ]


def test_a_name_without_a_lookalike_is_cut_in_the_middle():
    assert short(["xops::_scaled_dot_product_flash_attention", "xops::mm"], 20) == [
        "xops::_scaled_…ntion",
        "xops::mm",
    ]


def test_every_benchmark_of_a_grid_reads_differently():
    names = [
        f"array/reductions/{function}/{dtype}/dims=1"
        for function in ("mapreduce", "mapreduce_inplace")
        for dtype in ("Float32", "Int64")
    ]
    assert len(set(short(names, 34))) == 4


def test_instances_of_a_template_keep_what_they_compute():
    names = [
        f"void at::native::elementwise_kernel<128, {size}, AddFunctor<float>>(int)"
        for size in (2, 4)
    ]
    assert short(names, 34) == ["elementwise<AddFunctor, float>"] * 2


@given(st.lists(st.text("ab_1", max_size=40)), st.integers(4, 30))
def test_no_name_is_longer_than_the_width(endings, width):
    names = [f"a_long_common_start_{ending}_and_end" for ending in endings]
    assert all(0 < len(name) <= width for name in short(names, width))
