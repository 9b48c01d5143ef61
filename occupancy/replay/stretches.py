"""A room's day in stretches, each with one answer and one number of people present."""

import datetime as dt
from collections.abc import Iterable, Iterator
from itertools import pairwise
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
    idle = [need for need in plan.needs if need.forecast.basis == "vacant" and need.forecast.upper]
    for period in periods:
        air, warnings = period.air, [doubt.warning for doubt in period.doubts]
        reason = "laboratory" if "laboratory" in warnings else next(iter(warnings), "")
        enrolled_cfm = air.people_cfm if period.forecast.basis == "enrollment" and not reason else 0
        for start, end, people, upper in _people_during(period, meeting):
            drop_in = max((n.forecast.upper for n in idle if n.start <= start < n.end), default=0)
            headcounts = design_headcount(upper, multiplier), design_headcount(drop_in, multiplier)
            facts = plan.space, air.cfm, reason, period.occupied, people, *headcounts, enrolled_cfm
            yield Stretch(position, minute(start), minute(end), Asked(*facts))


def _people_during(period: Period, meeting: list[Need]) -> Iterator[tuple[int, int, float, int]]:
    """A period in parts, each with its mean and upper headcount. A lead time has nobody."""
    start, end, forecast = period[:3]
    if not period.occupied:
        yield start, end, 0, 0
    elif forecast.basis in _NEEDS_NO_BOOKING:
        yield start, end, forecast.mean, forecast.upper
    else:
        near = [each for each in meeting if each.start < end and start < each.end]
        edges = {edge for each in near for edge in each[:2] if start < edge < end}
        for first, last in pairwise([start, *sorted(edges), end]):
            present = [each.forecast for each in near if each.start <= first < each.end]
            mean, upper = sum(each.mean for each in present), sum(each.upper for each in present)
            yield first, last, min(mean, forecast.mean), min(upper, forecast.upper)
