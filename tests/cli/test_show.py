from pathlib import Path

import pytest

from tests.support import row, write_folder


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


def test_only_some_kernels(bare_cli):
    report = write_folder(Path("r"), [row("aten::mm"), row("lab::other", us=30)])
    shown = bare_cli("show", report, "--hardware", "h100", "--op", "MM").out
    assert "1 of 2 kernels has 'MM' in the op: 100 µs, or 25.0%" in shown
    assert "Per call" in shown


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
