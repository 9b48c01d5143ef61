"""The rooms that a feed does not show, whose lack of bookings therefore proves nothing."""

from dataclasses import replace
from typing import NamedTuple

from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from training.inputs.places.matching import PlaceMatcher
from training.inputs.places.placing import Placement


class Spaces(NamedTuple):
    """25Live's answer on which rooms the account can see."""

    names: tuple[tuple[str, str], ...] = ()
    """Empty if it has no such list, or failed."""
    failure: str = ""


def with_hidden_rooms(
    source: Source, spaces: Spaces, listed: Placement, timetable: Timetable, matcher: PlaceMatcher
) -> Source:
    """With the rooms that 25Live does not show to this account.

    Without a list they are as before; and until it first answers, all that it has never booked.
    """
    directory = timetable.directory
    rooms = {room.room_id for room in directory.separate_rooms if room.fixed_headcount is None}
    shown = {each for names in spaces.names for each in matcher.match(*names).room_ids}
    if spaces.names:
        hidden = rooms - shown
    elif source.spaces_answered:
        hidden = {room.room_id for room in map(directory.room, source.unseen_rooms) if room}
    else:
        hidden = rooms - source.covered_rooms if spaces.failure else set()
    hidden -= listed.room_ids
    return replace(
        source,
        unseen_rooms=frozenset(hidden),
        shown_rooms=source.shown_rooms | shown,
        spaces_answered=source.spaces_answered or not spaces.failure,
    )
