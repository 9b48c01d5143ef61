"""Follows the bookings that a feed still lists, but at a place that no longer matches a room.

The room may only have been renamed, or have lost its alias.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from occupancy.bookings.booking import Booking
from occupancy.bookings.entry import Entry, private_key
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from training.sources.feeds.events import Window
from training.sources.feeds.placing import Placement, Stray, doubts_of_a_place
from training.sources.places.matching import Unknown
from training.sources.places.words import key_of

Strayed = list[tuple[Booking, Stray]]
"""Each booking as it was, with an event that it may have become."""
FormerPlaces = frozenset[tuple[str, str]]


def find_strayed(held: Iterable[Entry[Booking]], listed: Placement) -> Strayed:
    """Pair by id and start, or by id alone if that is left in no room at all."""
    by_key = defaultdict(list)
    for stray in listed.strays:
        by_key[stray.key].append(stray)
    in_rooms = {key for entry in listed.entries for key, _ in entry.parts}
    pairs: Strayed = []
    for entry in held:
        for key in lost_keys(entry):
            strays = by_key.get(key, [])
            found = [each for each in strays if each.event.booking.start == entry.what.start]
            is_elsewhere = (key, entry.what.start) in listed.elsewhere
            if key and not (found or is_elsewhere or key in in_rooms):
                found = strays
            pairs += [(entry.what, stray) for stray in found]
    return pairs


def lost_keys(entry: Entry[Booking]) -> set[str]:
    """The keys of the events that a held entry is missing."""
    keys = {key for key, _ in entry.parts}
    return keys if entry.hold == "dropped" else {key for key, _ in entry.peak} - keys


def former_places(old: Source, strayed: Strayed) -> FormerPlaces:
    """They outlast the held bookings, since only an alias or `not_rooms` settles a place."""
    found = {(_digest(stray.place), booking.room_id) for booking, stray in strayed if stray.place}
    return old.former_places | found


def knows_a_stray(old: Source, listed: Placement) -> bool:
    """Whether an unknown place, or one of its events, has been in a room before."""
    keys = {key for entry in old.bookings for key, _ in entry.parts if key}
    places = {digest for digest, _ in old.former_places}
    return any(
        each.place and (each.key in keys or _digest(each.place) in places) for each in listed.strays
    )


def with_former_rooms(
    listed: Placement, places: FormerPlaces, window: Window, timetable: Timetable
) -> Placement:
    """With each unknown place as a near miss for the rooms that its bookings were in."""
    rooms = defaultdict(list)
    for digest, room_id in sorted(places):
        if room := timetable.directory.room(room_id):
            rooms[digest].append(room)

    def guesses() -> Iterator[tuple[Unknown, int]]:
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


def _digest(place: Unknown) -> str:
    return private_key(key_of(place.name))
