"""Tells a class or booking that has moved from one that has gone missing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.entry import Entry
from occupancy.campus.rooms import Room
from occupancy.meeting import Meeting
from occupancy.names import match_key

Slot = tuple[object, ...]
MoveTest = Callable[[Any, Any], bool]
"""Whether a part that left the first meeting or booking may have moved to the second."""


class Departure(NamedTuple):
    """A part that is no longer listed in its slot."""

    key: str
    what: Meeting | Booking


def pair_moves(
    departures: Iterable[Departure],
    old: Mapping[Slot, Entry[Any]],
    new: Mapping[Slot, Entry[Any]],
    may_move: MoveTest,
) -> dict[Departure, Slot]:
    """The slot that each moved part went to. A new slot explains one departure: the most alike."""
    arrivals = defaultdict(list)
    for slot, entry in new.items():
        had = {key for key, _ in old[slot].parts + old[slot].peak} if slot in old else ()
        for key in {key for key, _ in entry.parts if key and key not in had}:
            arrivals[key].append(entry.what)
    slots_before = Counter(key for entry in old.values() for key in dict(entry.parts))
    pairs = [
        (_unlikeness(departure.what, arrival), departure, arrival.slot)
        for departure in departures
        for arrival in arrivals.get(departure.key, ())
        if _is_the_same_meeting(departure.what, arrival, slots_before[departure.key] <= 1)
        and may_move(departure.what, arrival)
    ]
    moves: dict[Departure, Slot] = {}
    taken = set()
    for _, departure, slot in sorted(pairs, key=lambda pair: pair[0]):
        if departure not in moves and (departure.key, slot) not in taken:
            moves[departure] = slot
            taken.add((departure.key, slot))
    return moves


def is_unproven_move(
    old: Any, new: Any, known: Mapping[str, Room], now: Mapping[str, Room]
) -> bool:
    """Whether a change may come from a cell that was cut short or respelt, or from a namesake.

    `known` has the rooms before the import, and `now` those after it.
    """
    if _is_another_event(old, new) if isinstance(old, Booking) else _has_shrunk(old, new):
        return True
    if old.room_id == new.room_id:
        return False
    if old.room_id.startswith(new.room_id) and old.slot[1:] == new.slot[1:]:
        return True
    if new.room_id in known and known[new.room_id].listed:
        return False
    left, entered = now[old.room_id], now[new.room_id]
    is_new_building = all(room.building != entered.building for room in known.values())
    return is_new_building and match_key(left.room) == match_key(entered.room)


def _is_another_event(old: Booking, new: Booking) -> bool:
    """Many events share a name, so one on another date must also be as large and as long."""
    is_alike = (old.people, old.end - old.start) == (new.people, new.end - new.start)
    return old.start.date() != new.start.date() and not is_alike


def _has_shrunk(old: Meeting, new: Meeting) -> bool:
    """Whether a class has lost a weekday; or begins as before, and ends sooner."""
    if set(new.days) < set(old.days):
        return True
    ends_earlier = bool(old.end_date and new.end_date and new.end_date < old.end_date)
    begins_alike = (old.room_id, old.begins, old.start_date) == (
        new.room_id,
        new.begins,
        new.start_date,
    )
    return begins_alike and (new.minutes < old.minutes or ends_earlier)


def _date(what: Meeting | Booking) -> object:
    """The date of a one-off; None for a weekly class."""
    if isinstance(what, Booking):
        return what.start.date()
    return what.start_date if what.is_one_off else None


def _is_the_same_meeting(old: Meeting | Booking, new: Meeting | Booking, is_only: bool) -> bool:
    """Of a part with several meetings, a new date may be one more, and a lab is not its lecture."""
    if is_only:
        return (_date(old) is None) == (_date(new) is None)
    return _date(old) == _date(new) and old.kind == new.kind


def _unlikeness(old: Meeting | Booking, new: Meeting | Booking) -> int:
    return sum(before != now for before, now in zip(old.slot, new.slot, strict=True))
