"""Reads reports and stores them as runs, one transaction each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.pooling import with_collectives_as_kernels
from rooflinedb.analysis.ranks import pool_ranks
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.errors import InputError, RunError
from rooflinedb.hardware import load_profile
from rooflinedb.readers import read_report, reports_in
from rooflinedb.readers.manifest import read_manifest
from rooflinedb.records import Profile, Public, Result, Run, Tags
from rooflinedb.store import Store
from rooflinedb.store.analyses import Packed, save_packed
from rooflinedb.store.kernels import KnownIds
from rooflinedb.store.profiles import load_profile_of
from rooflinedb.store.runs import Where, find_runs, labels_like
from rooflinedb.text import listing
from rooflinedb.usecases.profiles import (
    find_profile,
    low_ceilings,
    outdated,
    profile_for,
    wrong_device,
)
from rooflinedb.usecases.select import is_reserved
from rooflinedb.usecases.tags import checked, layered

_NOT_REPLACED = (
    "--replace had no effect, and {0} is kept beside this run. To overwrite a run with "
    "another report, name it: --run {0}."
)


@dataclass(frozen=True)
class Job:
    """What becomes one run: a report, or the reports of its ranks."""

    paths: Sequence[Path]
    tags: Tags
    profile: Profile | None = None  # in place of the one that the tags name


@dataclass(frozen=True)
class Ingested(Result):
    """What became of one job."""

    status: Public[str]  # stored, replaced or unchanged
    run: Public[Run]
    warnings: Public[list[str]]
    kernels: tuple[Kernel, ...]


class Prepared(NamedTuple):
    """A job's run before it is stored."""

    packed: Packed
    warnings: list[str]
    kernels: tuple[Kernel, ...]  # which a dry run prints


def jobs_for(
    paths: Sequence[Path], tags: Tags, ranks: bool
) -> tuple[list[Job], list[str]]:
    """The jobs for the reports at these paths, and warnings about what is left out."""
    found = [reports_in(path) for path in paths]
    warnings = [note for contents in found for note in contents.notes]
    reports = list(dict.fromkeys(path for each in found for path in each.reports))
    if len(reports) > 1:
        reports = [path for path in reports if not path.name.startswith("~$")]
    if ranks:
        return [Job(reports, tags)], warnings
    if tags.label and len(reports) > 1:
        raise InputError(
            f"One label cannot name {len(reports)} runs. Leave out --run, or add "
            "--ranks if these are the ranks of one run."
        )
    return [Job([report], tags) for report in reports], warnings


def jobs_in_manifest(manifest: Path, defaults: Tags) -> tuple[list[Job], list[str]]:
    """A job for each row of a manifest, and warnings about what is left out."""

    def job(path: Path, tags: Tags) -> Job:
        if tags.hardware and (beside := manifest.parent / tags.hardware).is_file():
            tags = replace(tags, hardware=str(beside))
        return Job([path], layered(tags, defaults))

    entries, warnings = read_manifest(manifest)
    return [job(*entry) for entry in entries], warnings


def analyse(store: Store | None, job: Job) -> tuple[RunAnalysis, list[str]]:
    """The run that a job would become, and doubts about the job itself.

    Without a store, the hardware must be a built-in profile or a file.
    """
    tags, given = checked(job.tags), job.profile
    if tags.hardware and not given:
        given = (
            find_profile(store, tags.hardware) if store else load_profile(tags.hardware)
        )
    reports = [read_report(path) for path in job.paths]
    report = pool_ranks(reports) if len(reports) > 1 else reports[0]
    if not report.observations:
        report = with_collectives_as_kernels(report)
    profile = profile_for(report, given)
    report = replace(report, notes=(*report.notes, *low_ceilings(report, profile)))
    return RunAnalysis.of(report, profile, tags), [*wrong_device(report, profile)]


def prepare(store: Store | None, job: Job) -> Prepared:
    """All the work of a job that needs no lock."""
    analysis, doubts = analyse(store, job)
    return Prepared(
        Packed.of(analysis), [*doubts, *analysis.warnings], analysis.kernels
    )


def ingest(
    store: Store,
    job: Job,
    overwrite: bool = False,
    dry_run: bool = False,
    prepared: Prepared | None = None,
    known: KnownIds | None = None,
) -> Ingested:
    """Stores one run in one transaction, unless it is stored already.

    A backfill gives each job the same `known`, which starts empty.
    """
    packed, warnings, kernels = prepared or prepare(store, job)
    tags = checked(job.tags)
    if dry_run and not store.exists():
        label = tags.label or next(_labels(packed.run))
        return Ingested("stored", replace(packed.run, label=label), warnings, kernels)
    ids = dict(known or {})  # a copy, since new ids hold only once they are committed
    with store.reading() if dry_run else store.writing(create=True) as connection:
        status, run = _place(connection, packed.run, tags, overwrite)
        if status == "replaced":
            warnings = [*warnings, *_lost(_stored_as(connection, run), run, tags)]
        if status == "unchanged":
            warnings = [*outdated(load_profile_of(connection, run), packed.profile)]
        elif not dry_run:
            run = save_packed(connection, packed._replace(run=run), ids)
    is_renamed = not tags.label and run.label != _stem(run)
    if overwrite and status == "stored" and is_renamed:
        warnings = [*warnings, _NOT_REPLACED.format(_stem(run))]
    if known is not None:
        known.clear()
        known.update(ids)
    return Ingested(status, run, warnings, kernels)


def _place(
    connection: Connection, run: Run, tags: Tags, overwrite: bool
) -> tuple[str, Run]:
    series = Where(model=run.model, hardware=run.hardware)
    if tags.label:
        known = find_runs(connection, replace(series, label=tags.label))
    else:
        alike = find_runs(connection, replace(series, digest=run.digest))
        known = [other for other in alike if _same_tags(other, run, tags)]
    if not known:
        return "stored", replace(run, label=tags.label or _free_label(connection, run))
    old = known[0]
    if overwrite:
        return "replaced", replace(
            run,
            id=old.id,
            label=old.label,
            accepted=old.accepted,
            excluded=old.excluded,
        )
    if old.digest != run.digest:
        raise RunError(
            f"{old.name} already holds another report than {run.source}. Add --replace "
            "to overwrite it, or choose another --run."
        )
    if not _same_tags(old, run, tags):
        raise RunError(
            f"{old.name} holds this report with other tags. Add --replace, or mend "
            "them with `rooflinedb tag`."
        )
    return "unchanged", old


def _stored_as(connection: Connection, run: Run) -> Run:
    where = Where(model=run.model, hardware=run.hardware, label=run.label)
    return find_runs(connection, where)[0]


def _lost(old: Run, new: Run, given: Tags) -> Iterator[str]:
    """A warning of what the replaced run had, and this command did not give again."""
    names = ("commit", "branch", "steps", "suite")
    lost = [name for name in names if getattr(old, name) and not getattr(new, name)]
    lost += [f"tag {name}" for name in old.tags if name not in new.tags]
    if given.date is None and abs(new.date - old.date).days:
        lost.append(f"date ({old.date:%Y-%m-%d})")
    if lost:
        yield f"It lost the earlier {listing(lost)}. `rooflinedb tag` sets them again."


def _same_tags(old: Run, new: Run, given: Tags) -> bool:
    # A date or a number of steps that only the report gave is no tag of the user's.
    return (
        given.date in (None, old.date)
        and given.steps in (None, old.steps)
        and old.suite == new.suite
        and (old.commit, old.branch, old.tags) == (new.commit, new.branch, new.tags)
    )


def _stem(run: Run) -> str:
    stem = run.commit[:10] if run.commit else run.source[:150] or "run"
    return f"run-{stem}" if is_reserved(stem) else stem


def _labels(run: Run) -> Iterator[str]:
    dated = f"{_stem(run)}-{run.date:%Y-%m-%d}"
    return chain([_stem(run), dated], (f"{dated}-{number}" for number in count(2)))


def _free_label(connection: Connection, run: Run) -> str:
    taken = labels_like(connection, run.model, run.hardware, _stem(run))
    return next(label for label in _labels(run) if label not in taken)
