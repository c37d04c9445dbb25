"""Numbers that were saved or typed as text, with either decimal mark."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any

BLANKS = {"", "nan", "n/a", "#n/a", "na", "none", "null", "-", "–", "—"}

_PLAIN = re.compile(r"\d+(\.\d+)?")
# Either with thousands separators or with an exponent; nobody writes both.
_WRITTEN_WITH = {
    ".": re.compile(r"[+-]?([1-9]\d{0,2}(,\d{3})+(\.\d*)?|\d*(\.\d*)?(e[+-]?\d+)?)"),
    ",": re.compile(r"[+-]?([1-9]\d{0,2}(\.\d{3})+(,\d*)?|\d*(,\d*)?(e[+-]?\d+)?)"),
}


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that the unambiguous numbers agree on; None if they do not tell."""
    fitting = (_marks(_bare(cell)) for cell in cells)
    marks = {fits[0] for fits in fitting if len(fits) == 1}
    return marks.pop() if len(marks) == 1 else None


def parse_number(cell: Any, mark: str | None) -> float | None:
    """None for a blank. `mark` settles cells such as 1,234. Raises ValueError."""
    if type(cell) in (float, int):
        return float(cell)
    if cell == "":
        return None
    if mark == "." and _PLAIN.fullmatch(str(cell)):
        return float(cell)
    text = _bare(str(cell))
    if text in BLANKS:
        return None
    fits = _marks(text)
    if not fits or not re.search(r"\d", text.partition("e")[0]):
        raise ValueError("is not a plain number")
    if len(fits) == 2 and re.search("[.,]", text) and mark is None:
        raise ValueError(
            "may hold a decimal mark or a thousands separator. Save the numbers "
            "without thousands separators, and with a decimal point"
        )
    decimal = mark if mark in fits else fits[0]
    return float(text.replace("," if decimal == "." else ".", "").replace(",", "."))


def parse_numbers(cells: Sequence[Any], mark: str | None) -> list[float | None]:
    """`parse_number` for a column, and many times faster for a clean one."""
    text = text_among(cells)
    # float() takes a little more than a number: nan, inf, 1_0 and True.
    if mark == "." and "_" not in text and bool not in set(map(type, cells)):
        with suppress(ValueError, TypeError):
            values = _floats(cells)
            if math.isfinite(sum(filter(None, values))):
                return values
    return [parse_number(cell, mark) for cell in cells]


@lru_cache(maxsize=1024)
def last_place(figure: float) -> float:
    """What its last digit stands for: 0.01 for 2.25, and 1,000 for 3,000."""
    return 10.0 ** int(Decimal(f"{figure:.9g}").normalize().as_tuple().exponent)


def text_among(cells: Sequence[Any]) -> str:
    """The cells that are text, as one string to search."""
    try:
        return "".join(cells)
    except TypeError:
        return "".join([cell for cell in cells if type(cell) is str])


def _floats(cells: Sequence[Any]) -> list[float | None]:
    if "" in cells:
        return [None if cell == "" else float(cell) for cell in cells]
    return list(map(float, cells))


def _bare(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell).strip().lstrip("'").lower()
    return re.sub(r"(?<=\d)[ '’](?=\d{3}(\D|$))", "", text).replace("−", "-")


def _marks(text: str) -> list[str]:
    return [mark for mark, form in _WRITTEN_WITH.items() if form.fullmatch(text)]
