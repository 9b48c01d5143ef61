"""What an operator may do to a timetable: forget a source, and rename or remove a room."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from occupancy.bookings.entry import Entry, What
from occupancy.bookings.source import EMPTIED, Source
from occupancy.bookings.timetable import RoomFacts, Timetable
from occupancy.campus.directory import did_you_mean
from occupancy.campus.rooms import Room, with_group_numbers
from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from occupancy.meeting import Meeting
from occupancy.names import match_key, slug

_IF_ONE_ROOM = "If they are one room, import a list with only one of them first."


def find_source(timetable: Timetable, name: str) -> Source:
    for source in timetable.sources.values():
        if match_key(source.label) == match_key(name):
            return source
    labels = ", ".join(source.label for source in timetable.sources.values()) or "none"
    raise BadInput(f'There is no source "{name[:80]}". The store has: {labels}.')


def find_room(timetable: Timetable, name: str) -> Room:
    if room := timetable.directory.room(name):
        return room
    raise BadInput(f'There is no room "{name[:80]}".{did_you_mean(name, timetable.rooms)}')


def drop_sources(timetable: Timetable, names: Iterable[str]) -> Timetable:
    dropped = {find_source(timetable, name).name for name in names}
    kept = {name: source for name, source in timetable.sources.items() if name not in dropped}
    return replace(timetable, sources=kept)


def without_rooms(timetable: Timetable, room_ids: set[str]) -> Timetable:
    """Without those of some rooms that no source books, and that have not been renamed."""
    booked = (each.room_ids for each in timetable.sources.values())
    gone = room_ids.difference(timetable.likely_renames, *booked)
    if not gone:
        return timetable
    sources = {
        name: replace(
            source,
            earlier_rooms=source.earlier_rooms - gone,
            doubts=tuple(row for row in source.doubts if row.room_id not in gone),
        )
        for name, source in timetable.sources.items()
    }
    renames = timetable.likely_renames.items()
    return replace(
        timetable,
        rooms={room_id: room for room_id, room in timetable.rooms.items() if room_id not in gone},
        sources=sources,
        likely_renames={old: new for old, new in renames if new not in gone},
        held_rooms={i: facts for i, facts in timetable.held_rooms.items() if i not in gone},
    )


def rename_room(timetable: Timetable, old: str, new: str) -> Timetable:
    """The room keeps its facts, bookings and numbers, and its old id still finds it."""
    room = find_room(timetable, old)
    if not slug(new) or match_key(new) == match_key(room.room_id):
        raise BadInput(f"Give {room.room_id} a new id, such as SCI-101.")
    taken = timetable.directory.room(new)
    other = taken if taken is not room else None
    if other and other.listed and room.listed:
        raise BadInput(f"{other.room_id} is another room of the room list. {_IF_ONE_ROOM}")
    return _renamed(timetable, {room.room_id: other or _called(room, slug(new))})


def without_former_ids(timetable: Timetable, room_ids: Collection[str]) -> Timetable:
    """Some rooms' former ids may be other rooms' again. None keeps a number that a room took."""
    former, numbers = timetable.former_ids, timetable.numbers
    freed = {old for old, now in former.items() if now in room_ids}
    shared = {old for old in freed if numbers.get(old) == numbers[former[old]]}
    return replace(
        timetable,
        former_ids={old: now for old, now in former.items() if old not in freed},
        numbers={name: number for name, number in numbers.items() if name not in shared},
    )


def follow_aliases(timetable: Timetable, campus: CampusSettings) -> Timetable:
    """With these settings. A stored room that they make an alias takes the name it stands for.

    So does one like `SCI-SCI-101`, whose name repeats its building. A combined room that loses
    any part is held.
    """
    targets = {match_key(a): name for name, aliases in campus.room_aliases.items() for a in aliases}
    by_key = {match_key(room_id): room for room_id, room in timetable.rooms.items()}
    renames = {}
    for key, room in by_key.items():
        building = campus.building(room.building)
        if key in targets:
            named = _called(room, slug(targets[key]))
        elif building != room.building:
            named = replace(
                room, room_id=slug(room.id_prefix, building, room.room), building=building
            )
        elif number := _without_its_building(room):
            named = replace(room, room_id=slug(room.id_prefix, building, number), room=number)
        else:
            continue
        if match_key(named.room_id) != key:
            renames[room.room_id] = other = by_key.get(match_key(named.room_id), named)
            if room.listed and other is not named and other.listed:
                raise BadInput(
                    f"campus.toml makes {room.room_id} another name of {other.room_id}, but the "
                    f"room list has both. {_IF_ONE_ROOM}"
                )
    if campus.combined_rooms != timetable.campus.combined_rooms:
        kept = replace(timetable, campus=campus, held_parts={}).directory.parts
        before = timetable.directory.parts.items()
        lost = {i: parts for i, parts in before if not set(parts) <= set(kept.get(i, ()))}
        timetable = replace(timetable, held_parts=lost)
    timetable = replace(timetable, campus=campus)
    return _renamed(timetable, renames) if renames else timetable


def _without_its_building(room: Room) -> str:
    """The rest of a room's name, if its building stands in front of it."""
    repeated = re.match(rf"{re.escape(room.building)}[-_ ]+(?=\w)", room.room, re.IGNORECASE)
    return room.room[repeated.end() :] if repeated and room.building else ""


def _called(room: Room, room_id: str) -> Room:
    """The room under another id, which is split into a building and a room as its old one was."""
    name = room_id.removeprefix(room.id_prefix)
    if name.startswith(f"{slug(room.building)}-"):
        building, number = room.building, name.removeprefix(f"{slug(room.building)}-")
    elif name.endswith(f"-{slug(room.room)}"):
        building, number = name.removesuffix(f"-{slug(room.room)}"), room.room
    else:
        building, _, number = name.rpartition("-")
    return replace(room, room_id=room_id, building=building, room=number)


def _renamed(timetable: Timetable, renames: Mapping[str, Room]) -> Timetable:
    """Each old id's room becomes the given one, which may be a room that is there already."""
    rooms = {room_id: room for room_id, room in timetable.rooms.items() if room_id not in renames}
    numbers, facts_from = dict(timetable.numbers), {room_id: room_id for room_id in rooms}
    for old, new in renames.items():
        was = timetable.rooms[old]
        keeps_its_facts = was.listed or (new.seats_estimated and not was.seats_estimated)
        facts = was if keeps_its_facts else new
        if keeps_its_facts or new.room_id not in facts_from:
            facts_from[new.room_id] = old
        rooms[new.room_id] = replace(
            facts, room_id=new.room_id, building=new.building, room=new.room
        )
        numbers.setdefault(new.room_id, numbers[old])
    ids = {old: new.room_id for old, new in renames.items()}
    former = {old: ids.get(now, now) for old, now in timetable.former_ids.items()} | ids
    likely = timetable.likely_renames.items()

    def under_new_ids(by_room: Mapping[str, RoomFacts]) -> dict[str, RoomFacts]:
        return {now: by_room[old] for now, old in facts_from.items() if old in by_room}

    return replace(
        timetable,
        rooms=rooms,
        sources={name: _in_new_rooms(each, renames) for name, each in timetable.sources.items()},
        numbers=with_group_numbers(rooms.values(), numbers),
        former_ids={old: now for old, now in former.items() if old not in rooms},
        likely_renames={old: new for old, new in likely if old in rooms and new in rooms},
        held_rooms=under_new_ids(timetable.held_rooms),
        room_peaks=under_new_ids(timetable.room_peaks),
        held_parts={
            ids.get(whole, whole): tuple(ids.get(part, part) for part in parts)
            for whole, parts in timetable.held_parts.items()
        },
    )


def _in_new_rooms(source: Source, renames: Mapping[str, Room]) -> Source:
    def new_id(room_id: str) -> str:
        return renames[room_id].room_id if room_id in renames else room_id

    ids = {*renames, *(room.room_id for room in renames.values())}
    doubts = (row for row in source.doubts if row.warning != EMPTIED or row.room_id not in ids)
    renamed = replace(
        source,
        classes=_entries_in_new_rooms(source.classes, renames),
        bookings=_entries_in_new_rooms(source.bookings, renames),
        doubts=tuple(row._replace(room_id=new_id(row.room_id)) for row in doubts),
        earlier_rooms=frozenset(map(new_id, source.earlier_rooms)),
        unseen_rooms=frozenset(map(new_id, source.unseen_rooms)),
        unread_rooms=frozenset(map(new_id, source.unread_rooms)),
        repeated_rooms={new_id(i): count for i, count in source.repeated_rooms.items()},
        dismissed_rooms=source.dismissed_rooms - ids,
        shown_rooms=frozenset(map(new_id, source.shown_rooms)),
        freed=tuple((at, _in_new_room(piece, renames)) for at, piece in source.freed),
        earlier=tuple(_in_new_room(piece, renames) for piece in source.earlier),
    )
    return renamed if renamed.held else replace(renamed, last_sound=None)


def _in_new_room(entry: Entry[Any], renames: Mapping[str, Room]) -> Entry[Any]:
    if not (room := renames.get(entry.what.room_id)):
        return entry
    what = entry.what._replace(room_id=room.room_id)
    if isinstance(what, Meeting):
        what = what._replace(building=room.building)
    return entry._replace(what=what)


def _entries_in_new_rooms(
    entries: Iterable[Entry[What]], renames: Mapping[str, Room]
) -> tuple[Entry[What], ...]:
    """What was held under the old id, and is listed under the new, was never missing."""
    moved = [_in_new_room(entry, renames) for entry in entries]
    listed = {each.what.slot: each.what.people for each in moved if each.hold != "dropped"}
    return tuple(
        each
        for each in moved
        if each.hold != "dropped" or listed.get(each.what.slot, -1) < 2 * each.what.people / 3
    )
