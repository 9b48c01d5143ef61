"""What one import's files list for each source, before it is compared with the store."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from occupancy.bookings.changes import Cancellation, by_slot
from occupancy.bookings.doubtful_row import (
    ANY_ROOM,
    NO_ID,
    DoubtfulRow,
    at_likely_times,
    doubt_during_class,
)
from occupancy.bookings.entry import Entry
from occupancy.meeting import NO_TIME, Meeting
from occupancy.names import match_key
from training.inputs.export_dates import Export
from training.inputs.records import Records, as_meetings
from training.inputs.registrar.sections import BROKEN, NO_ROOM_GIVEN, SHIFTED, UNCLEAR_STATUS

_SECTION = ["subject", "course_number", "section", "class_id"]


@dataclass
class FileListing:
    name: str
    kind: Literal["term", "file"]
    export: Export
    entries: list[Entry[Any]] = field(default_factory=list)
    cancellations: list[Cancellation] = field(default_factory=list)
    without_room: set[tuple[str, object]] = field(default_factory=set)
    doubts: list[DoubtfulRow] = field(default_factory=list)
    former_places: frozenset[tuple[str, str]] = frozenset()
    misspelt_places: tuple[tuple[str, tuple[str, ...]], ...] = ()
    cross_listed: set[tuple[str, str]] = field(default_factory=set)
    roomless_ids: frozenset[str] = frozenset()
    """These four become the `Source`'s fields of the same names."""
    last_day: dt.date = dt.date.max
    """The last day for which a calendar says that it is published."""
    unknown_times: Sequence[tuple[dt.datetime, dt.datetime]] = ()
    """The times of its bookings whose places are no known room."""


def term_listings(records: Records) -> list[FileListing]:
    if records.meetings is None:
        return []
    terms = {
        name: FileListing(name, "term", export) for name, export in records.term_exports.items()
    }
    parts = defaultdict(list)
    for at, key, people in zip(
        records.parts["meeting"].tolist(),
        section_keys(records.parts),
        records.parts["people"].tolist(),
        strict=True,
    ):
        parts[at].append((key, people))
    kept = records.meetings[~records.meetings["alternate"]]
    courses = _courses_of_shared_meetings(records.parts)
    for at, meeting in zip(kept.index.tolist(), as_meetings(kept), strict=True):
        terms[meeting.term].entries.append(Entry(meeting, tuple(parts[at])))
        others = (name for name in courses.get(at, ()) if name != meeting.label)
        terms[meeting.term].cross_listed.update((name, meeting.label) for name in others)
    cancelled = records.cancelled
    left = section_keys(cancelled), _as_partial_meetings(cancelled), cancelled["is_called_off"]
    for key, meeting, is_called_off in zip(*left, strict=True):
        if meeting.term in terms and not is_called_off:
            terms[meeting.term].without_room.add((key, meeting.begins))
        elif meeting.term in terms:
            begins = () if meeting.start_time == NO_TIME else meeting.begins
            terms[meeting.term].cancellations.append(Cancellation(key, meeting.room_id, begins))
    for term, doubt in _row_doubts(records):
        for listing in [terms[term]] if term in terms else terms.values():
            listing.doubts.append(doubt)
    rows = records.unplaced
    roomless = rows[(rows["why"] != SHIFTED) & (rows["room_id"] == "") & (rows["building"] == "")]
    for name, listing in terms.items():
        listing.entries = by_slot(listing.entries)
        listing.roomless_ids = frozenset(section_keys(roomless[roomless["term"] == name])) - {""}
    return list(terms.values())


def _courses_of_shared_meetings(parts: pd.DataFrame) -> dict[int, list[str]]:
    shared, courses = parts[parts.duplicated("meeting", keep=False)], defaultdict(list)
    columns = (shared[name].tolist() for name in ("meeting", "subject", "course_number"))
    for at, subject, number in zip(*columns, strict=True):
        courses[at].append(f"{subject} {number}".strip())
    return courses


def section_keys(rows: pd.DataFrame) -> list[str]:
    """A key for each row's section; empty if it names no course. A class number may stand in."""
    columns = (map(match_key, rows[name].tolist()) for name in _SECTION)
    return [
        "|".join((subject, course, section or class_id)).strip("|")
        for subject, course, section, class_id in zip(*columns, strict=True)
    ]


def _as_partial_meetings(rows: pd.DataFrame) -> list[Meeting]:
    """Rows that were left out of the meetings, as far as they could be read."""
    people = rows["enrollment"].clip(lower=0)
    return as_meetings(rows.assign(enrollment=people, seats_estimated=True, settled=True))


def _row_doubts(records: Records) -> Iterator[tuple[str, DoubtfulRow]]:
    """Each unplaced row's doubts, by term. With no room, it doubts its building, or all rooms."""
    unplaced, in_building = records.unplaced, defaultdict(list)
    for room in records.rooms.values():
        in_building[match_key(room.building)].append(room.room_id)
    rows = _as_partial_meetings(unplaced), section_keys(unplaced), unplaced["why"], unplaced["row"]
    anywhere: dict[tuple[str, DoubtfulRow], None] = {}
    for meeting, key, why, row in zip(*rows, strict=True):
        evidence = f"{meeting.label}, in row {row}, {why}"
        doubt = DoubtfulRow("", "unplaced_class", evidence, meeting.enrollment, key=key or NO_ID)
        if why == SHIFTED or not (meeting.room_id or meeting.building):
            evidence = (
                "a row's cells have shifted" if why == SHIFTED else "a row's room cannot be read"
            )
            doubt = DoubtfulRow("", "unplaced_class", evidence, key=ANY_ROOM)
        times = meeting.days, meeting.start_time, meeting.end_time
        if why in (UNCLEAR_STATUS, NO_ROOM_GIVEN):
            warning = "unclear_status" if why == UNCLEAR_STATUS else "unclear_room"
            doubt = doubt_during_class(meeting, "", warning, evidence)._replace(key=doubt.key)
            if why == NO_ROOM_GIVEN:
                doubt = doubt._replace(first_day=meeting.start_date, last_day=meeting.end_date)
            doubts = [doubt]
        else:
            doubts = [
                doubt,
                *at_likely_times(doubt, *times) * (why == BROKEN or meeting.minutes > 0),
            ]
        if doubt.key == ANY_ROOM:
            anywhere |= dict.fromkeys((meeting.term, each) for each in doubts)
            continue
        room_ids = (
            records.namesakes(meeting.room_id)
            if meeting.room_id
            else in_building[match_key(meeting.building)]
        )
        for each in doubts:
            each = each if meeting.room_id else each._replace(people=0)
            yield from ((meeting.term, each._replace(room_id=room_id)) for room_id in room_ids)
    yield from ((term, each._replace(room_id=i)) for term, each in anywhere for i in records.rooms)
