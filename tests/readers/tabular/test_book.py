import gzip
import os
from datetime import UTC, datetime
from pathlib import Path

import openpyxl
import pytest

from rooflinedb.errors import InputError
from rooflinedb.readers import limits, read_report, reports_in
from rooflinedb.readers.tabular import open_book
from rooflinedb.readers.tabular.table import find_table
from tests.support import row, write_folder, write_workbook


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"<!doctype html>", "HTML"),
        (b'{"events": []}', "no perf report"),
        (b"PK\x03\x04 and no more", "cut short"),
        (b"rank,bandwidth\n0,1\n", "no perf report"),
        (bytes(range(256)), "no perf report"),
    ],
)
def test_what_is_no_report_is_named(content, cause):
    Path("bad.xlsx").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.xlsx.*{cause}"):
        read_report(Path("bad.xlsx"))


def test_a_workbooks_date_survives_copying():
    book = openpyxl.load_workbook(path := write_workbook(Path("r.xlsx"), [row()]))
    book.properties.created = datetime(2025, 6, 1, 12)
    book.save(path)
    os.utime(path, (0, 0))
    assert read_report(path).written_at == datetime(2025, 6, 1, 12, tzinfo=UTC)


def test_a_folder_of_reports_leaves_out_lock_files():
    folder = Path("archive")
    wanted = [
        write_workbook(folder / "a.xlsx", [row()]),
        write_folder(folder / "b", [row()]),
    ]
    (folder / "~$a.xlsx").write_text("locked")
    assert reports_in(folder).reports == wanted
    assert reports_in(folder / "b").reports == [folder / "b"]


def test_one_far_cell_is_refused_before_the_sheet_is_read():
    book = openpyxl.load_workbook(path := write_workbook(Path("r.xlsx"), [row()]))
    book.active["XFD1048576"] = 1
    book.save(path)
    with pytest.raises(InputError, match="limit of 20,000,000 cells"):
        read_report(path)


def test_the_size_limit_counts_unpacked_bytes(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    Path("t.csv.gz").write_bytes(gzip.compress(b"name,time_us\n" + b"a,1\n" * 5000))
    for path in (Path("t.csv.gz"), write_workbook(Path("r.xlsx"), [row()])):
        assert path.stat().st_size < 10_000
        with pytest.raises(InputError, match="limit"):
            read_report(path)


def test_rows_are_limited():
    Path("t.csv").write_text("name\na\nb\nc\n")
    with pytest.raises(InputError, match="limit of 2 rows"):
        find_table(open_book(Path("t.csv")), "t", {"op": ("name",)}, ["op"], most=2)
