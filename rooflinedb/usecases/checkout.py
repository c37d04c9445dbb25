"""The tags that `ingest --git` takes from a checkout."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rooflinedb.readers.git import Checkout, Commit
from rooflinedb.records import Tags
from rooflinedb.text import clean, listing
from rooflinedb.usecases.ingest import Job

_BUILD_NUMBER = re.compile(r"\d{1,6}")  # shorter than any hash


def from_checkout(
    jobs: Sequence[Job], checkout: Checkout
) -> tuple[list[Job], list[str]]:
    """The jobs with the commit, branch and date that they lack, and warnings."""
    completed = [replace(job, tags=_completed(job.tags, checkout)) for job in jobs]
    return completed, [*_doubts([job.tags for job in jobs], checkout)]


def _completed(tags: Tags, checkout: Checkout) -> Tags:
    name = clean(tags.commit or "") or "HEAD"
    found = _profiled(name, checkout)
    # HEAD~1 will soon mean another commit, where a hash or a tag will not.
    is_relative = re.match(r"(\w+_)?HEAD($|[~^])", name)
    return replace(
        tags,
        commit=found.sha if found and is_relative else name,
        branch=tags.branch or checkout.branch,
        date=tags.date or (found or checkout.head).date,
    )


def _profiled(name: str, checkout: Checkout) -> Commit | None:
    """A pull request's job names its own commit, but profiles the merge with main."""
    is_merged = any(sha.startswith(name) for sha in checkout.merged)
    return checkout.head if is_merged else checkout.find(name)


def _doubts(given: Sequence[Tags], checkout: Checkout) -> Iterator[str]:
    if not (checkout.branch or all(tags.branch for tags in given)):
        yield (
            "HEAD is detached, so the run joins the main branch's history. Give "
            "--branch if it should not."
        )
    undated = dict.fromkeys(clean(tags.commit or "") for tags in given if not tags.date)
    names = [name for name in undated if name and not _BUILD_NUMBER.fullmatch(name)]
    if absent := [name for name in names if not _profiled(name, checkout)]:
        yield (
            f"The checkout has no commit {listing(absent)}, so HEAD's date decides the "
            "place in history. Fetch more of the history, or give --date."
        )
    if not all(tags.commit for tags in given) and checkout.is_modified():
        yield (
            "The checkout has uncommitted changes, but the run is stored under HEAD. "
            "Give --branch to keep an experiment out of its history."
        )
