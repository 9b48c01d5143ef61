"""Tells whether two timetables are set up alike, so that one's air figures hold for the other."""

import hashlib

from occupancy.bookings.timetable import Timetable

_NO_BEARING_ON_AIR = {"columns", "files", "points", "energy", "zones"}


def set_up_digest(timetable: Timetable) -> str:
    """Of the settings and the room list. A new export leaves it as it is."""
    settings = timetable.campus.model_dump_json(exclude_defaults=True, exclude=_NO_BEARING_ON_AIR)
    rooms = [
        (room_id, room.room_capacity, room.space_type, room.area_ft2, room.design_outdoor_air_cfm)
        for room_id, room in sorted(timetable.rooms.items())
        if room.listed
    ]
    return hashlib.sha256(repr((settings, rooms)).encode()).hexdigest()[:16]
