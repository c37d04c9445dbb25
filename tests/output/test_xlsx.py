from pathlib import Path

import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from rooflinedb.output.render import xlsx


@pytest.mark.parametrize(
    "name", ["k_x1024_fp8", "k_x1024_x2048_", "_x005F_", "=a_x000D_", "=1+1", "#N/A"]
)
def test_a_name_is_read_back_as_it_was(name):
    book = xlsx.new_workbook()
    xlsx.add_rows(xlsx.add_sheet(book, "Kernels"), ["Op"], [[name]])
    xlsx.save(book, Path("k.xlsx"))
    cell = openpyxl.load_workbook("k.xlsx")["Kernels"]["A2"]
    assert (cell.value, cell.data_type) == (name, "s")
    sheet = CalamineWorkbook.from_path("k.xlsx").get_sheet_by_name("Kernels")
    assert sheet.to_python() == [["Op"], [name]]


def test_sheet_names_are_legal_and_differ():
    book = xlsx.new_workbook()
    for wanted in ("a/b", "A/B", "x" * 40, "x" * 41):
        xlsx.add_sheet(book, wanted)
    assert book.sheetnames == ["a_b", "A_B 2", "x" * 31, "x" * 29 + " 2"]
