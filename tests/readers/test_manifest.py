from datetime import datetime
from pathlib import Path

import pytest

from rooflinedb.errors import InputError
from rooflinedb.readers.manifest import read_manifest
from tests.support import write_csv, write_workbook


def test_a_manifest_from_a_spreadsheet():
    rows = [
        {
            "Path": r"march\a.xlsx",
            "Run": 12,
            "Date": datetime(2026, 3, 4),
            "tag:rocm": "7.0",
        }
    ]
    [(path, tags)], _ = read_manifest(write_workbook(Path("old/m.xlsx"), Sheet1=rows))
    assert (path, tags.label, tags.date.day, tags.free) == (
        Path("old/march/a.xlsx"),
        "12",
        4,
        {"rocm": "7.0"},
    )


@pytest.mark.parametrize("cells", [{"commit": "1.23E+07"}, {"date": "1/2/2026"}])
def test_a_mangled_cell_names_its_row(cells):
    with pytest.raises(InputError, match=f"row 2, column '{next(iter(cells))}'"):
        read_manifest(write_csv(Path("m.csv"), [{"path": "a.xlsx"} | cells]))
