"""Times of day as registrars and spreadsheets write them."""

import re

from occupancy.campus.clock import parse_clock
from occupancy.meeting import MINUTES_A_DAY, NO_TIME

_TIME = r"(?:\d{1,2}(?:[:.h]?\d\d){0,2}(?: ?[ap]\.?m?\b\.?)?|noon)"
TIME_RANGE = re.compile(rf"({_TIME}) ?(?:[-\u2013\u2014]|to) ?({_TIME})", re.IGNORECASE)
UNSCHEDULED = re.compile(
    r"tb[ad]\b.*|arr(anged?)?\.?|by (arr|app).*|to be .*|does not meet|no (meet|sched).*|na|"
    r"online|web|async.*|unscheduled|n",
    re.IGNORECASE,
)
HALF_DAY = re.compile(r"[ap]\.?m?\.?$|noon", re.IGNORECASE)
_NOON = 12 * 60
_MAX_NIGHT_MINUTES = 10 * 60


def read_time(text: str) -> int:
    if not text or UNSCHEDULED.fullmatch(text):
        return NO_TIME
    if re.fullmatch(r"0?[.,]\d+", text):  # a spreadsheet's fraction of a day
        return round(float(text.replace(",", ".")) * MINUTES_A_DAY)
    plain = re.sub(r"(:\d\d:\d\d)\.\d+", r"\1", text.lower()).replace("h", ":")
    plain = re.sub(r"^\d\d?$", r"\g<0>:00", plain)
    return parse_clock({"noon": "12:00", "midnight": "0:00"}.get(plain, plain))


def read_span(start_text: str, end_text: str) -> tuple[int, int]:
    """A start and an end. In `1145-0110PM` and `9-10:15am`, one AM or PM serves both."""
    start, end = read_time(start_text), read_time(end_text)
    if NO_TIME in (start, end):
        return start % MINUTES_A_DAY if start > 0 else start, NO_TIME
    start_marked, end_marked = HALF_DAY.search(start_text), HALF_DAY.search(end_text)
    if end_marked and not start_marked and start + _NOON < end:
        start += _NOON
    if start_marked and not end_marked and end < start < end + _NOON:
        end += _NOON
    if start == end:
        return NO_TIME, NO_TIME
    if end < start and end + MINUTES_A_DAY - start > _MAX_NIGHT_MINUTES:
        raise ValueError("it ends before it starts")
    return start % MINUTES_A_DAY, end
