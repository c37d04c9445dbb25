from pathlib import Path

import pytest

from rooflinedb.errors import InputError
from rooflinedb.readers.git import Checkout
from tests.checkouts import git, new_checkout


@pytest.fixture
def checkout(monkeypatch):
    return new_checkout(monkeypatch)


@pytest.mark.parametrize(
    ("variables", "branch"),
    [
        ({}, None),
        ({"GITHUB_HEAD_REF": "topic", "GITHUB_REF_NAME": "7/merge"}, "topic"),
        ({"GITHUB_HEAD_REF": "", "GITHUB_REF_NAME": "main"}, "main"),
        ({"GITHUB_HEAD_REF": "main", "GITHUB_BASE_REF": "main"}, "fork/main"),
        ({"GITHUB_HEAD_REF": "master", "GITHUB_BASE_REF": "main"}, "fork/master"),
        ({"GITHUB_HEAD_REF": "main", "GITHUB_BASE_REF": "develop"}, "fork/main"),
        ({"BUILDKITE_BRANCH": "main"}, "main"),
        ({"GITHUB_REF_NAME": "v1.0", "GITHUB_REF_TYPE": "tag"}, None),
        ({"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "topic"}, "topic"),
        ({"CI_COMMIT_BRANCH": "develop"}, "develop"),
        ({"CHANGE_BRANCH": "topic", "BRANCH_NAME": "PR-7"}, "topic"),
    ],
)
def test_the_ci_names_the_branch_of_a_detached_head(
    checkout, monkeypatch, variables, branch
):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert Checkout(checkout).branch == "local"
    git("checkout", "--detach")
    assert Checkout(checkout).branch == branch


def test_a_folder_that_is_no_checkout_is_refused():
    with pytest.raises(InputError, match="no git checkout"):
        Checkout(Path("absent"))
