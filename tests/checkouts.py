"""Git repositories in the current folder."""

import os
import subprocess
from pathlib import Path


def git(*arguments, date="2026-03-01T12:00:00+02:00"):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    environment = os.environ | {"GIT_COMMITTER_DATE": date}
    command = ["git", *identity, *arguments]
    return subprocess.check_output(command, env=environment, text=True).strip()


def commit(**when):
    git("commit", "--allow-empty", "--message", "A change", **when)
    return git("rev-parse", "HEAD")


def new_checkout(monkeypatch):
    """One commit on the branch `local`, outside any CI."""
    for name in set(os.environ) - {"PATH"}:
        monkeypatch.delenv(name)
    git("init", "--initial-branch", "local")
    commit()
    return Path()
