from pathlib import Path

from pytest import approx

from tests.support import row, store_series, write_folder

PROFILE = (
    'name = "lab"\n[memory_bandwidth]\ntheoretical = 2\n[matrix_bf16]\ntheoretical = {}'
)


def ridge(cli):
    return cli.json("show", "latest")["kernels"][0]["ai_ridge_maf"]


def test_an_edited_profile_changes_nothing_until_recompute(cli):
    Path("lab.toml").write_text(PROFILE.format(100))
    cli("ingest", write_folder(Path("r"), [row()]), "--hardware", "lab.toml")
    Path("lab.toml").write_text(PROFILE.format(300))
    assert ridge(cli) == 50
    for command in (("ingest", "r"), ("show", "latest")):
        assert "recompute" in cli(*command, "--hardware", "lab.toml").err
    cli("recompute")
    assert ridge(cli) == 150
    Path("lab.toml").rename("moved.toml")
    assert "--hardware" in cli("recompute", code=1).err
    assert len(cli.json("recompute", "--hardware", "moved.toml")) == 1


def test_tag_mends_a_run_and_recomputes_for_new_hardware(cli, store):
    store_series(store, [1, 1], free={"old": "x"})
    assert "exists already" in cli("tag", "n01", "--run", "n00", code=1).err
    [run] = cli.json("tag", "n01", "rocm=7", "--remove", "old", "--hardware", "MI300X")
    assert (run["hardware"], run["tags"], ridge(cli)) == (
        "mi300x",
        {"rocm": "7"},
        approx(708 / 5.3),
    )


def test_removing_asks_first(cli, store, monkeypatch):
    store_series(store, [1] * 5)
    monkeypatch.setattr("typer.confirm", lambda *arguments, **options: False)
    cli("delete", "n04", code=1)
    cli("prune", "--keep", "2", code=1)
    assert [run["label"] for run in cli.json("prune", "--keep", "2", "--dry-run")] == [
        "n01",
        "n02",
    ]
    assert len(cli.json("runs")) == 5
    cli("prune", "--keep", "2", "--yes")
    cli("delete", "n04", "--yes")
    assert [run["label"] for run in cli.json("runs")] == ["n00", "n03"]


def test_aliases_admit_no_circle(cli, store):
    store_series(store, [1])
    assert cli.json("alias", "a", "b") == {"a": "b"}
    assert "circle" in cli("alias", "b", "a", code=1).err
    assert cli.json("alias", "a", "--undo") == {}
