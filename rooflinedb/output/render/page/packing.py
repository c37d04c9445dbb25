"""Keeps long lists small in JSON. templates/scripts/unpack.js undoes it."""

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any


def rounded(values: Iterable[float | None], digits: int = 7) -> list[float | None]:
    """Numbers to so many significant digits. Those that are not finite are unknown."""
    form = f"%.{digits}g"
    numbers: list[float | None] = []
    for value in values:
        if value is None or not math.isfinite(value):
            numbers.append(None)
        elif value == int(value):
            numbers.append(int(value))  # counts stay exact
        else:
            numbers.append(float(form % value))
    return numbers


def packed(values: Sequence[Hashable]) -> Any:
    """The list itself; or, where many values repeat, each of them once and a code."""
    distinct = list(dict.fromkeys(values))
    if len(distinct) > 0.8 * len(values):
        return values
    code_of = {value: code for code, value in enumerate(distinct)}
    return {"distinct": distinct, "codes": [code_of[value] for value in values]}


def steps(values: Sequence[Any]) -> list[tuple[int, Any]]:
    """The position and the value wherever a list that seldom changes does change."""
    return [
        (position, value)
        for position, value in enumerate(values)
        if not position or value != values[position - 1]
    ]
