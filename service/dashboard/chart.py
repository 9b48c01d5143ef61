"""A room's days as the paths of an SVG chart, in minutes across and people up."""

import datetime as dt
from collections.abc import Iterable, Sequence
from math import ceil
from typing import NamedTuple

from occupancy.campus.moments import ONE_DAY, start_of
from occupancy.campus.rooms import Room
from occupancy.forecast.snapshot import Snapshot, day_schedule
from occupancy.sensors.readings import Count
from occupancy.ventilation.room import design_headcount

_MAX_DOTS = 600


class Chart(NamedTuple):
    minutes: int
    people: int
    """The top of the axis."""
    paths: dict[str, str]
    """By CSS class, from back to front."""


def chart(
    room: Room, days: Sequence[dt.date], counts: Sequence[Count], snapshot: Snapshot, now: float
) -> Chart:
    planner, campus = snapshot.planner, snapshot.planner.campus
    first, last = start_of(days[0], campus.zone), start_of(days[-1] + ONE_DAY, campus.zone)
    periods = [period for day in days for period in day_schedule(room, day, snapshot)]
    classes = [(b.what, b.period) for day in days for b in planner.bookings(room.room_id, day)]
    peaks: dict[int, Count] = {}
    for count in sorted(counts, key=lambda count: count.headcount):
        if first <= count.at < last:
            peaks[(count.at - first) * _MAX_DOTS // (last - first)] = count

    def x(moment: float) -> str:
        return f"{(moment - first) / 60:.0f}"

    def levels(spans: Iterable[tuple[int, int, float]]) -> str:
        return "".join(
            f"M{x(start)} {-people:.1f}H{x(end)}" for start, end, people in spans if people
        )

    design = [(p, design_headcount(p.forecast.upper, campus.safety_multiplier)) for p in periods]

    def bars(of_fallback: bool) -> str:
        own = ((p, n) for p, n in design if (p.forecast.basis == "fallback") == of_fallback)
        return "".join(f"M{x(p.start)} 0V{-n}H{x(p.end)}V0Z" for p, n in own)

    heights = [
        *(n for _, n in design),
        *(m.people for m, _ in classes),
        *(c.headcount for c in peaks.values()),
    ]
    top = 10 * ceil(max(room.room_capacity, *heights) / 9.5)
    paths = {
        "design": bars(False),
        "fallback": bars(True),
        "seats": levels([(first, last, room.room_capacity)]),
        "enrolment": levels((p.start, p.end, meeting.people) for meeting, p in classes),
        "forecast": levels((p.start, p.end, p.forecast.mean) for p in periods),
        "counts": "".join(f"M{x(count.at)} {-count.headcount}h0" for count in peaks.values()),
        "now": f"M{x(now)} 0V{-top}" * (first <= now < last),
    }
    return Chart((last - first) // 60, top, paths)
