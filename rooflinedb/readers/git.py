"""The commit, branch and date of a checkout."""

import os
import subprocess
from pathlib import Path

from rooflinedb.errors import InputError
from rooflinedb.readers.dates import parse_date
from rooflinedb.records import Tags

# Where a CI names a pull request's branch, and the branch that it is to be merged into.
_PULL_REQUEST_VARIABLES = {
    "GITHUB_HEAD_REF": "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "CHANGE_BRANCH": "CHANGE_TARGET",  # Jenkins
    "BUILDKITE_BRANCH": "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
}
# Where it names the branch of any other build, and what marks the build of a tag.
_BRANCH_VARIABLES = ("GITHUB_REF_NAME", "CI_COMMIT_BRANCH", "BRANCH_NAME")
_TAG_VARIABLES = ("TAG_NAME", "BUILDKITE_TAG")


def read_checkout(folder: Path) -> Tags:
    """The tags that a checkout gives. On a detached HEAD, the CI names the branch."""
    head = _git(folder, "log", "-1", "--no-show-signature", "--format=%H %cI")
    commit, date = head.split()
    branch = _git(folder, "branch", "--show-current") or _branch_in_ci()
    return Tags(commit=commit, branch=branch, date=parse_date(date))


def _branch_in_ci() -> str | None:
    env = os.environ
    if env.get("GITHUB_REF_TYPE") == "tag" or any(map(env.get, _TAG_VARIABLES)):
        return None
    for source, target in _PULL_REQUEST_VARIABLES.items():
        if env.get(source):
            # A pull request from a fork's own main must stay out of main's history.
            from_fork = env[source] == env.get(target)
            return f"fork/{env[source]}" if from_fork else env[source]
    return next((env[name] for name in _BRANCH_VARIABLES if env.get(name)), None)


def _git(folder: Path, *arguments: str) -> str:
    command = ["git", "-C", str(folder), *arguments]
    try:
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", errors="replace"
        )
    except OSError as error:
        raise InputError(
            f"--git needs git, which cannot be run: {error.strerror}."
        ) from error
    if done.returncode:
        raise InputError(
            f"{folder} is no git checkout with a commit ({done.stderr.strip()}). "
            "Give --commit, --branch and --date instead."
        )
    return done.stdout.strip()
