"""What each room is sent through a day and at a moment, beside its design airflow."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from occupancy.bookings.overrides import Override
from occupancy.campus.moments import ONE_DAY, on_the_clock, start_of
from occupancy.campus.rooms import Room
from occupancy.forecast.period import Period
from occupancy.forecast.planner import Planner
from occupancy.forecast.sensor_rules import informal_headcount
from occupancy.forecast.snapshot import Snapshot, overrides_near, period_from
from occupancy.ventilation.needs import open_hours
from occupancy.ventilation.room import (
    LABORATORY,
    Space,
    design_airflow_cfm,
    design_headcount,
    outdoor_air,
)
from service.answers import day_after_a_fault, periods_of
from service.dashboard.words import State, causes_of, state_of


class FullAir(NamedTuple):
    """One cause of full air in one room's day."""

    until: int
    cost_cfm: float
    """Design airflow less what the room's bookings need, as a mean over the open hours."""


class RoomDay(NamedTuple):
    """A room's day as it is planned, before any sensor raises it."""

    room: Room
    space: Space
    design_cfm: float
    mean_cfm: float
    """Over the open hours. An answer that is not valid counts as design airflow."""
    full_air: dict[str, FullAir]
    """By warning code."""
    booked: list[tuple[int, int]]
    """The starts and ends of the bookings that full air hides."""


class RoomNow(NamedTuple):
    period: Period
    state: State
    sent_cfm: float
    is_in_use: bool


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


@lru_cache(maxsize=65_536)
def asked_cfm(upper_headcount: int, space: Space, multiplier: Decimal) -> float:
    return sum(outdoor_air(design_headcount(upper_headcount, multiplier), space, multiplier))


def overrides_on(room: Room, day: dt.date, snapshot: Snapshot) -> list[Override]:
    zone = snapshot.planner.campus.zone
    start, end = start_of(day, zone), start_of(day + ONE_DAY, zone)
    return [o for o in overrides_near(room, start, snapshot) if o.start < end and start < o.end]


def keeps_full_air(room: Room, day: dt.date, planner: Planner) -> bool:
    """Whether it is a laboratory that is never set back. A building's closure spares it."""
    is_laboratory = planner.space_on(room.room_id, day).space_type == LABORATORY
    return is_laboratory and not planner.campus.set_back_labs


def room_days(rooms: Iterable[Room], day: dt.date, snapshot: Snapshot) -> list[RoomDay]:
    """Each room's summary of a day. It is kept until its overrides or the timetable change."""
    planner = snapshot.planner
    kept = _KEPT.setdefault(planner, lru_cache(_DAYS_KEPT)(lambda _: {}))(day)
    planned, midnight = replace(snapshot, counts={}), start_of(day, planner.campus.zone)
    opening = open_hours(day, planner.campus)
    found = []
    for room in rooms:
        known = snapshot.events_known, overrides_near(room, midnight, snapshot)
        if room.room_id not in kept or kept[room.room_id][0] != known:
            kept[room.room_id] = known, _room_day(room, day, opening, planned)
        found.append(kept[room.room_id][1])
    return found


def rooms_now(days: Sequence[RoomDay], now: int, snapshot: Snapshot) -> list[RoomNow]:
    campus = snapshot.planner.campus
    today = on_the_clock(now, campus.zone).date()
    is_closed_day = campus.is_closed(today)
    found = []
    for each in days:
        try:
            period = period_from(each.room, now, snapshot)
        except Exception:
            period = day_after_a_fault(each.room, today, snapshot)
        cfm = asked_cfm(period.forecast.upper, each.space, campus.safety_multiplier)
        state = state_of(period, is_closed_day)
        is_in_use = state in ("class", "booked", "raised") or (
            state == "full" and any(start <= now < end for start, end in each.booked)
        )
        found.append(RoomNow(period, state, cfm, is_in_use))
    return found


def totals(days: Sequence[RoomDay], answers: Sequence[RoomNow]) -> Totals:
    return Totals(
        rooms=len(days),
        in_use=sum(each.is_in_use for each in answers),
        at_full_air=sum(each.state == "full" for each in answers),
        sent_cfm=sum(each.sent_cfm for each in answers),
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
    design = design_airflow_cfm(room, space)
    open_seconds = sum(end - start for start, end in opening)

    def open_share(first: int, last: int) -> float:
        seconds = 0
        for start, end in opening:
            if first < end and start < last and first < last:
                seconds += min(last, end) - max(first, start)
        return seconds / open_seconds

    def spare_cfm(people: int) -> float:
        return max(design - asked_cfm(people, space, multiplier), 0)

    def cost_cfm(period: Period) -> float:
        when_empty = spare_cfm(informal_headcount(room, planner.campus))
        cost = when_empty * open_share(period.start, period.end)
        for booked in planner.bookings(room.room_id, day):
            start, end, forecast, _ = booked.period
            share = open_share(max(start, period.start), min(end, period.end))
            people = 0 if forecast.basis == "fallback" else forecast.upper
            cost -= max(when_empty - spare_cfm(people), 0) * share
        return max(cost, 0)

    mean = 0.0
    full_air: dict[str, FullAir] = defaultdict(lambda: FullAir(0, 0))
    for period in periods_of(room, day, snapshot):
        causes = causes_of(period)
        cfm = design if causes else asked_cfm(period.forecast.upper, space, multiplier)
        mean += cfm * open_share(period.start, period.end)
        for code in causes[:1]:
            cost = 0 if code == "fault" else cost_cfm(period)
            full_air[code] = FullAir(period.end, full_air[code].cost_cfm + cost)
    booked = []
    if full_air and "fault" not in full_air:
        booked = [each.period[:2] for each in planner.bookings(room.room_id, day)]
        booked += [(o.start, o.end) for o in overrides_on(room, day, snapshot) if o.headcount]
    return RoomDay(room, space, design, mean, dict(full_air), booked)
