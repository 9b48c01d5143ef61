"""Everything that is booked in a room on a day, whatever its source, and when it gets air."""

import datetime as dt
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.overrides import Listed, Override
from occupancy.campus.moments import ONE_DAY, start_of
from occupancy.campus.rooms import Room
from occupancy.forecast.booked import Booked
from occupancy.forecast.needs import Need
from occupancy.forecast.rules import binding_closures
from occupancy.forecast.snapshot import FAULT, Snapshot, needs_at, overrides_near
from occupancy.meeting import Forecast, Meeting, exactly
from occupancy.ventilation.spans import Span, joined_spans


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
    override: Override | None = None
    """What the operator entered."""
    booked_as: str = ""
    """The combined room, or the part of one, that was booked, if not this room itself."""
    is_held: bool = False
    listed: tuple[Listed, ...] = ()
    air: Span | None = None
    """The first stretch for which it gets air, with its lead. None if closures take all of it."""
    is_repeat: bool = False
    """Whether it is a booking that only repeats one of the registrar's classes."""

    @property
    def gets_air(self) -> bool:
        return self.kind != "closed" and self.air is not None

    @property
    def is_set_aside(self) -> bool:
        return self.kind != "closed" and self.air is None

    def is_behind(self, need: Need) -> bool:
        """Whether a need is this one's, alone or summed with others."""
        if self.override:
            is_operators = need.kind == ("full_air" if self.is_at_design else "override")
            return is_operators and (need.end, need.forecast) == (self.end, self.forecast)
        return any(each in need.listed for each in self.listed)


def agenda(room: Room, day: dt.date, snapshot: Snapshot) -> list[Item]:
    """A room's day in order of start, with whatever runs on from the night before."""
    planner = snapshot.planner
    overrides = _overrides_on(room, day, snapshot)
    closures = [each for each in overrides if each.closed]
    try:
        booked = [b for each in (day - ONE_DAY, day) for b in planner.bookings(room.room_id, each)]
        doubts = planner.day(room.room_id, day).doubts if closures else []
    except Exception:  # after a fault of ours, the answers say why
        booked, doubts = [], [FAULT]
    closures = binding_closures(closures, [*snapshot.faults, *doubts])
    start = start_of(day, planner.campus.zone)
    items = [_of_booking(each, room) for each in booked if each.need.end > start]
    items += [_of_override(o) for o in overrides if not o.closed or o in closures]
    items = [each._replace(air=_air(each, room, closures, snapshot)) for each in items]
    return sorted(items, key=lambda item: (item.start, item.end, item.is_repeat))


def _air(item: Item, room: Room, closures: Sequence[Override], snapshot: Snapshot) -> Span | None:
    """The first stretch for which an item gets air. Under a closure, the answers' needs tell."""
    has_lead = not (item.override and item.is_at_design)
    first = item.start - 60 * snapshot.planner.policies.of(room).lead_minutes * has_lead
    if item.override or not closures:
        return Span(first, item.end)
    inner = (
        edge for each in closures for edge in (each.start, each.end) if first < edge < item.end
    )
    stretches = map(Span._make, pairwise(sorted({first, item.start, item.end, *inner})))
    aired = (s for s in stretches if any(map(item.is_behind, needs_at(room, s.start, snapshot))))
    return next((each for each in joined_spans(aired) if item.start < each.end), None)


def is_booked(room: Room, day: dt.date, snapshot: Snapshot) -> bool:
    """Whether anything starts in a room on a day. It forecasts nothing, and so is quick."""
    calendar = snapshot.planner.timetable.calendar
    return any(each.headcount for each in _overrides_on(room, day, snapshot)) or any(
        calendar.classes_on(room_id, day) or calendar.bookings_on(room_id, day)
        for room_id in snapshot.planner.directory.booked_as(room.room_id)
    )


def name_of(what: Meeting | Booking) -> str:
    """A class's course, or a booking's kind. Titles and people's names are never stored."""
    if isinstance(what, Booking):
        return what.kind.capitalize()
    return f"{what.subject} {what.course_number}".strip() or "Class"


def _size_of(what: Meeting | Booking) -> str:
    if isinstance(what, Booking):
        return f"{what.people:,} expected" if what.people else "No size given"
    if what.enrollment:
        return f"{what.enrollment:,} enrolled" + ("" if what.settled else " so far")
    return f"No enrolment; cap {what.enrollment_cap:,}" if what.enrollment_cap else "No size given"


def _overrides_on(room: Room, day: dt.date, snapshot: Snapshot) -> list[Override]:
    zone = snapshot.planner.campus.zone
    start, end = start_of(day, zone), start_of(day + ONE_DAY, zone)
    return [o for o in overrides_near(room, start, snapshot) if o.start < end and start < o.end]


def _of_booking(booked: Booked, room: Room) -> Item:
    what, (start, end, forecast) = booked.what, booked.need[:3]
    is_class = isinstance(what, Meeting) or what.kind == "class"
    return Item(
        start,
        end,
        name_of(what),
        "class" if is_class else "booked",
        _size_of(what),
        forecast,
        is_at_design=bool(booked.warning),
        source=booked.source.label,
        booked_as="" if what.room_id == room.room_id else what.room_id,
        is_held=booked.is_held,
        listed=booked.need.listed,
        is_repeat=booked.repeats_a_class,
    )


def _of_override(override: Override) -> Item:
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
        override=override,
    )
