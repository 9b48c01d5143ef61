"""All that is known at one instant, and a room's answers from it."""

import datetime as dt
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from occupancy.bookings.overrides import Override
from occupancy.campus.directory import Directory
from occupancy.campus.moments import ONE_DAY, SECONDS_A_DAY, days_from, on_the_clock, start_of
from occupancy.campus.rooms import Room
from occupancy.forecast.booked import Booked
from occupancy.forecast.day_plan import DayPlan
from occupancy.forecast.doubt import Doubt, gathered
from occupancy.forecast.needs import Need, need_of_override
from occupancy.forecast.period import Period, joined
from occupancy.forecast.planner import DAYS_AHEAD, Planner
from occupancy.forecast.rules import answer, binding_closures, standing
from occupancy.forecast.sensed import Sensed, sense
from occupancy.sensors.presence import UNJUDGED, Presence
from occupancy.sensors.readings import FOREVER, Reading

VALID_SECONDS = 15 * 60
"""An override or a count may arrive at any time, so no answer claims to last longer."""
RETRY_SECONDS = 60
"""How long the answer after a fault of ours lasts."""
FAULT = Doubt("fault", "The service's log has the reason, under forecast_failed.")
_WEEK_SECONDS = DAYS_AHEAD * SECONDS_A_DAY

OverrideIndex = Mapping[tuple[str, int], Sequence[Override]]


@dataclass(frozen=True)
class Snapshot:
    planner: Planner
    model_version: str = ""
    overrides: OverrideIndex = field(default_factory=dict)
    counts: Mapping[str, Sequence[Reading]] = field(default_factory=dict)
    """Each room's latest readings of every kind, in order of time."""
    faults: tuple[Doubt, ...] = ()
    """What cannot be read or kept just now. Each is a doubt on every room."""
    stuck_co2: frozenset[str] = frozenset()
    """The rooms whose CO2 sensor has been over the limit for too long to be believed."""
    presence: Mapping[str, Presence] = field(default_factory=dict)
    """What the past says of each room's sensors."""


class RoomAnswer(NamedTuple):
    period: Period
    valid_until: int
    minutes_to_next_class: int


def index_overrides(overrides: Iterable[Override], directory: Directory) -> OverrideIndex:
    """By room and week number, each under every week whose answers it can touch."""
    index = defaultdict(list)
    for override in overrides:
        weeks = range(override.start // _WEEK_SECONDS - 1, override.end // _WEEK_SECONDS + 1)
        for key in product(override.room_ids(directory), weeks):
            index[key].append(override)
    return dict(index)


def answer_room(room: Room, at: int, snapshot: Snapshot) -> RoomAnswer:
    """A room's answer at a moment, in seconds since 1970."""
    planner = snapshot.planner
    day = on_the_clock(at, planner.campus.zone).date()
    plan = planner.day(room.room_id, day)
    period, overrides = _period(room, at, snapshot, plan), overrides_near(room, at, snapshot)
    closures = [each for each in overrides if each.closed]
    closures = closures and binding_closures(closures, (*snapshot.faults, *plan.doubts))
    wait = _seconds_to_next_class(at, planner.week_ahead(room.room_id, day), overrides, closures)
    return RoomAnswer(period, min(period.end, at + VALID_SECONDS), wait // 60)


def answer_in_doubt(room: Room, at: int, planner: Planner, doubt: Doubt = FAULT) -> RoomAnswer:
    """A room's answer when no other can be worked out: design airflow, for a minute."""
    space, end = planner.spaces[room.room_id], at + RETRY_SECONDS
    period = answer(at, end, (), [doubt], (), space, planner.policies.of(room).safety_multiplier)
    return RoomAnswer(period, end, 0)


def day_schedule(room: Room, day: dt.date, snapshot: Snapshot) -> list[Period]:
    """A room's answers through a day, as consecutive periods."""
    plan = snapshot.planner.day(room.room_id, day)
    at, midnight = plan.edges[0], plan.edges[-1]
    periods = []
    while at < midnight:
        periods.append(_period(room, at, snapshot, plan)._replace(start=at))
        at = periods[-1].end
    return joined(periods)


def period_from(room: Room, at: int, snapshot: Snapshot) -> Period:
    """A room's answer at a moment, with the `end` at which it may next change."""
    day = on_the_clock(at, snapshot.planner.campus.zone).date()
    return _period(room, at, snapshot, snapshot.planner.day(room.room_id, day))


def doubts_from(rooms: Sequence[Room], at: int, days: int, snapshot: Snapshot) -> list[Doubt]:
    """The doubts on some rooms, from a moment to the end of some days, in order of start.

    A source that is still fresh at that moment casts none, since it will be renewed.
    """
    planner = snapshot.planner
    zone, room_ids = planner.campus.zone, tuple(room.room_id for room in rooms)
    first = on_the_clock(at, zone).date()
    sources = planner.timetable.sources.values()
    fresh = {each.label for each in sources if at < planner.coverage.stale_from(each)}
    found = [
        doubt._replace(start=max(doubt.start, at))
        for day, room_id in product(days_from(first, first + (days - 1) * ONE_DAY), room_ids)
        for doubt in planner.doubts(room_id, day)
        if at < doubt.end and doubt.is_a_concern
        if not (doubt.cause == "stale" and doubt.source in fresh)
    ]
    end = start_of(first + days * ONE_DAY, zone)
    found += [each._replace(room_ids=room_ids, start=at, end=end) for each in snapshot.faults]
    return sorted(gathered(found), key=lambda each: (each.start, each.warning, each.room_ids))


def needs_at(room: Room, at: int, snapshot: Snapshot) -> Sequence[Need]:
    """The classes, bookings and overrides that a room's answer rests on at a moment."""
    planner = snapshot.planner
    plan = planner.day(room.room_id, on_the_clock(at, planner.campus.zone).date())
    needs, closures, _ = _of_overrides(overrides_near(room, at, snapshot), at, room, planner)
    return standing(*_under_way(plan, at, needs, snapshot), closures)[0]


def overrides_near(room: Room, at: int, snapshot: Snapshot) -> Sequence[Override]:
    """At least those of a room that are under way at a moment, or start within a week."""
    return snapshot.overrides.get((room.room_id, at // _WEEK_SECONDS), ())


def sensed_at(room: Room, at: int, snapshot: Snapshot, plan: DayPlan) -> Sensed:
    presence = snapshot.presence.get(room.room_id, UNJUDGED)
    return sense(snapshot.counts[room.room_id], presence, at, room, plan, snapshot.planner)


def _period(room: Room, at: int, snapshot: Snapshot, plan: DayPlan) -> Period:
    """The planned answer; or, with an override, a reading or a fault, one worked out with them."""
    planned = plan.period_from(at)
    overrides, readings = overrides_near(room, at, snapshot), snapshot.counts.get(room.room_id)
    if not (overrides or readings or snapshot.faults):
        return planned

    needs, closures, until = _of_overrides(overrides, at, room, snapshot.planner)
    policy, end, is_quiet = snapshot.planner.policies.of(room), min(planned.end, until), False
    if readings:
        sensed, is_quiet, until = sensed_at(room, at, snapshot, plan)
        is_stuck = room.room_id in snapshot.stuck_co2
        needs, end = [*needs, *(map(_as_stuck, sensed) if is_stuck else sensed)], min(end, until)
    if not (needs or closures or is_quiet or snapshot.faults):
        return planned._replace(end=end)

    def answer_from(start: int) -> Period:
        return answer(
            start,
            min(end, plan.edges[bisect_right(plan.edges, start)]),
            *_under_way(plan, start, needs, snapshot),
            closures,
            plan.space,
            policy.safety_multiplier,
            is_quiet,
        )

    period = answer_from(at)
    while (
        period.end < min(end, at + VALID_SECONDS)
        and (then := answer_from(period.end))[2:] == period[2:]
    ):
        period = period._replace(end=then.end)
    return period


def _of_overrides(
    overrides: Sequence[Override], at: int, room: Room, planner: Planner
) -> tuple[list[Need], list[Override], int]:
    """The needs and the closures that are under way, and when that next changes."""
    needs, closures, until = [], [], FOREVER
    for override in overrides:
        lead = 0 if override.closed else 60 * planner.policies.of(room).lead_minutes
        need = need_of_override(override, lead)
        if at < need.start:
            until = min(until, need.start)
        elif at < need.end:
            until = min(until, need.end)
            if override.closed:
                closures.append(override)
            elif override.headcount or override.full_air:
                needs.append(need)
    return needs, closures, until


def _under_way(
    plan: DayPlan, at: int, more: Sequence[Need], snapshot: Snapshot
) -> tuple[list[Need], list[Doubt]]:
    needs, doubts = plan.under_way(at)
    return [*needs, *more], [*snapshot.faults, *doubts]


def _as_stuck(need: Need) -> Need:
    is_co2 = need.forecast.basis == "live_co2"
    return need._replace(forecast=need.forecast.warning("co2_stuck")) if is_co2 else need


def _seconds_to_next_class(
    at: int, classes: Iterable[Booked], overrides: Sequence[Override], closures: Sequence[Override]
) -> int:
    """A booking counts as a class, and a class that a closure sets aside does not. 0 during one."""
    soonest = at + _WEEK_SECONDS
    for each in classes:
        need = each.need
        if at < need.end and not (closures and is_set_aside(need, at, need.end, closures)):
            soonest = min(soonest, need.start)
            break
    for override in overrides:
        if override.headcount and at < override.end:
            soonest = min(soonest, override.start)
    return max(soonest - at, 0)


def is_set_aside(need: Need, start: int, end: int, closures: Sequence[Override]) -> bool:
    """Whether a closure takes all the air that a booking would get from `start` up to `end`."""
    start, end = max(start, need.start), min(end, need.end)
    return any(c.start <= start and end <= c.end and c.knew(need.listed) for c in closures)
