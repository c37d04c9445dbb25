import pytest

from tests.support import store_series


def test_aliases_admit_no_circle(cli, store):
    store_series(store, [1])
    assert cli.json("alias", "a", "b") == {"a": "b"}
    assert "circle" in cli("alias", "b", "a", code=1).err
    assert cli.json("alias", "a", "--undo") == {}


@pytest.mark.parametrize("words", ["a", "--undo", "a b --undo"])
def test_half_a_request_is_refused(bare_cli, words):
    assert "give OLD and NEW" in bare_cli("alias", *words.split(), code=2).err


def test_a_misspelt_op_is_warned_of(cli, store):
    store_series(store, [1])
    assert cli("alias", "watched", "op1").err == ""
    assert "'wached'" in cli("alias", "wached", "op2").err
