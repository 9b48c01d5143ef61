"""Times of day and durations, as registrars and spreadsheets write them."""

import re

from occupancy.campus.clock import parse_clock
from occupancy.meeting import MINUTES_A_DAY, NO_TIME

_MARK = r" ?[ap]\.?m?\b\.?"
_TIME = rf"(?:\d{{1,2}}(?:[:.h]?\d\d){{0,2}}(?:{_MARK}|h\b)?|noon|midnight|cont\b)"
_THROUGH = r" ?(?:[-\u2013\u2014~]+|to|bis|[aà]s? |(?<=:\d\d)/(?=\d\d:)) ?"
TIME_RANGE = re.compile(rf"(?<![\d:])({_TIME}){_THROUGH}({_TIME})(?!\d)", re.IGNORECASE)
CLOCK = re.compile(
    rf"(?<![\d:])\d\d?(?:(?:[:h]\d\d){{1,2}}(?:{_MARK})?|(?:\.?\d\d)? ?[ap]\.?m\b\.?)",
    re.IGNORECASE,
)
"""A time that cannot be taken for a number."""
UNSCHEDULED = re.compile(
    r"tb[acd]\b.*|arr(anged?)?\.?|by (arr|app).*|(.* )?to be .*|does not meet|no (meet|sched).*|na|"
    r"online|web|async.*|unscheduled|n",
    re.IGNORECASE,
)
HALF_DAY = re.compile(r"[ap]\.?m?\.?$|noon", re.IGNORECASE)
DURATION = re.compile(
    r"(?:(\d+(?:[.,]\d+)?) ?(?:h|hrs?|hours?|horas?|heures?|std|stunden?)\.?)? ?"
    r"(?:(\d+) ?(?:m|mins?|minut[a-z]+)\.?)?",
    re.IGNORECASE,
)
_CONTINUED = "cont"  # 25Live, for a booking that began the day before, or ends the day after
_NAMED_TIMES = {"noon": "12:00", "midnight": "0:00", _CONTINUED: "0:00"}
_NOON = 12 * 60
_MAX_NIGHT_MINUTES = 10 * 60


def read_time(text: str) -> int:
    if not text or UNSCHEDULED.fullmatch(text):
        return NO_TIME
    if re.fullmatch(r"0?[.,]\d+", text):  # a spreadsheet's fraction of a day
        return round(float(text.replace(",", ".")) * MINUTES_A_DAY)
    plain = re.sub(r"(:\d\d:\d\d)\.\d+", r"\1", text.lower())
    plain = re.sub(r" ?(h|hs|hrs|uhr)$", "", plain).rstrip(".")
    plain = re.sub(r"^((?:1[3-9]|2[0-3]):[\d:]+) ?p\.?m?$", r"\1", plain)
    plain = _NAMED_TIMES.get(plain.removeprefix("12 ").removeprefix("12:00 "), plain)
    return parse_clock(re.sub(r"^\d\d?$", r"\g<0>:00", plain.replace("h", ":")))


def read_span(start_text: str, end_text: str) -> tuple[int, int]:
    """A start and an end. In `1145-0110PM` and `9-10:15am`, one AM or PM serves both."""
    start, end = read_time(start_text), read_time(end_text)
    if NO_TIME in (start, end):
        return start % MINUTES_A_DAY if start > 0 else start, NO_TIME
    if end_text.lower().rstrip(".") == _CONTINUED:
        return start, MINUTES_A_DAY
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


def has_clock_range(text: str) -> bool:
    return bool(CLOCK.search(text) and TIME_RANGE.search(text))


def find_time_ranges(text: str) -> list[re.Match[str]]:
    """The ranges of times in a text. Beside some that plainly are, `101-102` is not one."""
    found = list(TIME_RANGE.finditer(text))
    return [each for each in found if CLOCK.search(each[0])] or found[:1]


def read_duration(text: str, unit_minutes: int) -> int:
    """Minutes of `1:30`, `1h30`, `2 Hours` or `90 min`. A bare number is in `unit_minutes`."""
    if not text or UNSCHEDULED.fullmatch(text):
        return 0
    if re.fullmatch(r"\d*[.,]?\d+", text):
        minutes = float(text.replace(",", ".")) * unit_minutes
    elif found := re.fullmatch(r"(\d\d?)[:h]([0-5]\d)(:00)?", text) or DURATION.fullmatch(text):
        minutes = float((found[1] or "0").replace(",", ".")) * 60 + int(found[2] or 0)
    else:
        raise ValueError("it is not a duration, such as 1:30 or 90 min")
    if minutes >= MINUTES_A_DAY:
        raise ValueError("it is a day or longer")
    return round(minutes)
