"""A column of shapes as people type them: 8x16, (8, 16) or 1,024 × 4,096."""

import re
import unicodedata
from collections.abc import Sequence

_SIZES = re.compile(r"[\d\s,x×*()\[\]]+", re.IGNORECASE)
_TIMES = re.compile(r"[x×*]", re.IGNORECASE)
_MARKS = ",. '’"


def sizes_in(shapes: Sequence[str]) -> list[list[int]]:
    """The sizes in each cell; none in one that is no list of sizes, such as `large`.

    `128,256` may be one size or two. It is two, unless a cell of the column shows
    that its mark separates thousands there.
    """
    texts = [unicodedata.normalize("NFKC", shape) for shape in shapes]
    for mark in _MARKS:
        grouped = re.compile(
            rf"(?<!\d)[1-9]\d{{0,2}}(?:{re.escape(mark)}\d{{3}})+(?!\d)"
        )
        if any(_shows_thousands(text, mark, grouped) for text in texts if mark in text):
            texts = [grouped.sub(_digits, text) for text in texts]
    return [
        [int(size[:40]) for size in re.findall(r"\d+", text)]
        if _SIZES.fullmatch(text)
        else []
        for text in texts
    ]


def _shows_thousands(text: str, mark: str, grouped: re.Pattern[str]) -> bool:
    numbers = grouped.findall(text)
    if not numbers or not _SIZES.fullmatch(grouped.sub(_digits, text)):
        return False
    if any(f"{mark}0" in number for number in numbers):
        return True  # no size starts with a zero
    if mark == "," and ", " in text and not re.search(r"[)\]],", text):
        return True  # the sizes have a separator of their own
    # 8x16,128x4 may be two tensors, but 8,192x16 is not a size and a tensor.
    pieces = re.sub(r" ?[x×*] ?", "x", text, flags=re.IGNORECASE).split(mark)
    with_times = [bool(_TIMES.search(piece)) for piece in pieces]
    return any(with_times) and not all(with_times)


def _digits(number: re.Match[str]) -> str:
    return re.sub(r"\D", "", number[0])
