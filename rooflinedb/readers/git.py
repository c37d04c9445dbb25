"""The commit, branch and date of a checkout."""

import subprocess
from pathlib import Path

from rooflinedb.errors import InputError
from rooflinedb.readers.dates import parse_date
from rooflinedb.records import Tags


def read_checkout(folder: Path) -> Tags:
    def git(*arguments: str) -> str:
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

    commit, date = git("log", "-1", "--no-show-signature", "--format=%H %cI").split()
    branch = git("branch", "--show-current")  # empty on a detached HEAD
    return Tags(commit=commit, branch=branch or None, date=parse_date(date))
