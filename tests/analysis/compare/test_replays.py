import pytest

from rooflinedb.analysis.compare.comparison import compare
from tests.support import analysed, timed


def replayed(name, us, calls):
    return timed(
        f"hipGraphLaunch->{name} (Synthetic Op)", us, calls, gpu_kernels=(name,)
    )


def op(name, size, us, calls, *launched):
    return timed(name, us, calls, input_dims=f"[[{size}]]", gpu_kernels=launched)


def sides(before, after):
    pairs = compare(analysed(before), analysed(after), {}).pairs
    return sorted(
        (pair.status, *((k.calls, k.total_us) for k in pair.sides)) for pair in pairs
    )


def test_an_op_matches_all_of_its_gpu_kernels():
    ops = [op("attention", 8, 60, 36, "main", "reduce")]
    rows = [replayed("main", 55, 36), replayed("reduce", 5, 36)]
    expected = [("unchanged", (36, 2160), (36, 2160))]
    assert sides(ops, rows) == sides(rows, ops) == expected


def test_a_gpu_kernel_matches_all_of_its_ops():
    ops = [op("copy", 8, 4, 36, "move"), op("copy", 9, 6, 36, "move")]
    assert sides(ops, [replayed("move", 10, 72)]) == [("slower", (72, 360), (72, 720))]


@pytest.mark.parametrize(
    "ops",
    [
        [op("a", 8, 1, 35, "x", "y")],
        [op("a", 8, 1, 36, "x", "y", "z")],
        [op("a", 8, 1, 36, "x", "y"), op("b", 8, 1, 36, "y", "z")],
    ],
)
def test_other_launches_are_no_match(ops):
    found = sides(ops, [replayed("x", 1, 36), replayed("y", 1, 36)])
    assert {status for status, *_ in found} == {"added", "removed"}
