import pytest
from pytest import approx

from rooflinedb.analysis.compare.comparison import compare
from tests.support import analysed, gemm, timed


def cat(size, us, calls, **fields):
    return timed("cat", us, calls, input_dims=f"[[{size}]]", **fields)


def sides(before, after):
    found = compare(analysed(before), analysed(after), {})
    return sorted(
        (pair.match or pair.status, *((k.calls, k.total_us) for k in pair.sides))
        for pair in found.pairs
    )


def test_a_name_is_compared_with_all_shapes_of_that_name():
    named, shaped = [timed("cat", 25, 4)], [cat(8, 10, 3), cat(9, 90, 1)]
    assert sides(named, shaped) == [("equivalent", (4, 100), (4, 120))]
    assert sides(shaped, named) == [("equivalent", (4, 120), (4, 100))]


def test_a_pooled_kernel_has_the_mean_work_and_no_shape():
    shaped = analysed([gemm(k=64, calls=3), gemm(k=128, calls=1)])
    [pair] = compare(analysed([timed("aten::mm", calls=4)]), shaped, {}).pairs
    assert (pair.candidate.gemm, pair.candidate.input_dims) == (None, None)
    assert pair.candidate.flops == approx(2 * 256 * 512 * 80)


def test_shapes_that_both_sides_know_stay_apart():
    before = [cat(7, 5, 1), timed("cat", 10, 4)]
    after = [cat(7, 6, 1), cat(8, 10, 3), cat(9, 10, 1)]
    assert sides(before, after) == [
        ("equivalent", (4, 40), (4, 40)),
        ("exact", (1, 5), (1, 6)),
    ]


def test_other_shapes_on_both_sides_are_other_work():
    found = sides([cat(7, 10, 2)], [cat(8, 10, 1), cat(9, 10, 1)])
    assert [kind for kind, _ in found] == ["added", "added", "removed"]


@pytest.mark.parametrize(("calls", "pairs"), [(4, 1), (2, 2)])
def test_rows_split_by_strides_are_pooled_if_their_calls_add_up(calls, pairs):
    split = [cat(8, 10, 2, input_strides=f"[[{step}]]") for step in (1, 2)]
    assert len(sides([cat(8, 10, calls)], split)) == pairs
