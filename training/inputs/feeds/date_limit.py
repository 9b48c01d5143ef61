"""How far a calendar is published, where its description says so, as TimeEdit's does."""

import datetime as dt
import re

from dateutil import parser

from training.inputs.events import Window

_DATE = rb"(\d{1,4}[-./]\d\d?[-./]\d{1,4})"
_LIMIT = re.compile(rb"\nX-WR-CALDESC[;:][^\d\n]{0,40}%s +- +%s *\r?\n" % (_DATE, _DATE))


def last_published_day(body: bytes, window: Window) -> dt.date:
    """The last day of a window that a calendar vouches for; its first, yesterday, for none.

    A date that can be read in two ways is read in the one that vouches for less.
    """
    yesterday, last_day = window.days
    for first, last in _LIMIT.findall(body):
        if any((day - yesterday).days > 1 for day in _readings(first)):
            return yesterday
        last_day = min(last_day, *_readings(last) or [yesterday])
    return max(last_day, yesterday)


def _readings(date: bytes) -> list[dt.date]:
    """A date with points has its day first, and one that begins with its year has it last."""
    orders = [False] if date[:4].isdigit() else [True] if b"." in date else [True, False]
    try:
        return [parser.parse(date, dayfirst=order).date() for order in orders]
    except ValueError:
        return []
