"""Models × accelerators: the speed-ups, and the shapes that lose most."""

from collections.abc import Iterator

from rooflinedb.analysis.compare.matrix import Cell, Matrix
from rooflinedb.analysis.compare.pairs import Pair
from rooflinedb.analysis.pooling import grouped
from rooflinedb.formatting import duration, factor
from rooflinedb.output.documents.common import (
    NO_LINKS,
    Links,
    brief,
    ceilings_table,
    kernel_columns,
    metric,
    runs_used,
)
from rooflinedb.output.model import (
    Column,
    Document,
    Figure,
    Medium,
    Stacks,
    Table,
    Unit,
)
from rooflinedb.text import counted


def matrix_document(matrix: Matrix, links: Links = NO_LINKS) -> Document:
    cells = matrix.cells
    analyses = [cell.analysis for cell in cells]
    compared = [cell for cell in cells if cell.comparison]
    return Document(
        title=f"Accelerators against {matrix.reference}",
        answer=list(_answer(matrix)),
        figures=[
            Figure("Models", Unit.COUNT, len({cell.run.model for cell in cells})),
            Figure("Accelerators", Unit.COUNT, len({c.run.hardware for c in cells})),
            Figure("Reference", Unit.TEXT, matrix.reference),
        ],
        warnings=[
            f"{c.run.model}@{c.run.hardware}: {w}" for c in compared for w in c.warnings
        ],
        sections=[
            _cells(matrix),
            _losers(matrix),
            *_charts(matrix),
            ceilings_table([(a.profile, a.ceilings) for a in analyses], Medium.WIDE),
            runs_used(analyses, links),
        ],
    )


def _answer(matrix: Matrix) -> Iterator[str]:
    rated = sorted(
        (cell for cell in matrix.cells if cell.speedup), key=lambda c: c.speedup or 0
    )
    if not rated:
        yield (
            f"{counted(len(matrix.cells), 'latest run')}, but no model did the same "
            f"work on {matrix.reference} and on another accelerator, so there are no "
            "speed-ups."
        )
    for cell in rated[:1] + rated[1:][-1:]:
        yield (
            f"{cell.run.model} on {cell.run.hardware} runs at {factor(cell.speedup)} "
            f"the speed of {matrix.reference}"
            + (
                "."
                if len(rated) == 1
                else ", the lowest ratio."
                if cell is rated[0]
                else ", the highest."
            )
        )
    if losers := _losing(matrix):
        cell, pair = losers[0]
        yield (
            f"The shape that loses most is {brief(pair.kernel)}, in {cell.run.model} "
            f"on {cell.run.hardware}: {duration(pair.speed_effect_us, signed=True)}."
        )


def _losing(matrix: Matrix) -> list[tuple[Cell, Pair]]:
    rows = [(cell, pair) for cell in matrix.cells for pair in cell.losers]
    return sorted(rows, key=lambda row: -(row[1].speed_effect_us or 0))


def _cells(matrix: Matrix) -> Table[Cell]:
    columns: list[Column[Cell]] = [
        Column("Model", Unit.NAME, lambda cell: cell.run.model),
        Column("Hardware", Unit.TEXT, lambda cell: cell.run.hardware),
        Column("Kernel time", Unit.TIME, lambda cell: cell.run.kernel_time_us),
        metric("Speed-up", Unit.FACTOR, "speedup", shaded=True),
        metric("Modelled", Unit.FACTOR, "modelled_speedup"),
        metric("Predicted", Unit.FACTOR, "predicted_speedup"),
        metric("Matched", Unit.PERCENT, "matched_time_pct"),
    ]
    note = (
        f"Speed-ups are against {matrix.reference}, for equal work. Modelled is the "
        "measured speed-up of the kernels with a roofline, and Predicted what the "
        "two rooflines give for them, on the same kind of ceiling."
    )
    return Table("Speed-ups", matrix.cells, columns, note=note)


def _losers(matrix: Matrix) -> Table[tuple[Cell, Pair]]:
    columns: list[Column[tuple[Cell, Pair]]] = [
        Column(
            "Series",
            Unit.NAME,
            lambda row: f"{row[0].run.model}@{row[0].run.hardware}",
            facet=True,
        ),
        *kernel_columns(lambda row: row[1].kernel),
        Column("Loses", Unit.DELTA, lambda row: row[1].speed_effect_us),
        Column("Speed-up", Unit.FACTOR, lambda row: row[1].speedup),
        Column("Predicted", Unit.FACTOR, lambda row: row[1].predicted_speedup),
    ]
    return Table("Shapes that lose most", _losing(matrix), columns, long=True)


def _charts(matrix: Matrix) -> Iterator[Stacks]:
    def parts(cell: Cell) -> dict[str, float]:
        run = cell.run
        bound = {
            "compute-bound": run.compute_bound_us or 0,
            "memory-bound": run.memory_bound_us or 0,
        }
        return bound | {"no bound": max(run.kernel_time_us - sum(bound.values()), 0)}

    for model, cells in grouped(matrix.cells, lambda cell: cell.run.model).items():
        yield Stacks(
            f"Kernel time of {model}",
            [(cell.run.hardware, parts(cell)) for cell in cells],
        )
