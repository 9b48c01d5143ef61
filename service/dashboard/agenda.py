"""Everything that is booked in a room on a day, whatever its source, in the console's words."""

import datetime as dt
from collections.abc import Sequence
from typing import Literal, NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.overrides import EVERY_BUILDING, Override
from occupancy.campus.moments import ONE_DAY, start_of
from occupancy.campus.rooms import Room
from occupancy.forecast.booked import Booked
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot
from occupancy.meeting import Forecast, Meeting, exactly
from occupancy.ventilation.spans import Span
from service.dashboard.days import keeps_full_air, overrides_on


class Item(NamedTuple):
    """A class, a booking or a closure."""

    start: int
    end: int
    name: str
    kind: Literal["class", "booked", "closed"]
    size: str
    forecast: Forecast
    source: str = ""
    """Empty for what an operator entered."""
    override_id: str = ""
    booked_as: str = ""
    """The combined room, or the part of one, that was booked, if not this room itself."""
    is_held: bool = False
    is_set_aside: bool = False
    """Whether a closure takes all its air on this day."""
    is_repeat: bool = False
    """Whether it is a booking that only repeats one of the registrar's classes."""


def agenda(room: Room, day: dt.date, snapshot: Snapshot) -> list[Item]:
    """A room's day in order of start, with whatever runs on from the night before."""
    planner = snapshot.planner
    overrides = overrides_on(room, day, snapshot)
    is_spared = keeps_full_air(room, day, planner)
    closures = [
        each
        for each in overrides
        if each.closed and snapshot.events_known and not (each.building and is_spared)
    ]
    whole_day = Span(*(start_of(each, planner.campus.zone) for each in (day, day + ONE_DAY)))
    items = [
        _of_booking(booked, room, _is_set_aside(booked, closures, whole_day))
        for booked in _bookings(room, day, planner)
    ]
    items += [_of_override(o, room) for o in overrides if not o.closed or o in closures]
    return sorted(items, key=lambda item: (item.start, item.end, item.is_repeat))


def is_booked(room: Room, day: dt.date, snapshot: Snapshot) -> bool:
    """Whether anything starts in a room on a day. It forecasts nothing, and so is quick."""
    calendar = snapshot.planner.timetable.calendar
    return any(each.headcount for each in overrides_on(room, day, snapshot)) or any(
        calendar.classes_on(room_id, day) or calendar.bookings_on(room_id, day)
        for room_id in snapshot.planner.directory.booked_as(room.room_id)
    )


def name_of(what: Meeting | Booking) -> str:
    """A class's course, or a booking's kind. Titles and people's names are never stored."""
    if isinstance(what, Booking):
        return what.kind.capitalize()
    return f"{what.subject} {what.course_number}".strip() or "Class"


def size_of(what: Meeting | Booking) -> str:
    if isinstance(what, Booking):
        return f"{what.people:,} expected" if what.people else "No size given"
    if what.enrollment:
        return f"{what.enrollment:,} enrolled" + ("" if what.settled else " so far")
    return f"No enrolment; cap {what.enrollment_cap:,}" if what.enrollment_cap else "No size given"


def place_of(override: Override) -> str:
    if override.building == EVERY_BUILDING:
        return "the whole campus"
    return f"all of {override.building}" if override.building else override.room_id


def _bookings(room: Room, day: dt.date, planner: Planner) -> list[Booked]:
    """The day's bookings. After a fault of ours there are none, and the answers say why."""
    midnight = start_of(day, planner.campus.zone)
    try:
        near = [
            *planner.bookings(room.room_id, day - ONE_DAY),
            *planner.bookings(room.room_id, day),
        ]
    except Exception:
        return []
    return [booked for booked in near if booked.period.end > midnight]


def _is_set_aside(booked: Booked, closures: Sequence[Override], day: Span) -> bool:
    start, end = max(booked.period.start, day.start), min(booked.period.end, day.end)
    return any(each.start <= start and end <= each.end for each in closures)


def _of_booking(booked: Booked, room: Room, is_set_aside: bool) -> Item:
    what, (start, end, forecast, _) = booked.what, booked.period
    is_class = isinstance(what, Meeting) or what.kind == "class"
    return Item(
        start,
        end,
        name_of(what),
        "class" if is_class else "booked",
        size_of(what),
        forecast,
        source=booked.source.label,
        booked_as="" if what.room_id == room.room_id else what.room_id,
        is_held=booked.is_held,
        is_set_aside=is_set_aside,
        is_repeat=booked.repeats_a_class,
    )


def _of_override(override: Override, room: Room) -> Item:
    is_elsewhere = override.room_id != room.room_id
    return Item(
        override.start,
        override.end,
        "Closed" if override.closed else "Booked",
        "closed" if override.closed else "booked",
        "Nobody" if override.closed else f"{override.headcount:,} expected",
        exactly(override.headcount, "override"),
        override_id=override.id,
        booked_as=place_of(override) if is_elsewhere else "",
    )
