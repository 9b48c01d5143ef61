"""All that is known at one instant, and the one function that gives a room's answer from it."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from occupancy.bookings.overrides import EVERY_BUILDING, Override
from occupancy.campus.directory import Directory
from occupancy.campus.moments import ONE_DAY, SECONDS_A_DAY, on_the_clock, start_of
from occupancy.campus.rooms import Room
from occupancy.forecast.period import Period, joined
from occupancy.forecast.planner import DAYS_AHEAD, DayPlan, Planner
from occupancy.forecast.rules import with_doubts, with_overrides
from occupancy.forecast.sensor_rules import with_sensors
from occupancy.meeting import Forecast, every_seat
from occupancy.sensors.readings import Reading

VALID_SECONDS = 15 * 60
"""An override or a count may arrive at any time, so no answer claims to last longer."""
_WEEK_SECONDS = DAYS_AHEAD * SECONDS_A_DAY

OverrideIndex = Mapping[tuple[str, int], Sequence[Override]]


@dataclass(frozen=True)
class Snapshot:
    planner: Planner
    model_version: str = ""
    overrides: OverrideIndex = field(default_factory=dict)
    counts: Mapping[str, Sequence[Reading]] = field(default_factory=dict)
    """Each room's latest readings of every kind, in order of time."""
    events_known: bool = True
    """False while the database is unread or lost: any room may then hold a booking."""
    stuck_co2: frozenset[str] = frozenset()
    """The rooms whose CO2 sensor has been over the limit for too long to be believed."""


class RoomAnswer(NamedTuple):
    forecast: Forecast
    occupied: bool
    valid_until: int
    minutes_to_next_class: int


def index_overrides(overrides: Iterable[Override], directory: Directory) -> OverrideIndex:
    """By room and week number, each under every week whose answers it can touch."""
    index = defaultdict(list)
    for override in overrides:
        weeks = range(override.start // _WEEK_SECONDS - 1, override.end // _WEEK_SECONDS + 1)
        for key in product(_rooms_of(override, directory), weeks):
            index[key].append(override)
    return dict(index)


def _rooms_of(override: Override, directory: Directory) -> list[str]:
    """A booking reaches every room that it may put people in. A closure, only what it names."""
    if override.building == EVERY_BUILDING:
        return [room.room_id for room in directory.separate_rooms]
    if override.building:
        return [room.room_id for room in directory.building(override.building)]
    if not (room := directory.room(override.room_id)):
        return []
    return [room.room_id] if override.closed else directory.filled_by(room.room_id)


def answer_room(room: Room, at: int, snapshot: Snapshot) -> RoomAnswer:
    """A room's answer at a moment, in seconds since 1970."""
    planner = snapshot.planner
    day = on_the_clock(at, planner.campus.zone).date()
    plan = planner.day(room.room_id, day)
    overrides = overrides_near(room, at, snapshot)
    _, end, forecast, occupied = _period(room, at, snapshot, plan)
    wait = _seconds_to_next_class(at, planner.week_ahead(room.room_id, day), overrides)
    return RoomAnswer(forecast, occupied, min(end, at + VALID_SECONDS), wait // 60)


def day_schedule(room: Room, day: dt.date, snapshot: Snapshot) -> list[Period]:
    """A room's answers through a day, as consecutive periods."""
    plan, zone = snapshot.planner.day(room.room_id, day), snapshot.planner.campus.zone
    at, midnight = start_of(day, zone), start_of(day + ONE_DAY, zone)
    periods = []
    while at < midnight:
        periods.append(_period(room, at, snapshot, plan)._replace(start=at))
        at = periods[-1].end
    return joined(periods)


def period_from(room: Room, at: int, snapshot: Snapshot) -> Period:
    """A room's answer at a moment, with the `end` at which it may next change."""
    day = on_the_clock(at, snapshot.planner.campus.zone).date()
    return _period(room, at, snapshot, snapshot.planner.day(room.room_id, day))


def overrides_near(room: Room, at: int, snapshot: Snapshot) -> Sequence[Override]:
    """At least those of a room that are under way at a moment, or start within a week."""
    return snapshot.overrides.get((room.room_id, at // _WEEK_SECONDS), ())


def _period(room: Room, at: int, snapshot: Snapshot, plan: DayPlan) -> Period:
    for planned in plan.periods:
        if at < planned.end:
            break
    overrides = overrides_near(room, at, snapshot)
    if not snapshot.events_known:
        full = every_seat(room.room_capacity, "database_unavailable")
        (planned,) = with_doubts([planned], [planned._replace(forecast=full)])
        overrides = [each for each in overrides if not each.closed]
    campus = snapshot.planner.campus
    if overrides:
        is_enough = snapshot.planner.enough(room, plan.space)
        planned = with_overrides(planned, overrides, campus.lead_minutes * 60, at, is_enough)
    if readings := snapshot.counts.get(room.room_id):
        planned = with_sensors(planned, readings, at, room, plan.space, campus)
        if room.room_id in snapshot.stuck_co2 and planned.forecast.basis == "live_co2":
            return planned._replace(forecast=planned.forecast.warning("co2_stuck"))
    return planned


def _seconds_to_next_class(at: int, classes: list[Period], overrides: Sequence[Override]) -> int:
    """A booking counts as a class, and a class that a closure covers does not. 0 during one."""
    soonest = at + _WEEK_SECONDS
    for start, end, _, _ in classes:
        if at < end and not (overrides and _is_cancelled(max(start, at), end, overrides)):
            soonest = min(soonest, start)
            break
    for override in overrides:
        if override.headcount and at < override.end:
            soonest = min(soonest, override.start)
    return max(soonest - at, 0)


def _is_cancelled(start: int, end: int, overrides: Sequence[Override]) -> bool:
    return any(each.closed and each.start <= start and end <= each.end for each in overrides)
