"""The bookings that a source has dropped or shrunk, which keep their air until that is accepted."""

import datetime as dt
from typing import NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.calendar import meeting_dates
from occupancy.bookings.entry import as_served
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.clock import format_clock
from occupancy.campus.weekdays import DAYS
from occupancy.meeting import Meeting
from occupancy.wording import full_day
from service.dashboard.agenda import name_of

_WEEKDAYS = dict(zip(DAYS, ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"), strict=True))


class Held(NamedTuple):
    room_id: str
    name: str
    when: str
    people: int
    """Those who get air while it is held; 0 if no size was ever given."""
    people_now: int | None
    """What its source says now; None if it is no longer listed."""


class Holding(NamedTuple):
    """All that accepting a source would let go."""

    name: str
    bookings: list[Held]
    missing_groups: dict[str, list[str]]
    unseen_rooms: list[str]

    @classmethod
    def of(cls, source: Source, timetable: Timetable, today: dt.date) -> "Holding":
        bookings = held_bookings(source, timetable, today)
        return cls(source.label, bookings, _missing_groups(source), sorted(source.unseen_rooms))

    @property
    def is_empty(self) -> bool:
        return not (self.bookings or self.missing_groups or self.unseen_rooms)


def held_bookings(source: Source, timetable: Timetable, today: dt.date) -> list[Held]:
    """A source's held bookings that are still to come, the largest first."""
    found = [
        Held(
            entry.what.room_id,
            name_of(entry.what),
            _when(entry.what),
            as_served(entry, 1).people,
            None if entry.hold == "dropped" else entry.what.people,
        )
        for entry in source.held
        if _last_day(entry.what, timetable) >= today
    ]
    return sorted(found, key=lambda each: (-each.people, each.room_id, each.when))


def _missing_groups(source: Source) -> dict[str, list[str]]:
    """The rooms that are in doubt for each academic group that a term lacks."""
    groups: dict[str, list[str]] = {}
    for doubt in source.doubts:
        if doubt.warning == "group_missing":
            groups.setdefault(doubt.evidence, []).append(doubt.room_id)
    return groups


def _last_day(what: Meeting | Booking, timetable: Timetable) -> dt.date:
    if isinstance(what, Booking):
        return what.end.date()
    dates = meeting_dates(what, timetable.campus)
    return dates[1] if dates else dt.date.max


def _when(what: Meeting | Booking) -> str:
    if isinstance(what, Booking):
        return f"{full_day(what.start.date())}, {what.start:%H:%M}\N{EN DASH}{what.end:%H:%M}"
    if not what.minutes:
        return "No time given"
    days = " ".join(_WEEKDAYS[letter] for letter in what.days)
    if what.start_date and (what.is_one_off or not days):
        days = full_day(what.start_date)
    return f"{days}, {format_clock(what.start_time)}\N{EN DASH}{format_clock(what.end_time)}"
