"""Finds rooms, buildings and zones by name, however the name is spelt."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches

from occupancy.campus.combined import parts_of_rooms
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.names import ZONE, match_key, slug


class Directory:
    """A combined room can be asked about, but its parts stand for it in its building and zone."""

    def __init__(
        self,
        rooms: Mapping[str, Room],
        campus: CampusSettings,
        former_ids: Mapping[str, str],
        likely_renames: Mapping[str, str],
        held_parts: Mapping[str, tuple[str, ...]],
        held_zones: Mapping[str, str],
    ) -> None:
        """A room whose move to a zone is held is in that zone too, since the move may be true."""
        self._campus = campus
        self.by_name = _by_every_name(rooms, campus, former_ids)
        """By the `match_key` of every id, alias and former id."""
        self._names: dict[str, list[str]] = defaultdict(list)
        for name, room in self.by_name.items():
            self._names[room.room_id].append(name)
        self.parts = parts_of_rooms(rooms.values(), campus, self.room)
        for name, names in held_parts.items():
            if held := self.room(name):
                found = tuple(room.room_id for room in map(self.room, names) if room)
                listed = self.parts.get(held.room_id, ())
                self.parts[held.room_id] = tuple(dict.fromkeys((*listed, *found)))
        """The ids of the parts of each combined room."""
        self._booked_as: dict[str, list[str]] = defaultdict(list)
        for whole, parts in self.parts.items():
            self._booked_as[whole] += parts
            for part in parts:
                self._booked_as[part].append(whole)
        for whole, parts in self.parts.items():
            sharing = {each for part in parts for each in self._booked_as[part]} & self.parts.keys()
            self._booked_as[whole] += sorted(sharing - {whole, *self._booked_as[whole]})
        for old, new in likely_renames.items():
            self._booked_as[new].append(old)
        self._buildings: dict[str, list[Room]] = defaultdict(list)
        self._zones: dict[str, list[Room]] = defaultdict(list)
        for room_id, room in sorted(rooms.items()):
            zones = [match_key(rooms[each].zone) for each in self.parts.get(room_id, ())]
            is_in_another_zone = room.zone and all(zones) and match_key(room.zone) not in zones
            if len(zones) < 2 or is_in_another_zone:
                self._buildings[match_key(room.building)].append(room)
                self._zones[match_key(room.zone)].append(room)
        for room_id, zone in sorted(held_zones.items()):
            others = self._zones.get(match_key(zone))
            if others and room_id in rooms and len(self.parts.get(room_id, ())) < 2:
                others.append(replace(rooms[room_id], zone=others[0].zone))
        self.separate_rooms = [room for each in self._buildings.values() for room in each]
        """Every room but such wholes, so that a sum over them counts no floor twice."""
        self._buildings.pop("", None)
        self._unzoned: dict[str, list[Room]] = defaultdict(list)
        for room in self._zones.pop("", ()):
            self._unzoned[match_key(room.building)].append(room)

    def room(self, name: str) -> Room | None:
        """By its id, an alias, or an id that it had before."""
        return self.by_name.get(match_key(name))

    def sensed_place(self, name: str) -> Room | None:
        """A room; or, for a name after `ZONE`, a stand-in for the zone, which is in no list."""
        if not name.startswith(ZONE):
            return self.room(name)
        rooms = self.zone(name.removeprefix(ZONE))
        return Room(ZONE + slug(rooms[0].zone), "", "", 0) if rooms else None

    def room_at(self, campus: str, name: str) -> Room | None:
        """Where two campuses share a room's name, its id has the campus in front."""
        return (self.room(f"{campus} {name}") if campus else None) or self.room(name)

    def booked_as(self, room_id: str) -> list[str]:
        """The ids whose bookings put people in a room, with its own first."""
        return [room_id, *self._booked_as.get(room_id, ())]

    def wholes_of(self, room_id: str) -> list[str]:
        """The combined rooms that a room is a part of."""
        return [each for each in self.booked_as(room_id) if room_id in self.parts.get(each, ())]

    def names_booking(self, room_id: str) -> set[tuple[str, str]]:
        """Each name under which a booking puts people in a room, with the id that it stands for."""
        return {(name, each) for each in self.booked_as(room_id) for name in self._names[each]}

    def filled_by(self, room_id: str) -> list[str]:
        """The rooms that a booking under an id puts people in: the reverse of `booked_as`."""
        others = (each for each, ids in self._booked_as.items() if room_id in ids)
        return [room_id, *others]

    def building(self, name: str) -> list[Room]:
        return self._buildings.get(match_key(self._campus.building(name)), [])

    def zone(self, name: str) -> list[Room]:
        return self._zones.get(match_key(name), [])

    def may_also_serve(self, rooms: Iterable[Room]) -> list[Room]:
        """The rooms without a zone that may be on the air handler of a zone's rooms."""
        buildings = {match_key(room.building) for room in rooms if self._unzoned and room.zone}
        return [room for name in sorted(buildings) for room in self._unzoned.get(name, ())]

    def buildings(self) -> dict[str, list[Room]]:
        return {rooms[0].building: rooms for rooms in self._buildings.values()}

    def zones(self) -> dict[str, list[Room]]:
        return {rooms[0].zone: rooms for rooms in self._zones.values()}


def _by_every_name(
    rooms: Mapping[str, Room], campus: CampusSettings, former_ids: Mapping[str, str]
) -> dict[str, Room]:
    """By `match_key`. A room's own id outranks another's alias."""
    by_id = {match_key(room_id): room for room_id, room in rooms.items()}
    found = {match_key(old): rooms[new] for old, new in former_ids.items() if new in rooms}
    building_aliases = {match_key(name): others for name, others in campus.aliases.items()}
    for room in rooms.values():
        repeated = f"{room.building} {room.building}"  # a room's cell often repeats its building
        for alias in (repeated, *building_aliases.get(match_key(room.building), ())):
            found[match_key(f"{room.id_prefix}{alias} {room.room}")] = room
    found |= by_id
    for name, aliases in campus.room_aliases.items():
        if target := found.get(match_key(name)):
            found |= dict.fromkeys(map(match_key, aliases), target)
    return found | by_id


def near(name: str, known: Iterable[str], cutoff: float = 0.6) -> list[str]:
    """The known names that look most like one that was not found."""
    keys = {match_key(each): each for each in known}
    return [keys[key] for key in get_close_matches(match_key(name)[:40], keys, 3, cutoff)]


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A question to put after an error's message; empty if no known name is near."""
    like = near(name, known)
    return f" Did you mean {' or '.join(like)}?" if like else ""
