"""A room's day in stretches, each with one answer and one number of people present."""

import datetime as dt
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from occupancy.campus.moments import ONE_DAY
from occupancy.campus.rooms import Room
from occupancy.forecast.needs import Need
from occupancy.forecast.period import Period
from occupancy.forecast.planner import Planner
from occupancy.replay.clocks import WallClock
from occupancy.ventilation.room import Space, design_headcount

_NEEDS_NO_BOOKING = ("fixed", "override")


class Asked(NamedTuple):
    """An answer, with what accounts for its air."""

    space: Space
    cfm: float
    reason: str = ""
    """Why the room is held at design airflow or above; empty if it is not."""
    occupied: bool = False
    people: float = 0
    """Those expected to be there: nobody in a vacant room, or before or after a class."""
    with_margin: int = 0
    """Their design headcount."""
    dropping_in: int = 0
    """The design headcount that the room would have with nothing booked."""
    enrolled_cfm: float = 0
    """The air for people whom only enrolment says will come."""


class Stretch(NamedTuple):
    day: int
    """Its position among the days."""
    start: float
    end: float
    """These two are minutes after midnight, on the wall clock."""
    asked: Asked


def stretches_of(
    room: Room, day: dt.date, periods: Iterable[Period], planner: Planner, position: int = 0
) -> Iterator[Stretch]:
    plan, minute = planner.day(room.room_id, day), WallClock(day, planner.campus.zone).minute
    multiplier = planner.policies.of(room).safety_multiplier
    days = (day - ONE_DAY, day)
    meeting = [booked.need for each in days for booked in planner.bookings(room.room_id, each)]
    idle = [need for need in plan.needs if need.forecast.basis == "vacant"]
    idle_ends = [need.end for need in idle]  # they fill the day in order, or there are none
    dropping_in = [*(design_headcount(need.forecast.upper, multiplier) for need in idle), 0]
    for period in periods:
        air, occupied, reason = period.air, period.occupied, _reason(period)
        enrolled_cfm = air.people_cfm if period.forecast.basis == "enrollment" and not reason else 0
        facts = plan.space, air.cfm, reason, occupied
        for start, end, people, upper in _people_during(period, meeting):
            drop_in = dropping_in[bisect_right(idle_ends, start)]
            headcount = upper and design_headcount(upper, multiplier)
            asked = Asked(*facts, people, headcount, drop_in, enrolled_cfm)
            yield Stretch(position, minute(start), minute(end), asked)


def _reason(period: Period) -> str:
    """The warning that holds a room at design airflow, if any does. A laboratory's comes first."""
    if not period.doubts:
        return ""
    warnings = [doubt.warning for doubt in period.doubts]
    return "laboratory" if "laboratory" in warnings else warnings[0]


def _people_during(period: Period, meeting: list[Need]) -> Iterator[tuple[int, int, float, int]]:
    """A period in parts, each with its mean and upper headcount. A lead time has nobody."""
    start, end, forecast = period[:3]
    if not period.occupied:
        yield start, end, 0, 0
    elif forecast.basis in _NEEDS_NO_BOOKING:
        yield start, end, forecast.mean, forecast.upper
    else:
        near = [each for each in meeting if each.start < end and start < each.end]
        while start < end:
            until, mean, upper = end, 0.0, 0
            for first, last, present, _, _ in near:
                if first <= start < last:
                    until, mean, upper = (
                        min(until, last),
                        mean + present.mean,
                        upper + present.upper,
                    )
                elif start < first < until:
                    until = first
            yield start, until, min(mean, forecast.mean), min(upper, forecast.upper)
            start = until
