from pathlib import Path

import pytest
from pytest import approx

from tests.support import row, store_series, write_folder


def ridge(cli):
    return cli.json("show", "latest")["kernels"][0]["ai_ridge_maf"]


def test_tag_mends_a_run_and_recomputes_for_new_hardware(cli, store):
    store_series(store, [1, 1], free={"old": "x"})
    assert "exists already" in cli("tag", "n01", "--run", "n00", code=1).err
    [run] = cli.json("tag", "n01", "rocm=7", "--remove", "old", "--hardware", "MI300X")
    assert (run["hardware"], run["tags"], ridge(cli)) == (
        "mi300x",
        {"rocm": "7"},
        approx(708 / 5.3),
    )


@pytest.mark.parametrize("words", ["a=1 --remove a", "--commit c --remove commit"])
def test_a_tag_is_not_both_set_and_removed(bare_cli, words):
    assert "both set and" in bare_cli("tag", "latest", *words.split(), code=2).err


def test_steps_and_suite_are_given_at_ingest_and_mended_later(cli):
    def told(run):
        return run["steps"], run["suite"]

    ingest = ("ingest", write_folder(Path("r"), [row()]), "--hardware", "h100")
    assert "number of steps" in cli(*ingest, "--steps", 2**31, code=1).err
    cli(*ingest, "--steps", 3, "--suite")
    assert told(*cli.json("runs")) == (3, True)
    cli("tag", "r", "--steps", 5, "--remove", "suite")
    assert told(*cli.json("runs")) == (5, False)
    cli("tag", "r", "--suite", "--remove", "steps")
    assert told(*cli.json("runs")) == (None, True)


def test_a_free_tag_that_is_named_like_an_option_is_warned_of(cli, store):
    store_series(store, [1])
    assert "give --branch" in cli("tag", "n00", "branch=topic").err
