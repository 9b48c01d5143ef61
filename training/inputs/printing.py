"""Prints how files were read, and what in them deserves a second look."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from occupancy.campus.clock import format_clock
from occupancy.meeting import NO_TIME, Meeting
from occupancy.terminal import print_some, print_table
from training.inputs.records import Records
from training.inputs.tables.questions import quoted
from training.inputs.tables.summary import Source

_EXAMPLES = 5
_EXAMPLE_HEADER = ("Row", "Term", "Course", "Room", "Days", "Time", "Dates", "People")


def print_reading(records: Records, in_full: bool = False) -> None:
    summary = records.summary
    for source in summary.sources:
        _print_source(source, in_full)
    if in_full and summary.left_out:
        rows = [(r, f"{n:,}", "; ".join(summary.examples[r])) for r, n in summary.left_out.items()]
        print_table("Left out", ("Reason", "Rows", "For example"), rows)
    elif summary.left_out:
        print("Left out:", ", ".join(f"{n:,} {reason}" for reason, n in summary.left_out.items()))
    print_some("Broken rows, whose rooms are never taken as vacant", summary.broken, 50)
    if records.meetings is not None:
        terms = records.meetings["term"].nunique()
        print(f"Kept {len(records.meetings):,} meetings in {terms} term{'s' * (terms != 1)}.")
    if in_full:
        _print_examples(records)
    for note in summary.notes:
        print(note)
    for term, reason in records.unsettled.items():
        print(f"Enrolment in {term or 'the unnamed term'} is not settled: {reason}.")
    estimated = [room for room in records.rooms.values() if room.seats_estimated]
    if in_full:
        lines = [f"{room.room_id}: taken as {room.room_capacity}" for room in estimated]
        print_some("Rooms without seats", lines)
    elif estimated:
        print(f"Seats are estimated for {len(estimated):,} rooms. Give them with --rooms.")


def _print_source(source: Source, in_full: bool) -> None:
    """In full, every column and every row is accounted for."""
    print(f"Read {source.rows:,} rows of {source.kind} from {source.name}")
    used = [f"{f} = {quoted(h)}" for f, h in source.columns.items() if in_full or f != h]
    if not in_full:
        if used:
            print(f"  {', '.join(used)}")
        return
    print(*(f"  {line}" for line in used), sep="\n")
    unused = defaultdict(list)
    for header, why in source.unused:
        unused[why].append(quoted(header))
    for why, headers in unused.items():
        print(f"  Not used, as {why}: {', '.join(headers)}")
    if source.skipped:
        print("  Other rows:", ", ".join(f"{n:,} {what}" for what, n in source.skipped.items()))
    if source.parts != source.rows:
        print(f"  With a row for each room, time and run of dates, they come to {source.parts:,}.")


def _print_examples(records: Records) -> None:
    """A few meetings and bookings from all over the files, to hold against their rows."""
    if records.meetings is not None and (summed := len(records.parts) - len(records.meetings)):
        print(f"{summed:,} rows share their room and time with another, and are summed with it.")
    tables = {"Some meetings": records.meetings, "Some counted meetings": records.counted}
    for name, listed in records.bookings.items():
        kept = listed[~listed["is_cancelled"] & ~listed["is_broken"]]
        tables[f"Some of the {len(kept):,} rows of bookings in {name}"] = kept
    for title, table in tables.items():
        if table is not None and len(table):
            picks = np.unique(np.linspace(0, len(table) - 1, _EXAMPLES).astype(int))
            rows = table.iloc[np.lexsort([table["row"], table["source"]])[picks]]
            print_table(f"{title}, as read", _EXAMPLE_HEADER, map(_example, rows.itertuples()))


def _example(row: Any) -> tuple[object, ...]:
    times = "-".join(format_clock(t) for t in (row.start_time, row.end_time) if t != NO_TIME)
    days = dict.fromkeys(day for day in (row.start_date, row.end_date) if day)
    dates = " to ".join(str(dt.date.fromordinal(day)) for day in days)
    course = f"{row.subject} {row.course_number}" if row.subject or row.term else ""
    people = row.enrollment if row.enrollment > 0 else "unknown"
    return row.row, row.term, course.strip(), row.room_id, row.days, times, dates, people


def print_doubts(meetings: Sequence[Meeting]) -> None:
    overfull = sorted(
        (m for m in meetings if m.enrollment > m.room_capacity),
        key=lambda meeting: meeting.room_capacity / meeting.enrollment,
    )
    lines = [f"{_named(m)}: {m.enrollment} in {m.room_capacity} seats" for m in overfull]
    print_some("Meetings above their room's seats", lines)
    print_some("Overlaps, which are summed", list(_overlaps(meetings)))


def _named(meeting: Meeting) -> str:
    times = "-".join(format_clock(t) for t in (meeting.start_time, meeting.end_time) if t >= 0)
    parts = (meeting.term, meeting.room_id, meeting.days, times, meeting.subject)
    return " ".join(filter(None, (*parts, meeting.course_number)))


def _overlaps(meetings: Sequence[Meeting]) -> Iterator[str]:
    """Each meeting that starts during an earlier one."""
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
