"""Files that went through a person's hands, and files that are past mending."""

from pathlib import Path

import pytest

from rooflinedb.errors import InputError
from rooflinedb.readers import read_report
from tests.support import grid, kernels_of, row, write_csv, write_folder, write_workbook

ROWS = [row(us=1234.5), row(k=64, us=2.25), row("naïve", m=8)]
HEADER, *BODY = grid(ROWS)
TOTAL = ["Total", *[None] * 7, sum(cells["Kernel Time (µs)_sum"] for cells in ROWS)]

FORMS = {
    "title rows": [["Nightly run"], [], HEADER, *BODY],
    "shifted": [[None, None, *cells] for cells in (HEADER, *BODY)],
    "blank rows": [HEADER, [], BODY[0], [], [" "], *BODY[1:]],
    "total row": [HEADER, *BODY, TOTAL],
    "total without a name": [HEADER, *BODY, [None, *TOTAL[1:]]],
    "remark": [HEADER, *BODY, ["rerun on Monday"]],
    "repeated header": [HEADER, BODY[0], HEADER, *BODY[1:]],
    "case and spacing": [[f" {name.upper()} " for name in HEADER], *BODY],
    "usec": [[name.replace("µs", "usec") for name in HEADER], *BODY],
    "mojibake": [[name.replace("µ", "Âµ") for name in HEADER], *BODY],
    "numbers as text": [HEADER, *([str(cell) for cell in cells] for cells in BODY)],
    "added column": [[*HEADER, "owner"], *([*cells, "me"] for cells in BODY)],
}


def measurements(path):
    return kernels_of(read_report(path))


@pytest.fixture
def clean():
    return measurements(write_folder(Path("clean"), ROWS))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("write", [write_folder, write_workbook])
def test_an_edited_table_reads_like_the_clean_one(clean, write, form):
    assert measurements(write(Path("edited.xlsx"), FORMS[form])) == clean


def test_a_renamed_sheet_behind_notes(clean):
    assert (
        measurements(write_workbook(Path("r.xlsx"), Notes=[["to do"]], Mine=ROWS))
        == clean
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", [";", "\t"])
def test_decimal_commas_in_any_encoding(clean, encoding, delimiter):
    def local(cell):
        return str(cell).replace(".", ",") if isinstance(cell, float) else cell

    rows = [HEADER, *([*map(local, cells)] for cells in BODY)]
    path = write_csv(
        Path("unified_perf_summary.csv"), rows, encoding, delimiter=delimiter
    )
    assert measurements(path) == clean


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (
            {"operation_count": "many"},
            "row 3, column 'operation_count': 'many' is not a",
        ),
        ({"operation_count": 0}, "must be above zero"),
        ({"Kernel Time (µs)_sum": -5}, "-5 is negative"),
        ({"Kernel Time (µs)_sum": None}, "the time is missing"),
        ({"GFLOPS": 1e300}, "out of range"),
        ({"name": None}, "the name is missing"),
        ({"Input Dims": "(" * 40 + ")" * 40}, "nested past the limit"),
    ],
)
def test_a_bad_cell_is_named(cells, cause):
    path = write_workbook(Path("r.xlsx"), [row(k=8, us=3), row(**cells)])
    with pytest.raises(
        InputError, match=f"r.xlsx, sheet unified_perf_summary.*{cause}"
    ):
        read_report(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name;time_us\na;1.234\n", "decimal mark or a thousands separator"),
        ("name,time_us\na,1,5\n", "more fields than the header"),
        ("name,time_us,flops\na,1,5\nb,2", "cut short"),
        ("name,time_us,time_us\na,1,5\n", "two columns"),
    ],
)
def test_an_ambiguous_form_names_its_cause(text, cause):
    Path("t.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_report(Path("t.csv"))
