"""Plain listings: runs, profiles, aliases and the rows of a query."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

from rooflinedb.analysis.pooling import grouped
from rooflinedb.formatting import number
from rooflinedb.output.documents.common import annotation, ceilings_table, metric
from rooflinedb.output.model import Column, Document, Table, Unit
from rooflinedb.records import Profile, Run
from rooflinedb.text import counted


def runs_document(runs: Sequence[Run], title: str = "") -> Document:
    """A row for each run, with its tags and annotations."""

    def note(run: Run) -> str:
        tags = (f"{key}={value}" for key, value in run.tags.items())
        branch = run.branch if run.branch not in ("main", "master") else None
        return " ".join(filter(None, (annotation(run), branch, *tags)))

    columns: list[Column[Run]] = [
        Column("ID", Unit.TEXT, lambda run: run.id and f"#{run.id}"),
        metric("Run", Unit.TEXT, "name"),
        Column("Commit", Unit.TEXT, lambda run: run.commit and run.commit[:7]),
        Column("Date", Unit.TEXT, lambda run: f"{run.date:%Y-%m-%d}"),
        metric("Time", Unit.TIME, "kernel_time_us"),
        Column("Notes", Unit.NAME, note),
    ]
    return Document(
        title=title or counted(len(runs), "run"), sections=[Table("", runs, columns)]
    )


def profiles_document(profiles: Sequence[Profile]) -> Document:
    """A row for each device, with its bandwidth and ridges."""

    def ridge(spec: str) -> Column[Profile]:
        title = f"Ridge {spec.partition('_')[2]}"
        return Column(
            title, Unit.NUMBER, lambda p: (c := p.ceiling(spec)) and c.ai_ridge_maf
        )

    columns = [
        metric("Name", Unit.TEXT, "name"),
        metric("Device", Unit.TEXT, "title"),
        metric("TB/s", Unit.NUMBER, "bandwidth"),
        ridge("vector_fp32"),
        ridge("matrix_bf16"),
    ]
    note = (
        "Ridges in FLOP/byte, for vector FP32 and matrix BF16. Name a profile to see "
        "all of it."
    )
    return Document(
        title="Built-in profiles", sections=[Table("", profiles, columns, note=note)]
    )


def profile_document(profile: Profile) -> Document:
    """One device's ceilings, and where each figure comes from."""
    facts = [
        profile.memory_gb and f"Memory: {profile.memory_gb:g} GB.",
        profile.measured_bandwidth
        and (
            f"Measured bandwidth: {number(profile.measured_bandwidth)} TB/s, drawn as "
            "a guide."
        ),
        profile.host_bandwidth
        and f"Host link: {profile.host_bandwidth * 1e3:g} GB/s each way.",
        profile.shortest_kernel_us
        and f"Shortest practical kernel: {profile.shortest_kernel_us:g} µs.",
        profile.architecture and f"Architecture: {profile.architecture}.",
    ]
    by_source = grouped(profile.sources, profile.sources.__getitem__)
    sources = [(", ".join(figures), source) for source, figures in by_source.items()]
    return Document(
        title=f"{profile.name}: {profile.title}",
        answer=[fact for fact in facts if fact],
        sections=[
            ceilings_table([(profile, list(profile.ceilings.values()))]),
            rows_table(["Figures", "Source"], sources, "Sources"),
        ],
    )


def aliases_document(aliases: Mapping[str, str]) -> Document:
    """Each op's earlier name beside its new one."""
    table = rows_table(["Was called", "Is now"], list(aliases.items()))
    return Document(title="Aliases" if aliases else "No aliases", sections=[table])


def query_document(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> Document:
    """The result of a user's query."""

    def shown(value: Any) -> str:
        if value is None:
            return "NULL"
        return f"{value:.8g}" if isinstance(value, float) else str(value)

    table = rows_table(names, [[*map(shown, row)] for row in rows])
    return Document(title=counted(len(rows), "row"), sections=[table])


def rows_table(
    names: Sequence[str], rows: Sequence[Sequence[Any]], title: str = ""
) -> Table[Any]:
    """A table of plain values under these column names."""
    return Table(
        title,
        rows,
        [Column(name, Unit.TEXT, itemgetter(i)) for i, name in enumerate(names)],
    )
