"""The commit, branch and date of a checkout."""

import os
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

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
_MAIN = ("main", "master")


class Checkout:
    """A folder under git. On a detached HEAD, the CI names its branch."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.head = self._git("rev-parse", "--verify", "HEAD")
        self.branch = self._git("branch", "--show-current") or _branch_in_ci()

    def find(self, revision: str) -> str | None:
        """The hash of a commit, tag or the like, if the checkout has it."""
        name = f"{revision}^{{commit}}"
        return self._ask("rev-parse", "--verify", "--end-of-options", name) or None

    def date_of(self, commit: str) -> datetime:
        """A rebase gives many commits one second, so microseconds keep their order."""
        date = self._git(
            "log", "-1", "--no-show-signature", "--format=%cI", commit, "--"
        )
        tied = self._git("rev-list", "--count", f"--since={date}", commit, "--")
        return parse_date(date) + timedelta(microseconds=max(int(tied) - 1, 0))

    def is_modified(self) -> bool:
        """Whether tracked files differ from HEAD."""
        return bool(self._ask("status", "--porcelain", "--untracked-files=no"))

    def _ask(self, *arguments: str) -> str:
        """Git's answer, or none if it has none."""
        try:
            return self._git(*arguments)
        except InputError:
            return ""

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
            is_like_main = env.get(target) and env[source] in (env[target], *_MAIN)
            return f"fork/{env[source]}" if is_like_main else env[source]
    return next((env[name] for name in _BRANCH_VARIABLES if env.get(name)), None)
