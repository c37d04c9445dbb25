"""A table as data: a list of values for each column."""

from collections.abc import Sequence
from typing import Any

from rooflinedb.output.model import Column, Medium, Ranked, Table, Unit, trend_heights
from rooflinedb.output.names import shorten_all
from rooflinedb.output.render.page.packing import packed, rounded
from rooflinedb.text import slug

# The address names a filter after its column, and has its own use for these words.
_RESERVED = ("q", "sort", "columns", "rows", "zoom", "colour", "kernel", "run", "part")
_OPTIONS = ("facet", "shaded", "essential", "extra", "beneath", "summed")
_PROSE_LENGTH = 44  # longer text wraps
_NAME_LENGTH = 34  # the most that a cell shows


def table_data(table: Table[Any]) -> dict[str, Any]:
    """What templates/scripts/table/data.js reads."""
    columns, rows = table.columns_in(Medium.PAGE), table.rows
    names = _names(columns, _RESERVED if table.numbered else _RESERVED[:4])
    return {
        "title": table.title,
        "numbered": table.numbered,
        "length": len(rows),
        "columns": [
            {"name": name, **_column(column, rows)}
            for name, column in zip(names, columns, strict=True)
        ],
        "details": [detail for column in columns for detail in _details(column, rows)],
        "kernelIds": _kernel_ids(columns, rows),
    }


def _names(columns: Sequence[Column[Any]], reserved: Sequence[str]) -> list[str]:
    """What the address calls each column."""
    names: list[str] = []
    for position, column in enumerate(columns, 1):
        name = slug(column.title.replace("Δ", "delta"))
        taken = not name or name in names or name in reserved
        names.append(f"{name}{position}" if taken else name)
    return names


def _column(column: Column[Any], rows: Sequence[Any]) -> dict[str, Any]:
    values = [column.value(row) for row in rows]
    data = {
        "title": column.title,
        "unit": column.unit.name.lower(),
        **{option: True for option in _OPTIONS if getattr(column, option)},
    }
    if column.unit.numeric:
        data |= {"numeric": True, "suffix": column.unit.suffix}
        data["values"] = rounded(values)
    elif column.unit is Unit.TREND:
        data["values"] = [_heights(trend) if trend else None for trend in values]
    else:
        data |= _texts(values, column.unit)
    if column.link:
        data["links"] = packed([column.link(row) for row in rows])
    if column.kernels:
        data["namesKernel"] = True
    return data


def _texts(values: Sequence[Any], unit: Unit) -> dict[str, Any]:
    texts = [None if value is None else str(value) for value in values]
    data = {"values": packed(texts)}
    if any(isinstance(value, Ranked) for value in values):
        data["ranks"] = rounded((getattr(v, "rank", None) for v in values), digits=4)
    elif unit is Unit.TEXT:
        data["prose"] = max(len(text or "") for text in texts) > _PROSE_LENGTH
    else:
        short = shorten_all(filter(None, texts), _NAME_LENGTH)
        brief_of = {text: brief for text, brief in short.items() if brief != text}
        if brief_of:
            data["briefs"] = packed([brief_of.get(text or "") for text in texts])
    return data


def _heights(trend: Sequence[float | None]) -> list[int | None]:
    return [None if h is None else round(100 * h) for h in trend_heights(trend)]


def _details(column: Column[Any], rows: Sequence[Any]) -> list[dict[str, Any]]:
    """What only an opened row shows, as further columns of text."""
    if not column.details:
        return []
    of_rows = [column.details(row) for row in rows]
    titles = dict.fromkeys(title for details in of_rows for title in details)
    return [
        {"title": title, "values": packed([details.get(title) for details in of_rows])}
        for title in titles
    ]


def _kernel_ids(columns: Sequence[Column[Any]], rows: Sequence[Any]) -> Any:
    """For each row, every id that its kernel has had, the latest first."""
    kernels_of = next((column.kernels for column in columns if column.kernels), None)
    if kernels_of is None:
        return None
    ids = ([kernel.id for kernel in reversed(kernels_of(row))] for row in rows)
    return packed([" ".join(dict.fromkeys(own)) for own in ids])
