"""Reads the files of `--counts`, and places their readings in the timetable's rooms."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import ceil
from pathlib import Path

import pandas as pd

from occupancy.bookings.timetable import Timetable
from occupancy.campus.directory import near
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from occupancy.meeting import MAX_PEOPLE
from occupancy.names import match_key, slug
from occupancy.sensors.clock_offset import clock_warning
from occupancy.sensors.readings import (
    CLOCK_SKEW_SECONDS,
    KINDS,
    CountedMeeting,
    Kind,
    Series,
    merged,
    possible_values,
)
from occupancy.terminal import print_some
from training.inputs.records import as_meetings
from training.inputs.rooms import SPARE_SEATS, UNKNOWN_ROOM_SEATS
from training.inputs.sensors.columns import Points, field_of, read_columns
from training.inputs.sensors.measured import Measured
from training.inputs.sensors.sheets import Found, SheetReader, SheetReadings
from training.inputs.sensors.trends import Place
from training.inputs.tables.cells.places import read_place
from training.inputs.tables.columns.header_lookup import HeaderLookup
from training.inputs.tables.opening import open_sheets
from training.inputs.tables.questions import quoted

_FAULTY_SHARE, _BROKEN_SHARE = 0.1, 0.9
"""Of a trend's values that are impossible. Past the second, the rest are taken for noise too."""


@dataclass
class CountFiles:
    campus: CampusSettings
    sheets: list[SheetReadings] = field(default_factory=list)
    meeting_tables: list[Path] = field(default_factory=list)
    """Files with a row for each counted class. They are read as sections are."""

    def read(self, path: Path, room: str = "") -> None:
        """Read one file. A sheet without a time is passed over if another has one."""
        points, names = Points(self.campus), HeaderLookup(self.campus, path)
        sheets = open_sheets(path, lambda cell: bool(field_of(cell, names) or points.get(cell)))
        columns = [read_columns(sheet, self.campus) for sheet in sheets]
        if not room and any(each.lists_meetings for each in columns):
            self.meeting_tables.append(path)
            return
        for each in [each for each in columns if each.time] or columns[:1]:
            self.sheets.append(SheetReader(each, room, self.campus).read())


def read_count_files(options: Iterable[str | Path], campus: CampusSettings) -> CountFiles:
    """Read the files of `--counts`, each given as `FILE` or `ROOM=FILE`. Nothing is stored."""
    files = CountFiles(campus)
    for option in dict.fromkeys(map(str, options)):
        room, is_named, path = option.partition("=")
        if is_named and not Path(option).exists():
            files.read(Path(path).expanduser(), room.strip())
        else:
            files.read(Path(option))
    return files


def place_counts(
    files: CountFiles, counted: pd.DataFrame | None, timetable: Timetable, now: float | None = None
) -> Measured:
    """Give each trend its room, leave out what no sensor could have read, and print it all."""
    rooms = _Rooms(timetable, [found for sheet in files.sheets for found in sheet.found])
    measured = Measured(new_rooms=rooms.new, meetings=list(_counted_meetings(counted)))
    latest = int(time.time() if now is None else now) + CLOCK_SKEW_SECONDS
    for sheet in files.sheets:
        series = _possible(sheet, rooms, latest)
        _print_sheet(sheet, series)
        if sheet.on_campus_clock and not timetable.campus.timezone:
            print("  Its times name no zone, so it is stored only once campus.toml has `timezone`.")
            measured.unanchored += series
        else:
            measured.series += series
    print_some("Rooms known only from their readings", sorted(rooms.new))
    warnings = (clock_warning(each, timetable) for each in _whole(measured.series))
    print_some("Sensors whose clocks seem wrong", list(filter(None, warnings)))
    return measured


class _Rooms:
    """Finds the room of each trend.

    A file's own rows may bring a room. A setting or an option must name one that is known.
    """

    def __init__(self, timetable: Timetable, found: Sequence[Found]) -> None:
        self._timetable, self._directory = timetable, timetable.directory
        self._by_number: dict[str, list[Room]] = defaultdict(list)
        for room in timetable.rooms.values():
            self._by_number[match_key(room.room)].append(room)
        self._ids: dict[str, str] = {}
        self.new: dict[str, Room] = {}
        for each in found:
            if not self._known(each.place):
                self._add(each)

    def of(self, place: Place) -> Room:
        return self._known(place) or self.new[self._ids[match_key(slug(*place[:2]))]]

    def _known(self, place: Place) -> Room | None:
        """Find a known room. A number with no building means the one room that has it."""
        if room := self._directory.room_at(place.campus, f"{place.building} {place.room}"):
            return room
        same = [] if place.building else self._by_number.get(match_key(place.room), [])
        return same[0] if len(same) == 1 else None

    def _add(self, found: Found) -> None:
        place, series, _ = found
        building, number = place[:2]
        if place.named_by:
            if self._timetable.rooms:
                like = " or ".join(near(place.room, self._timetable.rooms))
                cure = f"Did you mean {like}?" if like else "Add it to the room list."
                raise BadInput(f"{place.named_by}: there is no room {quoted(place.room)}. {cure}")
            building, number = read_place("", place.room, False, self._timetable.campus)
        room_id = self._ids.setdefault(match_key(slug(*place[:2])), slug(*place[:2]))
        room = self.new.get(room_id) or Room(room_id, building, number, 0, True, place.campus)
        if place.seats:
            given = 0 if room.seats_estimated else room.room_capacity
            room = replace(room, room_capacity=max(place.seats, given), seats_estimated=False)
        elif room.seats_estimated:
            people = series.values[series.values <= MAX_PEOPLE / SPARE_SEATS]
            most = int(people.max(initial=0)) if series.kind == "headcount" else 0
            seats = ceil(SPARE_SEATS * most) or UNKNOWN_ROOM_SEATS
            room = replace(room, room_capacity=max(room.room_capacity, seats))
        self.new[room_id] = room


def _possible(sheet: SheetReadings, rooms: _Rooms, latest: int) -> list[Series]:
    """A sheet's series, without the values that are impossible or in the future."""
    kept = []
    for place, series, name in sheet.found:
        room = rooms.of(place)
        possible = possible_values(series.kind, room)
        is_possible = (series.values >= possible.start) & (series.values < possible.stop)
        if (share := 1 - is_possible.mean()) > _FAULTY_SHARE:
            sheet.notes.append(
                f"{room.room_id}: {share:.0%} of {quoted(name)} is not from {possible.start:,} to "
                f"{possible.stop - 1:,}, as {series.kind} must be. Check the sensor and its unit."
            )
        is_possible &= share < _BROKEN_SHARE
        is_past = series.at <= latest
        sheet.left_out["impossible"] += int((~is_possible).sum())
        sheet.left_out["in the future"] += int((is_possible & ~is_past).sum())
        kept.append(series._replace(room_id=room.room_id).where(is_possible & is_past))
    return [series for series in kept if len(series.at)]


def _counted_meetings(counted: pd.DataFrame | None) -> Iterator[CountedMeeting]:
    if counted is not None:
        for row, headcount in zip(as_meetings(counted), counted["headcount"].tolist(), strict=True):
            if row.start_date:
                meeting = row._replace(date=row.start_date, start_date=None, end_date=None)
                yield CountedMeeting(meeting, headcount)


def _whole(parts: Iterable[Series]) -> Iterator[Series]:
    sensors: dict[tuple[str, Kind], list[Series]] = defaultdict(list)
    for part in parts:
        sensors[part.room_id, part.kind].append(part)
    return (merged(*sensor, own) for sensor, own in sensors.items())


def _print_sheet(sheet: SheetReadings, series: Sequence[Series]) -> None:
    print(f"Read {sheet.rows:,} rows of readings from {sheet.source}")
    for kind in KINDS:
        own = [each for each in series if each.kind == kind]
        if rooms := sorted({each.room_id for each in own}):
            where = ", ".join(rooms) if len(rooms) <= 3 else f"{len(rooms):,} rooms"
            print(f"  {sum(len(each.at) for each in own):,} readings of {kind} in {where}")
    if left_out := +Counter(sheet.left_out):
        print("  Left out:", ", ".join(f"{n:,} {reason}" for reason, n in left_out.items()))
    print_some("Broken rows", sheet.broken)
    print_some("Notes", list(dict.fromkeys(sheet.notes)))
