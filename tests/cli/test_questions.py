"""`kernels`, `bounds` and `project`, in every medium."""

from pathlib import Path

import openpyxl
import pytest
from pytest import approx

from tests.support import row, write_folder


@pytest.fixture
def ask(bare_cli):
    for day, m in enumerate((4096, 8), 1):
        report = write_folder(Path(f"day{day}"), [row(m=m, n=4096, k=4096, us=300)])
        options = ("--date", f"2026-01-0{day}", "--commit", f"c0ffee{day}")
        bare_cli("ingest", report, "--hardware", "mi300x", *options)
    report = write_folder(Path("h"), [row(m=8, n=4096, k=4096, us=450)])
    bare_cli("ingest", report, "--hardware", "h100")
    return bare_cli


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("kernels --shape 8x4096x4096", "fastest in unnamed@mi300x:c0ffee2: 300 µs"),
        ("kernels --op mm --hardware h100", "runs only in unnamed@h100-sxm:h"),
        ("kernels --op conv", "No kernel in 2 runs has 'conv' in its name"),
        ("bounds", "compute-bound to memory-bound in unnamed@mi300x:c0ffee2"),
        ("bounds --hardware h100", "There is nothing to compare"),
        ("project c0ffee2 --to h100", "about 4.50 ms, against 3.00 ms"),
        ("project c0ffee1 --precision BF16=float8", "is scaled by each kernel's roof"),
    ],
)
def test_each_medium_leads_with_the_answer(ask, command, answer):
    printed = ask(*command.split(), "--html", "a.html", "--xlsx", "a.xlsx").out
    assert answer in " ".join(printed.split())
    cells = openpyxl.load_workbook("a.xlsx")["Summary"].iter_rows(values_only=True)
    assert any(answer in str(cell) for line in cells for cell in line)
    assert answer.partition("'")[0] in Path("a.html").read_text("utf-8")


def test_the_json_documents(ask):
    found = ask.json("kernels", "--shape", "8×4096×4096")
    assert [hit["kernel"]["mean_us"] for hit in found] == [300, 450]
    [change] = ask.json("bounds")
    assert (change["run"]["commit"], change["cause"]) == ("c0ffee2", "shape")
    projected = ask.json("project", "c0ffee2", "--to", "mi325x")
    assert projected["projected_us"] == approx(3000 * 5.3 / 6)
