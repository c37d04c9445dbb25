"""Users' text made harmless, short enough, and fit for a sentence."""

import re
import unicodedata
from collections.abc import Iterable
from string import digits

from rooflinedb.symbols import shorter_spellings

_SPACING = re.compile(r"[\t-\r\x85\xa0\u2028\u2029]+")
_COLOUR_CODE = r"\x1b\[[0-9;]*m"
# These steer terminals, reverse the text around them, or are illegal in XML or SQL.
_CONTROL = r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]"
_INVISIBLE = re.compile(f"{_COLOUR_CODE}|{_CONTROL}")


def clean(text: str) -> str:
    """One line of plain text, in one Unicode form."""
    if not (text.isascii() and text.isprintable()):
        # File names and arguments carry undecoded bytes as lone surrogates.
        text = re.sub(r"[\ud800-\udc7f\udd00-\udfff]", "\ufffd", text)
        text = text.encode(errors="surrogateescape").decode(errors="replace")
        text = _INVISIBLE.sub("", _SPACING.sub(" ", text))
        text = unicodedata.normalize("NFC", text)
    return text.strip()


def slug(text: str) -> str:
    """Lower-case letters and digits, with a hyphen for everything else."""
    return re.sub(r"[\W_]+", "-", clean(text).casefold()).strip("-")


def shorten(text: str, width: int) -> str:
    """Cuts the middle out, since generated names tend to differ at their end."""
    if len(text) <= width:
        return text
    for spelling in shorter_spellings(text):
        if len(spelling) <= width:
            return spelling
        text = spelling
    end, start = width - width // 4 - 1, len(text) - width // 4
    # A part of a number would read as another number.
    head = text[:end].rstrip(digits) if text[end] in digits else text[:end]
    tail = text[start:].lstrip(digits) if text[start - 1] in digits else text[start:]
    return f"{head or text[:end]}…{tail}"


def listing(items: Iterable[str], most: int = 8) -> str:
    """The first few with commas between them, and how many more there are."""
    names = list(items)
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def counted(count: int, noun: str) -> str:
    """A number and its noun: `1 run`, `1,200 runs`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
