"""What fresh sensor readings say of a room: the needs that they add, and whether it is quiet."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import ceil
from operator import attrgetter
from typing import NamedTuple

from occupancy.campus.moments import on_the_clock
from occupancy.campus.rooms import Room
from occupancy.forecast.day_plan import DayPlan
from occupancy.forecast.needs import Need, needs_of_bookings
from occupancy.forecast.planner import Planner
from occupancy.meeting import Basis, Forecast, exactly
from occupancy.model.counters import COUNTER_DOUBTED
from occupancy.model.fitted import TEACHERS
from occupancy.sensors.co2 import CO2_HOLD_SECONDS, CO2_SILENCE_SECONDS
from occupancy.sensors.hand_counts import hand_and_counter
from occupancy.sensors.presence import STRAY_DEVICES, Presence
from occupancy.sensors.readings import (
    CLOCK_SKEW_SECONDS,
    COUNT_FRESH_SECONDS,
    FOREVER,
    HAND,
    Kind,
    Reading,
    Series,
    Source,
)
from occupancy.ventilation.room import design_headcount

DEVICES_A_STUDENT = 2
QUIET_SECONDS = 15 * 60
"""A room is quiet once its sensors have shown nobody for so long."""
_CO2_RISE_PPM, _CO2_RISE_SECONDS = 100, 30 * 60
"""A rise of so much in so long is people, and no sensor's noise."""

_WHEN = attrgetter("at")
_BASES: dict[Kind, Basis] = {
    "motion": "live_motion",
    "co2_ppm": "live_co2",
    "devices": "live_devices",
    "headcount": "live_count",
}


class Sensed(NamedTuple):
    needs: list[Need]
    is_quiet: bool
    until: int
    """When either may next change."""


class _Found(NamedTuple):
    """The people that one reading shows, and until when."""

    people: int
    until: int
    reading: Reading


def informal_headcount(room: Room, planner: Planner) -> int:
    """The people allowed for in a vacant room in open hours, and at least one."""
    return max(ceil(planner.policies.of(room).vacant_share * room.room_capacity), 1)


def is_outnumbered(room: Room, sensors: Sequence[Series], planner: Planner) -> bool:
    """Whether the latest hand count in a class found more people than its counts give air for."""
    hand, _ = hand_and_counter(room.room_id, sensors)
    multiplier = planner.policies.of(room).safety_multiplier
    for at, people in reversed(list(zip(hand.at.tolist(), hand.values.tolist(), strict=True))):
        booked = planner.bookings(room.room_id, on_the_clock(at, planner.campus.zone).date())
        for forecast in (e.need.forecast for e in booked if e.need.start <= at < e.need.end):
            if forecast.basis == "attendance":
                return bool(people > design_headcount(forecast.upper, multiplier))
    return False


def sense(
    readings: Sequence[Reading],
    presence: Presence,
    at: int,
    room: Room,
    plan: DayPlan,
    planner: Planner,
) -> Sensed:
    """What a room's sensors say at a moment. `readings` are in order of time."""
    first = bisect_right(readings, at - CO2_SILENCE_SECONDS - CO2_HOLD_SECONDS, key=_WHEN)
    last = bisect_right(readings, at, key=_WHEN)
    sensors: dict[Source, list[Reading]] = defaultdict(list)
    for each in readings[first:last]:
        sensors[each.room_id, each.kind, each.sensor].append(each)

    found: dict[Kind, list[_Found]] = defaultdict(list)
    for (room_id, kind, name), own in sensors.items():
        if kind == "co2_ppm":
            high = _high_co2(own, planner.campus.co2_limit_ppm(plan.space.space_type), room)
        else:
            lowest = min(each.value for each in own)
            idle = presence.idle_level(kind, name, lowest) if room_id == room.room_id else 0
            high = _peak(own, idle, at, plan)
        if high and at < high.until:
            found[kind].append(high)
    needs = [_need(kind, found[kind], room, planner) for kind in _BASES if kind in found]

    until = readings[last].at if last < len(readings) else FOREVER
    for need in _everyone_enrolled(at, room, planner) if presence.undercounts else ():
        needs += [need] * (need.start <= at < need.end)
        until = min(until, need.start) if at < need.start else until
    if needs:
        return Sensed(needs, False, min(until, *(need.end for need in needs)))
    start, end = _quiet_span(sensors, presence, room, planner)
    edges = (edge for edge in (start, end) if edge > at)
    return Sensed(needs, start <= at < end, min([until, *edges]))


def _high_co2(readings: Iterable[Reading], limit: int, room: Room) -> _Found | None:
    found, was_high = None, False
    for each in readings:
        if each.value > limit:
            found, was_high = _Found(room.room_capacity, each.at + CO2_SILENCE_SECONDS, each), True
        elif found and was_high and not each.seconds_late:
            if each.at <= found.until:
                found = found._replace(until=each.at + CO2_HOLD_SECONDS)
            was_high = False
    return found


def _peak(readings: Sequence[Reading], idle_level: int, at: int, plan: DayPlan) -> _Found | None:
    """The most people that a sensor's fresh readings show."""
    found = None
    for each in reversed(readings):
        if at >= each.at + COUNT_FRESH_SECONDS:
            break
        people = each.value - idle_level
        if people > 1 and each.kind == "devices" and _is_in_class(each.at, plan):
            people = ceil(people / DEVICES_A_STUDENT)
        if people > (found.people if found else 0):
            found = _Found(people, each.at + COUNT_FRESH_SECONDS, each)
    return found


def _is_in_class(at: int, plan: DayPlan) -> bool:
    return any(each.kind == "class" and each.start <= at < each.end for each in plan.needs)


def _need(kind: Kind, found: Sequence[_Found], room: Room, planner: Planner) -> Need:
    """What a room's sensors of one kind call for together."""
    if kind == "motion":
        people = informal_headcount(room, planner)
    else:
        # A hand count takes in everyone, and so does a sensor of a whole that the room is part of.
        sums: dict[tuple[bool, bool], int] = defaultdict(int)
        for each in found:
            sums[each.reading.room_id == room.room_id, each.reading.sensor == HAND] += each.people
        people = max(sums.values())
        if kind != "headcount":
            people = min(people, room.room_capacity)
    warnings = ("sensor_clock",) if any(each.reading.seconds_late for each in found) else ()
    start, end = max(each.reading.at for each in found), min(each.until for each in found)
    forecast = Forecast(float(people), people, _BASES[kind], warnings)
    is_stray = kind == "devices" and people <= STRAY_DEVICES
    return Need(start, end, forecast, "idle" if is_stray else "sensor")


def _everyone_enrolled(at: int, room: Room, planner: Planner) -> list[Need]:
    """What the day's classes need without their counts, until a fit doubts the counter too."""
    policy, day = planner.policies.of(room), on_the_clock(at, planner.campus.zone).date()
    classes = [
        each.need._replace(
            forecast=exactly(each.what.people + TEACHERS, "enrollment").warning(COUNTER_DOUBTED)
        )
        for each in planner.bookings(room.room_id, day)
        if each.need.forecast.basis == "attendance"
    ]
    return needs_of_bookings([classes], 60 * policy.lead_minutes, 60 * policy.linger_minutes)


def _quiet_span(
    sensors: dict[Source, list[Reading]], presence: Presence, room: Room, planner: Planner
) -> tuple[int, int]:
    """From when until when every proven sensor is fresh, and has long enough shown nobody."""
    doubt = planner.model.doubted_counters.get(room.room_id)
    starts, ends = [], [presence.until]
    for kind, name in presence.proven:
        if kind == "headcount" and (presence.undercounts or (doubt and doubt.reason != "unproven")):
            return 0, 0
        own = sensors.get((room.room_id, kind, name), [])
        idle = presence.idle_level(kind, name, min((each.value for each in own), default=0))
        last_seen = max((each.at for each in own if each.value > idle), default=0)
        nobody = [each.at for each in own if each.at > last_seen and not each.seconds_late]
        if not nobody:
            return 0, 0
        longest = COUNT_FRESH_SECONDS + CLOCK_SKEW_SECONDS
        resumed = (later for earlier, later in pairwise(nobody) if later - earlier > longest)
        starts.append(max(resumed, default=nobody[0]) + QUIET_SECONDS)
        ends.append(nobody[-1] + COUNT_FRESH_SECONDS)
    if not starts:
        return 0, 0
    rises = (_last_rise(own) for (_, kind, _), own in sensors.items() if kind == "co2_ppm")
    return max([*starts, *(at + QUIET_SECONDS for at in rises)]), min(ends)


def _last_rise(readings: Sequence[Reading]) -> int:
    """When CO2 was last seen to be rising, or 0."""
    lows: deque[Reading] = deque()  # the lowest of the time just before, and what may follow it
    found = 0
    for each in readings:
        while lows and lows[-1].value >= each.value:
            lows.pop()
        lows.append(each)
        while lows[0].at < each.at - _CO2_RISE_SECONDS:
            lows.popleft()
        if each.value - lows[0].value >= _CO2_RISE_PPM:
            found = each.at
    return found
