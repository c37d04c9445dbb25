import pytest

from rooflinedb.analysis.compare.search import Hit, arrange, parse_shape
from rooflinedb.errors import InputError
from tests.analysis.opmodels.calls import bf16, called, fp32
from tests.support import analysed, gemm, timed


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("8x16x32", {"m": 8, "n": 16, "k": 32}),
        (" 8 × 16 X 32", {"m": 8, "n": 16, "k": 32}),
        ("2,8,16,32", {"batch": 2, "m": 8, "n": 16, "k": 32}),
        ("*x16x32", {"n": 16, "k": 32}),
    ],
)
def test_shapes_as_people_type_them(text, sizes):
    assert parse_shape(text) == sizes


@pytest.mark.parametrize("text", ["8x16", "8,944x16x32", "axbxc", "1x2x3x4x5"])
def test_what_is_no_shape_is_refused(text):
    with pytest.raises(InputError, match="MxNxK"):
        parse_shape(text)


def test_the_same_work_stands_together_fastest_first():
    a = analysed([gemm(us=30), gemm(k=64, us=1), timed("named", us=2)], "a")
    b = analysed(
        [gemm("lab::mm", us=20), timed("named", us=3)], "b", tags={"model": "n"}
    )
    hits = [Hit(side.run, kernel) for side in (a, b) for kernel in side.kernels]
    groups = arrange(hits, 2, "").groups
    assert [[hit.kernel.mean_us for hit in g] for g in groups] == [
        [20, 30],
        [3],
        [2],
        [1],
    ]


def test_a_cast_a_copy_and_an_upload_of_one_shape_are_different_work():
    copies = [
        called("copy_", bf16(64, 64), fp32(64, 64)),
        called("copy_", bf16(64, 64), bf16(64, 64)),
        called("copy_", bf16(64, 64), bf16(64, 64), launched=["Memcpy HtoD"]),
    ]
    hits = [Hit(run.run, *run.kernels) for run in (analysed([c]) for c in copies)]
    assert len(arrange(hits, 3, "").groups) == 3
