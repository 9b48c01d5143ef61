"""What is published: each room, zone and building, under every name that it has had."""

from typing import Literal, NamedTuple

from occupancy.campus.rooms import Room
from occupancy.forecast.planner import Planner
from occupancy.names import match_key

Kind = Literal["room", "zone", "building"]


class Subject(NamedTuple):
    """A room, a zone or a building, under one of its names."""

    kind: Kind
    name: str
    number: int
    """What its BACnet object numbers come from. The store keeps it, and gives it to no other."""
    rooms: tuple[Room, ...]
    """Empty once it has left the campus."""
    is_current: bool
    """False for a former name, and for what has left. Subscribers may still be bound to these."""


def subjects(planner: Planner) -> list[Subject]:
    """All that has ever had a number, with the rooms that its name now stands for."""
    directory = planner.directory
    found = []
    for numbered_id, number in sorted(planner.timetable.numbers.items()):
        prefix, _, name = numbered_id.rpartition(":")
        kind: Kind
        if prefix == "zone":
            kind, rooms = "zone", directory.zone(name)
            is_current = bool(rooms)
        elif prefix == "building":
            kind, rooms = "building", directory.building(name)
            is_current = bool(rooms) and match_key(rooms[0].building) == match_key(name)
        else:
            room = directory.room(name)
            kind, rooms = "room", [room] if room else []
            is_current = name in planner.timetable.rooms
        found.append(Subject(kind, name, number, tuple(rooms), is_current))
    return found
