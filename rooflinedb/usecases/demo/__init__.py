"""A few simulated weeks, taken through the ordinary path into a folder of their own."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from typing import Any

from rooflinedb.analysis.series.shifts import Check
from rooflinedb.digests import digest
from rooflinedb.errors import OutputError
from rooflinedb.files import write_text
from rooflinedb.hardware import load_profile
from rooflinedb.output.documents.comparison import comparisons_document
from rooflinedb.output.render.html import html_text
from rooflinedb.output.render.xlsx import write_xlsx
from rooflinedb.records import Tags
from rooflinedb.settings import Settings
from rooflinedb.store import Store
from rooflinedb.usecases import edit
from rooflinedb.usecases.compare import compare
from rooflinedb.usecases.demo import simulation
from rooflinedb.usecases.gate import Gate
from rooflinedb.usecases.ingest import Job, ingest
from rooflinedb.usecases.select import Line
from rooflinedb.usecases.site import build_site

_MARKER = "SIMULATED.txt"
_FIRST_NIGHT = datetime(2026, 3, 2, tzinfo=UTC)

Progress = Callable[[Sequence[Any]], Iterable[Any]]


@dataclass(frozen=True)
class Demo:
    """Where the demo put things, and the verdict on its last night."""

    database: Path
    comparison: Path
    workbook: Path
    index: Path
    check: Check


def label_of(night: int) -> str:
    """The label of a night, counted from 0."""
    return f"night-{night + 1:02}"


def commit_of(night: int) -> str:
    """A made-up commit for a night."""
    return digest("simulated commit", night, length=40)


def run_demo(folder: Path, progress: Progress = iter) -> Demo:
    """Writes reports, ingests them, then writes a comparison and the site."""
    if folder.is_dir() and any(folder.iterdir()) and not (folder / _MARKER).exists():
        raise OutputError(
            f"{folder} holds other files. Give the demo a new or an empty folder."
        )
    write_text(
        folder / _MARKER,
        "Everything in this folder was simulated by `rooflinedb demo`.\n",
    )
    database = folder / "demo.sqlite"
    store = Store(database)
    nights = list(
        product(range(simulation.NIGHTS), simulation.MODELS, simulation.DEVICES)
    )
    for night, model, device in progress(nights):
        _night(store, folder, night, model, device)

    model, device = simulation.REGRESSED
    around = (simulation.REGRESSION_NIGHT - 1, simulation.REGRESSION_NIGHT)
    found = compare(store, [f"{model}@{device}:{label_of(night)}" for night in around])
    document = comparisons_document(found)
    page, workbook = folder / "comparison.html", folder / "comparison.xlsx"
    write_text(page, html_text(document))
    write_xlsx(document, workbook)
    settings = Settings(title="GPU performance (simulated)")
    built = build_site(store, folder / "site", settings, progress)
    return Demo(
        database,
        page,
        workbook,
        Path(built.index),
        Gate(store, Line(model, device)).check(),
    )


def _night(store: Store, folder: Path, night: int, model: str, device: str) -> None:
    path = folder / "reports" / f"{model}_{device}_{label_of(night)}.xlsx"
    simulation.write_report(path, model, load_profile(device), night)
    tags = Tags(
        hardware=device,
        model=model,
        label=label_of(night),
        commit=commit_of(night),
        branch="main",
        date=_FIRST_NIGHT + timedelta(days=night),
        free={"data": "simulated"},
    )
    run = ingest(store, Job([path], tags), overwrite=True).run
    if (model, night) == (simulation.REBATCHED, simulation.BATCH_NIGHT):
        edit.accept(store, run, "batch size raised from 1 to 4")
