"""Rooms on air handlers, built in memory. 8 September 2025 is a Monday."""

import datetime as dt
from dataclasses import replace

from occupancy.forecast.planner import Planner
from occupancy.ventilation.schedule import runs_on
from tests.occupancy.forecast import one_room

HALL = replace(one_room.ROOM, zone="AHU-1", area_ft2=1000)
OFFICE = replace(HALL, room_id="SCI-OFFICE", room="OFFICE", room_capacity=3, area_ft2=101)
"""It has no classes, so it is in doubt."""
SUNDAY_CLASS = one_room.meeting("U", "12:00", "13:00", 10)
"""Puts the hall in the term's timetable, on a day that tests leave alone."""


def campus(*meetings, rooms=(HALL,), overrides=(), zone=None, **more):
    """`zone` holds the settings of AHU-1."""
    more.setdefault("zones", {"ahu 01": zone or {}})
    known = one_room.snapshot(*meetings or [SUNDAY_CLASS], room=HALL, **more)
    timetable = replace(known.planner.timetable, rooms={room.room_id: room for room in rooms})
    planner = Planner(timetable, known.planner.model)
    return replace(known, planner=planner, overrides=one_room.indexed(overrides, timetable))


def rooms_of(known):
    return list(known.planner.timetable.rooms.values())


def runs(known, day="09-08", days=1):
    """As clock times, like `07:00-22:00`."""
    found = runs_on(rooms_of(known), dt.date.fromisoformat(f"2025-{day}"), days, known)
    return [
        "-".join(f"{dt.datetime.fromtimestamp(at, one_room.ZONE):%H:%M}" for at in run)
        for run in found
    ]
