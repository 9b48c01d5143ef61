"""A campus's rooms and settings, and every source of its bookings."""

import datetime as dt
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from occupancy.bookings.calendar import Calendar
from occupancy.bookings.source import Source
from occupancy.campus.directory import Directory
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.meeting import Meeting

ROOM_LIST = "room list"
RoomFacts = dict[str, Any]
"""Some fields of a `Room`."""
Layouts = dict[str, dict[str, list[str]]]
"""For the digest of each header, the choices made in reading its files, by their settings' keys."""


@dataclass(frozen=True)
class Timetable:
    campus: CampusSettings = field(default_factory=CampusSettings)
    rooms: dict[str, Room] = field(default_factory=dict)
    """By room id."""
    sources: dict[str, Source] = field(default_factory=dict)
    """By name."""
    numbers: dict[str, int] = field(default_factory=dict)
    """Of every room, zone and building that there has been, for protocols that have no names."""
    former_ids: dict[str, str] = field(default_factory=dict)
    """The id that each renamed room has now."""
    likely_renames: dict[str, str] = field(default_factory=dict)
    """Rooms that left the files just as a new building with the same room numbers came in."""
    export_dates: dict[str, dt.date] = field(default_factory=dict)
    """The date of each file that has been imported, by the digest of its content."""
    held_rooms: dict[str, RoomFacts] = field(default_factory=dict)
    """What the room list says that is held, by room id. No facts mean that it has lost the room."""
    held_parts: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The parts of each combined room that campus.toml has ceased to combine."""
    room_peaks: dict[str, RoomFacts] = field(default_factory=dict)
    """The highest that each size of a room has been, where it has since fallen."""
    layouts: Layouts = field(default_factory=dict)
    is_replay: bool = False
    """Whether every source counts as fresh on every day."""

    def needs_an_operator(self, source: Source) -> bool:
        """Whether a source is over its budget, or is a dated term that lacks a group."""
        rows = source.doubts if self.calendar.days_of(source) else ()
        groups = {row.id for row in rows if row.warning == "group_missing"}
        return source.is_over_budget or bool(groups - source.dismissed.keys())

    @property
    def room_list_needs_an_operator(self) -> bool:
        """A room without a zone may leave the list, or shrink outside it, unremarked."""
        held = ((self.rooms[room_id], facts) for room_id, facts in self.held_rooms.items())
        return any(
            (room.listed or room.fixed_headcount) if facts else room.zone for room, facts in held
        )

    def needs_no_timetable(self, room: Room) -> bool:
        """A fixed headcount stands in for one, unless it is only held."""
        is_held = "fixed_headcount" in self.held_rooms.get(room.room_id, ())
        return room.fixed_headcount is not None and not is_held

    def as_if_fresh(self) -> "Timetable":
        """For replays: as if every source had been exported daily."""
        return replace(self, is_replay=True)

    @cached_property
    def terms(self) -> dict[str, Source]:
        """The registrar's sources, in the order of their terms."""
        return {name: source for name, source in self.sources.items() if source.kind == "term"}

    @cached_property
    def directory(self) -> Directory:
        return Directory(
            self.rooms, self.campus, self.former_ids, self.likely_renames, self.held_parts
        )

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self.sources, self.campus)

    def classes_on(self, room_id: str, day: dt.date) -> list[Meeting]:
        """The meetings that start in a room on a date, each with that `date`."""
        return [each.what for each in self.calendar.classes_on(room_id, day)]
