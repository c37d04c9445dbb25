"""Loads runs, stored or straight from their files, to show and to compare them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rooflinedb.analysis.compare import comparison
from rooflinedb.analysis.compare.comparison import Comparisons
from rooflinedb.analysis.compare.filtering import Filter
from rooflinedb.analysis.opmodels.names import Aliases, current_name
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.errors import InputError, RunError
from rooflinedb.hardware import is_file_name, load_profile
from rooflinedb.records import Tags
from rooflinedb.settings import Settings
from rooflinedb.store import Store
from rooflinedb.store.analyses import load_analysis
from rooflinedb.store.runs import load_aliases
from rooflinedb.usecases.profiles import outdated
from rooflinedb.usecases.select import refuse_unused, resolve, scope

_DEFAULTS = Settings()


def load(
    store: Store,
    run: str | Path,
    model: str | None = None,
    hardware: str | None = None,
    settings: Settings = _DEFAULTS,
) -> RunAnalysis:
    """One run, stored or from its report. The settings describe a report alone."""
    return _load_all(store, [run], model, hardware, settings)[0]


def compare(
    store: Store,
    runs: Sequence[str | Path],
    *,
    model: str | None = None,
    hardware: Sequence[str] = (),
    aliases: Aliases | None = None,
    settings: Settings = _DEFAULTS,
    only: Filter | None = None,
) -> Comparisons:
    """The first run is the baseline. `hardware` is one for all, or one for each."""
    if len(hardware) <= 1:
        loaded = _load_all(store, runs, model, next(iter(hardware), None), settings)
    elif len(hardware) == len(runs):
        loaded = [
            _load(store, run, model, device, settings)
            for run, device in zip(runs, hardware, strict=True)
        ]
        for analysis, device in zip(loaded, hardware, strict=True):
            _refuse_unused([analysis], None, device)
        _refuse_unused(loaded, model, None)
    else:
        raise InputError(
            f"Give --hardware once, or once for each of the {len(runs)} runs."
        )
    base, *candidates = _told_apart(loaded, runs)
    renames = {}
    if any(analysis.run.id for analysis in loaded):
        with store.reading() as connection:
            renames = load_aliases(connection)
    for old, new in (aliases or {}).items():
        renames = with_alias(renames, old, new)
    base = _warned(base, _idle_aliases(loaded, aliases or (), renames))
    results = (
        comparison.compare(base, c, renames, settings.compare_min_change)
        for c in candidates
    )
    return Comparisons(base.run, tuple(map((only or Filter()).apply, results)))


def with_alias(aliases: Aliases, old: str, new: str) -> dict[str, str]:
    """The aliases with one more, unless it would close a circle."""
    others = {name: aliases[name] for name in aliases if name != old}
    if current_name(new, others) == old:
        raise InputError(
            f"'{new}' already leads to '{old}', so this alias would be a circle."
        )
    return others | {old: new}


def _idle_aliases(
    loaded: Sequence[RunAnalysis], given: Iterable[str], renames: Aliases
) -> Iterator[str]:
    for old in given:
        ops = (kernel.op for analysis in loaded for kernel in analysis.kernels)
        if old not in renames.values() and old not in ops:
            yield f"No run has an op called '{old}', so its alias has no effect."


def _load_all(
    store: Store,
    runs: Sequence[str | Path],
    model: str | None,
    hardware: str | None,
    settings: Settings,
) -> list[RunAnalysis]:
    loaded = [_load(store, run, model, hardware, settings) for run in runs]
    _refuse_unused(loaded, model, hardware)
    return loaded


def _refuse_unused(
    loaded: Sequence[RunAnalysis], model: str | None, hardware: str | None
) -> None:
    runs = [analysis.run for analysis in loaded]
    if all(run.id is not None for run in runs):  # a report always takes the options
        refuse_unused(runs, model, hardware)


def _load(
    store: Store,
    run: str | Path,
    model: str | None,
    hardware: str | None,
    settings: Settings,
) -> RunAnalysis:
    """A stored run wins over a file of the same name; a Path is always a file."""
    if isinstance(run, str):
        if not _may_be_path(run):
            return _stored(store, run, model, hardware)
        if store.exists():
            with suppress(RunError):
                return _stored(store, run, model, hardware)
    from rooflinedb.usecases.ingest import Job, analyse  # stored runs need no readers

    tags = Tags(model=model or settings.model, hardware=hardware or settings.hardware)
    return _warned(*analyse(store, Job([Path(run)], tags)))


def _stored(
    store: Store, text: str, model: str | None, hardware: str | None
) -> RunAnalysis:
    with store.reading() as connection:
        analysis = load_analysis(
            connection, resolve(connection, text, scope(model, hardware))
        )
    if hardware and is_file_name(hardware):
        return _warned(analysis, outdated(analysis.profile, load_profile(hardware)))
    return analysis


def _warned(analysis: RunAnalysis, warnings: Iterable[str]) -> RunAnalysis:
    return replace(
        analysis, run=replace(analysis.run, notes=(*warnings, *analysis.run.notes))
    )


def _may_be_path(text: str) -> bool:
    """Whether it exists, leads into an archive, or ends as the name of a file does."""
    path = Path(text)
    with suppress(OSError, ValueError):
        if text and (path.exists() or any(map(Path.is_file, path.parents))):
            return True
    return path.suffix[1:].isalpha()


def _told_apart(
    loaded: Sequence[RunAnalysis], given: Sequence[str | Path]
) -> list[RunAnalysis]:
    """Nightly files all have one name, so their folder joins their label."""
    labels = Counter(analysis.run.label for analysis in loaded)
    distinct = []
    for analysis, path in zip(loaded, given, strict=True):
        run = analysis.run
        if run.id is None and labels[run.label] > 1:
            run = replace(run, label=f"{Path(path).resolve().parent.name}/{run.label}")
        distinct.append(replace(analysis, run=run))
    return distinct
