"""What each room is sent through a day and at a moment, beside its design airflow."""

import datetime as dt
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from occupancy.bookings.overrides import Override
from occupancy.campus.moments import ONE_DAY, on_the_clock, start_of
from occupancy.campus.rooms import Room
from occupancy.forecast.period import Period
from occupancy.forecast.planner import Planner
from occupancy.forecast.sensed import informal_headcount
from occupancy.forecast.snapshot import FAULT, Snapshot, overrides_near
from occupancy.ventilation.fans import open_hours
from occupancy.ventilation.room import (
    Space,
    air_for,
    design_air,
)
from service.answers import period_at, periods_of
from service.dashboard.words import State, state_of


class FullAir(NamedTuple):
    """The doubts of one warning in one room's day."""

    until: int
    cost_cfm: float
    """Design airflow less what the room's bookings need, as a mean over the open hours."""
    evidence: tuple[str, ...]


class RoomDay(NamedTuple):
    """A room's day as it is planned, before any sensor raises it."""

    room: Room
    space: Space
    design_cfm: float
    mean_cfm: float
    """Over the open hours."""
    full_air: dict[str, FullAir]
    """By warning code."""


class RoomNow(NamedTuple):
    period: Period
    state: State


class Totals(NamedTuple):
    """Some rooms now, and over today's open hours."""

    rooms: int
    in_use: int
    at_full_air: int
    sent_cfm: float
    design_cfm: float
    mean_cfm: float


_RoomDays = dict[str, tuple[object, RoomDay]]
"""By room id, each with the overrides that it was made under."""
_KEPT: WeakKeyDictionary[Planner, Callable[[dt.date], _RoomDays]] = WeakKeyDictionary()
_DAYS_KEPT = 4


def overrides_on(room: Room, day: dt.date, snapshot: Snapshot) -> list[Override]:
    zone = snapshot.planner.campus.zone
    start, end = start_of(day, zone), start_of(day + ONE_DAY, zone)
    return [o for o in overrides_near(room, start, snapshot) if o.start < end and start < o.end]


def room_days(rooms: Iterable[Room], day: dt.date, snapshot: Snapshot) -> list[RoomDay]:
    """Each room's summary of a day. It is kept until its overrides or the timetable change."""
    planner = snapshot.planner
    kept = _KEPT.setdefault(planner, lru_cache(_DAYS_KEPT)(lambda _: {}))(day)
    planned, midnight = replace(snapshot, counts={}), start_of(day, planner.campus.zone)
    opening = open_hours(day, planner.campus)
    found = []
    for room in rooms:
        known = snapshot.faults, overrides_near(room, midnight, snapshot)
        if room.room_id not in kept or kept[room.room_id][0] != known:
            kept[room.room_id] = known, _room_day(room, day, opening, planned)
        found.append(kept[room.room_id][1])
    return found


def rooms_now(days: Sequence[RoomDay], now: int, snapshot: Snapshot) -> list[RoomNow]:
    campus = snapshot.planner.campus
    is_closed_day = campus.is_closed(on_the_clock(now, campus.zone).date())
    periods = (period_at(each.room, now, snapshot) for each in days)
    return [RoomNow(period, state_of(period, is_closed_day)) for period in periods]


def totals(days: Sequence[RoomDay], answers: Sequence[RoomNow]) -> Totals:
    return Totals(
        rooms=len(days),
        in_use=sum(each.period.is_in_use and each.state != "fixed" for each in answers),
        at_full_air=sum(each.state == "full" for each in answers),
        sent_cfm=sum(each.period.air.cfm for each in answers),
        design_cfm=sum(each.design_cfm for each in days),
        mean_cfm=sum(each.mean_cfm for each in days),
    )


def totals_now(rooms: Iterable[Room], now: int, snapshot: Snapshot) -> Totals:
    days = room_days(rooms, on_the_clock(now, snapshot.planner.campus.zone).date(), snapshot)
    return totals(days, rooms_now(days, now, snapshot))


def _room_day(
    room: Room, day: dt.date, opening: Sequence[tuple[int, int]], snapshot: Snapshot
) -> RoomDay:
    planner, multiplier = snapshot.planner, snapshot.planner.campus.safety_multiplier
    space = planner.space_on(room.room_id, day)
    design = design_air(space).cfm
    open_seconds = sum(end - start for start, end in opening)

    def open_share(first: int, last: int) -> float:
        seconds = 0
        for start, end in opening:
            if first < end and start < last and first < last:
                seconds += min(last, end) - max(first, start)
        return seconds / open_seconds

    def spare_cfm(people: int) -> float:
        return max(design - air_for(people, space, multiplier).cfm, 0)

    def cost_cfm(period: Period) -> float:
        when_empty = spare_cfm(informal_headcount(room, planner.campus))
        cost = when_empty * open_share(period.start, period.end)
        for booked in planner.bookings(room.room_id, day):
            start, end, forecast = booked.need[:3]
            share = open_share(max(start, period.start), min(end, period.end))
            cost -= max(when_empty - spare_cfm(0 if booked.warning else forecast.upper), 0) * share
        return max(cost, 0)

    mean = 0.0
    full_air: dict[str, FullAir] = {}
    for period in periods_of(room, day, snapshot):
        mean += period.air.cfm * open_share(period.start, period.end)
        cost = cost_cfm(period) if period.doubts and FAULT not in period.doubts else 0
        for doubt in period.doubts:
            _, so_far, evidence = full_air.get(doubt.warning, (0, 0, ()))
            evidence = tuple(dict.fromkeys([*evidence, doubt.evidence]))
            full_air[doubt.warning] = FullAir(period.end, so_far + cost, evidence)
            cost = 0  # it is counted once, under the weightiest
    return RoomDay(room, space, design, mean, full_air)
