import os
import subprocess

import pytest

from rooflinedb.output.model import Document, Stacks
from rooflinedb.output.painter import Painter, paint_here

CHARTS = [Stacks(title, [("a", {"busy": us})]) for title, us in (("x", 1), ("y", 2000))]
DOCUMENT = Document(title="Two charts", sections=CHARTS)


def test_the_second_process_draws_what_this_one_would(monkeypatch):
    expected = [paint_here(chart) for chart in CHARTS]
    monkeypatch.delattr("rooflinedb.output.painter.paint_here")
    painter = Painter()
    assert list(map(painter.begin(DOCUMENT), CHARTS)) == expected
    assert expected[0] != expected[1]


def test_a_banner_at_start_up_does_no_harm(monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('Welcome', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    painter = Painter()
    assert painter.begin(DOCUMENT)(CHARTS[0]).startswith(b"\x89PNG")


@pytest.mark.parametrize("mishap", ["killed", "forbidden"])
def test_without_it_the_charts_are_drawn_here(monkeypatch, mishap):
    def forbidden(*arguments, **options):
        raise PermissionError

    if mishap == "forbidden":
        monkeypatch.setattr(subprocess, "Popen", forbidden)
    painter = Painter()
    if mishap == "killed":
        painter._process.kill()
    assert painter.begin(DOCUMENT)(CHARTS[0]).startswith(b"\x89PNG")


def test_an_unused_process_ends_with_its_painter():
    process = Painter()._process
    assert process.returncode is not None
