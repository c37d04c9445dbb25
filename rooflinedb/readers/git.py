"""The commit, branch and date of a checkout."""

import os
import re
import subprocess
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rooflinedb.errors import InputError
from rooflinedb.readers.dates import parse_date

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


class Commit(NamedTuple):
    """A commit's whole hash, and when it was committed."""

    sha: str
    date: datetime


class Checkout:
    """A folder under git. On a detached HEAD, the CI names its branch."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.head = self._commit("HEAD")
        self._local_branch = self._git("branch", "--show-current")
        self.branch = self._local_branch or _branch_in_ci()
        self._found: dict[str, Commit | None] = {"HEAD": self.head}

    def find(self, revision: str) -> Commit | None:
        """The commit that a hash, a tag or the like names, if the checkout has it."""
        if revision not in self._found:
            try:
                self._found[revision] = self._commit(revision)
            except InputError:
                self._found[revision] = None
        return self._found[revision]

    @cached_property
    def merged(self) -> list[str]:
        """What a detached HEAD merges in, as the checkout of a pull request does."""
        if self._local_branch:
            return []
        # Unlike rev-parse, this names the parents even in a shallow clone.
        header = self._git("cat-file", "commit", "HEAD").partition("\n\n")[0]
        return re.findall(r"^parent (\w+)", header, re.MULTILINE)[1:]

    def is_modified(self) -> bool:
        """Whether tracked files differ from HEAD."""
        try:
            return bool(self._git("status", "--porcelain", "--untracked-files=no"))
        except InputError:  # a bare repository has no files
            return False

    def _commit(self, revision: str) -> Commit:
        options = "-1", "--no-show-signature", "--format=%H %cI", "--end-of-options"
        line = self._git("log", *options, f"{revision}^0", "--")
        sha, _, date = line.partition(" ")
        return Commit(sha, parse_date(date))

    def _git(self, *arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(self._folder), *arguments]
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
                f"{self._folder} is no git checkout with a commit "
                f"({done.stderr.strip()}). Give --commit, --branch and --date instead."
            )
        return done.stdout.strip()


def _branch_in_ci() -> str | None:
    env = os.environ
    if env.get("GITHUB_REF_TYPE") == "tag" or any(map(env.get, _TAG_VARIABLES)):
        return None
    for source, target in _PULL_REQUEST_VARIABLES.items():
        if env.get(source):
            # A pull request from a fork's own main must stay out of main's history.
            mains = (env[target], "main", "master") if env.get(target) else ()
            return f"fork/{env[source]}" if env[source] in mains else env[source]
    return next((env[name] for name in _BRANCH_VARIABLES if env.get(name)), None)
