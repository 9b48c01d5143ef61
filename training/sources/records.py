"""Reads all the files of one command into meetings, rooms and counts."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd

from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from occupancy.meeting import Meeting
from training.sources.registrar.merging import merge_sections
from training.sources.registrar.registration import unsettled_terms
from training.sources.registrar.sections import read_sections
from training.sources.rooms import RoomRegister
from training.sources.sensors.readings import read_readings
from training.tables.categories import constant, stacked, texts
from training.tables.columns.headers import match_header
from training.tables.columns.layout import Layout, read_layout, recognise
from training.tables.opening import open_sheets
from training.tables.questions import question
from training.tables.rows import Rows
from training.tables.summary import Summary

SECTIONS, ROOMS, COUNTED, READINGS = "sections", "rooms", "counted meetings", "readings"
_UNPLACED = "unplaced"
_OF_A_CLASS = ("days", "times", "start_time", "subject", "course_number", "section", "M")


@dataclass
class Records:
    """Tables have the fields of `Meeting`, with dates as ordinals. One with no source is None."""

    rooms: dict[str, Room]
    current_rooms: set[str]
    """All of them, but for stored ones that a new room list and these files leave out."""
    summary: Summary
    meetings: pd.DataFrame | None = None
    counted: pd.DataFrame | None = None
    """With `headcount`, on `start_date`."""
    readings: pd.DataFrame | None = None
    """`room_id`, `at`, `offset` and `headcount`."""
    doubtful_rooms: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    unsettled: dict[str, str] = field(default_factory=dict)


def read_records(
    files: Sequence[Path],
    rooms: Path | None,
    counts: Sequence[Path],
    campus: CampusSettings,
    as_of: dt.date | None = None,
    stored: Timetable | None = None,
) -> Records:
    stored, summary = stored or Timetable(), Summary()
    asked = [(path, SECTIONS) for path in files] + [(path, COUNTED) for path in counts]
    parts, damaged_terms = defaultdict(list), set()
    for path, role in dict.fromkeys([*asked, (rooms, ROOMS)] if rooms else asked):
        for layout, kind in _layouts(path, role, campus, summary):
            rows = Rows(layout, kind, campus, summary)
            if kind == READINGS:
                parts[kind].append(read_readings(rows))
            elif kind == ROOMS:
                parts[kind].append(_read_room_list(rows))
            else:
                sections = read_sections(rows, counted=kind == COUNTED)
                parts[kind].append(sections.placed)
                if kind == SECTIONS:
                    parts[_UNPLACED].append(sections.unplaced)
                    damaged_terms |= sections.damaged_terms
    tables = {kind: stacked(each) for kind, each in parts.items()}
    if SECTIONS in tables and tables[SECTIONS].empty:
        reasons = ", ".join(f"{n:,} {reason}" for reason, n in summary.left_out.items())
        raise BadInput(f"No section has a room and a time ({reasons}). Check the export's columns.")

    register = RoomRegister(list(tables.values()), stored.rooms)
    for kind in (SECTIONS, _UNPLACED, COUNTED, READINGS, ROOMS):
        if kind in tables:
            table = register.with_buildings(tables[kind]) if kind == ROOMS else tables[kind]
            tables[kind] = register.identify(table)
    for kind in (READINGS, COUNTED, _UNPLACED, SECTIONS, ROOMS):
        if kind in tables:
            register.describe(tables[kind])
    for kind in {SECTIONS, COUNTED} & set(tables):
        register.note_labs(tables[kind])
        tables[kind] = merge_sections(tables[kind], campus.files.cross_listed, summary)
    register.estimate_seats(_uses(tables))

    rooms_named = register.named if ROOMS in tables else set(register.rooms)
    records = Records(register.rooms, rooms_named, summary, readings=tables.get(READINGS))
    listed = set(tables[ROOMS].query("room_capacity > 0")["room_id"] if ROOMS in tables else ())
    if COUNTED in tables:
        counted = _with_rooms(tables[COUNTED], register.rooms, listed).assign(settled=True)
        summary.leave_out("no count", counted[counted["headcount"] < 0])
        records.counted = counted[counted["headcount"] >= 0]
    if SECTIONS in tables:
        meetings = _with_rooms(tables[SECTIONS], register.rooms, listed)
        records.unsettled = unsettled_terms(meetings, stored, campus, as_of)
        records.meetings = meetings.assign(settled=~meetings["term"].isin(records.unsettled))
        for term, room_id in tables[_UNPLACED][["term", "room_id"]].to_numpy():
            records.doubtful_rooms[term].update(register.namesakes(room_id))
        for room_id in meetings["room_id"].cat.categories:
            if len(rooms_meant := register.namesakes(room_id)) > 1:
                for term in meetings["term"][meetings["room_id"] == room_id].unique():
                    records.doubtful_rooms[term].update(rooms_meant)
        for term in damaged_terms:
            records.doubtful_rooms[term].update(register.rooms)
    return records


def as_meetings(table: pd.DataFrame) -> list[Meeting]:
    columns = {name: table[name].tolist() for name in Meeting._fields[:-1]}
    for name in ("start_date", "end_date"):
        days = {day: dt.date.fromordinal(day) if day else None for day in set(columns[name])}
        columns[name] = [days[day] for day in columns[name]]
    return list(map(Meeting, *columns.values()))


def _layouts(
    path: Path, role: str, campus: CampusSettings, summary: Summary
) -> Iterator[tuple[Layout, str]]:
    """A file's sheets, with what each holds. Beside real ones, a sheet of notes is passed over."""
    sheets = open_sheets(path, lambda header: recognise(header, campus) is not None)
    layouts = [read_layout(sheet, campus) for sheet in sheets]
    kinds = [_kind(layout, role) for layout in layouts]
    for layout, kind in zip(layouts, kinds, strict=True):
        if kind:
            yield layout, kind
        elif any(kinds) and not (layout.has("room") and layout.has(*_OF_A_CLASS) and role != ROOMS):
            summary.note(f"{layout.sheet} is passed over: it holds no {role}.")
        else:
            raise _missing_column(layout, role)


def _kind(layout: Layout, role: str) -> str | None:
    has = layout.has
    if not layout.rows:
        return None
    is_count = has("headcount") and has("room")
    if is_count and has("timestamp") and role != ROOMS:
        return READINGS
    if is_count and has("dates", "start_date") and (role == COUNTED or has("enrollment")):
        return COUNTED if has("end_time", "enrollment") else READINGS
    if role == SECTIONS and has("enrollment"):
        return SECTIONS
    describes_rooms = has("room_capacity", "zone", "space_type", "area_ft2", "area_m2")
    if has("room") and describes_rooms and (role == ROOMS or not has(*_OF_A_CLASS, "headcount")):
        return ROOMS
    return None


def _missing_column(layout: Layout, role: str) -> BadInput:
    sheet = layout.sheet
    if not layout.rows and sum(bool(match_header(name)) for name in sheet.header) > 1:
        return BadInput(f"{sheet} has a header but no rows. Export it again.")
    needed = {
        SECTIONS: ["enrollment"],
        ROOMS: ["room", "room_capacity"],
        COUNTED: ["headcount", "room", "timestamp"],
    }[role]
    missing = next(name for name in needed if not layout.has(name))
    unused = [header for header in sheet.header if header and not match_header(header)]
    likely = get_close_matches(missing, unused, 1, 0.4) or ["its header"]
    return question(
        f"{sheet} has no filled column that reads as `{missing}`.", "columns", missing, likely
    )


def _read_room_list(rows: Rows) -> pd.DataFrame:
    rows.read_rooms()
    table = rows.table.assign(campus_of_room=True, term=constant("", len(rows.table)))
    named = (table["room"] != "").to_numpy()
    rows.broken(named)
    rows.summary.leave_out("no room", table[~named])
    return table[named & ~rows.is_damaged]


def _uses(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The people that each row puts in a room, and its cap."""
    uses = []
    for table in tables.values():
        people = table[["enrollment", "headcount"]].select_dtypes("number").to_numpy()
        cap = table["enrollment_cap"] if table["enrollment_cap"].dtype != "category" else 0
        columns = {"people": people.max(axis=1, initial=0), "enrollment_cap": cap}
        uses.append(table[["room_id"]].assign(**columns))
    return stacked(uses) if uses else pd.DataFrame(columns=["room_id", "people", "enrollment_cap"])


def _with_rooms(table: pd.DataFrame, rooms: dict[str, Room], listed: set[str]) -> pd.DataFrame:
    """A row keeps its own seats, which may be those of its year, unless the room list has some."""
    codes, nowhere = table["room_id"].cat.codes.to_numpy(), Room("", "", "", 0)
    each = [rooms.get(room_id, nowhere) for room_id in table["room_id"].cat.categories]
    seats = np.array([room.room_capacity for room in each], int)[codes]
    own = (table["room_capacity"] > 0) & ~table["room_id"].isin(listed)
    hours = np.array([room.weekly_hours for room in each], float)[codes]
    placed = table["room_id"] != ""
    names = {
        name: texts(
            [*(getattr(room, name) for room in each), *table[name].cat.categories],
            np.where(placed, codes, table[name].cat.codes.astype(int) + len(each)),
        )
        for name in ("building", "campus")
    }
    return table.assign(
        room_capacity=np.where(own, table["room_capacity"], seats),
        seats_estimated=np.array([room.seats_estimated for room in each], bool)[codes] & ~own,
        weekly_hours=np.where(hours > 0, hours, table["weekly_hours"]),
        spelt_building=table["building"],
        **names,
    )
