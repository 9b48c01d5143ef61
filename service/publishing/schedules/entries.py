"""Roomcast's entries in an `Exception_Schedule`, and how they are told from an operator's.

An entry has no name or owner. Roomcast's have a single date, the lowest priority, and a mark that
nobody writes by hand: the value at 00:00 is given again at 00:01.
"""

import datetime as dt
from typing import Any

from bacpypes3.basetypes import CalendarEntry, SpecialEvent, SpecialEventPeriod, TimeValue
from bacpypes3.local.schedule import match_date, match_weeknday
from bacpypes3.primitivedata import Date, Null, Time

from occupancy.meeting import MINUTES_A_DAY
from service.publishing.schedules.on_off import States
from service.publishing.schedules.wall_clock import Command, Day, stretches

LOWEST_PRIORITY = 16
MARK_MINUTES = [0, 1]
_ANY = 255


def new_entry(date: dt.date, day: Day, states: States) -> Any:
    """An entry for one whole day. The mark leaves no room for a switch at 00:01."""
    values = {Command.OFF: states.off, Command.WEEKLY: Null(()), Command.ON: states.on}
    marked = len(MARK_MINUTES)
    first = max(day[:marked])
    switches = dict.fromkeys(MARK_MINUTES, first)
    switches |= {each.start: each.command for each in stretches((first,) * marked + day[marked:])}
    return SpecialEvent(
        period=SpecialEventPeriod(calendarEntry=CalendarEntry(date=bacnet_date(date))),
        listOfTimeValues=[
            TimeValue(time=Time((*divmod(minute, 60), 0, 0)), value=values[command])
            for minute, command in switches.items()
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


def day_of(entry: Any, states: States) -> Day:
    """What one of Roomcast's entries commands."""
    day = [Command.OFF] * MINUTES_A_DAY
    for switch in entry.listOfTimeValues:
        value, start = switch.value.get_value(), _minute(switch)
        is_on = Command.ON if value == states.on else Command.OFF
        day[start:] = [Command.WEEKLY if isinstance(value, Null) else is_on] * len(day[start:])
    return tuple(day)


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


def _minute(time_value: Any) -> int:
    hour, minute, *_ = time_value.time
    return int(60 * hour + minute)
