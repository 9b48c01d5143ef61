"""Roomcast's entries in an `Exception_Schedule`, and how they are told from an operator's.

An entry has no name or owner. Roomcast's have a single date, the lowest priority, and a mark that
nobody writes by hand: the value at 00:00 is given again at 00:01.
"""

import datetime as dt
from typing import Any

from bacpypes3.basetypes import CalendarEntry, SpecialEvent, SpecialEventPeriod, TimeValue
from bacpypes3.local.schedule import match_date, match_weeknday
from bacpypes3.primitivedata import Date, Time

from occupancy.meeting import MINUTES_A_DAY
from occupancy.ventilation.spans import Span, joined_spans
from service.publishing.schedules.on_off import States
from service.publishing.schedules.wall_clock import Hours

LOWEST_PRIORITY = 16
MARK_MINUTES = [0, 1]
_ANY = 255


def new_entry(day: dt.date, hours: Hours, states: States) -> Any:
    """An entry for one day. It covers the whole day without NULL, which old controllers lack."""
    hours = _clear_of_the_mark(hours)
    starts_on = bool(hours) and hours[0].start == 0
    switches = dict.fromkeys(MARK_MINUTES, states.on if starts_on else states.off)
    for start, end in hours:
        switches |= {start: states.on, end: states.off}
    switches.pop(MINUTES_A_DAY, None)
    return SpecialEvent(
        period=SpecialEventPeriod(calendarEntry=CalendarEntry(date=bacnet_date(day))),
        listOfTimeValues=[
            TimeValue(time=Time((*divmod(minute, 60), 0, 0)), value=value)
            for minute, value in switches.items()
        ],
        eventPriority=LOWEST_PRIORITY,
    )


def date_if_ours(entry: Any) -> dt.date | None:
    """The date of one of Roomcast's entries. None for anyone else's."""
    calendar_entry, mark = entry.period.calendarEntry, list(entry.listOfTimeValues)[:2]
    if entry.eventPriority != LOWEST_PRIORITY or not calendar_entry or not calendar_entry.date:
        return None
    if [_minute(each) for each in mark] != MARK_MINUTES or mark[0].value != mark[1].value:
        return None
    year, month, day, _ = calendar_entry.date
    try:
        return None if year == _ANY else dt.date(1900 + year, month, day)
    except ValueError:  # a pattern, such as every month
        return None


def hours_of(entry: Any, states: States) -> Hours:
    """When one of Roomcast's entries is on."""
    switches = list(entry.listOfTimeValues)
    ends = [*map(_minute, switches[1:]), MINUTES_A_DAY]
    return joined_spans(
        Span(_minute(switch), end)
        for switch, end in zip(switches, ends, strict=True)
        if switch.value.get_value() == states.on
    )


def includes(calendar_entry: Any, day: dt.date) -> bool:
    """Whether a date, a range of dates or a weekday pattern includes a day."""
    date = bacnet_date(day)
    if calendar_entry.date:
        return bool(match_date(date, calendar_entry.date))
    if dates := calendar_entry.dateRange:  # the library knows no open start
        has_begun = _ANY in dates.startDate[:3] or dates.startDate[:3] <= date[:3]
        return bool(has_begun and date[:3] <= dates.endDate[:3])
    return bool(match_weeknday(date, calendar_entry.weekNDay))


def bacnet_date(day: dt.date) -> Any:
    return Date((day.year - 1900, day.month, day.day, day.isoweekday()))


def _clear_of_the_mark(hours: Hours) -> Hours:
    """A run that would start or stop at 00:01 is made a minute longer."""
    mark = MARK_MINUTES[-1]
    return joined_spans(Span(start - (start == mark), end + (end == mark)) for start, end in hours)


def _minute(time_value: Any) -> int:
    hour, minute, *_ = time_value.time
    return int(60 * hour + minute)
