"""The search for rooms, by a name, an alias, a zone or a course."""

import datetime as dt
from collections.abc import Iterator, Sequence
from functools import lru_cache

from occupancy.bookings.timetable import Timetable
from occupancy.campus.directory import near
from occupancy.campus.rooms import Room
from occupancy.forecast.snapshot import Snapshot
from occupancy.names import match_key, slug
from service.answers.agenda import name_of


def matching(rooms: Sequence[Room], text: str, day: dt.date, snapshot: Snapshot) -> list[Room]:
    """The rooms with the text in a name, an alias or a zone, or in a course held that day."""
    if not (wanted := _squeezed(text)):
        return [] if text.strip() else list(rooms)
    timetable = snapshot.planner.timetable
    ids = {room.room_id for room in _named_by(text, timetable) if room}
    for room in rooms:
        if any(wanted in _squeezed(name) for name in (room.room_id, room.building, room.zone)):
            ids.add(room.room_id)
    if not ids or any(map(str.isdigit, wanted)):
        ids.update(_holding_course(wanted, rooms, day, timetable))
    ids |= {room.room_id for room in rooms if match_key(text) == match_key(room.room)}
    return [room for room in rooms if room.room_id in ids]


def suggestions(text: str, day: dt.date, snapshot: Snapshot) -> list[str]:
    """The rooms, buildings, zones, aliases and courses of a day that are spelt most like a text."""
    directory, timetable = snapshot.planner.directory, snapshot.planner.timetable
    aliases = *timetable.campus.aliases.values(), *timetable.campus.room_aliases.values()
    courses = (
        name_of(each) for room_id in timetable.rooms for each in timetable.classes_on(room_id, day)
    )
    places = *timetable.rooms, *directory.buildings(), *directory.zones()
    return near(text, (*places, *(name for own in aliases for name in own), *courses))


def _named_by(text: str, timetable: Timetable) -> Iterator[Room | None]:
    """The room or the building's rooms that a text names, and those with it in an alias."""
    directory, campus, wanted = timetable.directory, timetable.campus, _squeezed(text)
    yield directory.room(text)
    yield from directory.building(text)
    for room_id, aliases in campus.room_aliases.items():
        if wanted in _squeezed(" ".join(aliases)):
            yield directory.room(room_id)
    for building, aliases in campus.aliases.items():
        if wanted in _squeezed(" ".join(aliases)):
            yield from directory.building(building)


def _holding_course(
    wanted: str, rooms: Sequence[Room], day: dt.date, timetable: Timetable
) -> Iterator[str]:
    """The ids of the rooms with a course whose name, or cross-listed name, begins so."""
    pairs = (pair for term in timetable.terms.values() for pair in term.cross_listed)
    hosts = {host for course, host in pairs if _squeezed(course).startswith(wanted)}
    for room in rooms:
        courses = map(name_of, timetable.classes_on(room.room_id, day))
        if any(course in hosts or _squeezed(course).startswith(wanted) for course in courses):
            yield room.room_id


@lru_cache(maxsize=65_536)
def _squeezed(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return slug(name).replace("-", "")
