"""Prints the report of how files were read, and what in them deserves a second look."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from occupancy.bookings.timetable import Timetable
from occupancy.campus.clock import format_clock
from occupancy.meeting import NO_TIME, Meeting
from occupancy.terminal import print_some, print_table
from occupancy.wording import counted
from training.inputs.places.advice import advice_on_places
from training.inputs.places.words import shown_place
from training.inputs.records import Records
from training.inputs.report import FileReport
from training.inputs.tables.questions import quoted

_EXAMPLES = 5
_EXAMPLE_HEADER = ("Row", "Term", "Course", "Room", "Days", "Time", "Dates", "People")


def print_reading(records: Records, timetable: Timetable, in_full: bool = False) -> None:
    """Print how each file was read. `in_full` accounts for every column, row and distinct value."""
    report = records.report
    for each in report.files:
        print(f"Read {counted(each.rows, 'row')} of {each.kind} from {each.name}")
        for line in _lines_of(each, in_full):
            print(f"  {line}")
    broken = [line for each in report.files for line in each.broken]
    print_some("Broken rows, whose rooms are never taken as vacant", broken, 50)
    if records.meetings is not None:
        terms = counted(records.meetings["term"].nunique(), "term")
        print(f"Kept {len(records.meetings):,} meetings in {terms}.")
    if in_full:
        _print_examples(records)
    for line in (*report.notes, *advice_on_places(report.unknown_places, timetable)):
        print(line)
    for term, reason in records.unsettled.items():
        print(f"Enrolment in {term or 'the unnamed term'} is not settled: {reason}.")
    estimated = [room for room in records.rooms.values() if room.seats_estimated]
    if in_full:
        lines = [f"{room.room_id}: taken as {room.room_capacity}" for room in estimated]
        print_some("Rooms without seats", lines)
    elif estimated:
        print(f"Seats are estimated for {counted(len(estimated), 'room')}. Give them with --rooms.")


def _lines_of(report: FileReport, in_full: bool) -> Iterator[str]:
    used = [
        f"{field} = {quoted(header)}" + " (a guess, from its cells)" * (field in report.guessed)
        for field, header in report.columns.items()
        if in_full or field != header
    ]
    yield from used if in_full or not used else [", ".join(used)]
    unused = defaultdict(list)
    for header, why in report.unused if in_full else ():
        unused[why].append(quoted(header))
    yield from (f"Not used, as {why}: {', '.join(headers)}" for why, headers in unused.items())
    if in_full or report.placed != report.rows:
        yield f"Placed: {report.placed:,}"
    for title, counts in (("Left out", report.elsewhere), ("In doubt", report.doubted)):
        rows = {why: ", ".join(map(str, report.examples.get(why, ()))) for why in counts}
        reasons = [
            f"{n:,} {why}" + f" (as in row {rows[why]})" * (in_full and bool(rows[why]))
            for why, n in counts.items()
        ]
        if reasons:
            yield f"{title}: {', '.join(reasons)}"
    if in_full and report.skipped:
        yield f"Other rows: {', '.join(f'{n:,} {what}' for what, n in report.skipped.items())}"
    for title, values in report.values.items() if in_full else ():
        yield f"{title.capitalize()}: " + "; ".join(f"{each} ({n:,})" for each, n in values.items())
    yield from report.notes


def _print_examples(records: Records) -> None:
    """A few meetings and bookings from all over the files, to hold against their rows."""
    if records.meetings is not None and (summed := len(records.parts) - len(records.meetings)):
        print(f"Summed with another row of the same room and time: {counted(summed, 'row')}.")
    tables = {"Some meetings": records.meetings, "Some counted meetings": records.counted}
    for name, listed in records.bookings.items():
        kept = listed[~listed["is_cancelled"] & ~listed["is_broken"] & listed["names_a_room"]]
        tables[f"Some of the {len(kept):,} rows of bookings in {name}"] = kept
    for title, table in tables.items():
        if table is not None and len(table):
            picks = np.unique(np.linspace(0, len(table) - 1, _EXAMPLES).astype(int))
            rows = table.iloc[np.lexsort([table["row"], table["source"]])[picks]]
            print_table(f"{title}, as read", _EXAMPLE_HEADER, map(_example, rows.itertuples()))


def _example(row: Any) -> tuple[object, ...]:
    days = dict.fromkeys(day for day in (row.start_date, row.end_date) if day)
    dates = " to ".join(str(dt.date.fromordinal(day)) for day in days)
    course = f"{row.subject} {row.course_number}" if row.subject or row.term else ""
    people = row.enrollment if row.enrollment > 0 else "unknown"
    place = row.room_id or shown_place(row.place)
    return row.row, row.term, course.strip(), place, row.days, _times(row), dates, people


def print_doubts(meetings: Sequence[Meeting]) -> None:
    overfull = sorted(
        (m for m in meetings if m.enrollment > m.room_capacity),
        key=lambda meeting: meeting.room_capacity / meeting.enrollment,
    )
    lines = [f"{_named(m)}: {m.enrollment} in {m.room_capacity} seats" for m in overfull]
    print_some("Meetings above their room's seats", lines)
    print_some("Overlaps, which are summed", list(_overlaps(meetings)))


def _times(meeting: Meeting) -> str:
    return "-".join(format_clock(t) for t in (meeting.start_time, meeting.end_time) if t != NO_TIME)


def _named(meeting: Meeting) -> str:
    parts = (meeting.term, meeting.room_id, meeting.days, _times(meeting), meeting.subject)
    return " ".join(filter(None, (*parts, meeting.course_number)))


def _overlaps(meetings: Sequence[Meeting]) -> Iterator[str]:
    """A line for each meeting that starts during an earlier one in its room."""
    rooms = defaultdict(list)
    for meeting in meetings:
        if meeting.room_id and meeting.end_time != NO_TIME:
            rooms[meeting.term, meeting.room_id].append(meeting)
    for booked in rooms.values():
        running: list[Meeting] = []
        for later in sorted(booked, key=lambda meeting: meeting.start_time):
            running = [each for each in running if each.end_time > later.start_time]
            if earlier := next((each for each in running if _share_a_day(each, later)), None):
                yield f"{_named(earlier)} and {_named(later)}"
            running.append(later)


def _share_a_day(one: Meeting, other: Meeting) -> bool:
    apart = any(
        a.end_date and b.start_date and a.end_date < b.start_date
        for a, b in ((one, other), (other, one))
    )
    return not apart and not set(one.days).isdisjoint(other.days)
