"""All that a fit learns from: the timetable's settled meetings, its rooms, and the counts."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room
from occupancy.meeting import Meeting
from training.inputs.importing.importer import Import
from training.inputs.records import Records
from training.models.attendance.counts import Counts, match_counts


@dataclass(frozen=True)
class TrainingData:
    timetable: Timetable
    meetings: list[Meeting]
    """Those with a settled enrolment above 0."""
    rooms: list[Room]
    """Those with an average enrolment."""
    counts: Counts
    records: Records

    @cached_property
    def fingerprint(self) -> str:
        """A digest that stays the same for as long as training would give the same model."""
        settings = self.timetable.campus.model_dump_json()
        meetings = sorted(repr(tuple(meeting)) for meeting in self.meetings)
        parts = (version("roomcast"), settings, meetings, self.rooms, self.counts.fingerprint())
        return hashlib.sha256(repr(parts).encode()).hexdigest()


def gather(imported: Import, timetable: Timetable, store: Path | None) -> TrainingData:
    """Collects what a fit learns from. With a store, that includes its database's counts."""
    counts = match_counts(imported.measured.history(timetable, store), timetable)
    terms = timetable.terms.values()
    meetings = [m for term in terms for m in term.meetings if m.settled and m.enrollment]
    if not terms:  # counted meetings alone: each class once, however often it was counted
        counted = (each.meeting._replace(date=None) for each in counts.classes)
        meetings = [meeting for meeting in dict.fromkeys(counted) if meeting.enrollment]
    rooms = _averaged(timetable.rooms, meetings)
    return TrainingData(timetable, meetings, rooms, counts, imported.records)


def _averaged(rooms: dict[str, Room], meetings: Sequence[Meeting]) -> list[Room]:
    """Rooms as the SUNY study had them: from the room list, or else worked out from meetings."""
    if listed := [room for room in rooms.values() if room.avg_enrollment]:
        return listed
    by_room = defaultdict(list)
    for at, meeting in enumerate(meetings):
        by_room[meeting.room_id or at].append(meeting)
    return list(map(_averaged_room, by_room.values()))


def _averaged_room(meetings: Sequence[Meeting]) -> Room:
    latest, terms = meetings[-1], {meeting.term for meeting in meetings}
    hours = sum(len(meeting.days) * meeting.minutes / 60 for meeting in meetings)
    return Room(
        latest.room_id,
        latest.building,
        "",
        latest.room_capacity,
        campus=latest.campus,
        weekly_hours=latest.weekly_hours or hours / len(terms),
        avg_enrollment=sum(meeting.enrollment for meeting in meetings) / len(meetings),
    )
