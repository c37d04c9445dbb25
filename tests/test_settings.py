from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import rooflinedb
from rooflinedb.errors import SettingsError
from rooflinedb.settings import Settings
from rooflinedb.store import Store
from tests.support import row, store_series, write_folder

STEP_OF_A_HALF = [1] * 12 + [1.5] * 4


def settle(text, name="rooflinedb.toml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)


def test_an_option_beats_the_environment_which_beats_the_file(monkeypatch):
    settle("window = 3\ndepth = 4\nmin-change = 5\ndetail = 6")
    monkeypatch.setenv("ROOFLINEDB_WINDOW", "30")
    monkeypatch.setenv("ROOFLINEDB_DEPTH", "40")
    monkeypatch.setenv("ROOFLINEDB_MIN_CHANGE", "")
    assert Settings.load(window=300, depth=None, detail=0) == replace(
        Settings(), window=300, depth=40, min_change=5, detail=0
    )


def test_arguments_may_be_paths_and_numpy_numbers():
    given = Settings.load(db=Path("a.db"), window=np.int64(5), min_change=np.float32(3))
    assert given == replace(Settings(), db="a.db", window=5, min_change=3)


def test_the_nearest_file_with_settings_is_the_only_one(monkeypatch):
    settle("[tool.rooflinedb]\nwindow = 3\ndepth = 3", "pyproject.toml")
    settle("not even TOML", "a/pyproject.toml")
    settle("dependencies = ['rooflinedb']", "a/b/pyproject.toml")
    monkeypatch.chdir("a/b")
    assert Settings.load().window == 3
    settle("window = 4", "../../rooflinedb.toml")
    assert Settings.load() == replace(Settings(), window=4)


@pytest.mark.parametrize(
    ("key", "given", "expected"),
    [
        ("db", "perf/h.sqlite", "{}/perf/h.sqlite"),
        ("db", "sqlite:///h.sqlite", "{}/h.sqlite"),
        ("db", "/var/h.sqlite", "/var/h.sqlite"),
        ("db", "postgresql://db/perf", "postgresql://db/perf"),
        ("hardware", "lab.toml", "{}/lab.toml"),
        ("hardware", "mi300x", "mi300x"),
    ],
)
def test_paths_start_at_the_file(key, given, expected, tmp_path, monkeypatch):
    settle(f"{key} = '{given}'")
    Path("below").mkdir()
    monkeypatch.chdir("below")
    assert getattr(Settings.load(), key) == expected.format(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mainbranch = 'x'", "no setting 'mainbranch'. The nearest is 'main_branch'"),
        ("[tool.rooflinedb]\nwindow = 3", r"without the heading \[tool\]"),
        ("window = 1", "window must be a whole number of 2 or more"),
        ("window = 2.5", "window must be a whole number"),
        ("min_change = nan", "min_change must be a percentage"),
        ("fail_on = 'never'", "fail_on must be regression or suspect"),
        ("commit_url = 'javascript:{commit}'", "commit_url must be like https"),
        ("model = 7", "model must be text"),
        ("model = llama", "not valid TOML.*line 1"),
    ],
)
def test_a_mistake_names_its_file_and_key(text, message):
    settle(text)
    with pytest.raises(SettingsError, match=f"rooflinedb.toml.*{message}"):
        Settings.load()


def test_a_wrong_option_is_wrong_usage_and_a_wrong_variable_is_named(
    bare_cli, monkeypatch
):
    assert "--window must be" in bare_cli("check", "--window", 1, code=2).err
    refused = bare_cli("compare", "a", "b", "--min-change", -1, code=2)
    assert "--min-change must be" in refused.err
    monkeypatch.setenv("ROOFLINEDB_LOCK_WAIT", "soon")
    assert "ROOFLINEDB_LOCK_WAIT must be seconds" in bare_cli("runs", code=1).err


def test_the_command_and_python_read_the_same_settings(bare_cli):
    store_series(Store("h.sqlite"), STEP_OF_A_HALF, branch="develop")
    settle("db = 'h.sqlite'\nmain_branch = 'develop'\nmin_change = 80")
    assert bare_cli.json("check")["verdict"] == "pass"
    assert bare_cli.json("check", "--min-change", 5, code=3)["verdict"] == "regression"
    with rooflinedb.Database() as database:
        assert database.check().verdict == "pass"
        assert database.check(min_change=5).verdict == "regression"
        assert not database.changes().changes
        assert [c.op for c in database.changes(min_change=5).changes] == ["watched"]
        with pytest.raises(rooflinedb.RooflineError, match="window must be"):
            database.check(window=0)


def test_model_and_hardware_are_defaults_and_never_filters(bare_cli):
    settle("model = 'llama'\nhardware = 'h100'")
    report = write_folder(Path("report"), [row()])
    assert bare_cli.json("show", report)["run"]["hardware"] == "h100-sxm"
    bare_cli("ingest", report, "--run", "ours")
    bare_cli("ingest", report, "--run", "other", "--model", "vit", "--hardware", "b200")
    bare_cli("tag", "other", "note=x")
    stored = {(run["model"], run["hardware"]) for run in bare_cli.json("runs")}
    assert stored == {("llama", "h100-sxm"), ("vit", "b200")}
    assert bare_cli.json("check")["run"] == "ours"
    assert bare_cli.json("check", "other")["run"] == "other"
    assert bare_cli.json("show", "other")["run"]["label"] == "other"


def test_every_key_is_documented():
    page = (Path(__file__).parents[1] / "docs" / "settings.md").read_text("utf-8")
    assert [key for key in vars(Settings()) if f"| `{key}` |" not in page] == []


def test_the_database_stays_out_of_the_repr():
    assert "s3cret" not in repr(Settings(db="postgresql://ci:s3cret@db/perf"))
