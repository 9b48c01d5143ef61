"""What a source says of one room and slot, and what it said before."""

import hashlib
from math import ceil
from typing import Generic, Literal, NamedTuple, TypeVar

from occupancy.bookings.booking import Booking
from occupancy.meeting import Meeting

What = TypeVar("What", Meeting, Booking)

UNKNOWN_SIZE = -1
Parts = tuple[tuple[str, int], ...]
"""The sections or events in a slot: a key that follows each through exports, and its people.

The key is empty where the file names nothing, and the people may be `UNKNOWN_SIZE`.
"""

Slot = tuple[object, ...]
"""A room's id, and then the times of a class or booking."""
Hold = Literal["", "fallen", "dropped"]


def people_in(parts: Parts) -> int:
    return sum(people for _, people in parts if people > 0)


class Entry(NamedTuple, Generic[What]):
    what: What
    parts: Parts = ()
    peak: Parts = ()
    """The parts when they were most people, if that was more than now."""
    hold: Hold = ""
    """`dropped` if the source no longer lists it, and `fallen` if it lists far fewer people."""
    arrival: int = 0
    """The number of the update that brought it to its slot. One that returns gets a new one."""

    @property
    def has_unknown_part(self) -> bool:
        """Whether a part of unknown size shares the slot with one whose size is known."""
        parts = self.parts + self.peak if self.hold else self.parts
        return len(parts) > 1 and self.what.people > 0 and any(n < 0 for _, n in parts)


def as_served(entry: Entry[What], multiplier: float) -> What:
    """A class or booking with the people that it is ventilated for.

    A held one keeps its peak. After a smaller fall it follows its source, but only as far as the
    safety multiplier still makes up for the fall.
    """
    what, peak = entry.what, people_in(entry.peak)
    if not peak or not (entry.hold or what.people):
        return what
    fewest = peak if entry.hold else ceil(peak / multiplier)
    return what.with_people(fewest) if what.people < fewest else what


def private_key(name: str) -> str:
    """A key that follows a booking through exports, without keeping its title."""
    return name and hashlib.sha256(name.encode()).hexdigest()[:12]


def booking_entry(booking: Booking, key: str) -> Entry[Booking]:
    return Entry(booking, ((key, booking.people or UNKNOWN_SIZE),))
