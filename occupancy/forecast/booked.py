"""The people expected at each class and booking in a room."""

import datetime as dt
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.calendar import Placed
from occupancy.bookings.entry import Entry
from occupancy.bookings.source import Origin
from occupancy.campus.moments import span_of, span_on
from occupancy.campus.rooms import Room
from occupancy.forecast.needs import Need
from occupancy.meeting import Meeting, exactly
from occupancy.model.fitted import TEACHERS, Model


class Booked(NamedTuple):
    """A class or a booking on one date, without its lead time."""

    source: Origin
    what: Meeting | Booking
    need: Need
    """Of the people who are known to come."""
    is_held: bool
    """Whether its source has dropped it, or now lists far fewer people."""
    warning: str = ""
    """That of the doubt which it casts on its room, if any."""
    repeats_a_class: bool = False
    """Whether it is a booking that only repeats one of the registrar's classes."""
    is_superseded: bool = False
    """Whether it is held, though its sections are also listed in this room at other times."""


def booked_classes(
    room: Room, classes: Sequence[Placed[Meeting]], model: Model, zone: dt.tzinfo
) -> Iterator[Booked]:
    """A clock change only ever lengthens a class."""
    meetings = [_in_room(each.what, room) for each in classes]
    forecasts = model.forecast(meetings) if meetings else []
    for (source, entry, _), meeting, forecast in zip(classes, meetings, forecasts, strict=True):
        is_described = _is_described(meeting)
        warning = "class_size_unknown" if entry.has_unknown_part or not is_described else ""
        if forecast.basis == "fallback" or not is_described:
            warning = warning or forecast.warnings[0]
            forecast = exactly(meeting.enrollment and meeting.enrollment + TEACHERS, "enrollment")
        if entry.hold:
            forecast = forecast.warning("withdrawn")
        assert meeting.date
        span = span_on(meeting.date, meeting.start_time, meeting.start_time + meeting.minutes, zone)
        is_dropped = entry.hold == "dropped"
        is_trusted = source.is_sound and not is_dropped
        listed = Entry(meeting, entry.parts, entry.peak, "", entry.arrival)
        need = Need(*span, forecast, "class" if is_trusted else "booking", (listed,))
        is_superseded = is_dropped and source.is_sound and _is_listed_too(entry, classes)
        yield Booked(source, meeting, need, bool(entry.hold), warning, is_superseded=is_superseded)


def booked_event(
    room: Room, placed: Placed[Booking], classes: Sequence[Booked], zone: dt.tzinfo
) -> Booked:
    """A booking with a trusted class's times, and no more people, has that class's forecast.

    Counts lower that only for a plain copy of the class, since everyone comes to an exam.
    """
    source, entry, booking = placed
    times, span = span_of(*booking.event_times, zone), span_of(booking.start, booking.end, zone)
    for each in classes:
        if each.need[:2] == times and each.need.kind == "class" and _is_no_larger(booking, each):
            forecast = each.need.forecast
            if forecast.basis == "attendance" and not _is_a_copy(booking, source):
                forecast = exactly(each.what.people + TEACHERS, "enrollment")
            need = Need(*span, forecast, each.need.kind, (entry,))
            return Booked(source, booking, need, bool(entry.hold), each.warning, True)
    if booking.people and not entry.has_unknown_part and (entry.what.people or not entry.hold):
        forecast = exactly(booking.people, "booking")
    else:
        forecast = exactly(max(room.room_capacity, booking.people), "booking")
        forecast = forecast.warning("class_size_unknown")
    if entry.hold:
        forecast = forecast.warning("withdrawn")
    return Booked(source, booking, Need(*span, forecast, "booking", (entry,)), bool(entry.hold))


def _is_a_copy(booking: Booking, source: Origin) -> bool:
    """Whether it says that it is a class; or says nothing, in a calendar that may list them all."""
    says_nothing = booking.kind == "event" and not booking.people
    return booking.kind == "class" or (says_nothing and source.is_feed)


def _is_listed_too(dropped: Entry[Meeting], classes: Sequence[Placed[Meeting]]) -> bool:
    listed = {
        key for each in classes if each.entry.hold != "dropped" for key, _ in each.entry.parts
    }
    return bool(dropped.parts) and all(key and key in listed for key, _ in dropped.parts)


def _in_room(meeting: Meeting, room: Room) -> Meeting:
    """A room that has gained seats since a meeting was read may draw more people."""
    if meeting.room_capacity >= room.room_capacity:
        return meeting
    return meeting._replace(room_capacity=room.room_capacity)


def _is_described(meeting: Meeting) -> bool:
    """Whether anything but the room is known of who will come."""
    if meeting.enrollment and meeting.settled:
        return True
    if meeting.has_placeholder_cap:
        return False
    return any((meeting.subject, meeting.course_number, meeting.acad_group, meeting.enrollment_cap))


def _is_no_larger(booking: Booking, booked: Booked) -> bool:
    """Booking systems copy a class's cap as its expected size, beside those who registered."""
    meeting = booked.what
    assert isinstance(meeting, Meeting)
    enrolled = max(meeting.enrollment + TEACHERS, booked.need.forecast.upper)
    copies_the_cap = 0 < booking.registered <= enrolled and booking.people <= meeting.enrollment_cap
    return booking.people <= enrolled or copies_the_cap
