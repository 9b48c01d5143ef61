"""The needs that fresh sensor readings add to a room's answer."""

from bisect import bisect_right
from collections.abc import Sequence
from math import ceil
from operator import attrgetter

from occupancy.campus.rooms import Room
from occupancy.forecast.needs import Need
from occupancy.forecast.planner import Planner
from occupancy.meeting import Basis, Forecast
from occupancy.sensors.co2 import CO2_HOLD_SECONDS, CO2_SILENCE_SECONDS
from occupancy.sensors.readings import COUNT_FRESH_SECONDS, FOREVER, Reading
from occupancy.ventilation.room import Space

_WHEN = attrgetter("at")


def informal_headcount(room: Room, planner: Planner) -> int:
    """The people allowed for in a vacant room in open hours, and at least one."""
    return max(ceil(planner.policies.of(room).vacant_share * room.room_capacity), 1)


def sensed_needs(
    readings: Sequence[Reading], at: int, room: Room, space: Space, planner: Planner
) -> tuple[list[Need], int]:
    """What a room's sensors call for at a moment, and when that may next change.

    `readings` are in order of time.
    """
    first = bisect_right(readings, at - CO2_SILENCE_SECONDS - CO2_HOLD_SECONDS, key=_WHEN)
    last = bisect_right(readings, at, key=_WHEN)
    limit = planner.campus.co2_limit_ppm(space.space_type)
    count = motion = co2 = None
    co2_until, co2_was_high = 0, False
    for each in readings[first:last]:
        _, taken, value, kind, seconds_late = each
        if kind != "co2_ppm":
            if value and at < taken + COUNT_FRESH_SECONDS:
                if kind == "motion":
                    motion = each
                elif count is None or value >= count.value:
                    count = each
        elif value > limit:
            co2, co2_until, co2_was_high = each, taken + CO2_SILENCE_SECONDS, True
        elif co2_was_high and not seconds_late:
            co2_until = taken + CO2_HOLD_SECONDS if taken <= co2_until else co2_until
            co2_was_high = False

    needs = []
    if motion:
        people = informal_headcount(room, planner)
        needs.append(_need(motion, motion.at + COUNT_FRESH_SECONDS, people, "live_motion"))
    if co2 and at < co2_until:
        needs.append(_need(co2, co2_until, room.room_capacity, "live_co2"))
    if count:
        needs.append(_need(count, count.at + COUNT_FRESH_SECONDS, count.value, "live_count"))
    next_reading = readings[last].at if last < len(readings) else FOREVER
    return needs, min([next_reading, *(need.end for need in needs)])


def _need(reading: Reading, end: int, people: int, basis: Basis) -> Need:
    warnings = ("sensor_clock",) if reading.seconds_late else ()
    return Need(reading.at, end, Forecast(float(people), people, basis, warnings), "sensor")
