"""Follows the bookings that a source still lists, but at a place that no longer matches a room.

The room may only have been renamed, or have lost its alias.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.entry import Entry, private_key
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from training.inputs.events import DayWindow
from training.inputs.places.placing import Placement, Stray, doubts_of_a_place
from training.inputs.places.words import key_of
from training.inputs.report import UnknownPlace

FormerPlaces = frozenset[tuple[str, str]]


class Followed(NamedTuple):
    listed: Placement
    """With each unknown place as a near miss for the rooms that its bookings were in."""
    former_places: FormerPlaces
    """Each unknown place's digest, with a room that it was. They outlast the held bookings."""
    strayed: set[Booking]
    """The earlier bookings that are still listed, at no room."""


def follow_strays(
    old: Source, listed: Placement, window: DayWindow, timetable: Timetable
) -> Followed:
    earlier = [each for each in old.bookings if each.what.end > window.start]
    pairs = list(_strayed(earlier, listed)) if listed.strays else []
    found = {(_digest(stray.place), booking.room_id) for booking, stray in pairs if stray.place}
    places = old.former_places | found
    listed = _with_former_rooms(listed, places, window, timetable)
    return Followed(listed, places, {booking for booking, _ in pairs})


def _strayed(
    earlier: Iterable[Entry[Booking]], listed: Placement
) -> Iterator[tuple[Booking, Stray]]:
    """Each missing booking, with the events that it may have become.

    They have its id and start; or its id, if that is in no room; or its times, if its room has no
    booking left, since ids may change with a name.
    """
    by_id, by_times = defaultdict(list), defaultdict(list)
    for stray in listed.strays:
        by_id[stray.key].append(stray)
        by_times[stray.event.booking[1:3]].append(stray)
    placed = {(key, entry.what.slot) for entry in listed.entries for key, _ in entry.parts}
    placed_ids, booked_rooms = {key for key, _ in placed}, listed.room_ids
    cancelled = {(each.key, each.begins) for each in listed.cancellations}
    for booking, parts, *_ in earlier:
        for key, _ in parts:
            if (key, booking.slot) in placed or (key, booking.begins) in cancelled:
                continue
            found = [each for each in by_id[key] if each.event.booking.start == booking.start]
            if not found and key and key not in placed_ids:
                found = by_id[key]
            if not found and booking.room_id not in booked_rooms:
                found = by_times[booking[1:3]]
            yield from ((booking, stray) for stray in found)


def _with_former_rooms(
    listed: Placement, places: FormerPlaces, window: DayWindow, timetable: Timetable
) -> Placement:
    rooms = defaultdict(list)
    for digest, room_id in sorted(places):
        if room := timetable.directory.room(room_id):
            rooms[digest].append(room)

    def guesses() -> Iterator[tuple[UnknownPlace, int]]:
        for place, count in listed.unknown.items():
            room_ids = [*(room.room_id for room in rooms[_digest(place)]), *place.may_mean]
            yield place._replace(may_mean=tuple(dict.fromkeys(room_ids))), count

    doubts = [
        doubt
        for _, event, place in listed.strays
        if place
        for room in rooms[_digest(place)]
        for doubt in doubts_of_a_place(event, room, window)
    ]
    return replace(listed, unknown=Counter(dict(guesses())), doubts=[*listed.doubts, *doubts])


def _digest(place: UnknownPlace) -> str:
    return private_key(key_of(place.name))
