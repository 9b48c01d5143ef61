"""Which rooms without a space type are laboratories, judged from what is taught in them."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from occupancy.bookings.changes import ids_of
from occupancy.bookings.entry import Entry, private_key
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room

MAX_LAB_SHARE = 0.25
LAB_SHARES = {"lab": 1.0, "lecture lab": 0.5}
"""How much of a component's time is spent on lab work."""
_USUAL_TERM_WEEKS = 15


class Laboratories:
    """A room hosts labs in a term when over a quarter of its hours that term are labs."""

    def __init__(self, timetable: Timetable) -> None:
        self._timetable = timetable
        self._by_term: dict[str, frozenset[str]] = {}

    def hosts_labs(self, room: Room, day: dt.date) -> bool:
        """On a day outside the terms that use the room, its latest term decides."""
        terms = self._timetable.terms
        names = [name for name in self._timetable.campus.terms_on(day) if name in terms]
        using = [name for name in names if room.room_id in terms[name].room_ids]
        if not using:
            return room.hosts_labs
        return any(room.room_id in self.in_term(name) for name in using)

    def in_term(self, name: str) -> frozenset[str]:
        if name not in self._by_term:
            self._by_term[name] = self._lab_rooms(self._timetable.terms[name])
        return self._by_term[name]

    def _lab_rooms(self, term: Source) -> frozenset[str]:
        dates = self._timetable.campus.term_dates.get(term.name)
        term_weeks = ((dates[1] - dates[0]).days + 1) / 7 if dates else _USUAL_TERM_WEEKS
        taught, labs = Counter[str](), Counter[str]()
        with_labs = {e.what.room_id for e in term.classes if _component(e, term) in LAB_SHARES}
        for entry in (each for each in term.classes if each.what.room_id in with_labs):
            meeting = entry.what
            first, last = meeting.start_date, meeting.end_date
            weeks = max(((last - first).days + 1) / 7, 1) if first and last else term_weeks
            minutes = round(weeks * max(len(meeting.days), 1) * (meeting.minutes or 60))
            taught[meeting.room_id] += minutes
            labs[meeting.room_id] += round(minutes * LAB_SHARES.get(_component(entry, term), 0))
        named = map(self._timetable.directory.room, self._timetable.campus.not_laboratories)
        guessed = frozenset(room for room in labs if labs[room] > MAX_LAB_SHARE * taught[room])
        return guessed - {room.room_id for room in named if room}


def former_labs(old: Source, classes: Iterable[Entry[Any]]) -> dict[str, str]:
    """The classes that an update has made less of a lab. Their rooms still have their hoods."""
    components = ((each, _component(each, old)) for each in old.classes)
    labs = {_class_key(each): name for each, name in components if name in LAB_SHARES}
    others = (each for each in classes if labs and each.what.component != "lab")
    listed = {_class_key(each): each.what.component for each in others}
    return {key: name for key, name in labs.items() if listed.get(key, name) != name}


def _component(entry: Entry[Any], term: Source) -> str:
    former = term.former_labs and term.former_labs.get(_class_key(entry))
    return former or entry.what.component


def _class_key(entry: Entry[Any]) -> str:
    """Its ids and times. It has no room, so that it outlasts a renaming."""
    return private_key(repr((sorted(ids_of(entry)), entry.what.slot[1:4])))


def with_laboratories(timetable: Timetable) -> Timetable:
    """With each room's `hosts_labs` as the latest term that uses the room has it."""
    laboratories, hosts_labs = Laboratories(timetable), dict[str, bool]()
    for name, term in timetable.terms.items():
        hosts_labs |= {room_id: room_id in laboratories.in_term(name) for room_id in term.room_ids}
    rooms = {
        room_id: replace(room, hosts_labs=hosts_labs.get(room_id, room.hosts_labs))
        for room_id, room in timetable.rooms.items()
    }
    return replace(timetable, rooms=rooms)
