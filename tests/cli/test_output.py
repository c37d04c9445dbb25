import sys
from pathlib import Path

import pytest

from tests.support import row, write_workbook


def test_an_output_never_overwrites_a_report_or_a_database(bare_cli):
    report = write_workbook(Path("r.xlsx"), [row()])
    bare_cli("ingest", report, "--hardware", "h100")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    bare_cli("show", report, "--hardware", "h100", "--xlsx", report, code=1)
    bare_cli("show", "--html", "rooflinedb.sqlite", code=1)
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--html -", "only --markdown"),
        ("--html a --xlsx ./a", "the same file"),
        ("--json --markdown -", "cannot both"),
    ],
)
def test_no_output_is_lost(bare_cli, words, message):
    assert message in bare_cli("show", *words.split(), code=2).err


@pytest.mark.parametrize("form", ["--json", "--markdown=-"])
def test_a_warning_is_out_before_a_reader_can_hang_up(bare_cli, monkeypatch, form):
    Path("t.csv").write_text("name,time_us\ngemm,10\n")
    monkeypatch.setattr(sys, "stderr", sys.stdout)
    printed = bare_cli("show", "t.csv", "--hardware", "h100", form).out
    assert printed.startswith("Warning: ")
