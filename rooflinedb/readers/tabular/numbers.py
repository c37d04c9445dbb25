"""Numbers that were saved as text, with either decimal mark."""

import re
import unicodedata
from collections.abc import Iterable

BLANKS = {"", "nan", "n/a", "#n/a", "na", "none", "null", "-", "–", "—"}

# Either with thousands separators or with an exponent; nobody writes both.
_WRITTEN_WITH = {
    ".": re.compile(r"[+-]?([1-9]\d{0,2}(,\d{3})+(\.\d*)?|\d*(\.\d*)?(e[+-]?\d+)?)"),
    ",": re.compile(r"[+-]?([1-9]\d{0,2}(\.\d{3})+(,\d*)?|\d*(,\d*)?(e[+-]?\d+)?)"),
}


def decimal_mark(cells: Iterable[str], default: str | None) -> str | None:
    """The mark that a table's unambiguous numbers agree on; None if they differ."""
    marks = {fits[0] for cell in cells if len(fits := _marks(_bare(cell))) == 1}
    return default if not marks else marks.pop() if len(marks) == 1 else None


def parse_number(cell: str, mark: str | None) -> float | None:
    """None for a blank. `mark` settles cells such as 1,234. Raises ValueError."""
    text = _bare(cell)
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


def _bare(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell).strip().lstrip("'").lower()
    return re.sub(r"(?<=\d)[ '’](?=\d{3}(\D|$))", "", text).replace("−", "-")


def _marks(text: str) -> list[str]:
    return [mark for mark, form in _WRITTEN_WITH.items() if form.fullmatch(text)]
