"""CSV that a spreadsheet can open without running any of it."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from rooflinedb.text import clean


def csv_text(names: Iterable[str], rows: Iterable[Sequence[Any]]) -> str:
    """A header and rows. Text that would be a formula gets a leading apostrophe."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerows([*map(_inert, row)] for row in [names, *rows])
    return out.getvalue()


def _inert(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = clean(value)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
