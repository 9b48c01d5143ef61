"""Finds the room, building, zone or moment that a request names."""

import datetime as dt

from occupancy.campus.rooms import Room
from occupancy.forecast.snapshot import Snapshot
from service.requests.fields import moment
from service.requests.problems import Problem, unknown, wrong_field


def find_room(room_id: str, snapshot: Snapshot) -> Room:
    """A room by its id or an alias, or a 404."""
    if room := snapshot.planner.directory.room(room_id):
        return room
    raise Problem(404, unknown("room", room_id, snapshot.planner.timetable.rooms))


def find_building(name: str, snapshot: Snapshot) -> list[Room]:
    """A building's rooms, or a 404."""
    if rooms := snapshot.planner.directory.building(name):
        return rooms
    raise Problem(404, unknown("building", name, snapshot.planner.directory.buildings()))


def find_zone(name: str, snapshot: Snapshot) -> list[Room]:
    """A zone's rooms, or a 404."""
    if rooms := snapshot.planner.directory.zone(name):
        return rooms
    raise Problem(404, unknown("zone", name, snapshot.planner.directory.zones()))


def find_moment(field: str, clock: dt.datetime, snapshot: Snapshot) -> int:
    """Seconds since 1970, or a problem that names the field if the campus's clocks skip it."""
    try:
        return moment(clock, snapshot.planner.campus.zone)
    except ValueError as error:
        raise wrong_field(field, str(error)) from None
