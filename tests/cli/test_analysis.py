from pathlib import Path

import openpyxl
import pytest
from pytest import approx

from tests.support import row, write_folder, write_workbook

CONFIG = """
[accelerator]
max_memory_bandwidth = 2
max_compute_teraflops = 400
max_achievable_teraflops = 200
[excel]
sheet_name = "{}"
flops_per_byte_column = "FLOPS/Byte_first"
performance_column = "{}"
[output]
prefix = "out"
"""


def test_files_compare_without_a_database(bare_cli):
    paths = [
        write_folder(Path(name, "perf"), [row(us=us)])
        for name, us in (("a", 10), ("b", 15))
    ]
    [found] = bare_cli.json(
        "compare", *paths, "--hardware", "h100", "--hardware", "mi300x"
    )["comparisons"]
    assert (
        found["delta_pct"],
        found["candidate"]["label"],
        found["candidate"]["hardware"],
    ) == (50, "b/perf", "mi300x")
    assert not list(Path().glob("*.sqlite"))


@pytest.mark.parametrize(
    ("name", "start"), [("p.png", b"\x89PNG"), ("p.svg", b"<?xml"), ("p.PDF", b"%PDF")]
)
def test_the_chart_in_each_format(bare_cli, name, start):
    bare_cli(
        "show",
        write_folder(Path("r"), [row("$x^$")]),
        "--hardware",
        "h100",
        "--plot",
        name,
    )
    assert Path(name).read_bytes().startswith(start)


def test_show_compare_and_matrix_on_stored_runs(cli):
    for device, us in (("h100", 10), ("mi300x", 25)):
        cli(
            "ingest",
            write_folder(Path(device), [row(us=us)]),
            "--hardware",
            device,
            "--model",
            "m",
        )
    assert "Near the ridge" in cli("show", "m@mi300x", "--xlsx", "s.xlsx").out
    assert (
        "**Kernel time rose 150.0%"
        in cli("compare", "m@h100", "m@mi300x", "--markdown", "-").out
    )
    reference, other = cli.json("matrix", "--against", "h100", "--html", "m.html")[
        "cells"
    ]
    assert (reference["speedup"], other["speedup"], other["losers"][0]["op"]) == (
        None,
        0.4,
        "aten::mm",
    )
    assert (
        cli("sql", "select label from run_metrics order by 1", "--csv").out
        == "label\nh100\nmi300x\n"
    )


def analyze(cli, sheet, column, code=0):
    rates = [(500, 150), (10, 5), (None, None)]
    rows = [
        {"name": "op", "FLOPS/Byte_first": i, "TFLOPS/s_mean": rate}
        for i, rate in rates
    ]
    Path("c.toml").write_text(CONFIG.format(sheet, column))
    return cli(
        "analyze", write_workbook(Path("r.xlsx"), GEMM=rows), "c.toml", code=code
    )


def test_analyze_uses_newer_spellings_and_says_so(bare_cli):
    printed = analyze(bare_cli, "gemm", "Non-Data-Mov TFLOPS/s_mean")
    assert "Using 'TFLOPS/s_mean'" in printed.err
    book = openpyxl.load_workbook(*Path().glob("out-*.xlsx"))
    assert book.sheetnames == [
        "GEMM_analyzed",
        "GEMM_original",
        "ScalarValues",
        "RooflinePlot",
    ]
    added = [
        cells[4:]
        for cells in book["GEMM_analyzed"].iter_rows(min_row=2, values_only=True)
    ]
    assert added == [
        approx((1000, "compute", 200, 50, 25)),
        approx((20, "memory", 20, 15, 75)),
        (None,) * 5,
    ]


def test_analyze_lists_what_the_workbook_has(bare_cli):
    assert "It has GEMM" in analyze(bare_cli, "other", "x", code=1).err
    assert "It has name, FLOPS/Byte_first" in analyze(bare_cli, "gemm", "x", code=1).err


def test_an_output_never_overwrites_a_report_or_a_database(bare_cli):
    report = write_workbook(Path("r.xlsx"), [row()])
    bare_cli("ingest", report, "--hardware", "h100")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    bare_cli("show", report, "--hardware", "h100", "--xlsx", report, code=1)
    bare_cli("show", "--html", "rooflinedb.sqlite", code=1)
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


def test_our_own_workbook_is_no_report(bare_cli):
    bare_cli(
        "show",
        write_folder(Path("r"), [row()]),
        "--hardware",
        "h100",
        "--xlsx",
        "a.xlsx",
    )
    assert (
        "no perf report"
        in bare_cli("ingest", "a.xlsx", "--hardware", "h100", code=1).err
    )
