"""Documents as workbooks: a summary sheet, the charts, then a sheet for each table."""

import io
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.drawing.image import Image
from openpyxl.formatting.rule import ColorScaleRule
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from rooflinedb.files import whole_file
from rooflinedb.output.model import (
    Chart,
    Column,
    Document,
    Figure,
    Medium,
    Table,
    Unit,
)
from rooflinedb.output.painter import Paint, paint_here
from rooflinedb.text import clean, shorten

_CELL_LIMIT = 32_767
_NAME_LIMIT = 31
_ROW_PIXELS = 20
_INSIDE_AN_ESCAPE = re.compile(r"(?<=_)(?=x[0-9A-Fa-f]{4}_)")
_FORMATS = {
    Unit.COUNT: "#,##0",
    Unit.NUMBER: "[>=100]#,##0.0;[>=0.1]0.000;General",
    Unit.TIME: "#,##0.00",
    Unit.DELTA: "+#,##0.00;-#,##0.00;0",
    Unit.PERCENT: "0.0",
    Unit.CHANGE: "+0.0;-0.0;0.0",
    Unit.FACTOR: '0.00"×"',
}
# Blue is good and orange bad, which readers who confuse red and green can tell apart.
_GOOD, _NEUTRAL, _BAD = "9CC7E8", "FFFFFF", "F4B183"
_BOLD, _TITLE = (Font("Calibri", size, bold=True) for size in (11, 14))


def write_xlsx(document: Document, path: Path, paint: Paint | None = None) -> None:
    """Writes the document and its parts as one workbook."""
    book = new_workbook()
    book.properties.creator = "rooflinedb"  # by which `ingest` knows it for no report
    _summary(add_sheet(book, "Summary"), document)
    pictures = []
    for index, part in enumerate(document.walk()):
        prefix = f"{index} " if index else ""
        if part.charts:
            pictures.append((add_sheet(book, f"{prefix}Charts"), part.charts))
        for table in part.tables_in(Medium.SHEET):
            _table(add_sheet(book, prefix + table.title), table)
    for sheet, charts in pictures:  # last, as another process may still be drawing
        add_charts(sheet, charts, paint)
    save(book, path)


def new_workbook() -> Workbook:
    """A workbook without any sheet."""
    book = Workbook()
    book.remove(book.worksheets[0])
    return book


def save(book: Workbook, path: Path) -> None:
    """Writes the workbook whole or not at all."""
    content = io.BytesIO()
    with whole_file(path) as draft:
        book.save(content)
        draft.write_bytes(content.getvalue())


def add_sheet(book: Workbook, wanted: str) -> Worksheet:
    """A new sheet, with the nearest name that Excel allows and that is still free."""
    legal = re.sub(r"[\[\]:*?/\\']", "_", wanted)
    taken = {name.casefold() for name in book.sheetnames}
    name, number = legal[:_NAME_LIMIT], 1
    while name.casefold() in taken:
        number += 1
        ending = f" {number}"
        name = legal[: _NAME_LIMIT - len(ending)] + ending
    sheet: Worksheet = book.create_sheet(name)
    return sheet


def add_charts(
    sheet: Worksheet, charts: Sequence[Chart], paint: Paint | None = None
) -> None:
    """Draws the charts below one another, each under its title."""
    sheet.sheet_view.showGridLines = False
    row = 1
    for chart in charts:
        _put(sheet, row, 1, chart.title).font = _BOLD
        _put(sheet, row + 1, 1, chart.note)
        image = Image(io.BytesIO((paint or paint_here)(chart)))
        image.width, image.height = image.width * 2 // 3, image.height * 2 // 3
        sheet.add_image(image, f"A{row + 2}")
        row += image.height // _ROW_PIXELS + 4


def add_rows(
    sheet: Worksheet,
    header: Sequence[str],
    rows: Sequence[Sequence[Any]],
    frozen: int = 0,
) -> None:
    """Under a header that filters and stays in view, as `frozen` columns do too."""
    for index, title in enumerate(header, 1):
        cell = _put(sheet, 1, index, title)
        cell.font, cell.fill = _BOLD, PatternFill("solid", start_color="E8ECF1")
        cell.alignment = Alignment(wrap_text=True, vertical="top")
        width = _width(title, [row[index - 1] for row in rows])
        sheet.column_dimensions[get_column_letter(index)].width = width
    for line, row in enumerate(rows, 2):
        for index, value in enumerate(row, 1):
            if value is not None and value != "":
                _put(sheet, line, index, value)
    sheet.row_dimensions[1].height = 32  # two lines
    sheet.freeze_panes = f"{get_column_letter(frozen + 1)}2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{len(rows) + 1}"


def _width(title: str, values: Sequence[Any]) -> int:
    """In characters: enough for the texts, and for the title on two lines."""
    if title == "#":
        return 6
    texts = [len(value) for value in values if isinstance(value, str)]
    words = [len(word) + 3 for word in title.split()]
    half_title = min(len(title) // 2 + 7, 22)
    return min(max(11, half_title, *texts, *words) + 1, 44)


def _put(sheet: Worksheet, row: int, column: int, value: Any) -> Cell:
    if not isinstance(value, str):
        return cast(Cell, sheet.cell(row, column, value))
    # Excel counts in UTF-16, where a character may take two places.
    text = shorten(clean(value), _CELL_LIMIT if value.isascii() else _CELL_LIMIT // 2)
    # Excel reads _x1024_ as one character, and pandas does not undo the escape for
    # that. Both read it rightly if it is split over two runs of text.
    runs = _INSIDE_AN_ESCAPE.split(text)
    cell: Cell = sheet.cell(row, column, CellRichText(runs) if len(runs) > 1 else text)
    if cell.data_type != "s":  # taken for a formula or an error
        cell.data_type, cell.quotePrefix = "s", True
    return cell


def _summary(sheet: Worksheet, document: Document) -> None:
    def texts(label: str, lines: Sequence[str]) -> list[Figure]:
        return [
            Figure("" if i else label, Unit.TEXT, line) for i, line in enumerate(lines)
        ]

    sheet.sheet_view.showGridLines = False
    sheet.column_dimensions["A"].width, sheet.column_dimensions["B"].width = 30, 120
    row = 1
    for index, part in enumerate(document.walk()):
        title = f"{index}. {part.title}" if index else part.title
        _put(sheet, row, 1, title).font = _TITLE
        notes = [f"{t.title}: {t.note}" for t in part.tables_in(Medium.SHEET) if t.note]
        for label, unit, value in (
            *texts("Runs", part.subtitle),
            *texts("Answer", part.answer),
            *part.figures,
            *texts("Caution", part.warnings),
            *texts("Notes", notes),
        ):
            row += 1
            heading = _put(sheet, row, 1, label + unit.suffix)
            cell = _put(sheet, row, 2, value)
            heading.font, heading.alignment = _BOLD, Alignment(vertical="top")
            cell.alignment = Alignment("left", "top", wrap_text=True)
            cell.number_format = _FORMATS.get(unit, "General")
            sheet.row_dimensions[row].height = 15 * math.ceil(len(str(value)) / 125)
        row += 2


def _table(sheet: Worksheet, table: Table[Any]) -> None:
    columns = [c for c in table.columns_in(Medium.SHEET) if c.unit is not Unit.TREND]
    header = [column.title + column.unit.suffix for column in columns]
    rows = [[column.value(row) for column in columns] for row in table.rows]
    if table.numbered:
        header = ["#", *header]
        rows = [[number, *row] for number, row in enumerate(rows, 1)]
    add_rows(sheet, header, rows, frozen=1 + table.numbered)
    for index, column in enumerate(columns, 1 + table.numbered):
        if column.unit in _FORMATS:
            for line, row in enumerate(rows, 2):
                if row[index - 1] is not None:
                    cell = sheet.cell(line, index)
                    cell.number_format = _number_format(column.unit, row[index - 1])
        if rule := _colour_scale(column):
            letter = get_column_letter(index)
            sheet.conditional_formatting.add(f"{letter}2:{letter}{len(rows) + 1}", rule)


def _number_format(unit: Unit, value: float) -> str:
    # Calls per rank need not be whole, and then get the decimals of a time.
    is_fraction = unit is Unit.COUNT and value != int(value)
    return _FORMATS[Unit.TIME if is_fraction else unit]


def _colour_scale(column: Column[Any]) -> Any:
    if column.unit in (Unit.DELTA, Unit.CHANGE):
        return ColorScaleRule("min", None, _GOOD, "num", 0, _NEUTRAL, "max", None, _BAD)
    if not column.shaded:
        return None
    low, middle, high = (0.5, 1, 2) if column.unit is Unit.FACTOR else (0, 50, 100)
    return ColorScaleRule("num", low, _BAD, "num", middle, _NEUTRAL, "num", high, _GOOD)
