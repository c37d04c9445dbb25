"""The tags that `ingest --git` takes from a checkout."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rooflinedb.readers.git import Checkout
from rooflinedb.records import Tags
from rooflinedb.text import clean, listing
from rooflinedb.usecases.ingest import Job


def from_checkout(
    jobs: Sequence[Job], checkout: Checkout
) -> tuple[list[Job], list[str]]:
    """The jobs with the commit, branch and date that they lack, and warnings."""
    completed = [replace(job, tags=_completed(job.tags, checkout)) for job in jobs]
    return completed, [*_doubts([job.tags for job in jobs], checkout)]


def _completed(tags: Tags, checkout: Checkout) -> Tags:
    named = clean(tags.commit or "") or "HEAD"
    commit = checkout.find(named)
    return replace(
        tags,
        # HEAD~1 will soon mean another commit, where a hash or a tag will not.
        commit=commit if commit and "HEAD" in named else named,
        branch=tags.branch or checkout.branch,
        date=tags.date or checkout.date_of(commit or checkout.head),
    )


def _doubts(given: Sequence[Tags], checkout: Checkout) -> Iterator[str]:
    if not (checkout.branch or all(tags.branch for tags in given)):
        yield (
            "HEAD is detached, so the run joins the main branch's history. Give "
            "--branch if it should not."
        )
    undated = dict.fromkeys(clean(tags.commit or "") for tags in given if not tags.date)
    if absent := [name for name in undated if name and not checkout.find(name)]:
        yield (
            f"The checkout has no commit {listing(absent)}, so HEAD's date decides the "
            "place in history. Fetch more of the history, or give --date."
        )
    if not all(tags.commit for tags in given) and checkout.is_modified():
        yield (
            "The checkout has uncommitted changes, but the run is stored under HEAD. "
            "Give --branch to keep an experiment out of its history."
        )
