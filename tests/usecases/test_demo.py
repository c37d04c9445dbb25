from pathlib import Path

import pytest

from rooflinedb import Database
from rooflinedb.errors import OutputError
from rooflinedb.usecases.demo import commit_of, run_demo
from rooflinedb.usecases.demo.simulation import REGRESSION_NIGHT


def test_the_planted_changes_are_found_and_nothing_else(bare_cli, monkeypatch):
    monkeypatch.setenv("ROOFLINEDB_DB", "mine.sqlite")
    assert "site/index.html" in bare_cli("demo", "shown").out
    assert not Path("mine.sqlite").exists()
    with Database("shown/demo.sqlite") as database:
        [change] = database.changes(model="sim-llm", hardware="mi300x").changes
        assert (change.after["commit"], change.gpu_kernel_changed) == (
            commit_of(REGRESSION_NIGHT),
            True,
        )
        assert database.changes(model="sim-llm", hardware="h100").changes == ()
        [batch] = database.compare(
            "sim-vit@h100:night-09", "sim-vit@h100:night-10"
        ).comparisons
        assert {pair.bound_change_cause for pair in batch.kernels} == {"shape", None}
        assert all(run.tags == {"data": "simulated"} for run in database.runs())


def test_the_demo_does_not_write_among_other_files():
    Path("notes.txt").write_text("mine")
    with pytest.raises(OutputError, match="empty folder"):
        run_demo(Path())
