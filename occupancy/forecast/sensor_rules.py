"""How fresh sensor readings raise a room's answer. None ever lowers it."""

from bisect import bisect_right
from collections.abc import Sequence
from math import ceil
from operator import attrgetter
from typing import NamedTuple

from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.forecast.period import Period
from occupancy.meeting import Basis, Forecast
from occupancy.sensors.co2 import CO2_HOLD_SECONDS, CO2_SILENCE_SECONDS
from occupancy.sensors.readings import COUNT_FRESH_SECONDS, Reading
from occupancy.ventilation.room import Space, reaches_design_airflow

_WHEN = attrgetter("at")


class Sensed(NamedTuple):
    """What a room's sensors say at a moment."""

    people: int
    co2_is_high: bool
    has_motion: bool
    until: int
    """When any of this may next change."""


def informal_headcount(room: Room, campus: CampusSettings) -> int:
    """The people allowed for in a vacant room in open hours, and at least one."""
    return max(ceil(campus.vacant_share * room.room_capacity), 1)


def with_sensors(
    expected: Period,
    readings: Sequence[Reading],
    at: int,
    room: Room,
    space: Space,
    campus: CampusSettings,
) -> Period:
    """The answer from a moment on, up to where it may next change. `readings` are in time order."""
    _, end, forecast, occupied = expected
    sensed = _sensed(readings, at, end, campus.co2_limit_ppm(space.space_type))
    if sensed.has_motion and not occupied:
        forecast = _raised(forecast, informal_headcount(room, campus), "live_motion")
    if sensed.co2_is_high:
        forecast = _raised(forecast, room.room_capacity, "live_co2")
    if sensed.people > forecast.upper:
        forecast = _raised(forecast, sensed.people, "live_count")
    if expected.forecast.basis == "fallback" and forecast.basis != "fallback":
        forecast = _out_of_fallback(expected.forecast, forecast, room, space, campus)
    is_occupied = occupied or sensed.people > 0 or sensed.co2_is_high or sensed.has_motion
    return Period(at, sensed.until, forecast, is_occupied)


def _sensed(readings: Sequence[Reading], at: int, end: int, co2_limit: int) -> Sensed:
    first = bisect_right(readings, at - CO2_SILENCE_SECONDS - CO2_HOLD_SECONDS, key=_WHEN)
    people = people_until = motion_until = co2_until = 0
    co2_was_high = False
    for _, taken, value, kind in readings[first:]:
        if taken > at:
            end = min(end, taken)
            break
        if kind == "co2_ppm":
            if value > co2_limit:
                co2_until = taken + CO2_SILENCE_SECONDS
            elif co2_was_high and taken <= co2_until:
                co2_until = taken + CO2_HOLD_SECONDS
            co2_was_high = value > co2_limit
        elif value and taken + COUNT_FRESH_SECONDS > at:
            if kind == "motion":
                motion_until = taken + COUNT_FRESH_SECONDS
            elif value >= people:
                people, people_until = value, taken + COUNT_FRESH_SECONDS
    ends = [each for each in (people_until, motion_until, co2_until) if each > at]
    return Sensed(people, co2_until > at, motion_until > at, min([end, *ends]))


def _raised(forecast: Forecast, people: int, basis: Basis) -> Forecast:
    mean, upper = max(forecast.mean, float(people)), max(forecast.upper, people)
    return Forecast(mean, upper, basis, forecast.warnings)


def _out_of_fallback(
    fallback: Forecast, raised: Forecast, room: Room, space: Space, campus: CampusSettings
) -> Forecast:
    """A BMS gives a fallback its design airflow, so a valid answer must not ask for less."""
    is_enough = reaches_design_airflow(raised.upper, room, space, campus.safety_multiplier)
    adds_people = raised.upper > fallback.upper
    stays = {"laboratory", "database_unavailable"}.intersection(fallback.warnings)
    if not is_enough or (stays and not adds_people):
        return fallback.at_least(raised)
    return raised._replace(warnings=())
