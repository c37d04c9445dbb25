import csv
from pathlib import Path

from tests.support import night, store_night, store_series, timed


def test_exit_codes_and_the_explanation(cli, store):
    store_series(store, [1] * 8 + [1.3] * 2)
    assert "no baseline" in cli("check", "n00").out
    assert "its baseline, n00 to n0" in cli("check", "n07").out
    cli("check", "n08")
    cli("check", "n08", "--fail-on", "suspect", code=3)
    cli("check", "--model", "m", "--hardware", "lab", "--markdown", "c.md", code=3)
    assert "c0ffee0007..c0ffee0008" in Path("c.md").read_text("utf-8")
    assert "1 regression" in cli("check", "--replay").out
    assert "watched" in cli("changes").out
    cli("accept", "n08", "--reason", "meant")
    cli("check")
    assert cli.json("exclude", "n09", "--reason", "busy")["excluded"] == "busy"
    assert cli.json("exclude", "n09", "--undo")["excluded"] is None


def test_history_as_sparklines_and_csv(cli, store):
    store_series(store, [1, 1, 2, 2])
    assert "▁▁██" in cli("history", "--op", "watched").out
    rows = list(
        csv.DictReader(cli("history", "--op", "watched", "--csv").out.splitlines())
    )
    assert [round(float(row["mean_us"]), -1) for row in rows] == [100, 100, 200, 200]


def test_an_unclear_series_lists_the_choices(cli, store):
    for model in "ab":
        store_series(store, [1], model=model)
    assert "a@lab, b@lab" in cli("changes", code=1).err


def test_history_says_when_the_modelled_share_moved(cli, store):
    store_night(store, 0, [*night(0), timed("attention", us=1200)])
    store_night(store, 1, night(1))
    assert "modelled share of the time varies" in cli("history").out
