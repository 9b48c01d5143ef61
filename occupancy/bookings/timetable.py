"""A campus's rooms and settings, and every source of its bookings."""

import datetime as dt
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from occupancy.bookings.calendar import Calendar
from occupancy.bookings.source import Source
from occupancy.campus.decisions import Decision
from occupancy.campus.directory import Directory
from occupancy.campus.policies import Policies
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.meeting import Meeting
from occupancy.names import match_key

ROOM_LIST = "room list"
RoomFacts = dict[str, Any]
"""Some fields of a `Room`."""
Layouts = dict[str, dict[str, list[str]]]
"""For the digest of each header, the choices made in reading its files, by their settings' keys."""
KEPT_CHANGES = 1000


class Change(NamedTuple):
    """A line of the store's history."""

    made: int
    author: str
    what: str
    decision: str = ""
    """The id of the decision that it made."""
    dismissal: tuple[str, str] | None = None
    """The source and the id of the doubt that it dismissed."""


@dataclass(frozen=True)
class Timetable:
    campus: CampusSettings = field(default_factory=CampusSettings)
    """campus.toml and the decisions together."""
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
    """Whether every source counts as fresh on every day, and no trial takes any."""
    left_out: dict[str, Room] = field(default_factory=dict)
    """The rooms that `in_service` has taken out of `rooms`. It is never stored."""
    decisions: tuple[Decision, ...] = ()
    written: CampusSettings | None = None
    """campus.toml alone, where there are decisions."""
    history: tuple[Change, ...] = field(default=(), compare=False)
    kept_settings: CampusSettings | None = None
    """The last that had every coming class on the calendar, while the present ones do not."""

    @property
    def campus_file(self) -> CampusSettings:
        return self.written or self.campus

    def noting(self, *changes: Change) -> "Timetable":
        """With more lines of history. The oldest go, but for those of a decision that stands."""
        history, standing = (*self.history, *changes), {each.id for each in self.decisions}
        old = (each for each in history[:-KEPT_CHANGES] if each.decision in standing)
        return replace(self, history=(*old, *history[-KEPT_CHANGES:]))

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

    def merged_room(self, name: str) -> str:
        """The id that a name had, if it was a room of its own until it joined another."""
        return self._merged_rooms.get(match_key(name), "")

    @cached_property
    def _merged_rooms(self) -> dict[str, str]:
        """A room that was only renamed has passed its number on."""
        number = self.numbers.get
        return {match_key(a): a for a, b in self.former_ids.items() if number(a) != number(b)}

    def as_if_fresh(self) -> "Timetable":
        """For replays: as if every source had been exported daily."""
        return replace(self, is_replay=True)

    def in_service(self) -> "Timetable":
        """With `only_listed_rooms`, without the rooms that are outside the room list.

        Those stay that a zone's fans serve, that the list is held to have lost, or that share
        their floor with one that stays.
        """
        if not self.campus.only_listed_rooms or self.left_out:
            return self
        own = [i for i, r in self.rooms.items() if r.listed or r.zone or self._is_lost(i)]
        kept = {each for room_id in own for each in self.directory.booked_as(room_id)}
        kept.update(*(self.directory.parts.get(room_id, ()) for room_id in list(kept)))
        return replace(
            self,
            rooms={i: room for i, room in self.rooms.items() if i in kept},
            held_rooms={i: facts for i, facts in self.held_rooms.items() if i in kept},
            left_out={i: room for i, room in self.rooms.items() if i not in kept},
        )

    def _is_lost(self, room_id: str) -> bool:
        """Whether the room list has dropped a room, or a fact that only a list can give."""
        return room_id in self.held_rooms and self.held_rooms[room_id].keys() != {"room_capacity"}

    @cached_property
    def policies(self) -> Policies:
        return Policies(self.campus, self.directory)

    @cached_property
    def terms(self) -> dict[str, Source]:
        """The registrar's sources, in the order of their terms."""
        return {name: source for name, source in self.sources.items() if source.kind == "term"}

    @cached_property
    def directory(self) -> Directory:
        held_zones = {i: facts["zone"] for i, facts in self.held_rooms.items() if "zone" in facts}
        return Directory(
            self.rooms,
            self.campus,
            self.former_ids,
            self.likely_renames,
            self.held_parts,
            held_zones,
        )

    @cached_property
    def calendar(self) -> Calendar:
        multiplier_of = self.policies.lowest_multiplier
        return Calendar(self.sources, self.campus, multiplier_of, self.kept_settings)

    def classes_on(self, room_id: str, day: dt.date) -> list[Meeting]:
        """The meetings that start in a room on a date, each with that `date`."""
        return [each.what for each in self.calendar.classes_on(room_id, day)]
