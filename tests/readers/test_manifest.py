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


@pytest.mark.parametrize(
    "cells",
    [
        {"commit": "1.23E+07"},
        {"date": "1/2/2026"},
        {"steps": 2.5},
        {"steps": 0},
        {"suite": "perhaps"},
    ],
)
def test_a_mangled_cell_names_its_row(cells):
    with pytest.raises(InputError, match=f"row 2, column '{next(iter(cells))}'"):
        read_manifest(write_csv(Path("m.csv"), [{"path": "a.xlsx"} | cells]))


def read(text):
    Path("m.csv").write_text(text)
    entries, warnings = read_manifest(Path("m.csv"))
    return [tags for _, tags in entries], warnings


def test_steps_and_suite():
    tags, warnings = read("path,steps,suite\na,3,Yes\nb,,\n")
    assert [(t.steps, t.suite) for t in tags] == [(3, True), (None, False)]
    assert not warnings


def test_a_label_may_start_as_a_comment_does():
    tags, [warning] = read("run,path\n#412,a\n# later,b\n#c\n")
    assert [t.label for t in tags] == ["#412"]
    assert "row 3 ('# later'), 4 ('#c')" in warning


def test_a_path_that_starts_as_a_comment_does_must_exist():
    Path("#1.csv").touch()
    tags, [warning] = read("path,run\n#1.csv,a\n#old.csv,b\n")
    assert [t.label for t in tags] == ["a"] and "#old.csv" in warning


def test_unknown_columns_and_sheets_are_named():
    rows = [{"path": "a", "git_branch": "topic", "tag:rocm": 7}]
    _, warnings = read_manifest(write_workbook(Path("m.xlsx"), A=rows, B=rows))
    assert "column git_branch. " in warnings[0] and "and not B" in warnings[1]


def test_a_tag_in_two_columns_is_refused():
    Path("m.csv").write_text("path,tag:a,tag:a\nr.csv,1,2\n")
    with pytest.raises(InputError, match="two columns 'tag:a'"):
        read_manifest(Path("m.csv"))
