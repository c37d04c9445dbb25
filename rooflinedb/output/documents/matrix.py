"""Models × accelerators: which suits each model, and the shapes that lose most."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

from rooflinedb.analysis.compare.matrix import Cell, Matrix, Overall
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
    series_name,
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
from rooflinedb.text import counted, listing

# Two runs cannot show night-to-night noise, so a smaller lead names no winner.
_TIE = 1.02


class _Winners(NamedTuple):
    """The accelerator on which one model is fastest; None for a tie or if unknown."""

    by_kernels: str | None
    by_wall: str | None


class _Loss(NamedTuple):
    cell: Cell
    pair: Pair


def matrix_document(matrix: Matrix, links: Links = NO_LINKS) -> Document:
    """The overall speed-ups and the winners, then each model's figures."""
    cells = matrix.cells
    analyses = [cell.analysis for cell in cells]
    by_model = grouped(cells, lambda cell: cell.run.model)
    winners = {
        model: _winners(row, matrix.reference) for model, row in by_model.items()
    }
    return Document(
        title=f"Accelerators against {matrix.reference}",
        answer=list(_answer(matrix, winners)),
        figures=[
            Figure("Models", Unit.COUNT, len(by_model)),
            Figure("Accelerators", Unit.COUNT, len({c.run.hardware for c in cells})),
            Figure("Reference", Unit.TEXT, matrix.reference),
        ],
        warnings=[
            f"{c.run.model}@{c.run.hardware}: {w}" for c in cells for w in c.warnings
        ],
        sections=[
            _cells(matrix, winners, links),
            _overall(matrix),
            _losers(matrix, links),
            *(_chart(model, row) for model, row in by_model.items()),
            ceilings_table([(a.profile, a.ceilings) for a in analyses], Medium.WIDE),
            runs_used(analyses, links),
        ],
    )


def _winners(cells: Sequence[Cell], reference: str) -> _Winners:
    def winner(speedups: dict[str, float | None]) -> str | None:
        ranked = [(speed, name) for name, speed in speedups.items() if speed]
        if not ranked:
            return None
        (best, name), (second, _), *_ = sorted([*ranked, (1, reference)], reverse=True)
        return name if best > second * _TIE else None

    by_kernels = winner({cell.run.hardware: cell.speedup for cell in cells})
    return _Winners(
        None if any(cell.is_undecided for cell in cells) else by_kernels,
        winner({cell.run.hardware: cell.wall_speedup for cell in cells}),
    )


def _answer(matrix: Matrix, winners: dict[str, _Winners]) -> Iterator[str]:
    undecided = [cell.run for cell in matrix.cells if cell.is_undecided]
    if undecided:
        names = listing((f"{run.model}@{run.hardware}" for run in undecided), 3)
        yield f"Against {matrix.reference}, {names} may win or lose: see the warnings."
    elif not matrix.overall:
        yield (
            f"{counted(len(matrix.cells), 'latest run')}, but no model did the same "
            f"work on {matrix.reference} and on another accelerator, so there are no "
            "speed-ups."
        )
    for row in matrix.overall[:3]:
        wall = (
            f" and {factor(row.wall_speedup)} by wall time" if row.wall_speedup else ""
        )
        mean = (
            f", as a geometric mean over {row.models} models" if row.models > 1 else ""
        )
        yield (
            f"{row.hardware} runs at {factor(row.speedup)} the speed of "
            f"{matrix.reference} by kernel time{wall}{mean}."
        )
    for model, (by_kernels, by_wall) in winners.items():
        if by_kernels and by_wall and by_kernels != by_wall:
            yield (
                f"For {model} the two disagree: its kernels are fastest on "
                f"{by_kernels}, but by wall time it is fastest on {by_wall}."
            )
    if losses := _losses(matrix):
        cell, pair = losses[0]
        yield (
            f"The shape that loses most is {brief(pair.kernel)}, in {cell.run.model} "
            f"on {cell.run.hardware}: {duration(pair.speed_effect_us, signed=True)}."
        )


def _losses(matrix: Matrix) -> list[_Loss]:
    losses = [_Loss(cell, pair) for cell in matrix.cells for pair in cell.losers]
    return sorted(losses, key=lambda loss: -(loss.pair.speed_effect_us or 0))


def _cells(matrix: Matrix, winners: dict[str, _Winners], links: Links) -> Table[Cell]:
    def fastest(cell: Cell) -> str | None:
        wins = [name == cell.run.hardware for name in winners[cell.run.model]]
        if all(wins):
            return "both"
        return "kernel time" if wins[0] else "wall time" if wins[1] else None

    def wall_us(cell: Cell) -> float | None:
        return cell.run.timeline.total_us if cell.run.timeline else None

    def page(cell: Cell) -> str | None:
        return links.run(cell.run)

    wide = Medium.WIDE
    columns: list[Column[Cell]] = [
        metric("Model", Unit.NAME, "run.model", link=page, facet=True),
        metric(
            "Hardware", Unit.TEXT, "run.hardware", link=page, beneath=True, facet=True
        ),
        Column("Fastest by", Unit.TEXT, fastest, essential=True),
        metric("Kernel time", Unit.TIME, "run.kernel_time_us"),
        metric("Speed-up", Unit.FACTOR, "speedup", shaded=True, essential=True),
        Column("Wall time", Unit.TIME, wall_us),
        metric("Wall speed-up", Unit.FACTOR, "wall_speedup", shaded=True),
        metric("Speed-up with a roofline", Unit.FACTOR, "modelled_speedup", wide),
        metric("Predicted speed-up", Unit.FACTOR, "predicted_speedup", wide),
        metric("Time matched", Unit.PERCENT, "matched_time_pct", wide),
    ]
    note = (
        f"Speed-ups are against {matrix.reference}, for equal work. Wall time adds "
        "idling and exposed communication, which depend on the host too."
    )
    return Table("Speed-ups", matrix.cells, columns, note=note)


def _overall(matrix: Matrix) -> Table[Overall]:
    columns = [
        metric("Hardware", Unit.TEXT, "hardware"),
        metric("Speed-up", Unit.FACTOR, "speedup", shaded=True, essential=True),
        metric(
            "Wall speed-up", Unit.FACTOR, "wall_speedup", shaded=True, essential=True
        ),
        metric("Models", Unit.COUNT, "models"),
    ]
    rated = (cell for cell in matrix.cells if cell.speedup)
    by_hardware = grouped(rated, lambda cell: cell.run.hardware).values()
    model_sets = {frozenset(cell.run.model for cell in cells) for cells in by_hardware}
    note = ""
    if len(model_sets) > 1:
        note = "The rows cover different models. Name the same ones with --model."
    media = Medium.ALL if len(matrix.overall) > 1 else Medium.WIDE
    return Table("Geometric means", matrix.overall, columns, media, note=note)


def _losers(matrix: Matrix, links: Links) -> Table[_Loss]:
    op, shape = kernel_columns(attrgetter("pair.kernel"))
    columns: list[Column[_Loss]] = [
        replace(op, link=lambda loss: links.kernel(loss.cell.run, loss.pair.kernel)),
        shape,
        Column(
            "Series", Unit.NAME, lambda loss: series_name(loss.cell.run), facet=True
        ),
        metric("Loses", Unit.DELTA, "pair.speed_effect_us", essential=True),
        metric("Speed-up", Unit.FACTOR, "pair.speedup"),
        metric("Predicted", Unit.FACTOR, "pair.predicted_speedup"),
    ]
    note = "Predicted is the speed-up that the two rooflines give at equal efficiency."
    return Table(
        "Shapes that lose most", _losses(matrix), columns, long=True, note=note
    )


def _chart(model: str, cells: Sequence[Cell]) -> Stacks:
    def parts(cell: Cell) -> dict[str, float]:
        run = cell.run
        bound = {
            "compute-bound": run.compute_bound_us or 0,
            "memory-bound": run.memory_bound_us or 0,
        }
        return bound | {"no bound": max(run.kernel_time_us - sum(bound.values()), 0)}

    bars = [(cell.run.hardware, parts(cell)) for cell in cells]
    return Stacks(f"Kernel time of {model}", bars)
