import pytest

from rooflinedb.errors import RunError
from rooflinedb.usecases import edit
from tests.support import night, store_night


@pytest.fixture
def find(store):
    store_night(store, 0, night(0), commit="abc123")
    store_night(store, 1, night(1), commit="abc999")
    store_night(store, 2, night(2), model="a@b", label="n00")
    store_night(store, 3, night(3), label="50%@x:y")
    return lambda text: edit.find(store, [text])[0].id


def test_every_way_to_name_a_run(find):
    wanted = {"n01": 2, "ABC1": 1, "latest": 4, "latest~2": 2, "#3": 3, "50%@x:y": 4}
    wanted |= {"m@LAB:n00": 1, "a@b@lab": 3, "m@lab:latest~1": 2}
    assert {text: find(text) for text in wanted} == wanted


def test_an_ambiguous_run_lists_the_candidates(find):
    with pytest.raises(RunError, match=r"m@lab:n00 \(#1\), a@b@lab:n00 \(#3\)"):
        find("n00")


def test_an_unknown_run_gets_a_suggestion(find):
    for text, hint in {
        "n001": "Did you mean",
        "latest~9": "The newest are",
        "%%%%": "no run",
    }.items():
        with pytest.raises(RunError, match=hint):
            find(text)


def test_a_whole_hash_finds_a_run_that_was_stored_with_a_short_one(store, find):
    store_night(store, 4, night(4), commit="c6a5d8a")
    assert find("c6a5d8a0ea52") == 5
    store_night(store, 5, night(5), commit="c6a5d8a0ea52")
    assert find("c6a5d8a0ea52") == 6
    store_night(store, 6, night(6), commit="1000000")
    for text in "c6a5d8a-dirty", "10000001", "abc1234":
        with pytest.raises(RunError, match="no run"):
            find(text)
