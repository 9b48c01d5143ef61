"""Each room's day as the timetable and the model foresee it."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from occupancy.bookings.coverage import Coverage
from occupancy.bookings.doubt import Doubt
from occupancy.bookings.laboratories import Laboratories
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.clock import parse_clock
from occupancy.campus.moments import ONE_DAY, days_from, on_the_clock, start_of
from occupancy.campus.rooms import Room
from occupancy.forecast.booked import Booked, booked_classes, booked_event
from occupancy.forecast.period import Period, joined
from occupancy.forecast.rules import Enough, with_bookings, with_doubts
from occupancy.meeting import MINUTES_A_DAY, Forecast, every_seat, exactly, minutes_between
from occupancy.model.fitted import TEACHERS, Model
from occupancy.ventilation.room import LABORATORY, Space, describe_space, reaches_design_airflow

DAYS_AHEAD = 7
_NOBODY = Forecast(0.0, 0, "vacant")


class DayPlan(NamedTuple):
    periods: list[Period]
    """Consecutive, from midnight to midnight."""
    space: Space


class Doubted(NamedTuple):
    """A doubt on one date, without its lead time."""

    source: Source
    doubt: Doubt
    period: Period


class Planner:
    """Plans depend on nothing but the timetable and the model, so each is worked out once."""

    def __init__(self, timetable: Timetable, model: Model) -> None:
        self.timetable, self.campus, self.model = timetable, timetable.campus, model
        self.directory, self.coverage = timetable.directory, Coverage(timetable)
        self.spaces = {
            room_id: describe_space(room, self.campus.rates)
            for room_id, room in timetable.rooms.items()
        }
        """As in each room's latest term. `space_on` gives it for any date."""
        self._laboratories = Laboratories(timetable)
        rooms = len(timetable.rooms)
        self.day = lru_cache(maxsize=3 * rooms + 500)(self._day)
        self.week_ahead = lru_cache(maxsize=3 * rooms + 500)(self._week_ahead)
        self.bookings = lru_cache(maxsize=12 * rooms + 500)(self._bookings)

    def space_on(self, room_id: str, day: dt.date) -> Space:
        """A room's rates and area. One without a type may be a laboratory in some terms only."""
        room = self.timetable.rooms[room_id]
        if room.space_type or self._laboratories.hosts_labs(room, day) == room.hosts_labs:
            return self.spaces[room_id]
        return describe_space(replace(room, hosts_labs=not room.hosts_labs), self.campus.rates)

    def enough(self, room: Room, space: Space) -> Enough:
        multiplier = self.campus.safety_multiplier
        return lambda upper: reaches_design_airflow(upper, room, space, multiplier)

    def doubts(self, room_id: str, day: dt.date) -> list[Doubted]:
        """The doubts that start in a room on a date."""
        seats, zone = self.timetable.rooms[room_id].room_capacity, self.campus.zone
        found = []
        for source, doubt, _ in self.timetable.calendar.doubts_on(room_id, day):
            minutes = minutes_between(doubt.start_time, doubt.end_time)
            first = doubt.start_time if minutes else 0
            start, end = (start_of(day, zone, first + m) for m in (0, minutes or MINUTES_A_DAY))
            full = every_seat(max(seats, doubt.people + TEACHERS), doubt.warning)
            found.append(Doubted(source, doubt, Period(start, end, full)))
        return found

    def _bookings(self, room_id: str, day: dt.date) -> list[Booked]:
        """The classes and bookings that start in a room on a date, in order of start."""
        if not self.campus.timezone:
            return []
        room, zone = self.timetable.rooms[room_id], self.campus.zone
        calendar, room_ids = self.timetable.calendar, self.directory.booked_as(room_id)
        meetings = [each for one in room_ids for each in calendar.classes_on(one, day)]
        classes = list(booked_classes(room, meetings, self.model, zone)) if meetings else []
        events = [
            booked_event(room, each, classes, zone)
            for one in room_ids
            for each in calendar.bookings_on(one, day)
        ]
        return sorted(classes + events, key=lambda each: each.period[:2])

    def _week_ahead(self, room_id: str, day: dt.date) -> list[Period]:
        """The classes and bookings from the day before to a week after, in order of start."""
        days = days_from(day - ONE_DAY, day + DAYS_AHEAD * ONE_DAY)
        return [booked.period for each in days for booked in self.bookings(room_id, each)]

    def _day(self, room_id: str, day: dt.date) -> DayPlan:
        room, space = self.timetable.rooms[room_id], self.space_on(room_id, day)
        lead, linger = self.campus.lead_minutes * 60, self.campus.linger_minutes * 60
        idle = joined(self._idle(room, day))
        first, last = idle[0].start - max(lead, linger), idle[-1].end + lead
        near = [
            booked
            for each in (day - ONE_DAY, day, day + ONE_DAY)
            for booked in self.bookings(room_id, each)
            if booked.period.end > first and booked.period.start < last
        ]
        doubts = [*self._stale_periods(room, day, near), *self._doubtful_periods(room, day)]
        periods = with_doubts(
            with_bookings(idle, near, lead, linger, self.enough(room, space)), doubts
        )
        if reason := self._why_never_set_back(space):
            full = every_seat(room.room_capacity, reason)
            periods = joined(Period(*each[:2], full.at_least(each.forecast)) for each in periods)
        return DayPlan(periods, space)

    def _why_never_set_back(self, space: Space) -> str | None:
        if not self.campus.timezone:
            return "timezone_not_set"
        if space.space_type == LABORATORY and not self.campus.set_back_labs:
            return "laboratory"
        return None

    def _stale_periods(self, room: Room, day: dt.date, near: list[Booked]) -> Iterator[Period]:
        """When a source that covers the room is stale, or one that books it."""
        full, stale_from = (
            every_seat(room.room_capacity, "timetable_stale"),
            self.coverage.stale_from,
        )
        midnight = start_of(day + ONE_DAY, self.campus.zone)
        for source in self.coverage.covering(room, day) if room.fixed_headcount is None else ():
            if stale_from(source) < midnight:
                yield Period(stale_from(source), midnight, full)
        for booked in near:
            start, end = self._with_margins(booked.period)[:2]
            if stale_from(booked.source) < end:
                yield Period(max(start, stale_from(booked.source)), end, full)

    def _doubtful_periods(self, room: Room, day: dt.date) -> Iterator[Period]:
        if room.room_id in self.timetable.likely_renames:
            midnight = start_of(day + ONE_DAY, self.campus.zone)
            yield Period(0, midnight, every_seat(room.room_capacity, "room_renamed"))
        for room_id in self.directory.booked_as(room.room_id):
            if room_id in self.timetable.rooms and self.timetable.calendar.doubts(room_id):
                for each in (day - ONE_DAY, day, day + ONE_DAY):
                    for _, doubt, period in self.doubts(room_id, each):
                        full = period.forecast.at_least(every_seat(room.room_capacity, ""))
                        period = period._replace(forecast=full)
                        yield self._with_margins(period) if doubt.end_time >= 0 else period

    def _with_margins(self, period: Period) -> Period:
        start = period.start - 60 * self.campus.lead_minutes
        return period._replace(start=start, end=period.end + 60 * self.campus.linger_minutes)

    def _idle(self, room: Room, day: dt.date) -> Iterator[Period]:
        """The day as it would be with nothing booked."""
        zone, fixed = self.campus.zone, room.fixed_headcount
        whole_day = start_of(day, zone), start_of(day + ONE_DAY, zone)
        if fixed is None and (reason := self.coverage.why_not_vacant(room, day)):
            yield Period(*whole_day, every_seat(room.room_capacity, reason))
        elif self.campus.is_closed(day):
            yield Period(*whole_day, _NOBODY if fixed is None else exactly(fixed, "fixed"), False)
        else:
            hours = range(0, MINUTES_A_DAY, 60) if self.model.informal else ()
            minutes = (*hours, *map(parse_clock, self.campus.open_hours))
            edges = {*whole_day, *(start_of(day, zone, minute) for minute in minutes)}
            for start, end in pairwise(sorted(edges)):
                clock = on_the_clock(start, zone)
                is_open = self.campus.is_open_at(clock.hour * 60 + clock.minute)
                if fixed is None:
                    yield Period(start, end, self._informal_use(room, clock, is_open), False)
                else:
                    yield Period(start, end, exactly(fixed, "fixed"), is_open and fixed > 0)

    def _informal_use(self, room: Room, clock: dt.datetime, is_open: bool) -> Forecast:
        informal = self.model.informal
        if informal and (learned := informal.forecast(room.room_id, clock.date(), clock.hour)):
            return learned
        if not is_open:
            return _NOBODY
        people = self.campus.vacant_share * room.room_capacity
        return Forecast(float(people), ceil(people), "vacant")
