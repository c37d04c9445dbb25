"""Documents as terminal text that fits its width."""

from collections.abc import Callable
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from rooflinedb.output.model import Column, Document, Medium, Table, Unit
from rooflinedb.output.names import shorten_all
from rooflinedb.text import clean

_NARROWEST = 9
_STYLES = {
    "slower": "red",
    "regression": "bold red",
    "suspect": "yellow",
    "faster": "blue",
}


def print_document(
    document: Document, top: int | None, warn: Callable[[str], None]
) -> None:
    """`warn` gets each warning right after the answer that it qualifies."""
    console = Console(markup=False, emoji=False, highlight=False)
    for index, part in enumerate(document.walk()):
        if index:
            console.print()
        # A subtitle that starts with its own name says more than the title does.
        named = len(part.subtitle) > 1
        for line in part.subtitle if named else [part.title, *part.subtitle]:
            console.print(line, style="bold" if named or line is part.title else "dim")
        for line in part.answer:
            console.print(line)
        for line in part.warnings:
            warn(line)
        for table in part.tables_in(Medium.BRIEF):
            _print_table(console, table, top)


def _print_table(console: Console, table: Table[Any], top: int | None) -> None:
    rows = table.rows[:top] if table.long else table.rows
    columns = table.columns_in(Medium.BRIEF)
    cells = [[_text(column, row) for row in rows] for column in columns]
    widths = _widths(columns, cells, console.width)
    grid = Grid(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
    )
    for column, width in zip(columns, widths, strict=True):
        grid.add_column(
            Text(clean(column.title)),
            justify="right" if column.unit.numeric else "left",
            overflow="fold",
            width=width,
        )
    for texts in zip(*map(_fitted, columns, cells, widths), strict=True):
        grid.add_row(*(Text(text, _STYLES.get(text, "")) for text in texts))
    if table.title:
        shown = (
            f" (first {len(rows)} of {len(table.rows):,})"
            if len(rows) < len(table.rows)
            else ""
        )
        console.print(f"\n{table.title}{shown}", style="bold")
    console.print(grid)
    if table.note:
        console.print(table.note, style="dim")


def _text(column: Column[Any], row: Any) -> str:
    text = column.unit.format(column.value(row))
    return text if column.unit is Unit.TREND else clean(text)


def _fitted(column: Column[Any], texts: list[str], width: int) -> list[str]:
    """Names are shortened, where other text wraps."""
    if column.unit is not Unit.NAME:
        return texts
    short = shorten_all(texts, width)
    return [short[text] for text in texts]


def _widths(
    columns: list[Column[Any]], cells: list[list[str]], available: int
) -> list[int]:
    """Numbers keep their width; the widest text gives way, names before the rest."""
    widths = [
        min(max(map(cell_len, [column.title, *texts])), available)
        for column, texts in zip(columns, cells, strict=True)
    ]
    stages = (
        ((Unit.NAME,), 18),
        ((Unit.NAME, Unit.TEXT), 18),
        ((Unit.NAME,), _NARROWEST),
        (tuple(Unit), 4),
    )
    for units, least in stages:
        while sum(widths) + 2 * (len(widths) - 1) > available:
            yielding = [
                i
                for i, c in enumerate(columns)
                if c.unit in units and widths[i] > least
            ]
            if not yielding:
                break
            widths[max(yielding, key=widths.__getitem__)] -= 1
    return widths
