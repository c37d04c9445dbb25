import sys

import pytest

from rooflinedb.cli import bars
from rooflinedb.cli.output import progress


@pytest.fixture(autouse=True)
def terminal(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    bars._bars.cache_clear()
    yield
    bars._bars.cache_clear()


def test_a_file_has_its_bar_while_the_files_have_theirs(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    for name in progress(["[bold]a.json", "b.json"]):
        with bars.bar(name, 200) as update:
            update(50)
            bars._bars().refresh()
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "[bold]a.json" in printed.err and "25%" in printed.err
    assert not bars._bars().live.is_started
