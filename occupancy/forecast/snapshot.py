"""All that is known at one instant, and the one function that gives a room's answer from it."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from occupancy.bookings.overrides import EVERY_BUILDING, Override
from occupancy.campus.directory import Directory
from occupancy.campus.moments import ONE_DAY, on_the_clock, start_of
from occupancy.campus.rooms import Room
from occupancy.forecast.period import Period, joined
from occupancy.forecast.planner import DAYS_AHEAD, DayPlan, Planner
from occupancy.forecast.rules import with_doubts, with_overrides
from occupancy.forecast.sensor_rules import with_counts
from occupancy.meeting import Forecast, every_seat
from occupancy.sensors.readings import Count

VALID_SECONDS = 15 * 60
"""An override or a count may arrive at any time, so no answer claims to last longer."""
_WEEK_SECONDS = DAYS_AHEAD * 86_400

OverrideIndex = Mapping[tuple[str, int], Sequence[Override]]


@dataclass(frozen=True)
class Snapshot:
    planner: Planner
    model_version: str = ""
    overrides: OverrideIndex = field(default_factory=dict)
    counts: Mapping[str, Sequence[Count]] = field(default_factory=dict)
    """Each room's latest, in order of time."""
    events_known: bool = True
    """False until the database has been read: any room may then hold a booking."""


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
    overrides = snapshot.overrides.get((room.room_id, at // _WEEK_SECONDS), ())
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


def _period(room: Room, at: int, snapshot: Snapshot, plan: DayPlan) -> Period:
    for planned in plan.periods:
        if at < planned.end:
            break
    overrides = snapshot.overrides.get((room.room_id, at // _WEEK_SECONDS), ())
    if not snapshot.events_known:
        full = every_seat(room.room_capacity, "database_unavailable")
        (planned,) = with_doubts([planned], [planned._replace(forecast=full)])
        overrides = [each for each in overrides if not each.closed]
    counts = snapshot.counts.get(room.room_id, ())
    if overrides:
        planned = with_overrides(planned, overrides, snapshot.planner.campus.lead_minutes * 60, at)
    return with_counts(planned, counts, at) if counts else planned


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
