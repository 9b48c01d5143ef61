"""The bookings, closures and calls for full air that operators enter.

Moments are seconds since 1970.
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from occupancy.bookings.booking import Booking
from occupancy.bookings.changes import ids_of
from occupancy.bookings.doubtful_row import DoubtfulRow
from occupancy.bookings.entry import Entry, people_in
from occupancy.bookings.timetable import Timetable
from occupancy.campus.directory import Directory
from occupancy.campus.moments import ONE_DAY, days_from, on_the_clock

MAX_OVERRIDE_DAYS = 31
EVERY_BUILDING = "*"

Listed = Entry[Any] | DoubtfulRow
"""Anything in a source that may put people in a room. A class is that of one date."""


@dataclass(frozen=True)
class Override:
    """A booking for `headcount` people, a closure, or a call for full air.

    It names one of a room, a building and a zone.
    """

    id: str
    room_id: str
    start: int
    end: int
    headcount: int
    closed: bool
    building: str = ""
    """It may be `EVERY_BUILDING`."""
    zone: str = ""
    full_air: bool = False
    excepted: tuple[str, ...] = ()
    """The rooms that a building's closure leaves open."""
    reached: tuple[str, ...] = ()
    """The rooms that a booking or full air reached when it was made. No renaming loses them."""
    known: frozenset[str] = frozenset()
    """For a closure, a digest of each thing that was listed within it when it was made."""
    author: str = ""
    """The name that came with the key, if any did."""
    made: int = 0
    reason: str = ""

    def knew(self, listed: Iterable[Listed]) -> bool:
        return all(_digest(each) in self.known for each in listed)

    def room_ids(self, directory: Directory) -> list[str]:
        """A closure reaches what it names, and its parts. Any other, each room that it may fill."""
        if self.building == EVERY_BUILDING:
            rooms = directory.separate_rooms
        elif self.building or self.zone:
            rooms = directory.building(self.building) or directory.zone(self.zone)
        else:
            rooms = list(filter(None, [directory.room(self.room_id)]))
            parts = (part for room in rooms for part in directory.parts.get(room.room_id, ()))
            rooms = [*rooms, *filter(None, map(directory.room, parts))]
        if not self.closed:
            filled = (each for room in rooms for each in directory.filled_by(room.room_id))
            reached = (room.room_id for room in map(directory.room, self.reached) if room)
            return list(dict.fromkeys([*filled, *reached]))
        excepted = filter(None, map(directory.room, self.excepted))
        left_open = {each for room in excepted for each in directory.filled_by(room.room_id)}
        return [room.room_id for room in rooms if room.room_id not in left_open]


def with_what_is_known(closure: Override, timetable: Timetable) -> Override:
    """A closure that sets aside all that the sources now list within it, and nothing else."""
    return replace(closure, known=frozenset(map(_digest, _listed_within(closure, timetable))))


def in_place_of(earlier: Override, closure: Override, timetable: Timetable) -> Override:
    """A changed closure. It leaves alone whatever came into the earlier one after that was made."""
    later = with_what_is_known(earlier, timetable).known - earlier.known
    return replace(closure, known=closure.known - later)


def _listed_within(closure: Override, timetable: Timetable) -> Iterator[Listed]:
    zone, directory, calendar = timetable.campus.zone, timetable.directory, timetable.calendar
    first, last = (on_the_clock(each, zone).date() for each in (closure.start, closure.end))
    for room_id in {each for i in closure.room_ids(directory) for each in directory.booked_as(i)}:
        yield from (dated.doubt for dated in calendar.doubts(room_id))
        for day in days_from(first - ONE_DAY, last + ONE_DAY):
            classes = calendar.classes_on(room_id, day) + calendar.undated_classes_on(room_id, day)
            yield from (each.entry._replace(what=each.what) for each in classes)
            yield from (each.entry for each in calendar.bookings_on(room_id, day))


def _digest(listed: Listed) -> str:
    """It stays the same from one export to the next. A resized booking is new, as is a return.

    Closures store these, so to change how they are made is to change the database's format.
    """
    if isinstance(listed, DoubtfulRow):
        facts: object = (listed.room_id, listed.warning, *listed[3:9])
    else:
        what = listed.what
        size_or_date = (
            max(what.people, people_in(listed.peak)) if isinstance(what, Booking) else what.date
        )
        arrival = (listed.arrival,) if listed.arrival else ()
        facts = what.slot, sorted(ids_of(listed)), size_or_date, *arrival
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
