"""Roomcast's entries in an `Exception_Schedule`, and how they are told from an operator's.

An entry has no name or owner. Roomcast's have a single date, the lowest priority, and a mark that
nobody writes by hand. There are two marks, since controllers tidy entries in different ways.
"""

import datetime as dt
from enum import Enum, auto
from typing import Any

from bacpypes3.basetypes import CalendarEntry, SpecialEvent, SpecialEventPeriod, TimeValue
from bacpypes3.local.schedule import match_date, match_weeknday
from bacpypes3.primitivedata import Date, Null, Time

from occupancy.meeting import MINUTES_A_DAY
from service.publishing.schedules.on_off import States
from service.publishing.schedules.wall_clock import Command, Day, stretches

LOWEST_PRIORITY = 16
MARK_MINUTES = [0, 1]
_LATE_START = (0, 0, 2, 0)
_ANY = 255


class Mark(Enum):
    REPEAT = auto()
    """The value at 00:00 is given again at 00:01. Some controllers merge the two."""
    LATE_START = auto()
    """The first value is at two seconds past midnight. Some controllers drop seconds."""


def new_entry(date: dt.date, day: Day, states: States, mark: Mark = Mark.REPEAT) -> Any:
    """An entry for one whole day. It has no switch at 00:01, where a mark may stand."""
    values = {Command.OFF: states.off, Command.WEEKLY: Null(()), Command.ON: states.on}
    marked = len(MARK_MINUTES)
    first, *later = stretches((max(day[:marked]),) * marked + day[marked:])
    starts = [(0, m, 0, 0) for m in MARK_MINUTES] if mark is Mark.REPEAT else [_LATE_START]
    switches = [(time, first.command) for time in starts]
    switches += [((*divmod(each.start, 60), 0, 0), each.command) for each in later]
    time_values = [TimeValue(time=Time(time), value=values[command]) for time, command in switches]
    return _entry(bacnet_date(date), time_values)


def empty_entry() -> Any:
    """An unused place in an array whose length is fixed."""
    return _entry(Date((_ANY,) * 4), [])


def _entry(date: Any, time_values: list[Any]) -> Any:
    period = SpecialEventPeriod(calendarEntry=CalendarEntry(date=date))
    return SpecialEvent(period=period, listOfTimeValues=time_values, eventPriority=LOWEST_PRIORITY)


def mark_of(entry: Any) -> Mark | None:
    """The mark of one of Roomcast's entries. None for anyone else's."""
    first = list(entry.listOfTimeValues)[:2] if single_date(entry) else []
    if [_minute(each) for each in first] == MARK_MINUTES and first[0].value == first[1].value:
        return Mark.REPEAT
    return Mark.LATE_START if first and tuple(first[0].time) == _LATE_START else None


def date_if_ours(entry: Any) -> dt.date | None:
    return single_date(entry) if mark_of(entry) else None


def single_date(entry: Any) -> dt.date | None:
    """The date of an entry that has just one, and the lowest priority."""
    calendar_entry = entry.period.calendarEntry
    if entry.eventPriority != LOWEST_PRIORITY or not calendar_entry or not calendar_entry.date:
        return None
    year, month, day, _ = calendar_entry.date
    try:
        return None if year == _ANY else dt.date(1900 + year, month, day)
    except ValueError:  # a pattern, such as every month
        return None


def day_of(entry: Any, states: States) -> Day:
    """What an entry commands. Any value but the one for on counts as off."""
    day = [Command.WEEKLY] * MINUTES_A_DAY
    for switch in sorted(entry.listOfTimeValues, key=_minute):
        value, start = switch.value.get_value(), _minute(switch)
        command = Command.ON if value == states.on else Command.OFF
        day[start:] = [Command.WEEKLY if isinstance(value, Null) else command] * len(day[start:])
    return tuple(day)


def includes(calendar_entry: Any, day: dt.date) -> bool:
    """Whether a date, a range of dates or a weekday pattern includes a day."""
    date = bacnet_date(day)
    if calendar_entry.date:
        return bool(match_date(date, calendar_entry.date))
    if calendar_entry.dateRange:
        return is_within(calendar_entry.dateRange, day)
    return bool(match_weeknday(date, calendar_entry.weekNDay))


def is_within(dates: Any, day: dt.date) -> bool:
    """Whether a range includes a day. The library knows no open end, and no range for any year."""
    date = tuple(bacnet_date(day))[:3]
    first, last = (
        tuple(own if part == _ANY else part for part, own in zip(edge, date, strict=False))
        for edge in (dates.startDate, dates.endDate)
    )
    is_over_new_year = last < first and dates.startDate[0] == _ANY == dates.endDate[0]
    return not last < date < first if is_over_new_year else first <= date <= last


def bacnet_date(day: dt.date) -> Any:
    return Date((day.year - 1900, day.month, day.day, day.isoweekday()))


def _minute(time_value: Any) -> int:
    hour, minute, *_ = time_value.time
    return int(60 * hour + minute)
