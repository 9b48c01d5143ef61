"""What each room is sent through a day and at a moment, beside its design airflow."""

import datetime as dt
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import on_the_clock, start_of
from occupancy.campus.rooms import Room
from occupancy.forecast.period import Period
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import FAULT, Snapshot, overrides_near
from occupancy.meeting import MINUTES_A_DAY
from occupancy.replay.air_handlers import air_handlers
from occupancy.replay.air_use import AirUse, air_use
from occupancy.replay.clocks import TimeClock
from occupancy.replay.stretches import Asked, Stretch, stretches_of
from occupancy.ventilation.room import Space, design_air
from service.answers.rooms import period_at, periods_of
from service.console.words import State, state_of


class FullAir(NamedTuple):
    """The doubts of one warning in one room's day."""

    until: int
    cost_cfm: float
    """What is asked beyond the floor area and the people, as a mean over the fan hours."""
    evidence: tuple[str, ...]


class RoomDay(NamedTuple):
    """A room's day as it is planned, before any sensor raises it."""

    room: Room
    space: Space
    design_cfm: float
    use: AirUse
    full_air: dict[str, FullAir]
    """The day's doubts, by their warning."""


class RoomNow(NamedTuple):
    period: Period
    state: State


class Totals(NamedTuple):
    """Some rooms now, and over today's fan hours."""

    rooms: int
    in_use: int
    at_full_air: int
    sent_cfm: float
    design_cfm: float
    share_today: float
    """The air that is asked for today, as a share of design airflow."""


class _DayCache(NamedTuple):
    """What has been worked out for one day, by room id."""

    clocks: dict[str, TimeClock]
    days: dict[str, tuple[object, RoomDay]]
    """Each with the overrides that it was made under."""

    @classmethod
    def on(cls, timetable: Timetable, day: dt.date) -> "_DayCache":
        handlers = air_handlers(timetable, [day])
        clocks = {room.room_id: each.clock for each in handlers for room in each.rooms}
        for whole, parts in timetable.directory.parts.items():
            clocks.setdefault(whole, next(filter(None, map(clocks.get, parts)), handlers[0].clock))
        return cls(clocks, {})


_CACHES: WeakKeyDictionary[Planner, Callable[[dt.date], _DayCache]] = WeakKeyDictionary()
_DAYS_KEPT = 4


def room_days(rooms: Iterable[Room], day: dt.date, snapshot: Snapshot) -> list[RoomDay]:
    """Each room's summary of a day. It is kept until its overrides or the timetable change."""
    planner = snapshot.planner
    on_a_day = lru_cache(_DAYS_KEPT)(partial(_DayCache.on, planner.timetable))
    clocks, kept = _CACHES.setdefault(planner, on_a_day)(day)
    planned, midnight = replace(snapshot, counts={}), start_of(day, planner.campus.zone)
    found = []
    for room in rooms:
        known = snapshot.faults, overrides_near(room, midnight, snapshot)
        if room.room_id not in kept or kept[room.room_id][0] != known:
            kept[room.room_id] = known, _room_day(room, day, clocks[room.room_id], planned)
        found.append(kept[room.room_id][1])
    return found


def rooms_now(days: Sequence[RoomDay], now: int, snapshot: Snapshot) -> list[RoomNow]:
    campus = snapshot.planner.campus
    is_closed_day = campus.is_closed(on_the_clock(now, campus.zone).date())
    periods = (period_at(each.room, now, snapshot) for each in days)
    return [RoomNow(period, state_of(period, is_closed_day)) for period in periods]


def totals(days: Sequence[RoomDay], answers: Sequence[RoomNow]) -> Totals:
    design = sum(each.use.design for each in days)
    return Totals(
        rooms=len(days),
        in_use=sum(each.period.is_in_use and each.state != "fixed" for each in answers),
        at_full_air=sum(each.state == "full" for each in answers),
        sent_cfm=sum(each.period.air.cfm for each in answers),
        design_cfm=sum(each.design_cfm for each in days),
        share_today=sum(each.use.asked for each in days) / design if design else 1,
    )


def totals_now(rooms: Iterable[Room], now: int, snapshot: Snapshot) -> Totals:
    days = room_days(rooms, on_the_clock(now, snapshot.planner.campus.zone).date(), snapshot)
    return totals(days, rooms_now(days, now, snapshot))


def _room_day(room: Room, day: dt.date, clock: TimeClock, snapshot: Snapshot) -> RoomDay:
    planner, periods = snapshot.planner, periods_of(room, day, snapshot)
    space, has_failed = planner.space_on(room.room_id, day), FAULT in periods[0].doubts
    design = design_air(space).cfm
    all_day = [Stretch(0, 0, MINUTES_A_DAY, Asked(space, design, FAULT.warning))]
    use = air_use(all_day if has_failed else stretches_of(room, day, periods, planner), clock)
    full_air: dict[str, FullAir] = {}
    for period in periods:
        for doubt in (each for each in period.doubts if each.is_a_concern):
            earlier = full_air[doubt.warning].evidence if doubt.warning in full_air else ()
            evidence = tuple(dict.fromkeys([*earlier, doubt.evidence]))
            cost = use.doubted_air.get(doubt.warning, 0) / (use.room_hours or 1)
            full_air[doubt.warning] = FullAir(period.end, cost, evidence)
    return RoomDay(room, space, design, use, full_air)
