"""Cells that hold Python reprs. They are never evaluated, and may be cut anywhere."""

import re

from rooflinedb.readers.tabular.numbers import BLANKS
from rooflinedb.records import CUT_SHORT
from rooflinedb.text import clean

_BRACKETS = str.maketrans("()'", '[]"')
_NUMPY_SCALAR = re.compile(r"np\.\w{1,16}\(([^()]*)\)")
_STRING = r"""'((?:[^'\\]++|\\.)*+)'|"((?:[^"\\]++|\\.)*+)\""""
_LISTED_NAME = re.compile(_STRING)
_DETAILED_NAME = re.compile(rf"""['"]name['"]:\s*(?:{_STRING})""")
_WHOLE_NUMBER = re.compile(r"""['"](\w+)['"]:\s*(?:np\.\w+\()?(\d{1,18})\b""")


def canonical(text: str) -> str | None:
    """Compact JSON, alike for lists and tuples. Kernel ids rest on this spelling."""
    text = _NUMPY_SCALAR.sub(r"\1", text).translate(_BRACKETS)
    text = "".join(clean(text).split()).replace(",]", "]")
    return None if text == "[]" or text.lower() in BLANKS else text


def gpu_kernel_names(text: str) -> tuple[str, ...]:
    """From a list of names or of dicts. A cut cell keeps its whole names."""
    text = text.strip()
    if not text.startswith(("[", "(")):
        return ()
    pattern = _DETAILED_NAME if text[1:].lstrip().startswith("{") else _LISTED_NAME
    names = {clean(single or double) for single, double in pattern.findall(text)}
    whole = text.endswith(("}]", "']", '"]', "',)", "')", "[]", "()"))
    return (*sorted(names - {""}), *(() if whole else (CUT_SHORT,)))


def whole_numbers(text: str) -> dict[str, int]:
    """The whole-number entries of a dict such as perf_params, by lower-case key."""
    return {key.lower(): int(value) for key, value in _WHOLE_NUMBER.findall(text)}
