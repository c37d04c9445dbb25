"""Dates as people type them. One without a time zone is in UTC."""

import re
import unicodedata
import warnings
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone

from rooflinedb.errors import InputError
from rooflinedb.text import clean

# People mean two hours ahead by UTC+2. dateutil follows POSIX, and reads two behind.
_OFFSET = re.compile(
    r"\(?(?<![a-z])(?:UTC|GMT) ?(?P<sign>[-+−–]) ?"
    r"(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?"
    r"(?![\d.,:])\)?(?: \([^()]*\))?",
    re.IGNORECASE,
)
# One that is written otherwise is refused: UTC+5.5, CET+1, or one without a time. So
# are the times 12-10 and 12.10, whose minutes would pass for an offset or a fraction.
_OTHER_OFFSET = re.compile(
    r"(?i:(?<![a-z])(UTC|GMT|Z) ?[-+])"
    r"|(?<![A-Z-])(?![AP]M)[A-Z]{1,5}[-+]\d\d?(:?\d\d)?(?![-\d])"
    r"|^[\d-]{8,10}(\+|[T _-]\d\d[-.]\d\d(?![\d:]))"
)
# What may come first in a date, by how its text starts.
_ORDERS = (
    (r"\d\d[-/]\d\d[-/]\d\d(?!\d)|\d{6}(?!\d)", ("day", "month", "year")),
    (r"\d{4}", ("year",)),
    (r"\d\d?\.\d\d?\.", ("day",)),
    ("", ("day", "month")),
)


def parse_date(value: str | date) -> datetime:
    """The moment in UTC. A date that could be read in two ways is refused."""
    text = unicodedata.normalize("NFKC", clean(str(value)))
    local = _OFFSET.sub(" ", text).strip()
    if _OTHER_OFFSET.search(local):
        raise _unreadable(text)
    try:
        moment = datetime.fromisoformat(local)
    except ValueError:
        moment = _typed_date(local)
    if offset := _OFFSET.search(text):
        ahead = timedelta(
            hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0)
        )
        moment = moment.replace(
            tzinfo=timezone(ahead if offset["sign"] == "+" else -ahead)
        )
    with suppress(OverflowError):
        if moment.year >= 1970:
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    raise InputError(f"The date '{text}' is out of range. Write it as YYYY-MM-DD.")


def _typed_date(text: str) -> datetime:
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        raise InputError(
            f"The date '{text}' is a spreadsheet's count of days. Format its column "
            "as dates."
        )
    from dateutil import parser  # ISO dates are the rule, and need no such import

    def read(first: str, default: datetime) -> datetime:
        order = parser.parserinfo(dayfirst=first == "day", yearfirst=first == "year")
        with warnings.catch_warnings(action="error"):  # an unknown zone only warns
            return parser.parse(text, order, default=default)

    orders = next(orders for start, orders in _ORDERS if re.match(start, text))
    # What the text leaves out comes from the default, so two defaults expose it.
    defaults = datetime(2000, 1, 1), datetime(2004, 3, 3)
    try:
        readings = [{read(order, default) for default in defaults} for order in orders]
    except (ValueError, OverflowError, Warning):
        readings = []
    if not readings or len(readings[0]) > 1:
        raise _unreadable(text)
    if any(reading != readings[0] for reading in readings):
        raise InputError(
            f"The date '{text}' may have the {' or the '.join(orders)} first. Write "
            "it as YYYY-MM-DD."
        )
    return readings[0].pop()


def _unreadable(text: str) -> InputError:
    return InputError(
        f"Cannot read the date '{text}'. Write it as YYYY-MM-DD or "
        "YYYY-MM-DDThh:mm+hh:mm."
    )
