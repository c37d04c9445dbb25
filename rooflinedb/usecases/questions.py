"""Questions that span series: `matrix`, `kernels`, `bounds` and `project`."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection

from rooflinedb.analysis.compare import projection
from rooflinedb.analysis.compare.matrix import Matrix, tabulate
from rooflinedb.analysis.compare.projection import Projection
from rooflinedb.analysis.compare.search import Hit, Search, arrange, parse_shape
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.analysis.series.bounds import BoundChange, Bounds, Follower, Sides
from rooflinedb.errors import InputError, RunError
from rooflinedb.hardware import hardware_name
from rooflinedb.records import Run
from rooflinedb.records.precisions import precision as precision_name
from rooflinedb.settings import Settings
from rooflinedb.store import Store
from rooflinedb.store.analyses import load_analysis
from rooflinedb.store.kernels import load_kernels
from rooflinedb.store.runs import Where, find_runs, load_aliases, series_in
from rooflinedb.store.search import find_kernels, packed_sides, unpack_sides
from rooflinedb.text import clean, listing
from rooflinedb.usecases.compare import load
from rooflinedb.usecases.profiles import find_profile
from rooflinedb.usecases.select import Line, pair_in, scope
from rooflinedb.usecases.series import StoredSource, lines_in

_RUNS_AT_ONCE = 200  # in one transaction, so that no writer waits long


def matrix(
    store: Store,
    settings: Settings,
    against: str | None = None,
    models: Collection[str] = (),
    hardware: Collection[str] = (),
) -> Matrix:
    """The latest runs of these models on these accelerators; by default, of all."""
    reference = hardware_name(against) if against else None
    devices = set(map(hardware_name, hardware))
    if devices and reference:
        devices.add(reference)
    with store.reading() as connection:
        runs = _latest_of_each_pair(connection, settings)
        runs = _only(runs, "model", set(map(clean, models)))
        runs = _only(runs, "hardware", devices)
        latest = [load_analysis(connection, run) for run in runs]
        aliases = load_aliases(connection)
    counts = Counter(sorted(run.hardware for run in runs))
    if not counts:
        raise RunError("There are no runs to tabulate. `rooflinedb ingest` stores one.")
    if reference and reference not in counts:
        raise RunError(
            f"No run is on {reference}. Choose --against from {listing(counts)}."
        )
    return tabulate(latest, reference or counts.most_common(1)[0][0], aliases)


def kernels(
    store: Store,
    settings: Settings,
    op: str | None = None,
    shape: str | None = None,
    model: str | None = None,
    hardware: str | None = None,
    all_runs: bool = False,
    main_only: bool = False,
) -> Search:
    """The kernels that match, in the latest run of every series or in all runs."""
    op, sizes = op and clean(op), parse_shape(shape) if shape else None
    last = None if all_runs else 1
    series = _series(store, settings, model, hardware, last, main_only)
    runs = {run.id: run for one in series for run in one}
    with store.reading() as connection:
        found = find_kernels(connection, list(runs.values()), op, sizes)
        hits = [
            Hit(runs[run_id], kernel)
            for run_id, rows in found.items()
            for kernel in load_kernels(connection, runs[run_id], rows).values()
        ]
    wanted = [op and f"'{op}' in its name", shape and f"the shape {clean(shape)}"]
    return arrange(hits, len(runs), " and ".join(filter(None, wanted)))


def bounds(
    store: Store,
    settings: Settings,
    model: str | None = None,
    hardware: str | None = None,
    last: int | None = None,
) -> Bounds:
    """Every change of bound in these series, or in the `last` runs of each."""
    source = StoredSource(store)
    changes: list[BoundChange] = []
    hovering, series = 0, _series(store, settings, model, hardware, last)
    for runs in series:
        follower = Follower(source.kernels, source.aliases)
        for run, sides in _sides(store, runs):
            follower.add(run, sides)
        changes += follower.changes
        hovering += follower.hovering
    changes.sort(key=lambda c: (c.run.place(), c.kernel.total_us, c.id), reverse=True)
    lengths = [len(runs) for runs in series]
    return Bounds(tuple(changes), sum(lengths), max(lengths, default=0) > 1, hovering)


def project(
    store: Store,
    settings: Settings,
    run: str | Path,
    to: str | None = None,
    precision: Mapping[str, str] | None = None,
    model: str | None = None,
    hardware: str | None = None,
) -> Projection:
    """A run on the device `to`, in another precision, or both."""
    if not (to or precision):
        raise InputError(
            "Say what to project to: --to HARDWARE, --precision OLD=NEW or both."
        )
    source = load(store, run, model, hardware, settings)
    target = find_profile(store, to) if to else source.profile
    measured: list[RunAnalysis] = []
    aliases = {}
    if store.exists():
        with store.reading() as connection:
            runs = _latest_of_each_pair(connection, settings)
            there = [run for run in runs if run.hardware == target.name]
            there.sort(
                key=lambda r: (r.model == source.run.model, r.place()), reverse=True
            )
            measured = [load_analysis(connection, run) for run in there]
            aliases = load_aliases(connection)
    if target.name == source.run.hardware:
        measured.insert(0, source)
    names = {
        precision_name(old) or old: precision_name(new) or new
        for old, new in (precision or {}).items()
    }
    if len(names) < len(precision or {}):
        raise InputError("A precision is given twice, in two spellings. Keep one.")
    return projection.project(source, target, measured, names, aliases)


def _latest_of_each_pair(connection: Connection, settings: Settings) -> list[Run]:
    """For each model and hardware, the main branch's latest run; else any branch's."""
    latest = []
    for model, hardware in sorted({series[:2] for series in series_in(connection)}):
        anywhere = Where(model=model, hardware=hardware, included_only=True)
        main = Line(model, hardware, None, settings.main_branch).completed(connection)
        on_main = replace(main.where(), included_only=True)
        latest += find_runs(connection, on_main, 1) or find_runs(
            connection, anywhere, 1
        )
    return latest


def _only(runs: list[Run], tag: str, names: set[str]) -> list[Run]:
    """The runs whose model or hardware is among the names, if any are given."""
    known = sorted({getattr(run, tag) for run in runs})
    if unknown := names.difference(known):
        raise RunError(
            f"No run fits --{tag} {min(unknown)}. Choose from {listing(known)}."
        )
    return [run for run in runs if not names or getattr(run, tag) in names]


def _series(
    store: Store,
    settings: Settings,
    model: str | None,
    hardware: str | None,
    last: int | None,
    main_only: bool = False,
) -> list[list[Run]]:
    """The included runs of each series of this model and hardware."""
    lines = lines_in(store, scope(model, hardware), settings.main_branch)
    with store.reading() as connection:
        if not lines:
            pair_in(connection, scope(model, hardware))  # says what there is instead
        lines = [line for line in lines if not (main_only and line.branch)]
        wheres = (replace(line.where(), included_only=True) for line in lines)
        return [find_runs(connection, where, last) for where in wheres]


def _sides(store: Store, runs: Sequence[Run]) -> Iterator[tuple[Run, Sides]]:
    """Each run with its kernels' sides: the very same object while nothing changes."""
    text, sides = "", unpack_sides("")
    for start in range(0, len(runs), _RUNS_AT_ONCE):
        batch = runs[start : start + _RUNS_AT_ONCE]
        with store.reading() as connection:
            packed = packed_sides(connection, batch)
        for run in batch:
            if packed.get(run.id, "") != text:
                text = packed.get(run.id, "")
                sides = unpack_sides(text)
            yield run, sides
