"""Everything that is booked in a room on a day, whatever its source, in the console's words."""

import datetime as dt
from typing import Literal, NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.overrides import EVERY_BUILDING, Override
from occupancy.campus.moments import ONE_DAY, start_of
from occupancy.campus.rooms import Room
from occupancy.forecast.booked import Booked
from occupancy.forecast.rules import binding_closures
from occupancy.forecast.snapshot import FAULT, Snapshot, is_set_aside
from occupancy.meeting import Forecast, Meeting, exactly
from service.dashboard.days import overrides_on
from service.dashboard.words import listed


class Item(NamedTuple):
    """A class, a booking or a closure."""

    start: int
    end: int
    name: str
    kind: Literal["class", "booked", "closed"]
    size: str
    forecast: Forecast
    is_at_design: bool = False
    """Whether it gets design airflow, or more if its forecast needs that."""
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
    closures = [each for each in overrides if each.closed]
    try:
        booked = [b for each in (day - ONE_DAY, day) for b in planner.bookings(room.room_id, each)]
        doubts = planner.day(room.room_id, day).doubts if closures else []
    except Exception:  # after a fault of ours, the answers say why
        booked, doubts = [], [FAULT]
    closures = binding_closures(closures, [*snapshot.faults, *doubts])
    start, end = (start_of(each, planner.campus.zone) for each in (day, day + ONE_DAY))
    items = [
        _of_booking(each, room, is_set_aside(each.need, start, end, closures))
        for each in booked
        if each.need.end > start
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
    if override.room_id or override.zone:
        return override.room_id or f"zone {override.zone}"
    is_campus = override.building == EVERY_BUILDING
    whole = "the whole campus" if is_campus else f"all of {override.building}"
    return f"{whole} except {listed(list(override.excepted))}" if override.excepted else whole


def _of_booking(booked: Booked, room: Room, is_closed: bool) -> Item:
    what, (start, end, forecast) = booked.what, booked.need[:3]
    is_class = isinstance(what, Meeting) or what.kind == "class"
    return Item(
        start,
        end,
        name_of(what),
        "class" if is_class else "booked",
        size_of(what),
        forecast,
        is_at_design=bool(booked.warning),
        source=booked.source.label,
        booked_as="" if what.room_id == room.room_id else what.room_id,
        is_held=booked.is_held,
        is_set_aside=is_closed,
        is_repeat=booked.repeats_a_class,
    )


def _of_override(override: Override, room: Room) -> Item:
    is_elsewhere = override.room_id != room.room_id
    name, size = "Booked", f"{override.headcount:,} expected"
    if override.closed or override.full_air:
        name, size = ("Closed", "Nobody") if override.closed else ("Full air", "Every seat")
    return Item(
        override.start,
        override.end,
        name,
        "closed" if override.closed else "booked",
        size,
        exactly(override.headcount, "override"),
        is_at_design=override.full_air,
        override_id=override.id,
        booked_as=place_of(override) if is_elsewhere else "",
    )
