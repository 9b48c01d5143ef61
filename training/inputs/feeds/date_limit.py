"""The days for which a calendar is published, where its description says, as TimeEdit's does."""

import datetime as dt
import re
from contextlib import suppress

from dateutil import parser

from training.inputs.feeds.calendar_text import unfolded

_DESCRIPTION = re.compile(rb"\nX-WR-CALDESC[;:](.*)", re.IGNORECASE)
_DATE = r"(?<!\d)(\d{1,4}[-./]\d\d?[-./]\d{1,4})(?!\d)"
_RANGE = re.compile(rf"{_DATE}\D{{1,10}}{_DATE}")


def published_days(body: bytes) -> tuple[dt.date, dt.date]:
    """The first and last day that a calendar vouches for. A range that cannot be read has none.

    One that can be read in two ways has only the days that are in both.
    """
    first, last = dt.date.min, dt.date.max
    text = b"\n".join(_DESCRIPTION.findall(unfolded(body))).decode(errors="replace")
    for dates in _RANGE.findall(text):
        for start, end in _readings(*dates) or [(dt.date.max, dt.date.min)]:
            first, last = max(first, start), min(last, end)
    return first, last


def _readings(first: str, last: str) -> list[tuple[dt.date, dt.date]]:
    """Each range that two dates may mean. With points the day is first; after a year it is last."""
    orders = [False] if first[:4].isdigit() else [True] if "." in first else [True, False]
    found = []
    for order in orders:
        with suppress(ValueError):
            start, end = (parser.parse(each, dayfirst=order).date() for each in (first, last))
            found += [(start, end)] * (start <= end)
    return found
