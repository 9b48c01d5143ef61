"""Finds rooms, buildings and zones by name, however the name is spelt."""

from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches

from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room
from occupancy.names import match_key, slug


class Directory:
    def __init__(self, timetable: Timetable) -> None:
        self._campus = timetable.campus
        aliases = {match_key(name): others for name, others in self._campus.aliases.items()}
        self._rooms: dict[str, Room] = {}
        self._buildings: dict[str, list[Room]] = defaultdict(list)
        self._zones: dict[str, list[Room]] = defaultdict(list)
        for _, room in sorted(timetable.rooms.items()):
            self._buildings[match_key(room.building)].append(room)
            self._zones[match_key(room.zone)].append(room)
            prefix = room.room_id.removesuffix(slug(room.building, room.room))
            for alias in aliases.get(match_key(room.building), ()):
                self._rooms[match_key(f"{prefix}{alias} {room.room}")] = room
        self._rooms |= {match_key(room_id): room for room_id, room in timetable.rooms.items()}
        self._buildings.pop("", None)
        self._zones.pop("", None)

    def room(self, room_id: str) -> Room | None:
        return self._rooms.get(match_key(room_id))

    def room_at(self, campus: str, name: str) -> Room | None:
        """Where two campuses share a room's name, its id has the campus in front."""
        return (self.room(f"{campus} {name}") if campus else None) or self.room(name)

    def building(self, name: str) -> list[Room]:
        return self._buildings.get(match_key(self._campus.building(name)), [])

    def zone(self, name: str) -> list[Room]:
        return self._zones.get(match_key(name), [])

    def buildings(self) -> dict[str, list[Room]]:
        return {rooms[0].building: rooms for rooms in self._buildings.values()}

    def zones(self) -> dict[str, list[Room]]:
        return {rooms[0].zone: rooms for rooms in self._zones.values()}


def near(name: str, known: Iterable[str]) -> list[str]:
    """The known names that look most like one that was not found."""
    keys = {match_key(each): each for each in known}
    return [keys[key] for key in get_close_matches(match_key(name)[:40], keys, 3)]
