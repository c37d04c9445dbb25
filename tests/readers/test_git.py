import os
import subprocess
from pathlib import Path

import pytest

from rooflinedb.errors import InputError
from rooflinedb.readers.git import read_checkout


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


@pytest.fixture
def checkout(monkeypatch):
    """A repository on the branch `local`, outside any CI."""
    for name in set(os.environ) - {"PATH"}:
        monkeypatch.delenv(name)
    git("init", "--initial-branch", "local")
    git("commit", "--allow-empty", "--message", "First")
    return Path()


@pytest.mark.parametrize(
    ("variables", "branch"),
    [
        ({}, None),
        ({"GITHUB_HEAD_REF": "topic", "GITHUB_REF_NAME": "7/merge"}, "topic"),
        ({"GITHUB_HEAD_REF": "", "GITHUB_REF_NAME": "main"}, "main"),
        ({"GITHUB_HEAD_REF": "main", "GITHUB_BASE_REF": "main"}, "fork/main"),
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
    assert read_checkout(checkout).branch == "local"
    git("checkout", "--detach")
    assert read_checkout(checkout).branch == branch


def test_a_folder_that_is_no_checkout_is_refused():
    with pytest.raises(InputError, match="no git checkout"):
        read_checkout(Path("absent"))
