"""A campus's rooms and meetings, and the calendar that says on which dates they are held."""

import datetime as dt
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.meeting import NO_TIME, Meeting

DateRange = tuple[dt.date, dt.date]


@dataclass(frozen=True)
class Term:
    """One term's part of the timetable, as one export gave it."""

    meetings: tuple[Meeting, ...]
    exported: dt.date
    doubtful_rooms: frozenset[str] = frozenset()
    """Rooms with a broken row, or an enrolled row without a time: in use at unknown hours."""

    @cached_property
    def room_ids(self) -> frozenset[str]:
        return frozenset(meeting.room_id for meeting in self.meetings)


@dataclass(frozen=True)
class Timetable:
    campus: CampusSettings = field(default_factory=CampusSettings)
    rooms: dict[str, Room] = field(default_factory=dict)
    """By room id."""
    terms: dict[str, Term] = field(default_factory=dict)
    """By name. Meetings whose file named no term are under the empty name."""
    numbers: dict[str, int] = field(default_factory=dict)
    """Of every room that there has ever been, for protocols that have no names."""

    @cached_property
    def term_dates(self) -> dict[str, DateRange]:
        """The first and last day of classes of each term that campus.toml dates."""
        return {name: (term.start, term.end) for name, term in self.campus.terms.items()}

    def classes_on(self, room_id: str, day: dt.date) -> list[Meeting]:
        """The meetings that start in a room on a date, each with that `date`."""
        weekday, closed = self.campus.weekday(day), self.campus.is_closed(day)
        return [
            meeting._replace(date=day)
            for (first, last), meetings in self._dated.get(room_id, {}).items()
            if first <= day <= last and (not closed or self._is_within_a_closure(first, last))
            for meeting in meetings
            if first == last or weekday in meeting.days
        ]

    def why_not_vacant(self, room: Room, day: dt.date) -> str | None:
        """Why a gap between classes cannot be taken for an empty room, as a warning code."""
        names = [name for name, (first, last) in self.term_dates.items() if first <= day <= last]
        if not self.campus.is_complete(room.building):
            return "timetable_incomplete"
        if not names:
            return "outside_term"
        if any(name not in self.terms for name in names):
            return "term_not_loaded"
        terms = [self.terms[name] for name in names]
        if any((day - term.exported).days > self.campus.max_timetable_age_days for term in terms):
            return "timetable_stale"
        if any((name, room.room_id) in self._doubtful for name in (*names, "")):
            return "unplaced_class"
        if not any(room.room_id in term.room_ids for term in terms):
            return "no_classes_in_term"
        return None

    def _is_within_a_closure(self, first: dt.date, last: dt.date) -> bool:
        """A booking or short course that was put wholly on closed days is meant to be held."""
        days = (first + dt.timedelta(n) for n in range((last - first).days + 1))
        return all(map(self.campus.is_closed, days))

    def _dates(self, meeting: Meeting) -> DateRange | None:
        """When a meeting runs, its own dates before its term's; None if it cannot be placed."""
        first, last = self.term_dates.get(meeting.term, (None, None))
        first, last = meeting.start_date or first, meeting.end_date or last
        if first is None or last is None or NO_TIME in (meeting.start_time, meeting.end_time):
            return None
        return (first, last) if first == last or (first < last and meeting.days) else None

    @cached_property
    def _dated(self) -> dict[str, dict[DateRange, list[Meeting]]]:
        rooms: dict[str, dict[DateRange, list[Meeting]]] = defaultdict(lambda: defaultdict(list))
        for term in self.terms.values():
            for meeting in term.meetings:
                if dates := self._dates(meeting):
                    rooms[meeting.room_id][dates].append(meeting)
        return rooms

    @cached_property
    def _doubtful(self) -> set[tuple[str, str]]:
        """Each term and room that holds a class whose time is not known."""
        return {
            (name, room_id)
            for name, term in self.terms.items()
            for room_id in term.doubtful_rooms.union(
                meeting.room_id for meeting in term.meetings if not self._dates(meeting)
            )
        }
