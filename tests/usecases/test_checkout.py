from datetime import UTC, datetime
from pathlib import Path

import pytest

from rooflinedb.readers.git import Checkout
from rooflinedb.records import Tags
from rooflinedb.usecases.checkout import from_checkout
from rooflinedb.usecases.ingest import Job
from tests.checkouts import commit, git, new_checkout

FIRST = datetime(2026, 3, 1, 10, tzinfo=UTC)


@pytest.fixture(autouse=True)
def checkout(monkeypatch):
    new_checkout(monkeypatch)


def tagged(*commits):
    jobs = [Job([], Tags(commit=name)) for name in commits]
    jobs, warnings = from_checkout(jobs, Checkout(Path()))
    return [job.tags for job in jobs], warnings


def test_an_old_commit_gets_its_own_date():
    first = git("rev-parse", "HEAD")
    git("tag", "v1")
    head = commit(date="2026-03-09T10:00:00Z")
    (*old, new), warnings = tagged(first[:7], "v1", "HEAD~1", None)
    assert [tags.commit for tags in old] == [first[:7], "v1", first]
    assert {tags.date for tags in old} == {FIRST}
    assert (new.commit, new.date.day, new.branch, warnings) == (head, 9, "local", [])


def test_a_pull_requests_commit_has_the_date_of_the_merge_that_was_profiled():
    git("checkout", "--quiet", "-b", "topic")
    own = commit(date="2026-03-02T10:00:00Z")
    git("checkout", "--quiet", "local")
    git("merge", "--no-ff", "--message", "Merge", "topic", date="2026-03-20T10:00:00Z")
    assert tagged(own)[0][0].date.day == 2  # a branch's own merge is no pull request
    git("checkout", "--quiet", "--detach")
    [tags], _ = tagged(own)
    assert (tags.commit, tags.date.day) == (own, 20)


def test_a_commit_that_the_checkout_lacks_is_warned_of():
    [tags], [warning] = tagged("0123abc")
    assert (tags.commit, tags.date) == ("0123abc", FIRST)
    assert "no commit 0123abc" in warning
    assert "no commit v1.0" in tagged("v1.0")[1][0]
    assert tagged("1234")[1] == []  # a build number


def test_changes_to_tracked_files_are_warned_of():
    Path("kernel.py").write_text("fast")
    assert tagged(None)[1] == []
    git("add", "kernel.py")
    assert "uncommitted" in tagged(None)[1][0]
