"""Each room's day as the timetable and the model foresee it."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from math import ceil

from occupancy.bookings.coverage import Coverage
from occupancy.bookings.doubtful_row import DoubtfulRow
from occupancy.bookings.laboratories import Laboratories
from occupancy.bookings.timetable import Timetable
from occupancy.caching import cache_of
from occupancy.campus.moments import ONE_DAY, days_from, on_the_clock, start_of
from occupancy.campus.rooms import Room
from occupancy.campus.settings.policy import Policy
from occupancy.forecast.booked import Booked, booked_classes, booked_event
from occupancy.forecast.checks import Checks
from occupancy.forecast.day_plan import DayPlan
from occupancy.forecast.doubt import Doubt
from occupancy.forecast.needs import Kind, Need, needs_of_bookings
from occupancy.meeting import MINUTES_A_DAY, Forecast, exactly
from occupancy.model.fitted import TEACHERS, Model
from occupancy.ventilation.room import Space, describe_space

DAYS_AHEAD = 7
_NOBODY = Forecast(0.0, 0, "vacant")


class Planner:
    """Plans depend on nothing but the timetable and the model, so each is worked out once."""

    def __init__(self, timetable: Timetable, model: Model, rooms_at_once: int = 0) -> None:
        """`rooms_at_once` is how many rooms' plans to keep, if not all."""
        timetable = timetable.in_service()
        self.timetable, self.campus, self.model = timetable, timetable.campus, model
        self.directory, self.coverage = timetable.directory, Coverage(timetable)
        self.policies = timetable.policies
        self.spaces = {room_id: self.space_of(room) for room_id, room in timetable.rooms.items()}
        """As in each room's latest term. `space_on` gives it for any date."""
        self._laboratories = Laboratories(timetable)
        self._checks = Checks(timetable, self.coverage)
        rooms = rooms_at_once or len(timetable.rooms)
        self._days = cache_of(self._day, 3 * rooms + 500)
        self._booked = cache_of(self._bookings, 12 * rooms + 500)
        self._earlier: dict[str, Planner] = {}

    def day(self, room_id: str, day: dt.date) -> DayPlan:
        return self._days(room_id, day)

    def bookings(self, room_id: str, day: dt.date) -> list[Booked]:
        """The classes and bookings that start in a room on a date, in order of start."""
        return self._booked(room_id, day)

    def as_if_complete(self) -> "Planner":
        """A planner for which every building is declared complete."""
        campus = self.campus.model_copy(update={"timetable_complete": True})
        complete = Planner(replace(self.timetable, campus=campus), self.model)
        complete._booked = self.bookings  # they are the same, and the costly part of a plan
        return complete

    @contextmanager
    def following(self, earlier: "Planner") -> Iterator[None]:
        """Within this, take over an earlier planner's work for the rooms that are booked the same.

        Doubts are never taken over, since a change anywhere may cast one.
        """
        if self.model is earlier.model and self.campus == earlier.campus:
            kept = self.timetable.rooms.keys() & earlier.timetable.rooms.keys()
            self._earlier = {i: earlier for i in kept if self._facts(i) == earlier._facts(i)}
        try:
            yield
        finally:
            self._earlier = {}

    def _facts(self, room_id: str) -> object:
        """All that a room's needs rest on, besides the model and the settings."""
        room, all_in = self.timetable.rooms[room_id], self.timetable.calendar.all_in
        return room, self.policies.own(room), [*map(all_in, self.directory.booked_as(room_id))]

    def space_on(self, room_id: str, day: dt.date) -> Space:
        """A room's rates and area. One without a type may be a laboratory in some terms only."""
        room = self.timetable.rooms[room_id]
        if room.space_type or self._laboratories.hosts_labs(room, day) == room.hosts_labs:
            return self.spaces[room_id]
        return self.space_of(replace(room, hosts_labs=not room.hosts_labs))

    def space_of(self, room: Room) -> Space:
        return describe_space(room, self.campus.rates, self.policies.of(room).area_multiplier)

    def doubts(self, room_id: str, day: dt.date) -> list[Doubt]:
        """A room's doubts on a day. It is quicker than the day's plan, and is not remembered."""
        room, booked = self.timetable.rooms[room_id], self._booked_near(room_id, day)
        return self._checks.doubts(room, day, self.space_on(room_id, day), booked)

    def _bookings(self, room_id: str, day: dt.date) -> list[Booked]:
        if not self.campus.timezone:
            return []
        if earlier := self._earlier.get(room_id):
            return earlier.bookings(room_id, day)
        room, zone = self.timetable.rooms[room_id], self.campus.zone
        calendar, room_ids = self.timetable.calendar, self.directory.booked_as(room_id)
        meetings = [each for one in room_ids for each in calendar.classes_on(one, day)]
        classes = list(booked_classes(room, meetings, self.model, zone))
        events = [
            booked_event(room, each, classes, zone)
            for one in room_ids
            for each in calendar.bookings_on(one, day)
        ]
        return sorted(classes + events, key=lambda each: each.need[:2])

    def week_ahead(self, room_id: str, day: dt.date) -> Iterator[Booked]:
        """The classes and bookings from the day before to a week after, in order of start."""
        for each in _week_around(day):
            yield from self.bookings(room_id, each)

    def _day(self, room_id: str, day: dt.date) -> DayPlan:
        room, space = self.timetable.rooms[room_id], self.space_on(room_id, day)
        booked = self._booked_near(room_id, day)
        doubts = self._checks.doubts(room, day, space, booked)
        if earlier := self._earlier.get(room_id):
            plan = earlier.day(room_id, day)
            if (plan.doubts, plan.space) == (doubts, space):
                return plan
        idle, policy = list(self._idle(room, day)), self.policies.of(room)
        needs = [*idle, *_needs_of(booked, policy), *_over_the_seats(doubts, room)]
        midnights = idle[0].start, idle[-1].end
        return DayPlan(midnights, needs, doubts, space, policy.safety_multiplier)

    def _booked_near(self, room_id: str, day: dt.date) -> list[Booked]:
        """All that is or may be booked so near a day that it bears on its answers."""
        campus, days = self.campus, (day - ONE_DAY, day, day + ONE_DAY)
        booked = [each for date in days for each in self.bookings(room_id, date)]
        if campus.timezone and self.timetable.calendar.has_undated_classes():
            booked += (each for date in days for each in self._undated_classes(room_id, date))
        policy = self.policies.of(self.timetable.rooms[room_id])
        first = start_of(day, campus.zone) - 60 * max(policy.lead_minutes, policy.linger_minutes)
        last = start_of(day + ONE_DAY, campus.zone) + 60 * policy.lead_minutes
        return [each for each in booked if first < each.need.end and each.need.start < last]

    def _undated_classes(self, room_id: str, day: dt.date) -> list[Booked]:
        on_the_day, room = self.timetable.calendar.undated_classes_on, self.timetable.rooms[room_id]
        classes = [c for each in self.directory.booked_as(room_id) for c in on_the_day(each, day)]
        booked = booked_classes(room, classes, self.model, self.campus.zone)
        return [each._replace(warning="outside_term") for each in booked]

    def _idle(self, room: Room, day: dt.date) -> Iterator[Need]:
        """What the room needs from midnight to midnight with nothing booked."""
        zone, fixed = self.campus.zone, room.fixed_headcount
        whole_day = start_of(day, zone), start_of(day + ONE_DAY, zone)
        if self.campus.is_closed(day):
            yield Need(*whole_day, _NOBODY if fixed is None else exactly(fixed, "fixed"), "idle")
            return
        hours = range(0, MINUTES_A_DAY, 60) if self.model.informal else ()
        opening = self.policies.open_minutes(room, day)
        minutes = (*hours, *(edge for each in opening for edge in (each.start, each.stop)))
        edges = {*whole_day, *(start_of(day, zone, minute) for minute in minutes)}
        for start, end in pairwise(sorted(edges)):
            clock = on_the_clock(start, zone)
            is_open = any(clock.hour * 60 + clock.minute in each for each in opening)
            if fixed is None:
                yield Need(start, end, self._informal_use(room, clock, is_open), "idle")
            else:
                kind: Kind = "fixed" if is_open and fixed else "idle"
                yield Need(start, end, exactly(fixed, "fixed"), kind)

    def _informal_use(self, room: Room, clock: dt.datetime, is_open: bool) -> Forecast:
        people = self.policies.of(room).vacant_share * room.room_capacity if is_open else 0
        allowed, informal = Forecast(float(people), ceil(people), "vacant"), self.model.informal
        return informal.forecast(room.room_id, clock, allowed) if informal else allowed


@lru_cache(maxsize=1024)
def _week_around(day: dt.date) -> list[dt.date]:
    return list(days_from(day - ONE_DAY, day + DAYS_AHEAD * ONE_DAY))


def _needs_of(booked: Iterable[Booked], policy: Policy) -> list[Need]:
    """What one source lists at one time is summed. Across sources, the larger holds."""
    by_source = defaultdict(list)
    for each in booked:
        by_source[each.source.name, each.is_superseded].append(each.need)
    lead, linger = 60 * policy.lead_minutes, 60 * policy.linger_minutes
    return needs_of_bookings(by_source.values(), lead, linger)


def _over_the_seats(doubts: Iterable[Doubt], room: Room) -> Iterator[Need]:
    """The people of each doubtful row for whom design airflow would be too little."""
    for doubt in doubts:
        for row in doubt.listed:
            if isinstance(row, DoubtfulRow) and room.room_capacity < row.people <= room.max_people:
                people = exactly(row.people + TEACHERS, "booking")
                yield Need(doubt.start, doubt.end, people, "idle", doubt.listed)
