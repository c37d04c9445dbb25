"""A column of shapes as people type them: 8x16, (8, 16) or 1,024 × 4,096."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

_SIZES = re.compile(r"[\d\s,x()\[\]]+")
_TIMES = re.compile(r" ?[xX×*] ?")
_SECOND_LIST = re.compile(r"x\d+[ ,]+\d+x|[)\]][ ,x]*[(\[]")
_MARKS = ",. '’"


class Shape(NamedTuple):
    """The sizes in a cell; none in one that is no list of sizes, such as `large`."""

    sizes: list[int]
    is_one_list: bool = True  # and not several, as in 64x128,128x256


def shapes_in(cells: Sequence[str]) -> list[Shape]:
    """`128,256` is two sizes, unless a cell shows that the mark separates thousands.

    A cell speaks only for those in its own style, so 1,024x768 leaves [8,512] a list.
    """
    texts = [_TIMES.sub("x", unicodedata.normalize("NFKC", cell)) for cell in cells]
    for mark in _MARKS:
        shown = [t for t in texts if mark in t and _shows_thousands(t, mark)]
        styles = set(map(_in_brackets, shown))
        texts = [_ungrouped(t, mark) if _in_brackets(t) in styles else t for t in texts]
    return list(map(_shape, texts))


def _in_brackets(text: str) -> bool:
    return text.startswith(("(", "[")) and "x" not in text


def _shows_thousands(text: str, mark: str) -> bool:
    """As a list, its parts would be unlike: 1,024 or 8,192x16 or (8,192, 16)."""
    with_times = {"x" in part for part in text.split(mark)}
    is_odd = len(with_times) > 1 or re.search(rf"\d[{mark}](0\d| \d)", text)
    joined = _ungrouped(text, mark) if is_odd else text
    return joined != text and _SIZES.fullmatch(joined) is not None


def _ungrouped(text: str, mark: str) -> str:
    grouped = rf"(?<!\d)[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?!\d)"
    return re.sub(grouped, lambda number: number[0].replace(mark, ""), text)


def _shape(text: str) -> Shape:
    if not _SIZES.fullmatch(text):
        return Shape([])
    sizes = [int(size[:40]) for size in re.findall(r"\d+", text)]
    return Shape(sizes, is_one_list=not _SECOND_LIST.search(text))
