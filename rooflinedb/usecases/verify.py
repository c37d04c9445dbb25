"""Checks that a database is whole, and that its metrics follow from its timings."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.roofline.summary import time_of
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.records import Public, Result, Run
from rooflinedb.store import Store
from rooflinedb.store.integrity import structural_faults
from rooflinedb.store.kernels import load_analysis
from rooflinedb.store.runs import Where, find_runs
from rooflinedb.text import listing, shorten
from rooflinedb.usecases.select import list_runs

# Wraps a long loop, for a caller that wants to show its progress.
Progress = Callable[[Sequence[Run]], Iterable[Run]]


@dataclass(frozen=True)
class Verified(Result):
    runs: Public[int]
    faults: Public[list[str]]


def verify(store: Store, progress: Progress = iter) -> Verified:
    with store.reading() as connection:
        faults = structural_faults(connection)
    runs = [] if faults else list_runs(store, Where())
    for run in progress(runs):
        with store.reading() as connection:
            # Read again: a writer may have replaced or removed it since the listing.
            current = find_runs(connection, Where(id=run.id))
            analyses = [load_analysis(connection, found) for found in current]
        faults += [
            f"{run.name}: {fault}" for found in analyses for fault in _faults(found)
        ]
    return Verified(len(runs), faults)


def _faults(stored: RunAnalysis) -> Iterator[str]:
    run, derived = stored.run, stored.under(stored.profile)
    if len(stored.kernels) != run.kernel_count or _differ(
        time_of(stored.kernels), run.kernel_time_us
    ):
        yield (
            "its kernels do not add up to the run. Ingest its report again with "
            "--replace."
        )
    names = [f.name for f in fields(Kernel)]
    wrong = [
        f"{name} of {shorten(ours.op, 40)}"
        for ours, right in zip(stored.kernels, derived.kernels, strict=True)
        if ours != right
        for name in names
        if _differ(getattr(ours, name), getattr(right, name))
    ]
    totals = ("compute_bound_us", "memory_bound_us", "efficiency_pct")
    wrong += [n for n in totals if _differ(getattr(run, n), getattr(derived.run, n))]
    if wrong:
        yield (
            f"{listing(wrong, 3)}: not what its profile gives. Run `rooflinedb "
            "recompute`."
        )


def _differ(a: object, b: object) -> bool:
    if isinstance(a, float | int) and isinstance(b, float | int):
        return not math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9)
    return a != b
