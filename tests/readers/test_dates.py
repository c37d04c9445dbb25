from datetime import UTC, datetime

import pytest

from rooflinedb.errors import InputError
from rooflinedb.readers.dates import parse_date


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-04",
        "2026/3/4",
        "4.3.2026",
        "4 March 2026",
        "Mar 4, 2026",
        "04-MAR-2026",
        "MAR-04-2026",
        "3 March 2026 7:00PM-0500",
        "2026-03-04T02:00+02:00",
        "2026-03-04 02:00 UTC+2",
        "2026-03-04T05:30GMT+05:30",
        "3 March 2026 7 pm (utc−5)",
        "Wed Mar 04 2026 01:00:00 GMT+0100 (Central European Standard Time)",
    ],
)
def test_typed_dates(text):
    assert parse_date(text) == datetime(2026, 3, 4, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04/2026", "day or the month first"),
        ("260304", "or the year first"),
        ("26-03-04", "or the year first"),
        ("March 2026", "Cannot read"),
        ("2026-03-04 10:00 UTC+5.5", "Cannot read"),
        ("2026-03-04 12:00 MSK+3", "Cannot read"),
        ("4 March 2026 7pm EST-05:00", "Cannot read"),
        ("2026-03-04+02:00", "Cannot read"),
        ("2026-03-04T12-10-00", "Cannot read"),
        ("2026-03-04-12-10", "Cannot read"),
        ("2026-03-04 12.30", "Cannot read"),
        ("yesterday", "Cannot read"),
        ("46085", "count of days"),
    ],
)
def test_no_date_is_guessed(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_date(text)
