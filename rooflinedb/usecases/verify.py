"""Checks that a database is whole, and that its metrics follow from its timings."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import asdict

from rooflinedb.analysis.run import RULES_VERSION, RunAnalysis
from rooflinedb.records import Public, Result, Run
from rooflinedb.store import Store
from rooflinedb.store.analyses import load_analysis
from rooflinedb.store.integrity import structural_faults, unbalanced_runs
from rooflinedb.store.runs import Where, find_runs
from rooflinedb.text import listing, shorten
from rooflinedb.usecases.select import list_runs

# Wraps a long loop, for a caller that wants to show its progress.
Progress = Callable[[Sequence[Run]], Iterable[Run]]


@dataclass(frozen=True)
class Verified(Result):
    """What `db verify` found."""

    runs: Public[int]
    faults: Public[list[str]]
    # Runs whose metrics follow an earlier release's rules, and cannot be checked.
    outdated: Public[int]


def verify(store: Store, progress: Progress = iter) -> Verified:
    """Checks the file, then each run's totals and metrics."""
    with store.reading() as connection:
        faults = structural_faults(connection)
        unbalanced = {} if faults else unbalanced_runs(connection)
    runs = [] if faults else list_runs(store, Where())
    for run in progress(runs):
        if run.id in unbalanced:
            faults.append(
                f"{run.name}: its kernels do not add up to the run. Ingest its report "
                "again with --replace."
            )
        with store.reading() as connection:
            # Read again: a writer may have replaced or removed it since the listing.
            current = find_runs(connection, Where(id=run.id))
            analyses = [load_analysis(connection, found) for found in current]
        faults += [
            f"{run.name}: {fault}" for found in analyses for fault in _faults(found)
        ]
    outdated = sum(run.rules_version != RULES_VERSION for run in runs)
    return Verified(len(runs), faults, outdated)


def _faults(stored: RunAnalysis) -> Iterator[str]:
    is_current = stored.run.rules_version == RULES_VERSION
    if is_current and (wrong := list(_wrong_metrics(stored))):
        yield (
            f"{listing(wrong, 3)}: not what its profile gives. Run `rooflinedb "
            "recompute`."
        )


def _wrong_metrics(stored: RunAnalysis) -> Iterator[str]:
    derived = stored.recomputed(stored.profile)
    for ours, right in zip(stored.kernels, derived.kernels, strict=True):
        if ours != right:
            found = asdict(ours.work) | asdict(ours.placement)
            expected = asdict(right.work) | asdict(right.placement)
            for name in found:
                if _differ(found[name], expected[name]):
                    yield f"{name} of {shorten(ours.op, 40)}"
    totals = derived.run.to_dict()
    yield from (
        n for n, value in stored.run.to_dict().items() if _differ(value, totals[n])
    )


def _differ(a: object, b: object) -> bool:
    if isinstance(a, float | int) and isinstance(b, float | int):
        return not math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9)
    return a != b
