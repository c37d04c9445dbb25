from pathlib import Path

import pytest

from rooflinedb.errors import InputError
from rooflinedb.readers import read_report
from tests.support import kernels_of


def read(text):
    Path("results_gemm.csv").write_text(text, "utf-8")
    return kernels_of(read_report(Path("results_gemm.csv")))


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("time_us", 2000),
        ("Time (ms)", 2),
        ("seconds", 0.002),
        ("duration [ns]", 2e6),
        ("total_ms", 8),
    ],
)
def test_the_header_gives_the_unit(header, value):
    [kernel] = read(f"name,{header},calls,gflops,MiB\nk,{value},4,3,1\n")
    assert (kernel.total_us, kernel.flops, kernel.bytes) == (8000, 3e9, 2**20)


def test_precision_category_and_shape():
    [kernel] = read(
        "name,time_us,flops,precision,category,shape\nk,1,1,BF16,gemm,8 x 16 x 32\n"
    )
    assert (kernel.compute_spec, kernel.gemm, kernel.shape) == (
        "matrix_bf16",
        (1, 8, 16, 32),
        "8×16×32 bf16",
    )


def test_one_name_at_two_shapes_is_two_kernels():
    assert len(read("name,time_us,shape\nk,1,small\nk,2,large\n")) == 2


def test_a_kernel_may_be_called_sum():
    assert {kernel.op for kernel in read("name,time_us\nadd,1\nmul,2\nsum,3\n")} == {
        "add",
        "mul",
        "sum",
    }


@pytest.mark.parametrize(
    ("header", "accepted"),
    [("time,flops", "time_us"), ("time_us,GFLOP/s", "not a rate")],
)
def test_an_unclear_unit_is_refused_with_the_accepted_spellings(header, accepted):
    with pytest.raises(InputError, match=f"is unclear.*{accepted}"):
        read(f"name,{header}\nk,1,1\n")


def test_a_total_beside_a_time_per_call():
    assert read("name,time_ms,total_ms\nk,2,100\n")[0].calls == 50
    with pytest.raises(InputError, match="not the time per call times the calls"):
        read("name,time_ms,total_ms,iterations\nk,2,100,10\n")


def test_a_sweep_without_shapes_is_a_warning():
    Path("t.csv").write_text("name,time_us,flops,bytes\nk,1,1,1\nk,9,8,4\n")
    assert "column shape" in read_report(Path("t.csv")).notes[0]
