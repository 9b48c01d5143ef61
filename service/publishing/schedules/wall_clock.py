"""A day of a schedule on the wall clock, which is all that a controller knows."""

import datetime as dt
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Ints
from occupancy.campus.clock import format_clock
from occupancy.campus.moments import ONE_DAY
from occupancy.meeting import MINUTES_A_DAY
from occupancy.ventilation.spans import Span, joined_spans


class Command(IntEnum):
    """What a schedule tells its fan. A higher command is surer to run it."""

    OFF = 0
    WEEKLY = 1
    """Written as NULL, which leaves the weekly schedule in charge."""
    ON = 2


Day = tuple[Command, ...]
"""A command for each minute."""
WEEKLY_DAY: Day = (Command.WEEKLY,) * MINUTES_A_DAY
_MINUTE = dt.timedelta(minutes=1)


class CommandSpan(NamedTuple):
    """Minutes of a day with one command."""

    start: int
    end: int
    command: Command


def minutes_within(spans: Sequence[Span], day: dt.date, zone: dt.tzinfo, min_gap: int) -> set[int]:
    """The minutes on a day's clock that lie in some spans, or in a gap of under `min_gap` minutes.

    A minute counts if any moment that the clock shows as it does. So a span in the hour that a
    clock change repeats is held in both. The hour that is skipped has no switch in it, since a
    controller might never act on one.
    """
    moments = _moments_by_minute(day, zone)
    is_within = np.zeros(MINUTES_A_DAY, bool)
    for start, end in spans:
        is_within |= ((start < moments + 60) & (moments < end)).any(axis=1)
    edges = np.flatnonzero(np.diff(is_within, prepend=False, append=False)).reshape(-1, 2)
    runs = joined_spans(map(Span._make, edges.tolist()), min_gap)
    return {minute for run in runs for minute in range(*run)}


@lru_cache(maxsize=8)
def _moments_by_minute(day: dt.date, zone: dt.tzinfo) -> Ints:
    """For each minute, the first and the second moment at which the clock shows it.

    A minute that is skipped has those of the last before it.
    """
    moments: list[tuple[float, float]] = []
    for minute in range(MINUTES_A_DAY):
        clock = dt.datetime.combine(day, dt.time(*divmod(minute, 60)), zone)
        first, second = clock.timestamp(), clock.replace(fold=1).timestamp()
        moments.append(moments[-1] if second < first and moments else (first, second))
    return np.array(moments, np.int64)


def stretches(day: Day) -> Iterator[CommandSpan]:
    start = 0
    for command, minutes in groupby(day):
        end = start + len(list(minutes))
        yield CommandSpan(start, end, command)
        start = end


def with_fewer_switches(day: Day, max_switches: int) -> Day:
    """Raise the shortest stretches to a neighbour's command, until few enough switches are left."""
    while len(parts := list(stretches(day))) > max_switches + 1:
        raised = []
        for at, part in enumerate(parts):
            near = (each.command for each in parts[max(at - 1, 0) : at + 2])
            if higher := [command for command in near if command > part.command]:
                raised.append(part._replace(command=min(higher)))
        start, end, command = min(raised, key=lambda part: part.end - part.start)
        day = (*day[:start], *[command] * (end - start), *day[end:])
    return day


def for_a_wrong_clock(days: dict[dt.date, Day], ahead: dt.timedelta) -> dict[dt.date, Day]:
    """Days that are never off, and are on both by the campus's clock and by one that is `ahead`."""
    found = {date: list(WEEKLY_DAY) for date in days}
    for shift in {0, ahead // _MINUTE if abs(ahead) < ONE_DAY else 0}:
        for date, day in days.items():
            for minute in (minute for minute, each in enumerate(day) if each == Command.ON):
                later, own = divmod(minute + shift, MINUTES_A_DAY)
                found.setdefault(date + later * ONE_DAY, list(WEEKLY_DAY))[own] = Command.ON
    return {date: tuple(day) for date, day in sorted(found.items())}


def without_null(day: Day) -> Day:
    """A day for a controller that refuses NULL: on wherever its weekly schedule would rule."""
    return tuple(Command.ON if command else Command.OFF for command in day)


def described(day: Day) -> str:
    """A day in words: when it is on, and when its weekly schedule rules."""

    def times(command: Command) -> str:
        own = (each for each in stretches(day) if each.command == command)
        return ", ".join(f"{format_clock(start)}-{format_clock(end)}" for start, end, _ in own)

    if day == WEEKLY_DAY:
        return "its weekly schedule"
    weekly = times(Command.WEEKLY)
    parts = times(Command.ON), weekly and f"its weekly schedule {weekly}"
    return "; ".join(filter(None, parts)) or "off"
