"""Tells whether two timetables are set up alike, so that one's air figures hold for the other."""

import hashlib
from operator import attrgetter

from occupancy.bookings.timetable import Timetable

_NO_BEARING_ON_AIR = {"columns", "files", "points"}
_FACTS = attrgetter(
    *("room_id", "room_capacity", "space_type", "area_ft2", "zone"),
    *("design_outdoor_air_cfm", "minimum_outdoor_air_cfm"),
)


def set_up_digest(timetable: Timetable) -> str:
    """Of the settings and the room list. A new export leaves it as it is."""
    settings = timetable.campus.model_dump_json(exclude_unset=True, exclude=_NO_BEARING_ON_AIR)
    rooms = [_FACTS(room) for _, room in sorted(timetable.rooms.items()) if room.listed]
    return hashlib.sha256(repr((settings, rooms)).encode()).hexdigest()[:16]
