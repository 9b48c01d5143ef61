"""A campus's rooms and settings, and every source of its bookings."""

import datetime as dt
from dataclasses import dataclass, field, replace
from functools import cached_property

from occupancy.bookings.calendar import Calendar
from occupancy.bookings.source import Source
from occupancy.campus.directory import Directory
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.meeting import Meeting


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
    is_replay: bool = False
    """Whether every source counts as fresh on every day."""

    def as_if_fresh(self) -> "Timetable":
        """For replays: as if every source had been exported daily."""
        return replace(self, is_replay=True)

    @cached_property
    def terms(self) -> dict[str, Source]:
        """The registrar's sources, in the order of their terms."""
        return {name: source for name, source in self.sources.items() if source.kind == "term"}

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.rooms, self.campus, self.former_ids, self.likely_renames)

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self.sources, self.campus)

    def classes_on(self, room_id: str, day: dt.date) -> list[Meeting]:
        """The meetings that start in a room on a date, each with that `date`."""
        return [each.what for each in self.calendar.classes_on(room_id, day)]
