import pytest

from tests.support import store_series


@pytest.mark.parametrize(
    ("branch", "labels"), [("main", ["n00", "n01", "n02"]), ("topic", ["n03"])]
)
def test_runs_and_history_agree_on_a_branch(cli, store, branch, labels):
    for number, name in enumerate([None, "master", "main", "topic"]):
        store_series(store, [1], first=number, branch=name)
    listed = cli.json("runs", "--branch", branch)
    assert [run["label"] for run in listed] == labels
    assert cli.json("history", "--branch", branch)["runs"] == listed
