"""The bookings, closures and calls for full air that operators enter.

Moments are seconds since 1970.
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from occupancy.bookings.booking import Booking
from occupancy.bookings.calendar import meeting_dates
from occupancy.bookings.doubtful_row import DoubtfulRow
from occupancy.bookings.entry import Entry
from occupancy.bookings.timetable import Timetable
from occupancy.campus.directory import Directory
from occupancy.campus.moments import ONE_DAY, on_the_clock

MAX_OVERRIDE_DAYS = 31
EVERY_BUILDING = "*"

Listed = Entry[Any] | DoubtfulRow
"""Anything in a source that may put people in a room."""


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
    known: frozenset[str] = frozenset()
    """For a closure, a digest of each thing that was listed within it when it was made."""
    author: str = ""
    """The name that came with the key, if any did."""
    made: int = 0

    def knew(self, listed: Iterable[Listed]) -> bool:
        return all(_digest(each) in self.known for each in listed)

    def room_ids(self, directory: Directory) -> list[str]:
        """A closure reaches only what it names. Any other, each room that it may put people in."""
        if self.building == EVERY_BUILDING:
            rooms = directory.separate_rooms
        elif self.building or self.zone:
            rooms = directory.building(self.building) or directory.zone(self.zone)
        else:
            rooms = list(filter(None, [directory.room(self.room_id)]))
        if not self.closed:
            return list(dict.fromkeys(i for r in rooms for i in directory.filled_by(r.room_id)))
        excepted = filter(None, map(directory.room, self.excepted))
        left_open = {each for room in excepted for each in directory.filled_by(room.room_id)}
        return [room.room_id for room in rooms if room.room_id not in left_open]


def with_what_is_known(closure: Override, timetable: Timetable) -> Override:
    """A closure that sets aside all that the sources now list within it, and nothing else."""
    return replace(closure, known=frozenset(map(_digest, _listed_within(closure, timetable))))


def _listed_within(closure: Override, timetable: Timetable) -> Iterator[Listed]:
    campus, directory = timetable.campus, timetable.directory
    rooms = {each for i in closure.room_ids(directory) for each in directory.booked_as(i)}
    first = on_the_clock(closure.start, campus.zone).date() - ONE_DAY
    last = on_the_clock(closure.end, campus.zone).date() + ONE_DAY
    for source in timetable.sources.values():
        own_days = timetable.calendar.possible_days(source)
        for entry in source.entries():
            if isinstance(what := entry.what, Booking):
                days = what.start.date(), what.end.date()
            else:
                days = meeting_dates(what, campus) or own_days or (first, last)
            if what.room_id in rooms and days[0] <= last and first <= days[1]:
                yield entry
    yield from (dated.doubt for room_id in rooms for dated in timetable.calendar.doubts(room_id))


def _digest(listed: Listed) -> str:
    """It stays the same from one export to the next. A booking of another size is a new one.

    Closures store these, so to change how they are made is to change the database's format.
    """
    if isinstance(listed, DoubtfulRow):
        facts: object = (listed.room_id, listed.warning, *listed[3:])
    else:
        size = listed.what.people if isinstance(listed.what, Booking) else 0
        facts = listed.what.slot, sorted(key for key, _ in listed.parts), size
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
