"""`rooflinedb ingest`."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rooflinedb.cli.options import (
    Branch,
    Commit,
    Date,
    Db,
    FreeTags,
    Hardware,
    Json,
    Label,
    Model,
    Steps,
    Suite,
    argument,
    option,
    tags_from,
)
from rooflinedb.cli.output import FAILED, error, print_json, progress, say, warn
from rooflinedb.errors import InputError, RunError
from rooflinedb.formatting import duration
from rooflinedb.settings import Settings
from rooflinedb.text import counted

if TYPE_CHECKING:
    from rooflinedb.store.kernels import KnownIds
    from rooflinedb.usecases.ingest import Ingested

_DID = {
    "stored": "Stored {}",
    "replaced": "Replaced {}",
    "unchanged": "{} is stored already",
}
_WOULD_DO = _DID | {"stored": "Would store {}", "replaced": "Would replace {}"}


def ingest(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None, argument("PATH...", "Reports, or folders of reports.")
    ] = None,
    hardware: Hardware = None,
    model: Model = None,
    label: Label = None,
    commit: Commit = None,
    branch: Branch = None,
    date: Date = None,
    tag: FreeTags = None,
    steps: Steps = None,
    suite: Suite = False,
    git: Annotated[
        Path | None,
        option("--git", "Take commit, branch and date from this checkout.", "DIR"),
    ] = None,
    manifest: Annotated[
        Path | None,
        option("--manifest", "Backfill from a table of paths and tags.", "FILE"),
    ] = None,
    ranks: Annotated[
        bool, option("--ranks", "Pool all reports as the ranks of one run.")
    ] = False,
    replace: Annotated[
        bool, option("--replace", "Overwrite the run that has this label.")
    ] = False,
    dry_run: Annotated[bool, option("--dry-run", "Show what would be stored.")] = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Store perf reports as runs.

    \b
    rooflinedb ingest perf_report.xlsx --hardware mi300x --model llama --git .
    rooflinedb ingest --manifest archive/manifest.csv
    """
    if bool(paths) == bool(manifest) or (manifest and (ranks or label)):
        raise typer.BadParameter(
            "give either paths, or --manifest without --ranks and --run."
        )
    from rooflinedb.readers.source import keeping_open
    from rooflinedb.store import Store
    from rooflinedb.usecases import ingest as use
    from rooflinedb.usecases.backfill import read_ahead
    from rooflinedb.usecases.profiles import find_profile

    settings = Settings.load(db=db, model=model, hardware=hardware)
    typed: dict[str, object] = {"model": model, "hardware": hardware, "commit": commit}
    typed |= {"branch": branch, "date": date, "steps": steps}
    model, hardware = settings.model, settings.hardware
    tags = tags_from(hardware, model, label, commit, branch, date, tag, steps, suite)
    store = Store.of(settings)
    if hardware:
        find_profile(store, hardware)  # one error for a wrong name, not one per report
    # An archive is unpacked once, however many of its reports are read.
    context.with_resource(keeping_open())
    jobs, warnings = (
        use.jobs_in_manifest(manifest, tags)
        if manifest
        else use.jobs_for(paths or [], tags, ranks)
    )
    for name in filter(typed.get, typed):
        if all(getattr(job.tags, name) != getattr(tags, name) for job in jobs):
            warn(f"--{name} has no effect: each row of the manifest has its own.")
    if git:
        from rooflinedb.readers.git import Checkout
        from rooflinedb.usecases.checkout import from_checkout

        jobs, doubts = from_checkout(jobs, Checkout(git))
        warnings += doubts
    for warning in warnings:
        warn(warning)
    if store.location.file == Path(":memory:") and not dry_run:
        warn("The database is in memory, so nothing is kept. Give --db a file.")
    outcomes: list[dict[str, Any]] = []
    if len(jobs) > 1:
        gc.set_threshold(50_000)  # each table leaves cycles behind, and they are large
    known: KnownIds = {}
    ahead = [None] * len(jobs) if dry_run else read_ahead(jobs)
    for job, prepared in zip(progress(jobs), ahead, strict=True):
        outcome: dict[str, Any] = {"path": str(job.paths[0])}
        try:
            done = use.ingest(store, job, replace, dry_run, prepared, known)
        except (InputError, RunError) as problem:
            named = len(jobs) == 1 or job.paths[0].name in str(problem)
            error(str(problem) if named else f"{job.paths[0]}: {problem}")
            outcomes.append(outcome | {"status": "failed", "error": str(problem)})
            continue
        _report(done, dry_run, as_json)
        kernels = {"kernels": done.kernels} if dry_run and as_json else {}
        outcomes.append(outcome | done.to_dict() | kernels)
    if as_json:
        print_json(outcomes)
    if failed := sum(outcome["status"] == "failed" for outcome in outcomes):
        if len(jobs) > 1:
            error(
                f"{failed} of {len(jobs)} reports failed; the others are not affected."
            )
        raise typer.Exit(FAILED)


def _report(done: "Ingested", dry_run: bool, quiet: bool) -> None:
    run = done.run
    line = (_WOULD_DO if dry_run else _DID)[done.status].format(run.name)
    if not quiet:
        say(
            f"{line}: {counted(run.kernel_count, 'kernel')}, "
            f"{duration(run.kernel_time_us)}"
        )
    for warning in done.warnings:
        warn(f"{run.label}: {warning}")
    if done.status == "replaced" and run.excluded is not None:
        warn(
            f"{run.label} is still excluded; `rooflinedb exclude --undo` takes that "
            "back."
        )
