"""Cells that hold Python reprs. They are never evaluated, and may be cut anywhere."""

import re
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate
from typing import Any

from msgspec import DecodeError, json

from rooflinedb.decimals import BLANKS
from rooflinedb.readers.limits import MAX_NESTING
from rooflinedb.records import CUT_SHORT
from rooflinedb.records.arguments import serialise
from rooflinedb.text import clean

_BRACKETS = str.maketrans("()'", '[]"')
_NUMPY_SCALAR = re.compile(r"np\.\w{1,16}\(([^()]*)\)")
_STRING = r"""'((?:[^'\\]++|\\.)*+)'|"((?:[^"\\]++|\\.)*+)\""""
_LISTED_NAME = re.compile(_STRING)
_DETAILED_NAME = re.compile(rf"""['"]name['"]:\s*(?:{_STRING})""")
_WHOLE_NUMBER = re.compile(r"""['"](\w+)['"]:\s*(?:np\.\w+\()?(\d{1,18})\b""")
_clean_name = lru_cache(maxsize=4096)(clean)  # names are long, and many ops share one


@lru_cache(maxsize=1024)  # types and scalars repeat from row to row
def canonical(text: str) -> str | None:
    """A cell in the spelling that kernel ids rest on; None for a blank."""
    text = _NUMPY_SCALAR.sub(r"\1", text).translate(_BRACKETS)
    text = "".join(clean(text).split()).replace(",]", "]")
    if text == "[]" or text.lower() in BLANKS:
        return None
    if _too_deep(text):
        raise ValueError(f"brackets are nested past the limit of {MAX_NESTING}")
    return text


def literal(text: str) -> Any:
    """The value in a cell, with tuples as lists; None for a blank.

    A cell that `serialise` would spell another way, such as a cut one, stays text,
    because kernel ids rest on every character of it.
    """
    spelt = canonical(text)
    with suppress(DecodeError):
        if spelt and serialise(value := json.decode(spelt)) == spelt:
            return value
    return spelt


def _too_deep(text: str) -> bool:
    if text.count("[") <= MAX_NESTING:
        return False
    steps = (1 if mark == "[" else -1 for mark in re.findall(r"[\[\]]", text))
    return max(accumulate(steps)) > MAX_NESTING


def gpu_kernel_names(text: str) -> tuple[str, ...]:
    """From a list of names or of dicts. A cut cell keeps its whole names."""
    text = text.strip()
    if not text.startswith(("[", "(")):
        return ()
    pattern = _DETAILED_NAME if text[1:].lstrip().startswith("{") else _LISTED_NAME
    names = {_clean_name(single or double) for single, double in pattern.findall(text)}
    whole = text.endswith(("}]", "']", '"]', "',)", "')", "[]", "()"))
    return (*sorted(names - {""}), *(() if whole else (CUT_SHORT,)))


def whole_numbers(text: str) -> dict[str, int]:
    """The whole-number entries of a dict such as perf_params, by lower-case key."""
    return {key.lower(): int(value) for key, value in _WHOLE_NUMBER.findall(text)}
