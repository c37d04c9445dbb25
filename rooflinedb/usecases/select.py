"""Turns what a user types for a run into that run."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from rooflinedb.errors import RunError
from rooflinedb.hardware import hardware_name
from rooflinedb.records import Run
from rooflinedb.records.run import SHORT_HASH
from rooflinedb.settings import Settings
from rooflinedb.store import Store
from rooflinedb.store.runs import Where, find_runs, series_in
from rooflinedb.text import clean, listing

_LATEST = re.compile(r"latest(?:~(\d{1,9}))?")
_ID = re.compile(r"#(\d{1,9})")
_MIN_PREFIX = 4
_MAIN = ("main", "master")
_OTHER_DEFAULTS = ("trunk", "develop")


@dataclass(frozen=True)
class Line:
    """Which series a user means. Without a branch, it is the main line."""

    model: str | None = None
    hardware: str | None = None
    branch: str | None = None
    main_branch: str | None = None

    @classmethod
    def chosen(
        cls,
        settings: Settings,
        model: str | None = None,
        hardware: str | None = None,
        branch: str | None = None,
        run: str | None = None,
    ) -> "Line":
        """The settings fill in what the user left out, unless the user named a run."""
        if not run:
            model, hardware = model or settings.model, hardware or settings.hardware
        return cls(model, hardware, branch, settings.main_branch)

    @property
    def main(self) -> tuple[str | None, ...]:
        """The branches whose runs make up history. A run without one counts too."""
        return (None, self.main_branch) if self.main_branch else (None, *_MAIN)

    def completed(self, connection: Connection) -> "Line":
        """With what the database can tell: model, hardware and the default branch."""
        pair = pair_in(connection, scope(self.model, self.hardware))
        main_branch = self.main_branch or _default_branch(connection, pair)
        line = Line(pair.model, pair.hardware, self.branch, main_branch)
        return replace(line, branch=None) if self.branch in line.main else line

    def where(self) -> Where:
        """The condition that this series' runs meet."""
        branches = self.main if self.branch in self.main else (self.branch,)
        return replace(scope(self.model, self.hardware), branches=branches)


def scope(model: str | None = None, hardware: str | None = None) -> Where:
    """The runs of a model and hardware, as a user may spell them."""
    return Where(
        model=model and clean(model), hardware=hardware and hardware_name(hardware)
    )


def list_runs(store: Store, where: Where) -> list[Run]:
    """Oldest first."""
    with store.reading() as connection:
        return find_runs(connection, where)


def branches_in(store: Store) -> set[str]:
    """The branches that have a run."""
    if not store.exists():
        return set()
    with store.reading() as connection:
        return {branch for _, _, branch in series_in(connection) if branch}


def refuse_unused(runs: Sequence[Run], model: str | None, hardware: str | None) -> None:
    """MODEL@HARDWARE in a RUN beats the options, but they must fit at least one run."""
    wanted = scope(model, hardware)
    names = listing(run.name for run in runs)
    if wanted.model and all(run.model != wanted.model for run in runs):
        raise RunError(f"--model {wanted.model} does not fit {names}. Leave it out.")
    if wanted.hardware and all(run.hardware != wanted.hardware for run in runs):
        raise RunError(
            f"--hardware {wanted.hardware} does not fit {names}. It chooses among "
            "stored runs, which keep their own ceilings; `rooflinedb tag RUN "
            "--hardware` corrects a run's device."
        )


def is_reserved(label: str) -> bool:
    """Whether a label would read as `latest` or as a run's id."""
    return bool(_LATEST.fullmatch(label) or _ID.fullmatch(label))


def resolve(connection: Connection, text: str, within: Where | None = None) -> Run:
    """A label wins over every other reading, as it may contain any character."""
    text, within = clean(text), within or Where()
    found = _candidates(connection, text, within)
    for narrowed, rest in [] if found else _narrowings(text, within):
        if found := _candidates(connection, rest, narrowed):
            break
    if len(found) > 1:
        names = (f"{run.name} (#{run.id})" for run in found)
        raise RunError(f"'{text}' could be {listing(names, 12)}. Give one of these.")
    if not found:
        raise RunError(_unknown(text, within, find_runs(connection, Where(), last=500)))
    return found[0]


def pair_in(connection: Connection, where: Where) -> Where:
    """Completes a model and hardware that only one series fits."""
    pairs = sorted({(model, hardware) for model, hardware, _ in series_in(connection)})
    fits = [
        p
        for p in pairs
        if where.model in (None, p[0]) and where.hardware in (None, p[1])
    ]
    if len(fits) == 1:
        return replace(where, model=fits[0][0], hardware=fits[0][1])
    names = listing((f"{model}@{hardware}" for model, hardware in fits or pairs), 12)
    if fits:
        raise RunError(f"Choose one of {names} with --model and --hardware.")
    wanted = f"{where.model or 'any model'} on {where.hardware or 'any hardware'}"
    raise RunError(
        f"There are no runs of {wanted}. The database has {names or 'none'}."
    )


def no_runs_on(connection: Connection, where: Where) -> str:
    """Says which branches a model and hardware have runs on instead."""
    branches = [branch or "no branch" for branch in _branches(connection, where)]
    wanted = " or ".join(filter(None, where.branches or ()))
    return (
        f"{where.model}@{where.hardware} has no run to use on {wanted}. Its runs are "
        f"on {listing(branches)}: choose with --branch or --main-branch, or undo an "
        "exclusion."
    )


def _branches(connection: Connection, pair: Where) -> list[str | None]:
    return [
        branch
        for model, hardware, branch in series_in(connection)
        if (model, hardware) == (pair.model, pair.hardware)
    ]


def _default_branch(connection: Connection, pair: Where) -> str | None:
    """The branch that stands in for main, if these runs have no main or master."""
    branches = _branches(connection, pair)
    if any(name in branches for name in _MAIN):
        return None
    for name in _OTHER_DEFAULTS:
        if name in branches:
            return name
    if None in branches:
        return None
    runs = Counter(run.branch for run in find_runs(connection, pair))
    return runs.most_common(1)[0][0]


def _candidates(connection: Connection, text: str, within: Where) -> list[Run]:
    if latest := _LATEST.fullmatch(text):
        count = int(latest[1] or 0) + 1
        newest = find_runs(connection, within, last=count)
        return newest[:1] if len(newest) == count else []
    if number := _ID.fullmatch(text):
        return find_runs(connection, replace(within, id=int(number[1])))
    found = find_runs(connection, replace(within, label=text))
    if not found and len(text) >= _MIN_PREFIX:
        found = find_runs(connection, replace(within, commit_prefix=text))
    if not found and len(text) > SHORT_HASH:
        alike = find_runs(connection, replace(within, commit_prefix=text[:SHORT_HASH]))
        return [run for run in alike if run.is_of_commit(text)]
    return found


def _narrowings(text: str, within: Where) -> list[tuple[Where, str]]:
    """Each way to read MODEL@HARDWARE[:RUN], since models and labels may hold an @."""
    readings = []
    for at in (index for index, character in enumerate(text) if character == "@"):
        hardware, _, rest = text[at + 1 :].partition(":")
        named = scope(text[:at], hardware)
        where = replace(
            within,
            model=named.model or within.model,
            hardware=named.hardware or within.hardware,
        )
        readings.append((where, rest or "latest"))
    return readings


def _unknown(text: str, within: Where, runs: Sequence[Run]) -> str:
    if not runs:
        return (
            f"There is no run '{text}', nor any other. `rooflinedb ingest` stores one."
        )
    names = {run.label: run.name for run in runs} | {run.name: run.name for run in runs}
    close = dict.fromkeys(
        names[name] for name in difflib.get_close_matches(text, names)
    )
    hint = f"Did you mean {listing(close)}?"
    if not close:
        hint = f"The newest are {listing(run.name for run in runs[:-6:-1])}."
    of = "".join(
        f" {word} {name}"
        for word, name in (("of", within.model), ("on", within.hardware))
        if name
    )
    return f"There is no run '{text}'{of}. {hint} `rooflinedb runs` lists all."
