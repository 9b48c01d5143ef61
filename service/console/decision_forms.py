"""What a person can decide in the console, and how a form's answers become decisions."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from zoneinfo import available_timezones

from occupancy.bookings.doubtful_row import may_mean_this_room
from occupancy.bookings.timetable import Timetable
from occupancy.campus.decisions import NOT_ROOMS, Decision
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.campus.vocabulary import term_name, term_order
from occupancy.names import match_key
from occupancy.wording import full_day
from service.console.forms import Values, date_in
from service.console.words import listed
from service.requests.problems import wrong_field

MAX_TERM_DAYS = 200
"""A longer one may have a mistyped year."""
NOT_OURS = "-"
"""In a form, in place of the room that a place is."""


class UndecidedPlace(NamedTuple):
    name: str
    may_mean: Sequence[str]
    source: str
    is_a_room: bool
    """Whether a registrar's file has made it a room of its own."""


def unknown_places(timetable: Timetable) -> list[UndecidedPlace]:
    """The places that name no room, whose names are stored and that nobody has yet decided."""
    directory, not_rooms = timetable.directory, timetable.campus.files.not_room_keys
    rooms_by_evidence = {may_mean_this_room(room_id): room_id for room_id in timetable.rooms}
    found = []
    for source in timetable.sources.values():
        for name, room_ids in source.misspelt_places:
            if not directory.room(name) and match_key(name) not in not_rooms:
                found.append(UndecidedPlace(name, room_ids, source.label, is_a_room=False))
        meant: dict[str, set[str]] = {}
        for row in (row for row in source.doubts if row.id not in source.dismissed):
            if name := rooms_by_evidence.get(row.evidence, ""):
                meant.setdefault(name, set()).add(row.room_id)
        found += (UndecidedPlace(n, sorted(ids), source.label, True) for n, ids in meant.items())
    return found


def guessed_laboratories(timetable: Timetable) -> list[Room]:
    return [room for room in timetable.rooms.values() if room.hosts_labs and not room.space_type]


def place_decision(place: str, room_id: str) -> Decision:
    if room_id == NOT_OURS:
        return Decision(NOT_ROOMS, place, f"“{place}” is not ours.")
    return Decision(("room_aliases", room_id), place, f"“{place}” is {room_id}.")


def no_laboratory(room_id: str) -> Decision:
    return Decision(("not_laboratories",), room_id, f"{room_id} is no laboratory.")


class CalendarForm(NamedTuple):
    """The boxes for the time zone, the terms' dates and the complete buildings."""

    campus: CampusSettings
    written: CampusSettings
    """What campus.toml says, which no box can change."""
    terms: list[str]
    buildings: list[str]
    is_whole: bool = True
    """False where it has boxes for its terms alone."""

    @classmethod
    def of(
        cls, timetable: Timetable, terms: Iterable[str], buildings: Iterable[str]
    ) -> "CalendarForm":
        own = sorted({name for name in terms if name}, key=term_order)
        return cls(timetable.campus, timetable.campus_file, own, list(buildings))

    @property
    def zones(self) -> list[str]:
        return sorted(name for name in available_timezones() if "/" in name or name == "UTC")

    @property
    def is_complete_written(self) -> bool:
        return "timetable_complete" in self.written.model_fields_set

    def values(self) -> Values:
        values = {"timezone": str(self.campus.timezone or "")}
        for name, (start, end) in self.campus.term_dates.items():
            values |= {f"start-{name}": str(start), f"end-{name}": str(end)}
        complete = filter(self.campus.is_complete, self.buildings)
        return values | {f"complete-{name}": "on" for name in complete}

    def decisions(self, values: Values) -> Iterator[Decision]:
        """One for each box that differs from the settings. Raises a problem for a wrong one."""
        zone = self.is_whole and values.get("timezone")
        if zone and zone != str(self.campus.timezone):
            if zone not in self.zones:
                raise wrong_field("timezone", "Choose a time zone from the list.")
            yield Decision(("timezone",), zone, f"The time zone is {zone}.")
        for box in [*self.terms, "new"] if self.is_whole else self.terms:
            yield from self._term(box, values)
        was = [name for name in self.buildings if self.campus.is_complete(name)]
        every = "complete-all" in values
        now = [name for name in self.buildings if every or f"complete-{name}" in values]
        if now != was and not self.is_complete_written:
            what = f"The sources hold every booking in {listed(now, 8) or 'no building'}."
            yield Decision(("timetable_complete",), [*now], what)

    def _term(self, box: str, values: Values) -> Iterator[Decision]:
        boxes = f"start-{box}", f"end-{box}"
        if values.keys().isdisjoint(boxes):
            return
        if not (name := term_name(values.get("term", "")) if box == "new" else box):
            raise wrong_field("term", "Name it like 2026-fall.")
        start, end = (date_in(each, values.get(each, "")) for each in boxes)
        if not dt.timedelta(0) <= end - start <= dt.timedelta(MAX_TERM_DAYS):
            raise wrong_field(boxes[1], f"Give a day up to {MAX_TERM_DAYS} days after the first.")
        if self.campus.term_dates.get(name) != (start, end):
            what = f"{name} runs from {full_day(start)} to {full_day(end)}."
            yield Decision(("terms", name), {"start": str(start), "end": str(end)}, what)
