"""Checks a repeating event's rule before it is expanded.

A rule is walked from its first day, one step at a time, so a careless one can take hours.
"""

import calendar
import datetime as dt
from contextlib import suppress
from math import prod

from dateutil.rrule import rrulestr
from icalendar import vRecur

from occupancy.campus.moments import SECONDS_A_DAY

MAX_OCCURRENCES_A_DAY = 48
MAX_OCCURRENCES = 100_000
"""Counted from a rule's first day to the last that is read."""

_SECONDS = {"SECONDLY": 1, "MINUTELY": 60, "HOURLY": 3600}
_FINER_PARTS = {"SECONDLY": (), "MINUTELY": ("BYSECOND",), "HOURLY": ("BYMINUTE", "BYSECOND")}
_TIME_PARTS = ("BYHOUR", "BYMINUTE", "BYSECOND")
_LATE_YEARS = range(9970, 9930, -1)


def is_too_dense(rule: vRecur, start: dt.datetime, last: dt.datetime) -> bool:
    """Whether a rule may pass a limit between two times. It errs towards yes."""
    frequency = str(rule["FREQ"][0]).upper()
    interval = int(rule.get("INTERVAL", [1])[0])
    if interval < 1 or (frequency in _SECONDS and "BYSETPOS" in rule):
        return True  # it may go round without ever giving a date
    steps_a_day = SECONDS_A_DAY / _SECONDS[frequency] / interval if frequency in _SECONDS else 1
    parts = _FINER_PARTS.get(frequency, _TIME_PARTS)
    a_day = steps_a_day * prod(len(rule.get(part, [0])) for part in parts)
    total = a_day * max((last - start) / dt.timedelta(days=1), 0)
    if 0 < (count := int(rule.get("COUNT", [0])[0])) < total:
        total = count
    return total > MAX_OCCURRENCES or min(a_day, total) > MAX_OCCURRENCES_A_DAY


def never_occurs(rule: vRecur, start: dt.datetime) -> bool:
    """Whether a rule names no date at all, like every 30th of February.

    The search for its next date would run to the year 9999. So it is tried on the same
    calendar a few decades before that.
    """
    is_plain_weekly = rule["FREQ"] == ["WEEKLY"] and _filters(rule) <= {"BYDAY"}
    if is_plain_weekly or not _filters(rule):
        return False
    year = next(year for year in _LATE_YEARS if _calendar_of(year) == _calendar_of(start.year))
    parts = (part for part in rule if part not in ("COUNT", "UNTIL"))
    endless = ";".join(f"{part}={','.join(map(str, rule[part]))}" for part in parts)
    dates = rrulestr(endless, dtstart=start.replace(year=year))
    with suppress(OverflowError):
        return next(iter(dates), None) is None
    return True


def with_local_end(rule: vRecur, start: dt.date) -> vRecur:
    """A rule whose UNTIL is in the form that its start needs, and never earlier than was meant.

    Calendars often give a date alone, or a local time, and both would lose the last occurrence.
    """
    if "UNTIL" not in rule or not isinstance(start, dt.datetime):
        return rule
    until = rule["UNTIL"][0]
    if not isinstance(until, dt.datetime):
        until = dt.datetime.combine(until, dt.time(23, 59, 59))
    if start.tzinfo and not until.tzinfo and until.year < dt.MAXYEAR:
        as_local = until.replace(tzinfo=start.tzinfo).astimezone(dt.UTC)
        until = max(as_local, until.replace(tzinfo=dt.UTC))
    return vRecur({**rule, "UNTIL": [until]})


def _filters(rule: vRecur) -> set[str]:
    return {part for part in rule if part.startswith("BY")}


def _calendar_of(year: int) -> tuple[bool, int]:
    return calendar.isleap(year), dt.date(year, 1, 1).weekday()
