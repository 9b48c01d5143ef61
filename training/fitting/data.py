"""All that a fit learns from: its files, laid over what the store already holds."""

import datetime as dt
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from occupancy.bookings.doubt import Doubt
from occupancy.bookings.entry import Entry
from occupancy.bookings.laboratories import with_laboratories
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room, numbered, with_group_numbers
from occupancy.campus.vocabulary import term_order
from occupancy.errors import BadInput
from occupancy.meeting import MINUTES_A_DAY, NO_TIME, Meeting
from occupancy.sensors.readings import Count
from occupancy.storage.store import SQLITE_FILE
from occupancy.storage.versions import as_storage_error
from training.attendance.counts import Sorted, sort_counts
from training.sources.campus_file import read_campus
from training.sources.findings import print_reading
from training.sources.records import Records, as_meetings, read_records


@dataclass(frozen=True)
class Inputs:
    files: Sequence[Path] = ()
    rooms: Path | None = None
    counts: Sequence[Path] = ()
    campus: Path | None = None
    as_of: dt.date | None = None
    dropped_terms: Sequence[str] = ()


@dataclass(frozen=True)
class Evidence:
    timetable: Timetable
    meetings: list[Meeting]
    """Those with a settled enrolment above 0."""
    rooms: list[Room]
    """Those with an average enrolment."""
    counts: Sorted
    records: Records


def gather(inputs: Inputs, stored: Timetable, store: Path | None) -> Evidence:
    """With a store, the counts that its service has taken are learned from too."""
    campus = read_campus(inputs.campus) if inputs.campus else stored.campus
    today = dt.datetime.now(campus.zone).date()
    if inputs.as_of and (inputs.as_of - today).days > 1:
        raise BadInput(f"--as-of is {inputs.as_of}, in the future. Give the date of the export.")
    records = read_records(inputs.files, inputs.rooms, inputs.counts, campus, inputs.as_of, stored)
    print_reading(records)
    terms = _terms(records, inputs, stored, inputs.as_of or today)
    in_use = records.current_rooms.union(*(term.room_ids for term in terms.values()))
    rooms = {room_id: room for room_id, room in records.rooms.items() if room_id in in_use}
    numbers = with_group_numbers(rooms.values(), numbered(rooms, stored.numbers))
    timetable = with_laboratories(Timetable(campus, rooms, terms, numbers))
    counts = sort_counts(records.counted, _readings(records, timetable, store), timetable)
    meetings = [m for term in terms.values() for m in term.meetings if m.settled and m.enrollment]
    if not terms:  # counted meetings alone: each class once, however often it was counted
        counted = (each.meeting._replace(date=None) for each in counts.classes)
        meetings = [meeting for meeting in dict.fromkeys(counted) if meeting.enrollment]
    if not (terms or records.rooms):
        raise BadInput("There is nothing to fit. Name section files, or give --rooms or --counts.")
    return Evidence(timetable, meetings, _averaged(rooms, meetings), counts, records)


def _terms(
    records: Records, inputs: Inputs, stored: Timetable, exported: dt.date
) -> dict[str, Source]:
    """Each term of the files replaces the stored one. The others take their rooms' new seats."""
    if unknown := set(inputs.dropped_terms) - set(stored.terms):
        raise BadInput(
            f"--drop-term: the store has no {min(unknown)}. It has {', '.join(stored.terms)}."
        )
    terms = {
        name: replace(
            term, classes=tuple(Entry(_with_known_seats(m, records.rooms)) for m in term.meetings)
        )
        for name, term in stored.terms.items()
        if name not in inputs.dropped_terms and (name or records.meetings is None)
    }
    if records.meetings is not None:
        by_term = defaultdict(list)
        for meeting in as_meetings(records.meetings[~records.meetings["alternate"]]):
            by_term[meeting.term].append(meeting)
        for name in {*by_term, *records.doubtful_rooms}:
            own = Source(name, "term", exported, tuple(map(Entry, by_term[name])))
            term = own if own.meetings else terms.get(name, own)
            doubts = (Doubt(i, "unplaced_class", "a row") for i in records.doubtful_rooms[name])
            terms[name] = replace(term, doubts=(*term.doubts, *doubts))
    return dict(sorted(terms.items(), key=lambda item: term_order(item[0])))


def _with_known_seats(meeting: Meeting, rooms: dict[str, Room]) -> Meeting:
    if not meeting.seats_estimated:
        return meeting
    room = rooms[meeting.room_id]
    return meeting._replace(room_capacity=room.room_capacity, seats_estimated=room.seats_estimated)


def _posted_counts(store: Path) -> list[Count]:
    """From the service's database, which the same variables name."""
    url = os.environ.get("ROOMCAST_DATABASE_URL", "")
    if path := os.environ.get("ROOMCAST_DATABASE_URL_FILE"):
        with as_storage_error(f"read {path}"):
            url = Path(path).read_text("utf-8-sig").strip()
    if not (url or (store / SQLITE_FILE).exists()):
        return []
    from occupancy.storage.database import Database

    return database.counts() if (database := Database(store, url)).exists() else []


def _readings(records: Records, timetable: Timetable, store: Path | None) -> pd.DataFrame:
    columns = ["room_id", "at", "headcount"]
    stored = pd.DataFrame(_posted_counts(store) if store else [], columns=columns)
    if len(stored):
        print(f"Read {len(stored):,} readings from the database")
    tables = [stored.assign(offset=0)]
    if records.readings is not None:
        tables.append(records.readings[[*columns, "offset"]].astype({"room_id": object}))
    readings = pd.concat(tables, ignore_index=True).astype(
        dict.fromkeys(("at", "headcount", "offset"), int)
    )
    most = readings["room_id"].map({i: room.max_people for i, room in timetable.rooms.items()})
    return readings[readings["headcount"] <= most.astype(float)]


def _averaged(rooms: dict[str, Room], meetings: Sequence[Meeting]) -> list[Room]:
    """Rooms as the SUNY study had them: from the room list, or else worked out from meetings."""
    if listed := [room for room in rooms.values() if room.avg_enrollment]:
        return listed
    by_room = defaultdict(list)
    for at, meeting in enumerate(meetings):
        by_room[meeting.room_id or at].append(meeting)
    return [
        Room(
            *(own[-1].room_id, own[-1].building, "", own[-1].room_capacity),
            campus=own[-1].campus,
            weekly_hours=own[-1].weekly_hours or sum(map(_hours, own)) / len({m.term for m in own}),
            avg_enrollment=sum(meeting.enrollment for meeting in own) / len(own),
        )
        for own in by_room.values()
    ]


def _hours(meeting: Meeting) -> float:
    if meeting.end_time == NO_TIME:
        return 0
    return len(meeting.days) * ((meeting.end_time - meeting.start_time) % MINUTES_A_DAY) / 60
