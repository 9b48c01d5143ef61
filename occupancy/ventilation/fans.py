"""When one room needs its air handler. Moments are seconds since 1970."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

from occupancy.campus.clock import minute_ranges
from occupancy.campus.moments import on_the_clock, span_on
from occupancy.campus.rooms import Room
from occupancy.forecast.period import Period
from occupancy.forecast.planner import Planner
from occupancy.forecast.rules import RULES
from occupancy.forecast.snapshot import Snapshot, day_schedule, sensed_at
from occupancy.ventilation.spans import Span, joined_spans, parts_within

_DAYS_CACHED = 24


class FanHours(NamedTuple):
    """When a room needs its fans."""

    always: list[Span]
    """While it is in use, in the hours of its doubts, and in open hours if it has a minimum."""
    while_open: list[Span]
    """The open hours in which it is vacant. `stop_when_vacant` leaves these out."""


def with_unzoned(rooms: Sequence[Room], planner: Planner) -> list[tuple[Room, bool]]:
    """A zone's rooms and the others that it may serve, each with whether it is its own."""
    unzoned = planner.directory.may_also_serve(rooms)
    return [*((room, True) for room in rooms), *((room, False) for room in unzoned)]


def fan_hours(
    room: Room, is_own: bool, day: dt.date, periods: Iterable[Period], planner: Planner
) -> FanHours:
    """When a room needs a zone's fans on a day, from its answers.

    One that is not the zone's own needs them only while it is in use. An own room in doubt is not
    known to be locked, so it adds the open hours of an ordinary weekday.
    """
    if not is_own:
        return FanHours([Span(each.start, each.end) for each in periods if each.is_in_use], [])
    campus, usual = planner.campus, planner.policies.of(room).open_hours
    opening = spans_on(day, planner.policies.open_minutes(room, day), campus.zone)
    is_closed_day = campus.is_closed(day)
    always: list[Span] = []
    while_open: list[Span] = []
    for period in periods:
        span = Span(period.start, period.end)
        rules = {RULES[each.cause].fan_hours for each in period.doubts}
        if period.is_in_use or "all" in rules:
            always.append(span)
        elif rules == {"own"}:
            if not is_closed_day:
                always += parts_within(opening, span)
        elif period.doubts:  # without a time zone, any hour may be an open one
            ever_open = opening + spans_on(day, minute_ranges(usual, usual), campus.zone)
            always += parts_within(ever_open, span) if campus.timezone else [span]
        elif not is_closed_day and period.forecast.basis != "override":
            hours = always if room.minimum_outdoor_air_cfm else while_open
            hours += parts_within(opening, span)
    return FanHours(joined_spans(always), joined_spans(while_open))


def spans_on(day: dt.date, minutes: Iterable[range], zone: dt.tzinfo) -> list[Span]:
    """Some minutes of a day as moments. A clock change only lengthens them."""
    return [Span(*span_on(day, each.start, each.stop, zone)) for each in minutes]


def sensed_spans(room: Room, window: Span, snapshot: Snapshot) -> list[Span]:
    """When the sensors find people in a room."""
    planner, spans, at = snapshot.planner, [], window.start
    while room.room_id in snapshot.counts and at < window.end:
        plan = planner.day(room.room_id, on_the_clock(at, planner.campus.zone).date())
        needs, _, until = sensed_at(room, at, snapshot, plan)
        if any(need.kind == "sensor" for need in needs):
            spans.append(Span(at, min(until, window.end)))
        at = until
    return spans


def planned_fan_hours(
    rooms: Sequence[Room], days: Sequence[dt.date], snapshot: Snapshot
) -> list[FanHours]:
    """The fan hours on each day of each room that a zone may serve, sensors aside.

    They are cached, since most new snapshots differ from the last only by a reading.
    """
    known = _cached_hours(snapshot)
    found, unsensed = [], None
    for room, is_own in with_unzoned(rooms, snapshot.planner):
        for day in days:
            if (hours := known.get(key := (room.room_id, is_own, day))) is None:
                unsensed = unsensed or replace(snapshot, counts={})
                periods = day_schedule(room, day, unsensed)
                hours = known[key] = fan_hours(room, is_own, day, periods, snapshot.planner)
            found.append(hours)
    return found


class _FanHoursCache(NamedTuple):
    """A planner's fan hours by room and day, good while the overrides and faults stay the same."""

    overrides: object
    faults: object
    hours: dict[tuple[str, bool, dt.date], FanHours]


_CACHES: WeakKeyDictionary[Planner, _FanHoursCache] = WeakKeyDictionary()


def _cached_hours(snapshot: Snapshot) -> dict[tuple[str, bool, dt.date], FanHours]:
    cache = _CACHES.get(snapshot.planner)
    if (
        cache is None
        or cache.overrides is not snapshot.overrides
        or cache.faults != snapshot.faults
        or len(cache.hours) > _DAYS_CACHED * len(snapshot.planner.timetable.rooms)
    ):
        cache = _FanHoursCache(snapshot.overrides, snapshot.faults, {})
        _CACHES[snapshot.planner] = cache
    return cache.hours
