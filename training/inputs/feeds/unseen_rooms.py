"""The rooms that a feed cannot see, whose lack of bookings therefore proves nothing."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from occupancy.names import match_key
from training.inputs.feeds.protocol import Listing
from training.inputs.places.matching import PlaceMatcher
from training.inputs.report import UnknownPlace


class Sight(NamedTuple):
    """What a listing can see, by room ids."""

    shown: Counter[str]
    """The rooms that it lists, each with the number of its places that name it."""
    unread: dict[str, str]
    """The rooms whose events could not be fetched, each with the reason."""
    unseen: set[str]
    """The unread rooms, those left out of a building that it knows, and any that lost a place."""
    near_misses: Counter[UnknownPlace]
    """Its names that may be an unseen room's."""


def sight_of(
    listing: Listing, booked: set[str], old: Source, timetable: Timetable, matcher: PlaceMatcher
) -> Sight:
    """Which rooms a listing shows, and which it cannot see.

    Without a list of rooms, those that were unseen stay so. Until a list that fails has once
    answered, all that the feed has never booked is unseen.
    """
    directory, rooms = timetable.directory, timetable.rooms
    matches = [matcher.match(*place) for place in listing.rooms or ()]
    shown = Counter(room_id for match in matches for room_id in match.room_ids)
    unread = {
        room_id: f'For "{place.name[:80]}", {why}'
        for place, why in listing.unread.items()
        for room_id in matcher.match(*place).all_ids
    }
    known = (shown.keys() | booked | old.shown_rooms | old.covered_rooms) & rooms.keys()
    buildings = {match_key(rooms[room_id].building) for room_id in known}
    nearby = {
        room.room_id
        for room in directory.separate_rooms
        if room.fixed_headcount is None and match_key(room.building) in buildings
    }
    short = old.unseen_rooms & old.repeated_rooms.keys()
    if listing.rooms is not None:
        left_out = nearby - shown.keys()
        short = frozenset(i for i, count in old.repeated_rooms.items() if shown[i] < count)
    elif old.has_listed_rooms:
        left_out = {room.room_id for room in map(directory.room, old.unseen_rooms) if room}
    else:
        left_out = nearby - old.covered_rooms if listing.rooms_failure else set()
    unseen = (left_out - booked) | unread.keys() | (short & rooms.keys())
    places = (place for match in matches for place in match.unknown)
    near = [place for place in places if not shown or not unseen.isdisjoint(place.may_mean)]
    return Sight(shown, unread, unseen, Counter(dict.fromkeys(near, 0)))


def with_sight(source: Source, sight: Sight, listing: Listing) -> Source:
    """The source with what it now sees. An operator's dismissal of a room ends once it is shown."""
    most = sight.shown | Counter(source.repeated_rooms)
    return replace(
        source,
        unseen_rooms=frozenset(sight.unseen),
        unread_rooms=frozenset(sight.unread),
        dismissed_rooms=(source.dismissed_rooms & sight.unseen).difference(sight.unread),
        shown_rooms=source.shown_rooms.union(sight.shown),
        repeated_rooms={room_id: count for room_id, count in most.items() if count > 1},
        has_listed_rooms=source.has_listed_rooms or not listing.rooms_failure,
    )
