"""When one room needs its air handler. Moments are seconds since 1970."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

from occupancy.campus.clock import minute_ranges
from occupancy.campus.moments import ONE_DAY, on_the_clock, span_of, start_of
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.forecast.period import Period
from occupancy.forecast.planner import Planner
from occupancy.forecast.sensor_rules import with_sensors
from occupancy.forecast.snapshot import Snapshot, day_schedule, overrides_near
from occupancy.meeting import Forecast
from occupancy.ventilation.spans import Span, joined_spans, parts_within

_NOBODY = Forecast(0.0, 0, "vacant")
_DAYS_REMEMBERED = 24


class Needs(NamedTuple):
    always: list[Span]
    """Its bookings, and the open hours in which it is in use or in doubt."""
    while_open: list[Span]
    """The open hours in which it is vacant. `stop_when_vacant` leaves these out."""


def room_needs(
    periods: Iterable[Period], booked: Sequence[Span], day: dt.date, campus: CampusSettings
) -> Needs:
    """A room's needs on a day, from its answers and its `booked_spans`.

    The spans are needed because a doubtful room's answers are the same with or without bookings.
    """
    opening = open_hours(day, campus)
    is_closed_day = campus.is_closed(day)
    always: list[Span] = []
    while_open: list[Span] = []
    for start, end, forecast, occupied in periods:
        span = Span(start, end)
        if forecast.basis == "fallback":
            always += parts_within([*opening, *booked], span)
        elif occupied:
            always.append(span)
        elif not is_closed_day and forecast.basis != "override":
            while_open += parts_within(opening, span)
    return Needs(joined_spans(always), joined_spans(while_open))


def open_hours(day: dt.date, campus: CampusSettings) -> list[Span]:
    """A day's open hours. Past midnight they are two spans; a clock change only lengthens them."""
    midnight, minute = dt.datetime.combine(day, dt.time()), dt.timedelta(minutes=1)
    return [
        Span(*span_of(midnight + each.start * minute, midnight + each.stop * minute, campus.zone))
        for each in minute_ranges(campus.open_hours)
    ]


def booked_spans(room: Room, day: dt.date, snapshot: Snapshot) -> list[Span]:
    """What is booked near a day, with its lead and linger. A broken row with times counts too."""
    planner = snapshot.planner
    lead, linger = 60 * planner.campus.lead_minutes, 60 * planner.campus.linger_minutes
    room_ids = planner.directory.booked_as(room.room_id)
    doubted_ids = [each for each in room_ids if each in planner.timetable.rooms]
    periods = []
    for near in (day - ONE_DAY, day, day + ONE_DAY):
        periods += [each.period for each in planner.bookings(room.room_id, near)]
        for room_id in doubted_ids:
            doubts = planner.doubts(room_id, near)
            periods += [each.period for each in doubts if each.doubt.end_time >= 0]
    overrides = overrides_near(room, start_of(day, planner.campus.zone), snapshot)
    return [
        *(Span(each.start - lead, each.end + linger) for each in periods),
        *(Span(each.start - lead, each.end) for each in overrides if each.headcount),
    ]


def sensed_spans(room: Room, window: Span, snapshot: Snapshot) -> list[Span]:
    """When the sensors would call the room occupied, were nobody expected in it."""
    readings = snapshot.counts.get(room.room_id)
    spans, at = [], window.start
    while readings and at < window.end:
        campus = snapshot.planner.campus
        space = snapshot.planner.space_on(room.room_id, on_the_clock(at, campus.zone).date())
        nobody = Period(at, window.end, _NOBODY, occupied=False)
        period = with_sensors(nobody, readings, at, room, space, campus)
        if period.occupied:
            spans.append(Span(at, period.end))
        at = period.end
    return spans


def planned_needs(
    rooms: Sequence[Room], days: Sequence[dt.date], snapshot: Snapshot
) -> list[Needs]:
    """Each room's needs on each day, sensors aside.

    They are remembered, since most new snapshots differ from the last only by a reading.
    """
    known = _remembered(snapshot)
    found, unsensed = [], None
    for room in rooms:
        for day in days:
            if (needs := known.get((room.room_id, day))) is None:
                unsensed = unsensed or replace(snapshot, counts={})
                periods = day_schedule(room, day, unsensed)
                booked = booked_spans(room, day, snapshot)
                needs = room_needs(periods, booked, day, snapshot.planner.campus)
                known[room.room_id, day] = needs
            found.append(needs)
    return found


class _Memory(NamedTuple):
    overrides: object
    events_known: bool
    needs: dict[tuple[str, dt.date], Needs]


_MEMORIES: WeakKeyDictionary[Planner, _Memory] = WeakKeyDictionary()


def _remembered(snapshot: Snapshot) -> dict[tuple[str, dt.date], Needs]:
    memory = _MEMORIES.get(snapshot.planner)
    if (
        memory is None
        or memory.overrides is not snapshot.overrides
        or memory.events_known != snapshot.events_known
        or len(memory.needs) > _DAYS_REMEMBERED * len(snapshot.planner.timetable.rooms)
    ):
        memory = _Memory(snapshot.overrides, snapshot.events_known, {})
        _MEMORIES[snapshot.planner] = memory
    return memory.needs
