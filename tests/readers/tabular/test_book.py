import gzip
import os
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import openpyxl
import pytest

from rooflinedb.errors import InputError
from rooflinedb.readers import limits, read_report, reports_in
from rooflinedb.readers.tabular import delimited, open_book, workbook
from rooflinedb.readers.tabular.headers import find_table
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


def with_part(path, name, change):
    with zipfile.ZipFile(path) as old:
        parts = {part: old.read(part) for part in old.namelist()}
    parts[name] = change(parts.get(name))
    with zipfile.ZipFile(path, "w") as new:
        for part, content in parts.items():
            new.writestr(part, content)
    return path


def test_a_far_cell_that_the_sheet_does_not_declare():
    far = b"<row r='900000'><c r='ZZ900000'><v>1</v></c></row></sheetData>"
    path = with_part(
        write_workbook(Path("r.xlsx"), [row()]),
        "xl/worksheets/sheet1.xml",
        lambda xml: xml.replace(b"</sheetData>", far),
    )
    with pytest.raises(InputError, match="900,000 rows and 702 columns"):
        read_report(path)


def test_a_far_cell_that_is_only_formatted_is_no_cell():
    book = openpyxl.load_workbook(path := write_workbook(Path("r.xlsx"), [row()]))
    book.active["XFD1048576"].number_format = "0.00"
    book.save(path)
    assert len(read_report(path).observations) == 1


def test_a_far_cell_in_a_libreoffice_sheet():
    with zipfile.ZipFile("r.ods", "w") as parts:
        parts.writestr(
            "content.xml",
            '<d xmlns="t"><table><table-row number-rows-repeated="99999"/><table-row>'
            '<table-cell number-columns-repeated="999"/><table-cell value-type="s"/>'
            "</table-row></table></d>",
        )
    with pytest.raises(InputError, match="100,000 rows and 1,000 columns"):
        read_report(Path("r.ods"))


def test_a_shared_text_counts_for_each_cell_that_has_it():
    cell = b'<c t="s"><v>1</v></c>'
    path = with_part(
        write_workbook(Path("r.xlsx"), [row()]),
        "xl/worksheets/sheet1.xml",
        lambda xml: xml.replace(b"</row>", cell * 600 + b"</row>", 1),
    )
    texts = b"<sst><si><t>a</t></si><si><t>%s</t></si></sst>" % (b"x" * 2**20)
    with_part(path, "xl/sharedStrings.xml", lambda _: texts)
    with pytest.raises(InputError, match="limit of 512 MiB"):
        read_report(path)


def test_a_repeated_text_in_a_libreoffice_sheet():
    with zipfile.ZipFile("r.ods", "w") as parts:
        parts.writestr(
            "content.xml",
            '<d xmlns="t"><table><table-row number-rows-repeated="1000"><table-cell '
            f'number-columns-repeated="100" value-type="s"><p>{"x" * 6000}</p>'
            "</table-cell></table-row></table></d>",
        )
    with pytest.raises(InputError, match="limit of 512 MiB"):
        read_report(Path("r.ods"))


def test_the_cells_of_all_sheets_count_together(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 5)
    rows = [{"name": "k", "time_us": 1}]
    with pytest.raises(InputError, match="sheets of r.xlsx span more"):
        read_report(write_workbook(Path("r.xlsx"), a=rows, b=rows))


def test_a_wide_header_is_refused_before_its_rows_are_filled():
    header = "name,time_us" + ",c" * 9998
    Path("t.csv").write_text("\n".join([header, *["k,1"] * 3000]))
    with pytest.raises(InputError, match="2,001 rows and 10,000 columns"):
        read_report(Path("t.csv"))


def test_columns_are_limited():
    Path("t.csv").write_text("name,time_us" + ",c" * 1_000_000 + "\nk,1\n")
    with pytest.raises(InputError, match="limit of 16,384 columns"):
        read_report(Path("t.csv"))


def test_blank_rows_are_limited(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BLANK_ROWS", 2)
    Path("t.csv").write_text("name,time_us\nk,1\n\n,\n \n")
    with pytest.raises(InputError, match="limit of 2 blank rows"):
        read_report(Path("t.csv"))


@pytest.mark.parametrize("rows", [3, 30_000])
def test_an_open_quote_swallows_no_rows(monkeypatch, rows):
    monkeypatch.setattr(delimited, "_TOP_CHARACTERS", 64)
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 1000)
    Path("t.csv").write_text('time_us,name\n1,a\n2,"b\n' + "3,c\n" * rows)
    with pytest.raises(InputError, match="a quote that is never closed"):
        read_report(Path("t.csv"))


def test_the_last_cell_may_have_several_lines():
    Path("t.csv").write_text('time_us,name\n1,"a\nb"')
    assert [row.op for row in read_report(Path("t.csv")).observations] == ["a b"]


def test_empty_cells_count_for_the_limit_on_columns():
    Path("t.csv").write_text("name,time_us\nk,1" + "," * 20_000 + "\n")
    with pytest.raises(InputError, match="limit of 16,384 columns"):
        read_report(Path("t.csv"))


def test_a_line_is_limited(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 100)
    Path("t.csv").write_text("name,time_us\nk,1" + "," * 100_000)
    with pytest.raises(InputError, match="a line that is longer"):
        read_report(Path("t.csv"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_file_that_is_longer_than_its_top(monkeypatch, encoding):
    monkeypatch.setattr(delimited, "_TOP_CHARACTERS", 64)
    monkeypatch.setattr(delimited, "_ENCODING_BYTES", 64)
    Path("t.csv").write_text("name,time µs\n" + "é,1\n" * 50, encoding)
    [kernel] = read_report(Path("t.csv")).observations
    assert (kernel.op, kernel.timing.calls) == ("é", 50)


def test_all_readers_share_one_opening(monkeypatch):
    opened = []
    monkeypatch.setattr(workbook, "check_extents", lambda *given: opened.append(given))
    write_workbook(Path("in/t.xlsx"), Sheet1=[{"name": "k", "time_us": 1}])
    [path] = reports_in(Path("in")).reports
    assert (read_report(path).format, len(opened)) == ("table", 1)
