"""What one import's files list for each source, before it is compared with the store."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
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
from occupancy.bookings.entry import Entry, booking_entry, private_key
from occupancy.meeting import NO_TIME, Meeting
from occupancy.names import match_key
from training.inputs.bookings import occurrences
from training.inputs.exports import Export
from training.inputs.records import Records, as_meetings

_SECTION = ["subject", "course_number", "section", "class_id"]


@dataclass
class Listing:
    name: str
    kind: Literal["term", "file"]
    export: Export
    entries: list[Entry[Any]] = field(default_factory=list)
    cancellations: list[Cancellation] = field(default_factory=list)
    doubts: list[DoubtfulRow] = field(default_factory=list)
    may_mean: Callable[[str], Sequence[str]] = lambda _: ()
    """For a room of unclear name, the ids of the other rooms that it may be."""
    former_places: frozenset[tuple[str, str]] = frozenset()
    """As in `Source`, for a calendar file."""


def term_listings(records: Records) -> list[Listing]:
    if records.meetings is None:
        return []
    terms = {name: Listing(name, "term", export) for name, export in records.term_exports.items()}
    parts = defaultdict(list)
    for at, key, people in zip(
        records.parts["meeting"].tolist(),
        _section_keys(records.parts),
        records.parts["people"].tolist(),
        strict=True,
    ):
        parts[at].append((key, people))
    kept = records.meetings[~records.meetings["alternate"]]
    for at, meeting in zip(kept.index.tolist(), as_meetings(kept), strict=True):
        terms[meeting.term].entries.append(Entry(meeting, tuple(parts[at])))
    for key, meeting in zip(
        _section_keys(records.cancelled), _rows(records.cancelled), strict=True
    ):
        if meeting.term in terms:
            begins = () if meeting.start_time == NO_TIME else meeting.begins
            terms[meeting.term].cancellations.append(Cancellation(key, meeting.room_id, begins))
    for term, doubt in _row_doubts(records):
        for listing in [terms[term]] if term in terms else terms.values():
            listing.doubts.append(doubt)
    for listing in terms.values():
        listing.entries = by_slot(listing.entries)
    return list(terms.values())


def bookings_listing(name: str, table: pd.DataFrame, records: Records) -> Listing:
    listing, seen = Listing(name, "file", records.booking_exports[name]), set[object]()
    for key, row in zip(_section_keys(table), table.itertuples(), strict=True):
        _list_row(listing, row, private_key(key), seen, records)
    listing.entries = by_slot(listing.entries)
    return listing


def _list_row(listing: Listing, row: Any, key: str, seen: set[object], records: Records) -> None:
    where = f"row {row.row}"
    if row.is_broken:
        first, last = (
            dt.date.fromordinal(d) if d else None for d in (row.start_date, row.end_date)
        )
        dates = first and last and first <= last
        doubt = DoubtfulRow(row.room_id, "unplaced_class", f"{where} is broken", key=key or NO_ID)
        if row.is_damaged:
            listing.doubts += [doubt._replace(room_id=i, key=ANY_ROOM) for i in records.rooms]
        else:
            doubt = doubt._replace(people=max(row.enrollment, 0))
            doubt = doubt._replace(first_day=first, last_day=last) if dates else doubt
            listing.doubts += [doubt, *at_likely_times(doubt, "", row.start_time, row.end_time)]
        return
    is_exam = "exam" in f"{listing.name} {row.component}".lower()
    bookings = list(occurrences(row, "exam" if is_exam else "event")) if row.start_date else []
    if row.is_cancelled:
        times = [booking.begins for booking in bookings] or [()]
        listing.cancellations += [Cancellation(key, row.room_id, begins) for begins in times]
        return
    for booking in bookings:
        is_repeat = (row.section or row.class_id) and (key, booking) in seen
        seen.add((key, booking))
        if not is_repeat:
            listing.entries.append(booking_entry(booking, key))


def _section_keys(rows: pd.DataFrame) -> list[str]:
    """Empty where a row names no course. A class number is used only in place of a section's."""
    columns = (map(match_key, rows[name].tolist()) for name in _SECTION)
    return [
        "|".join((subject, course, section or class_id)).strip("|")
        for subject, course, section, class_id in zip(*columns, strict=True)
    ]


def _rows(rows: pd.DataFrame) -> list[Meeting]:
    """Rows that were left out of the meetings, as far as they could be read."""
    people = rows["enrollment"].clip(lower=0)
    return as_meetings(rows.assign(enrollment=people, seats_estimated=True, settled=True))


def _row_doubts(records: Records) -> Iterator[tuple[str, DoubtfulRow]]:
    """Each with its term."""
    unplaced = records.unplaced
    rows = _rows(unplaced), _section_keys(unplaced), unplaced["why"], unplaced["row"]
    for meeting, key, why, row in zip(*rows, strict=True):
        evidence = f"{meeting.label}, in row {row}, {why}"
        for room_id in records.namesakes(meeting.room_id):
            doubts = [DoubtfulRow(room_id, "unplaced_class", evidence, meeting.enrollment)]
            if "status" in why:
                doubts = [doubt_during_class(meeting, room_id, "unclear_status", evidence)]
            elif "broken" in why or meeting.minutes:
                doubts += at_likely_times(
                    doubts[0], meeting.days, meeting.start_time, meeting.end_time
                )
            yield from ((meeting.term, each._replace(key=key or NO_ID)) for each in doubts)
    shifted = DoubtfulRow("", "unplaced_class", "a row's cells have shifted", key=ANY_ROOM)
    for term in records.damaged_terms:
        yield from ((term, shifted._replace(room_id=room_id)) for room_id in records.rooms)
