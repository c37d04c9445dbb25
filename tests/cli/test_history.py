import csv

from tests.support import night, store_night, store_series, timed


def test_history_as_sparklines_and_csv(cli, store):
    store_series(store, [1, 1, 2, 2])
    assert "▁▁██" in cli("history", "--op", "watched").out
    rows = list(
        csv.DictReader(cli("history", "--op", "watched", "--csv").out.splitlines())
    )
    assert [round(float(row["mean_us"]), -1) for row in rows] == [100, 100, 200, 200]


def test_history_says_when_the_modelled_share_moved(cli, store):
    store_night(store, 0, [*night(0), timed("attention", us=1200)])
    store_night(store, 1, night(1))
    assert "whose work is known varies" in cli("history").out


def test_history_says_when_it_follows_only_some_matches(cli, store):
    store_series(store, [1])
    assert "11 kernels match" in cli("history", "--op", "op", "--csv").err
    assert cli("history", "--op", "op", "--top", 11).err == ""


def test_history_says_when_the_ceilings_moved(cli, store):
    store_series(store, [1, 1, 1])
    assert "other ceilings" not in cli("history").out
    cli("recompute", "n02", "--hardware", "mi300x")
    assert "n02 was stored with other ceilings" in cli("history").out


def test_one_run_is_not_said_to_have_kept_its_bounds(cli, store):
    store_series(store, [1, 1])
    assert "No kernel changed" in cli("bounds").out
    assert "nothing to compare" in cli("bounds", "--last", 1).out
