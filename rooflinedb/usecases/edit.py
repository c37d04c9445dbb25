"""Changes to stored runs: tags, ceilings, annotations, aliases and removal."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection

from rooflinedb.errors import InputError, RunError
from rooflinedb.hardware import built_in_name, load_profile
from rooflinedb.records import Profile, Run, Tags
from rooflinedb.store import Store
from rooflinedb.store.analyses import load_analysis, save_analysis
from rooflinedb.store.profiles import load_profile_of
from rooflinedb.store.runs import (
    Where,
    delete_run,
    find_runs,
    load_aliases,
    save_alias,
    save_run,
)
from rooflinedb.store.search import has_op
from rooflinedb.text import clean
from rooflinedb.usecases.compare import with_alias
from rooflinedb.usecases.profiles import find_profile, with_caches
from rooflinedb.usecases.select import resolve
from rooflinedb.usecases.tags import checked

# What can be cleared beside the free tags, and what it then becomes.
REMOVABLE: dict[str, Any] = {
    "commit": None,
    "branch": None,
    "steps": None,
    "suite": False,
}


class Recomputed(NamedTuple):
    """A run, and its profile's file if that is gone and the stored copy stood in."""

    run: Run
    lost_file: str | None


def find(store: Store, texts: Sequence[str], within: Where | None = None) -> list[Run]:
    """The runs that the user named, each once."""
    with store.reading() as connection:
        found = (resolve(connection, text, within) for text in texts)
        return list({run.id: run for run in found}.values())


def retag(store: Store, text: str, tags: Tags, remove: Collection[str] = ()) -> Run:
    """Sets the tags that are given, and clears those that `remove` names."""
    tags = checked(tags)
    profile = find_profile(store, tags.hardware) if tags.hardware else None
    with store.writing() as connection:
        old = resolve(connection, text)
        if unknown := set(remove) - {*REMOVABLE, *old.tags}:
            raise RunError(f"{old.name} has no tag '{min(unknown)}'.")
        free = {**old.tags, **tags.free}
        run = replace(
            old,
            label=tags.label or old.label,
            model=tags.model or old.model,
            hardware=profile.name if profile else old.hardware,
            commit=tags.commit or old.commit,
            branch=tags.branch or old.branch,
            date=tags.date or old.date,
            steps=tags.steps or old.steps,
            suite=tags.suite or old.suite,
            tags={key: value for key, value in free.items() if key not in remove},
        )
        cleared = {key: REMOVABLE[key] for key in remove if key in REMOVABLE}
        return _save(connection, replace(run, **cleared), profile)


def runs_to_recompute(
    store: Store, texts: Sequence[str], profile: Profile | None
) -> list[Run]:
    """The runs that were named; else all on the profile's hardware; else all."""
    if texts:
        return find(store, texts)
    with store.reading() as connection:
        runs = find_runs(connection, Where(hardware=profile.name if profile else None))
    if profile and not runs:
        raise RunError(
            f"No run is on '{profile.name}'. Name the runs to apply this profile to, "
            "or set its `name` to their hardware."
        )
    return runs


def recompute(store: Store, run: Run, profile: Profile | None) -> Recomputed:
    """Derives one run's metrics from today's version of `profile`, or of its own."""
    with store.writing() as connection:
        run = resolve(connection, f"#{run.id}")
        if profile and built_in_name(profile.name) and built_in_name(run.hardware):
            # Another known device is no correction of this one: the run moves to it.
            run = replace(run, hardware=profile.name)
        profile = profile or load_profile_of(connection, run)
        if profile.origin and not _file_is_gone(profile):
            profile = _todays(profile.origin, run)
        lost_file = profile.origin if _file_is_gone(profile) else None
        return Recomputed(_save(connection, run, profile), lost_file)


def accept(store: Store, run: Run, reason: str | None) -> Run:
    """Makes the run's level the new normal. A reason of None takes that back."""
    with store.writing() as connection:
        current = resolve(connection, f"#{run.id}")
        return _save(connection, replace(current, accepted=reason and clean(reason)))


def exclude(store: Store, run: Run, reason: str | None) -> Run:
    """Has the gate ignore the run. A reason of None takes that back."""
    with store.writing() as connection:
        current = resolve(connection, f"#{run.id}")
        return _save(connection, replace(current, excluded=reason and clean(reason)))


def delete(store: Store, runs: Sequence[Run]) -> None:
    """Removes all of these runs, or none."""
    with store.writing() as connection:
        for run in runs:
            delete_run(connection, run)


def aliases(store: Store) -> dict[str, str]:
    """Each op's earlier name, with its new one."""
    with store.reading() as connection:
        return load_aliases(connection)


def is_stored_op(store: Store, op: str) -> bool:
    """Whether a run has had an op of this name."""
    with store.reading() as connection:
        return has_op(connection, clean(op))


def set_alias(store: Store, old: str, new: str | None) -> None:
    """Declares an op's new name. None forgets the alias."""
    old, new = clean(old), new and clean(new)
    with store.writing() as connection:
        known = load_aliases(connection)
        if new:
            with_alias(known, old, new)
        elif old not in known:
            raise InputError(f"'{old}' has no alias. `rooflinedb alias` lists them.")
        save_alias(connection, old, new or None)


def _file_is_gone(profile: Profile) -> bool:
    origin = profile.origin
    return bool(origin and not built_in_name(origin) and not Path(origin).exists())


def _todays(origin: str, run: Run) -> Profile:
    try:
        return load_profile(origin)
    except InputError as error:
        raise InputError(
            f"Cannot load today's profile for {run.name}: {error} Or name it with "
            "--hardware."
        ) from error


def _save(connection: Connection, run: Run, profile: Profile | None = None) -> Run:
    same_name = Where(label=run.label, model=run.model, hardware=run.hardware)
    if any(other.id != run.id for other in find_runs(connection, same_name)):
        raise RunError(
            f"{run.name} exists already. Choose another label, or delete it first."
        )
    if profile is None:
        save_run(connection, run)
        return run
    analysis = load_analysis(connection, run)
    measured = analysis.profile if run.bytes_kind == "measured" else None
    return save_analysis(
        connection, analysis.recomputed(with_caches(profile, measured))
    )
