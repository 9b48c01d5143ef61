"""Makes sure that each of campus.toml's combined rooms can be booked, and reaches its parts."""

from collections.abc import Iterator
from dataclasses import replace

from occupancy.bookings.timetable import Timetable
from occupancy.campus.combined import named_parts
from occupancy.campus.directory import did_you_mean
from occupancy.campus.rooms import Room
from occupancy.errors import BadInput
from occupancy.meeting import MAX_PEOPLE
from occupancy.names import match_key, slug


def combined_rooms(timetable: Timetable) -> Iterator[Room]:
    """Each combined room. One that no file names is made, for feeds and overrides to book.

    A part that names no room would miss the bookings of its whole, so it is refused.
    """
    rooms, find = list(timetable.rooms.values()), timetable.directory.room
    for name, part_names in timetable.campus.combined_rooms.items():
        key = match_key(name)
        known = [room for room in rooms if key in (match_key(room.room_id), match_key(room.room))]
        for whole in known or [Room(slug(name), "", name, 0)]:
            parts = {part: named_parts(whole, part, rooms, find) for part in part_names}
            if not (known or any(parts.values())):
                continue  # none of it has been imported yet
            for part in (part for part, found in parts.items() if not found):
                raise BadInput(
                    f'campus.toml, combined_rooms: "{part}" in "{name}" is no known room. Correct '
                    f"it, or add it to the room list.{did_you_mean(part, timetable.rooms)}"
                )
            yield whole if known else _made_of(whole, [each[0] for each in parts.values()])


def parts_in_their_zones(timetable: Timetable) -> Iterator[Room]:
    """Each part that has no zone, in its whole's. Totals and run times count only the parts."""
    rooms = timetable.rooms
    for whole, parts in timetable.directory.parts.items():
        for part in parts:
            if rooms[whole].zone and not rooms[part].zone:
                yield replace(rooms[part], zone=rooms[whole].zone)


def _made_of(whole: Room, parts: list[Room]) -> Room:
    seats = min(sum(part.room_capacity for part in parts), MAX_PEOPLE)
    return Room(whole.room_id, parts[0].building, whole.room, seats, space_type=parts[0].space_type)
