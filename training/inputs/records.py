"""Reads all the files of one command into meetings, rooms and counts."""

import datetime as dt
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from occupancy.meeting import Meeting
from occupancy.names import match_key
from training.inputs.export_dates import Export, find_export
from training.inputs.registrar.merging import merge_sections
from training.inputs.registrar.registration import unsettled_terms
from training.inputs.registrar.sections import NO_ROOM_GIVEN
from training.inputs.report import Report, RowOutcome, UnknownPlace
from training.inputs.room_register import RoomRegister
from training.inputs.sheets import CANCELLED, UNPLACED, GivenFile, SheetTables
from training.inputs.tables.categories import stacked, texts
from training.inputs.tables.columns.choosing import Content
from training.inputs.tables.memory import Memory

SECTIONS, BOOKINGS = Content.SECTIONS, Content.BOOKINGS
ROOMS, COUNTED = Content.ROOMS, Content.COUNTED


@dataclass
class Records:
    """What a command's files hold. Its tables have `Meeting`'s fields, with dates as ordinals."""

    rooms: dict[str, Room]
    current_rooms: set[str]
    """The ids of `rooms`, but for stored ones that a new room list and these files leave out."""
    report: Report
    meetings: pd.DataFrame | None = None
    counted: pd.DataFrame | None = None
    """Meetings that were counted: each has a `headcount`, taken on its `start_date`."""
    parts: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The sections of each of `meetings`."""
    unplaced: pd.DataFrame = field(default_factory=pd.DataFrame)
    cancelled: pd.DataFrame = field(default_factory=pd.DataFrame)
    """These two have the rows of every sheet's `Sections`."""
    bookings: dict[str, pd.DataFrame] = field(default_factory=dict)
    """The rows of exams and events, by their source's name."""
    term_exports: dict[str, Export] = field(default_factory=dict)
    booking_exports: dict[str, Export] = field(default_factory=dict)
    unsettled: dict[str, str] = field(default_factory=dict)
    reading_files: list[Path] = field(default_factory=list)
    """Files that turned out to hold sensor readings."""
    has_room_list: bool = False
    namesakes: Callable[[str], list[str]] = lambda room_id: [room_id]
    """The rooms that a row may mean: several, if it names no campus and needs one."""


def read_records(
    files: Sequence[Path],
    rooms: Path | None,
    counts: Sequence[Path],
    campus: CampusSettings,
    as_of: dt.date | None = None,
    stored: Timetable | None = None,
    bookings: Sequence[str] = (),
    memory: Memory | None = None,
) -> Records:
    """Read the files, and give each row its room. Each of `bookings` is `FILE` or `NAME=FILE`."""
    stored = replace(stored or Timetable(), campus=campus)
    given = [GivenFile(path, SECTIONS, path.stem) for path in files]
    given += [GivenFile(path, COUNTED) for path in counts]
    given += [GivenFile(path, BOOKINGS, name) for name, path in map(named_file, bookings)]
    given += [GivenFile(rooms, ROOMS)] if rooms else []
    report = Report()
    sheets = SheetTables(stored, memory or Memory(stored.layouts, campus.files), report)
    sheets.read(list(dict.fromkeys(given)))
    tables = {kind: stacked(each) for kind, each in sheets.tables.items()}
    if SECTIONS in tables and tables[SECTIONS].empty:
        reasons = ", ".join(f"{n:,} {reason}" for reason, n in report.left_out.items())
        raise BadInput(f"No section has a room and a time ({reasons}). Check the export's columns.")

    register = _identify_rooms(tables, stored)
    if COUNTED in tables:
        tables[COUNTED] = _in_known_rooms(tables[COUNTED], report)
    placed = tables.get(SECTIONS)
    merged = {
        kind: merge_sections(tables[kind], campus.files.cross_listed, report)
        for kind in (SECTIONS, COUNTED)
        if kind in tables
    }
    tables |= {kind: each.meetings for kind, each in merged.items()}
    uses = _uses([table for kind, table in tables.items() if kind != CANCELLED])
    may_fall = set() if placed is None else _rooms_of_these_alone(placed, stored)
    register.estimate_seats(uses, may_fall)

    rooms_named = register.named if ROOMS in tables else set(register.rooms)
    records = Records(register.rooms, rooms_named, report, namesakes=register.namesakes)
    records.has_room_list = ROOMS in tables
    records.reading_files = sheets.reading_files
    listed = set(tables[ROOMS].query("room_capacity > 0")["room_id"] if ROOMS in tables else ())
    if COUNTED in tables:
        counted = _with_rooms(tables[COUNTED], register.rooms, listed).assign(settled=True)
        records.counted = counted[counted["headcount"] >= 0]
    if placed is not None:
        records.parts = merged[SECTIONS].parts
        records.unplaced, records.cancelled = tables[UNPLACED], tables[CANCELLED]
        report.unknown_places.update(_buildings_alone(records.unplaced, register.rooms))
        for term, rows in placed[["term", "source"]].groupby("term", observed=True):
            paths = sheets.paths_of(rows["source"].unique())
            records.term_exports[str(term)] = find_export(str(term), paths, as_of, stored)
        meetings = _with_rooms(tables[SECTIONS], register.rooms, listed)
        records.unsettled = unsettled_terms(meetings, stored, records.term_exports)
        records.meetings = meetings.assign(settled=~meetings["term"].isin(records.unsettled))
    kinds = (each.kind for each in report.files)
    names = {at: sheets.sources[at].name for at, kind in enumerate(kinds) if kind == BOOKINGS}
    for name in dict.fromkeys(names.values()):
        own = [at for at, each in names.items() if each == name]
        records.bookings[name] = tables[BOOKINGS][tables[BOOKINGS]["source"].isin(own)]
        records.booking_exports[name] = find_export(name, sheets.paths_of(own), as_of, stored)
    return records


def split_option(option: str) -> tuple[str | None, Path]:
    """The name, if any, and the file of an option given as `NAME=FILE` or `FILE`."""
    name, is_named, path = option.partition("=")
    if not is_named or Path(option).exists():
        return None, Path(option)
    return name.strip(), Path(path).expanduser()


def named_file(option: str) -> tuple[str, Path]:
    """The source's name and the file of a `--bookings` option. The name defaults to the stem."""
    name, path = split_option(option)
    if name is not None and not match_key(name):
        raise BadInput(f"--bookings {option}: put a name before the =, like exams={path}.")
    return name or path.stem, path


def _identify_rooms(tables: dict[str, pd.DataFrame], stored: Timetable) -> RoomRegister:
    """Gives each table a `room_id`, and takes what its rows say of their rooms.

    Once a campus has rooms, only the registrar's sections and a room list add to them.
    """
    register = RoomRegister(list(tables.values()), stored)
    has_rooms = stored.rooms or SECTIONS in tables or ROOMS in tables
    adding = (SECTIONS, UNPLACED) if has_rooms else (COUNTED, BOOKINGS)
    tables |= {kind: register.identify(tables[kind]) for kind in adding if kind in tables}
    if ROOMS in tables:
        tables[ROOMS] = register.identify_listed(tables[ROOMS])
    for kind in tables.keys() - {*adding, ROOMS}:
        tables[kind] = register.find(tables[kind], keeps_unknown=kind == CANCELLED)
    for kind in (COUNTED, UNPLACED, SECTIONS, ROOMS):
        if kind in tables:
            register.describe(tables[kind], is_room_list=kind == ROOMS)
    return register


def _buildings_alone(unplaced: pd.DataFrame, rooms: dict[str, Room]) -> Iterator[UnknownPlace]:
    for name in unplaced["building"][(unplaced["room"] == "") & (unplaced["why"] == NO_ROOM_GIVEN)]:
        yield UnknownPlace(
            name, tuple(i for i, r in rooms.items() if match_key(r.building) == match_key(name))
        )


def _in_known_rooms(table: pd.DataFrame, report: Report) -> pd.DataFrame:
    """The counted meetings without those in unknown places, which are reported."""
    why = RowOutcome.UNKNOWN_PLACE.words
    is_unknown = (table["room_id"] == "") & (table["room"] != "")
    if is_unknown.any() and is_unknown.all():
        raise BadInput("No counted meeting is in a known room. Add its rooms to the room list.")
    for source, rows in table[is_unknown].groupby("source")["row"]:
        own = report.files[cast(int, source)]
        own.placed -= rows.nunique()
        own.doubted[why] = own.doubted.get(why, 0) + rows.nunique()
    report.unknown_places.update(UnknownPlace(place, ()) for place in table["place"][is_unknown])
    return table[~is_unknown]


def as_meetings(table: pd.DataFrame) -> list[Meeting]:
    columns = {name: table[name].tolist() for name in Meeting._fields[:-1]}
    for name in ("start_date", "end_date"):
        days = {day: dt.date.fromordinal(day) if day else None for day in set(columns[name])}
        columns[name] = [days[day] for day in columns[name]]
    return list(map(Meeting, *columns.values()))


def _rooms_of_these_alone(sections: pd.DataFrame, stored: Timetable) -> set[str]:
    """The rooms of some sections that no other stored source books."""
    terms = set(sections["term"].unique())
    others = (each.covered_rooms for name, each in stored.sources.items() if name not in terms)
    return set(sections["room_id"].unique()).difference(*others)


def _uses(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """The people that each row puts in a room, and its cap."""
    uses = []
    for table in tables:
        people = table[["enrollment", "headcount"]].select_dtypes("number").to_numpy()
        cap = table["enrollment_cap"] if table["enrollment_cap"].dtype != "category" else 0
        columns = {"people": people.max(axis=1, initial=0), "enrollment_cap": cap}
        columns["largest_cap"] = table.get("largest_cap", cap)
        columns["is_booked"] = table["start_time"].dtype != "category"
        uses.append(table[["room_id"]].assign(**columns))
    names = ["room_id", "people", "enrollment_cap", "largest_cap", "is_booked"]
    return stacked(uses) if uses else pd.DataFrame(columns=names)


def _with_rooms(table: pd.DataFrame, rooms: dict[str, Room], listed: set[str]) -> pd.DataFrame:
    """The table with each room's facts. A row keeps its own seats unless the room list has some."""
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
