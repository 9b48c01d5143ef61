"""Rooms that open into one larger room, which is booked under a name of its own."""

import re
from collections.abc import Callable, Iterable, Iterator

from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.names import match_key

_JOINER = re.compile(r"\s*(?:[/&+,]|\band\b)\s*", re.IGNORECASE)
_LETTERS_AFTER = re.compile(r"(.*\d)([A-Za-z]{2,4})")
_MAX_BETWEEN = 20

FindRoom = Callable[[str], Room | None]


def parts_of_rooms(
    rooms: Iterable[Room], campus: CampusSettings, find: FindRoom
) -> dict[str, tuple[str, ...]]:
    """The ids of each whole's parts, from campus.toml or from a name like `101/102`."""
    listed = {match_key(whole): parts for whole, parts in campus.combined_rooms.items()}
    wholes, rooms = {}, list(rooms)
    for room in rooms:
        names = listed.get(match_key(room.room_id)) or listed.get(match_key(room.room))
        if names:
            parts = [part for name in names for part in named_parts(room, name, rooms, find)]
        else:
            parts = [part for part in _parts_by_name(room, find) if part]
        if ids := tuple(dict.fromkeys(part.room_id for part in parts if part is not room)):
            wholes[room.room_id] = ids
    return wholes


def named_parts(whole: Room, name: str, rooms: Iterable[Room], find: FindRoom) -> list[Room]:
    """The room that a part's name means. A bare number outside the whole's building means all."""
    if part := _beside(whole, name, find) or find(name):
        return [part]
    return [room for room in rooms if match_key(room.room) == match_key(name)]


def _beside(room: Room, name: str, find: FindRoom) -> Room | None:
    """The room of this name in the same building."""
    return find(f"{room.id_prefix}{room.building} {name}")


def _parts_by_name(room: Room, find: FindRoom) -> Iterator[Room | None]:
    first, *others = _JOINER.split(room.room)
    if others:  # in `101A/B`, the second name stands for the first with another ending
        yield _beside(room, first, find)
        for name in others:
            yield _beside(room, first[: -len(name)] + name, find) or _beside(room, name, find)
        return
    # `101-102` and `101AB` are often one room's own name, so each part must be a known room.
    found = _LETTERS_AFTER.fullmatch(first)
    names = [found[1] + letter for letter in found[2]] if found else first.split("-")
    parts = [_beside(room, name, find) for name in names] if len(names) > 1 else []
    if all(parts):
        yield from parts
        if len(names) == 2 and all(map(str.isdecimal, names)):  # `101-103` takes in 102
            between = range(int(names[0]) + 1, int(names[1]))[:_MAX_BETWEEN]
            yield from (_beside(room, str(number), find) for number in between)
