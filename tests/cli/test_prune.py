from tests.support import store_series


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
