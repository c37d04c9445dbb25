from pathlib import Path

import openpyxl
from pytest import approx

from tests.support import write_workbook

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


def test_a_loop_over_reports_keeps_every_workbook(bare_cli, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1_800_000_000)
    for _ in range(2):
        analyze(bare_cli, "GEMM", "TFLOPS/s_mean")
    assert len([*Path().glob("out-*.xlsx")]) == 2


def test_a_csv_files_numbers_become_numbers(bare_cli):
    Path("r").mkdir()
    Path("r/GEMM.csv").write_text("name,FLOPS/Byte_first,rate,bias\nmm,12.5,3,True\n")
    Path("c.toml").write_text(CONFIG.format("GEMM", "rate"))
    bare_cli("analyze", "r", "c.toml")
    sheet = openpyxl.load_workbook(*Path().glob("out-*.xlsx"))["GEMM_original"]
    assert [cell.value for cell in sheet[2]] == ["mm", 12.5, 3, "True"]
