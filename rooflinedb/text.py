"""Users' text made harmless, and numbers as people read them."""

import hashlib
import math
import re
import unicodedata
from collections.abc import Hashable, Iterable
from functools import lru_cache
from string import digits

UNKNOWN = "–"

_SPACING = re.compile(r"[\t-\r\x85\xa0\u2028\u2029]+")
_COLOUR_CODE = r"\x1b\[[0-9;]*m"
# These steer terminals, reverse the text around them, or are illegal in XML or SQL.
_CONTROL = r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]"
_SIGNATURE = re.compile(r"void ([^(]+)\(.*\)")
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
    return re.sub(r"[\W_]+", "-", clean(text).casefold()).strip("-")


@lru_cache(maxsize=65536)
def known_digest(*parts: Hashable) -> str:
    """`digest`, remembered: every run asks again for the same kernels."""
    return digest(*parts)


def digest(*parts: object, length: int = 16) -> str:
    """A short name for some values. Kernel ids rest on it, so it never changes."""
    joined = "\x1f".join("" if part is None else str(part) for part in parts)
    return hashlib.sha256(joined.encode()).hexdigest()[:length]


def shorten(text: str, width: int) -> str:
    """Cuts the middle out, since generated names tend to differ at their end."""
    if len(text) > width and (signature := _SIGNATURE.fullmatch(text)):
        text = signature[1]  # C++ kernels differ in their template arguments
    if len(text) <= width:
        return text
    end, start = width - width // 4 - 1, len(text) - width // 4
    # A part of a number would read as another number.
    head = text[:end].rstrip(digits) if text[end] in digits else text[:end]
    tail = text[start:].lstrip(digits) if text[start - 1] in digits else text[start:]
    return f"{head or text[:end]}…{tail}"


def listing(items: Iterable[str], most: int = 8) -> str:
    names = list(items)
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float | None, precision: int = 3) -> str:
    """At least `precision` significant digits, without an exponent where it can."""
    if value is None:
        return UNKNOWN
    if value == 0 or not 1e-4 <= abs(value) < 1e9:
        return f"{value + 0.0:.{precision}g}"
    decimals = max(precision - 1 - math.floor(math.log10(abs(value))), 0)
    return f"{value:,.{decimals}f}"


def duration(us: float | None, signed: bool = False) -> str:
    if us is None:
        return UNKNOWN
    us = round(us, 4)  # differences of equal sums leave dust
    size = abs(us)
    scale, unit = (
        (1e6, "s") if size >= 1e6 else (1e3, "ms") if size >= 1e3 else (1, "µs")
    )
    return f"{'+' if signed and us > 0 else ''}{number(us / scale)} {unit}"


def percent(value: float | None, signed: bool = False) -> str:
    if value is None:
        return UNKNOWN
    if abs(value) < 0.05:
        return "<0.1%" if value > 0 and not signed else "0.0%"
    return f"{value:{'+' if signed else ''},.1f}%"


def factor(value: float | None) -> str:
    return UNKNOWN if value is None else f"{number(value)}×"
