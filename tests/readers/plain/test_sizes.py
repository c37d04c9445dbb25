from pathlib import Path

import pytest

from rooflinedb.errors import InputError
from rooflinedb.readers import read_report
from tests.support import kernels_of


def read(text):
    Path("sweep.csv").write_text(text)
    return read_report(Path("sweep.csv"))


def test_sizes_give_the_work_and_keep_rows_apart():
    report = read(
        "name,batch,M,N,K,dtype,time_us\n"
        "tuned,1,8,16,32,bf16,10\ntuned,4,8,16,32,bf16,20\ntuned,,8,16,64,bf16,30\n"
    )
    assert {k.shape: (k.flops, k.bytes) for k in kernels_of(report)} == {
        "8×16×32 bf16": (8192, 2 * (256 + 512 + 128)),
        "4×8×16×32 bf16": (4 * 8192, 8 * (256 + 512 + 128)),
        "8×16×64 bf16": (2 * 8192, 2 * (512 + 1024 + 128)),
    }
    assert report.notes == ()


@pytest.mark.parametrize(
    "text",
    [
        "name,M,N,K,time_us\nrelu,8,16,,10\n",
        "name,N,time_us\nrelu,many,10\n",
        "name,category,M,N,K,time_us\nblur,stencil,8,16,3,10\n",
    ],
)
def test_other_sizes_give_no_work(text):
    assert [kernel.flops for kernel in kernels_of(read(text))] == [None]


def test_a_size_is_a_whole_number():
    with pytest.raises(InputError, match="column 'N': a size is a whole number"):
        read("name,M,N,K,time_us\ngemm,8,1.5,4,10\n")
