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
