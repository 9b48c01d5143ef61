"""What a closure would take away, for the page that asks before it is made."""

import datetime as dt
from collections.abc import Sequence
from typing import NamedTuple

from occupancy.bookings.overrides import Override
from occupancy.campus.moments import days_from, on_the_clock
from occupancy.campus.rooms import Room
from occupancy.forecast.planner import Planner
from occupancy.forecast.rules import binding_closures
from occupancy.forecast.snapshot import Snapshot, sensed_at
from occupancy.ventilation.room import LABORATORY
from service.answers.agenda import Item, agenda
from service.console.days import room_days
from service.console.formats import Formats

_MAX_ROOM_DAYS = 5000
"""A longer closure of many rooms is shown by its first days."""
_AT_ONCE_SECONDS = 15 * 60


class Affected(NamedTuple):
    room_id: str
    item: Item


class ClosureEffect(NamedTuple):
    rooms: int
    losing_air: list[Affected]
    """The classes and bookings that it sets aside, wholly or in part, in order of start."""
    keeping_air: list[Affected]
    """The operators' own bookings within it."""
    laboratories_closed: list[str]
    laboratories_spared: list[str]
    in_doubt: list[str]
    """The rooms at full air on its first day, which may hold people whom no source shows."""
    fixed: list[str]
    """The rooms with a fixed headcount, such as offices."""
    occupied_now: list[str]
    """The rooms in which a sensor finds people, if the closure is to start at once."""
    days_shown: int | None
    """None if all its days were looked at."""


def closure_effect(closure: Override, now: int, snapshot: Snapshot) -> ClosureEffect:
    """Who loses air, and who keeps it. `snapshot` must hold no form of the closure."""
    planner = snapshot.planner
    show, start = Formats.of(planner.campus), max(closure.start, now)
    days = list(days_from(show.date(start), show.date(closure.end - 1)))
    room_ids = sorted(closure.room_ids(planner.directory))
    closed_labs, spared = _laboratories(closure, room_ids, days, planner)
    rooms = [planner.timetable.rooms[i] for i in sorted(set(room_ids) - set(spared))]
    shown_days = days[: max(_MAX_ROOM_DAYS // max(len(rooms), 1), 1)]
    within = [
        Affected(room.room_id, item)
        for room in rooms
        for day in shown_days
        for item in agenda(room, day, snapshot)
        if item.start < closure.end and start < item.end and item.kind != "closed"
        if not item.is_repeat and (day == days[0] or show.date(item.start) == day)
    ]
    within.sort(key=lambda each: (each.item.start, each.room_id))
    starts_at_once = closure.start <= now + _AT_ONCE_SECONDS
    return ClosureEffect(
        rooms=len(rooms),
        losing_air=[each for each in within if not each.item.override],
        keeping_air=[each for each in within if each.item.override],
        laboratories_closed=closed_labs,
        laboratories_spared=spared,
        in_doubt=[
            each.room.room_id
            for each in room_days(rooms, days[0], snapshot)
            if each.full_air.keys() - {"laboratory"}
        ],
        fixed=[room.room_id for room in rooms if room.fixed_headcount],
        occupied_now=[r.room_id for r in rooms if starts_at_once and _has_people(r, now, snapshot)],
        days_shown=len(shown_days) if shown_days != days else None,
    )


def _laboratories(
    closure: Override, room_ids: Sequence[str], days: Sequence[dt.date], planner: Planner
) -> tuple[list[str], list[str]]:
    """The laboratories whose air a closure lowers, and those that keep it throughout.

    Each is judged by itself: policies differ, and a room may be a laboratory in one term only.
    """
    closed, spared = [], []
    for room_id in room_ids:
        own = [day for day in days if planner.space_on(room_id, day).space_type == LABORATORY]
        if own and binding_closures([closure], planner.doubts(room_id, own[0])):
            closed.append(room_id)
        elif len(own) == len(days):
            spared.append(room_id)
    return closed, spared


def _has_people(room: Room, now: int, snapshot: Snapshot) -> bool:
    if room.room_id not in snapshot.counts:
        return False
    planner = snapshot.planner
    plan = planner.day(room.room_id, on_the_clock(now, planner.campus.zone).date())
    return any(n.forecast.basis != "live_co2" for n in sensed_at(room, now, snapshot, plan).needs)
