"""Each room's day as the timetable and the model foresee it."""

import datetime as dt
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from occupancy.bookings.timetable import Timetable
from occupancy.campus.clock import parse_clock
from occupancy.campus.directory import Directory
from occupancy.campus.moments import ONE_DAY, moments_of, on_the_clock, start_of
from occupancy.campus.rooms import Room
from occupancy.forecast.period import Period, joined
from occupancy.forecast.rules import with_classes
from occupancy.meeting import MINUTES_A_DAY, Forecast, Meeting, every_seat
from occupancy.model.fitted import Model
from occupancy.ventilation.room import LABORATORY, describe_space

DAYS_AHEAD = 7
_NOBODY = Forecast(0.0, 0, "vacant")


class DayPlan(NamedTuple):
    periods: list[Period]
    """Consecutive, from midnight to midnight."""
    classes: list[Period]
    """From the day before to a week after, in order of start."""


class Planner:
    """Plans depend on nothing but the timetable and the model, so each is worked out once."""

    def __init__(self, timetable: Timetable, model: Model) -> None:
        self.timetable, self.campus, self.model = timetable, timetable.campus, model
        self.directory = Directory(timetable)
        self.spaces = {
            room_id: describe_space(room, self.campus.rates)
            for room_id, room in timetable.rooms.items()
        }
        self.day = lru_cache(maxsize=3 * len(timetable.rooms) + 500)(self._day)
        self.classes = lru_cache(maxsize=12 * len(timetable.rooms) + 500)(self._classes)

    def _classes(self, room_id: str, day: dt.date) -> list[tuple[Meeting, Period]]:
        """The classes that start on a day. A clock change only ever lengthens one."""
        meetings = self.timetable.classes_on(room_id, day) if self.campus.timezone else []
        meetings.sort(key=lambda meeting: meeting.start_time)
        classes = []
        for meeting, forecast in zip(meetings, self.model.forecast(meetings), strict=True):
            ends = meeting.end_time + MINUTES_A_DAY * (meeting.end_time <= meeting.start_time)
            start = min(moments_of(day, self.campus.zone, meeting.start_time))
            end = max(moments_of(day, self.campus.zone, ends))
            if not _is_described(meeting):
                forecast = every_seat(meeting.room_capacity, "class_size_unknown").at_least(
                    forecast
                )
            classes.append((meeting, Period(start, end, forecast)))
        return classes

    def _day(self, room_id: str, day: dt.date) -> DayPlan:
        room = self.timetable.rooms[room_id]
        days = (day + offset * ONE_DAY for offset in range(-1, DAYS_AHEAD + 1))
        by_day = [[period for _, period in self.classes(room_id, each)] for each in days]
        idle = joined(self._idle(room, day))
        lead = self.campus.lead_minutes * 60
        first, last = idle[0].start - lead, idle[-1].end + lead
        near = [c for classes in by_day[:3] for c in classes if c.end > first and c.start < last]
        periods = with_classes(idle, near, lead)
        if reason := self._why_never_set_back(room):
            full = every_seat(room.room_capacity, reason)
            periods = joined(Period(*each[:2], full.at_least(each.forecast)) for each in periods)
        return DayPlan(periods, [period for classes in by_day for period in classes])

    def _why_never_set_back(self, room: Room) -> str | None:
        if not self.campus.timezone:
            return "timezone_not_set"
        if self.spaces[room.room_id].space_type == LABORATORY and not self.campus.set_back_labs:
            return "laboratory"
        return None

    def _idle(self, room: Room, day: dt.date) -> Iterator[Period]:
        """The day as it would be with no class."""
        zone = self.campus.zone
        whole_day = start_of(day, zone), start_of(day + ONE_DAY, zone)
        if self.campus.is_closed(day):
            yield Period(*whole_day, _NOBODY, occupied=False)
        elif reason := self.timetable.why_not_vacant(room, day):
            yield Period(*whole_day, every_seat(room.room_capacity, reason))
        else:
            hours = range(0, MINUTES_A_DAY, 60) if self.model.informal else ()
            minutes = (*hours, *map(parse_clock, self.campus.open_hours))
            edges = {*whole_day, *(start_of(day, zone, minute) for minute in minutes)}
            for start, end in pairwise(sorted(edges)):
                use = self._informal_use(room, on_the_clock(start, zone))
                yield Period(start, end, use, occupied=False)

    def _informal_use(self, room: Room, clock: dt.datetime) -> Forecast:
        informal = self.model.informal
        if informal and (learned := informal.forecast(room.room_id, clock.date(), clock.hour)):
            return learned
        if not self.campus.is_open_at(clock.hour * 60 + clock.minute):
            return _NOBODY
        people = self.campus.vacant_share * room.room_capacity
        return Forecast(float(people), ceil(people), "vacant")


def _is_described(meeting: Meeting) -> bool:
    """Whether anything but the room is known of who will come."""
    if meeting.enrollment and meeting.settled:
        return True
    return any((meeting.subject, meeting.course_number, meeting.acad_group, meeting.enrollment_cap))
