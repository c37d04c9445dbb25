"""Shortens the names of one table, so that they can still be told apart."""

import re
from collections.abc import Iterable, Sequence
from os.path import commonprefix

from rooflinedb.analysis.pooling import grouped
from rooflinedb.symbols import shorter_spellings
from rooflinedb.text import shorten

_WORD_START = re.compile(r"(?<=[\W_])(?=[^\W_])")
_ATTEMPTS = 3  # names that were told from some may then read like others


def shorten_all(names: Iterable[str], width: int) -> dict[str, str]:
    """Each name's short form. Those that would read alike show where they differ."""
    short = {name: shorten(name, width) for name in dict.fromkeys(names)}
    for _ in range(_ATTEMPTS):
        if len(set(short.values())) == len(short):
            break
        for alike in grouped(short, short.__getitem__).values():
            if len(alike) > 1:
                short |= _at_first_difference(alike, width)
    return short


def _at_first_difference(names: list[str], width: int) -> dict[str, str]:
    texts = {name: [name, *shorter_spellings(name)][-1] for name in names}
    if len(set(texts.values())) == 1:  # such as instances of one C++ template
        return {}
    words = {name: _WORD_START.split(text) for name, text in texts.items()}
    shared = commonprefix(list(words.values()))
    return {
        name: _joined(shared, "".join(own[len(shared) :]), width)
        for name, own in words.items()
    }


def _joined(shared: Sequence[str], rest: str, width: int) -> str:
    """The shared words get a third of the width, or what the rest leaves."""
    start = ""
    for word in shared:
        if len(start + word) > max(width // 3, width - len(rest) - 1):
            start += "…"
            break
        start += word
    return start + shorten(rest, width - len(start))
