"""Reads the files of `--counts`, and places their readings in the timetable's rooms."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import ceil
from pathlib import Path

import pandas as pd

from occupancy.bookings.timetable import Timetable
from occupancy.campus.directory import did_you_mean
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from occupancy.meeting import MAX_PEOPLE
from occupancy.names import ZONE, match_key, slug
from occupancy.sensors.clock_offset import clock_warning
from occupancy.sensors.readings import (
    AIRFLOW,
    CLOCK_SKEW_SECONDS,
    KINDS,
    CountedMeeting,
    Kind,
    Series,
    of_the_room,
    possible_values,
    sensor_name,
)
from occupancy.terminal import some_names
from training.inputs.places.matching import PlaceMatcher
from training.inputs.places.words import shown_place
from training.inputs.records import as_meetings, split_option
from training.inputs.report import Report, RowOutcome
from training.inputs.room_register import SPARE_SEATS, UNKNOWN_ROOM_SEATS
from training.inputs.sensors.columns import Points, field_of, read_columns
from training.inputs.sensors.measured import Measured
from training.inputs.sensors.sheet_reader import FoundSeries, SheetReader, SheetReadings
from training.inputs.sensors.trends import TrendPlace
from training.inputs.tables.cells.places import split_place
from training.inputs.tables.columns.headers import HeaderLookup
from training.inputs.tables.memory import Memory
from training.inputs.tables.opening import open_sheets
from training.inputs.tables.questions import quoted

_FAULTY_SHARE, _BROKEN_SHARE = 0.1, 0.9
"""Shares of impossible values: past the first a trend is reported, past the second dropped."""


@dataclass
class CountFiles:
    campus: CampusSettings
    memory: Memory
    sheets: list[SheetReadings] = field(default_factory=list)
    meeting_tables: list[Path] = field(default_factory=list)
    """Files with a row for each counted class. They are read as sections are."""

    def read(self, path: Path, room: str = "") -> None:
        """Read one file. A sheet without a time is passed over if another has one."""
        points, names = Points(self.campus), HeaderLookup(self.campus, path, of_readings=True)
        sheets = open_sheets(path, lambda cell: bool(field_of(cell, names) or points.get(cell)))
        columns = [read_columns(sheet, self.campus, names) for sheet in sheets]
        if not room and any(each.lists_meetings for each in columns):
            self.meeting_tables.append(path)
            return
        for each in [each for each in columns if each.time] or columns[:1]:
            choices = self.memory.choices_for(each.sheet, "readings")
            self.sheets.append(SheetReader(each, room, self.campus, choices).read())
            self.memory.keep(choices)


def read_count_files(
    options: Iterable[str | Path], campus: CampusSettings, memory: Memory
) -> CountFiles:
    """Read the files of `--counts`, each given as `FILE` or `ROOM=FILE`. Nothing is stored."""
    files = CountFiles(campus, memory)
    for room, path in map(split_option, dict.fromkeys(map(str, options))):
        files.read(path, room or "")
    return files


def place_counts(
    files: CountFiles, counted: pd.DataFrame | None, timetable: Timetable, report: Report
) -> Measured:
    """Give each trend its room, leave out what no sensor could have read, and report it all."""
    rooms = _Rooms(timetable, [found for sheet in files.sheets for found in sheet.found])
    measured = Measured(new_rooms=rooms.new, meetings=list(_counted_meetings(counted)))
    for sheet in files.sheets:
        series = _possible_series(sheet, rooms, report)
        _report_sheet(sheet, series)
        report.files.append(sheet.report)
        if sheet.on_campus_clock and not timetable.campus.timezone:
            sheet.report.notes.append(
                "Its times name no zone, so it is stored only once campus.toml has `timezone`."
            )
            measured.unanchored += series
        else:
            measured.series += series
    if rooms.new:
        report.notes.append(
            f"Rooms known only from their readings: {some_names(sorted(rooms.new))}"
        )
    warnings = (clock_warning(each, timetable) for each in _by_room_and_kind(measured.series))
    report.notes += filter(None, warnings)
    return measured


class _Rooms:
    """Finds the room of each trend. Readings add rooms only to a campus that has none."""

    def __init__(self, timetable: Timetable, found: Sequence[FoundSeries]) -> None:
        self.timetable, self.matcher = timetable, PlaceMatcher(timetable)
        self._ids: dict[str, str] = {}
        self.new: dict[str, Room] = {}
        places = {each.place[:2] for each in found}
        for each in found:
            name = each.place.name
            if each.place.named_by and timetable.rooms and not self.of(each.place):
                cure = did_you_mean(name, timetable.rooms) or " Add it to the room list."
                raise BadInput(f"{each.place.named_by}: there is no room {quoted(name)}.{cure}")
            is_a_word = len(places) == 1 and name.isalpha() and not each.place.named_by
            if not (timetable.rooms or is_a_word or name.startswith(ZONE)):
                self._add(each)

    def of(self, place: TrendPlace) -> Room | None:
        """The room of a place. A number with no building means the one room that has it."""
        if place.name.startswith(ZONE):
            return self.matcher.directory.sensed_place(place.name)
        if not self.timetable.rooms:
            return self.new.get(self._ids.get(match_key(place.name), ""))
        room = self.matcher.directory.room_at(place.campus, place.name)
        room = room or self.matcher.room(place.name)
        if room or place.building:
            return room
        same = [r for r in self.matcher.rooms if match_key(r.room) == match_key(place.room)]
        return same[0] if len(same) == 1 else None

    def _add(self, found: FoundSeries) -> None:
        place, series, *_ = found
        building, number = split_place(place.room) if place.named_by else place[:2]
        room_id = self._ids.setdefault(match_key(place.name), slug(place.name))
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


def _possible_series(sheet: SheetReadings, rooms: _Rooms, report: Report) -> list[Series]:
    """A sheet's series, without the values that are impossible or in the future."""
    kept, latest = [], int(time.time()) + CLOCK_SKEW_SECONDS
    if sheet.found and not any(rooms.of(each.place) for each in sheet.found):
        shown = dict.fromkeys(quoted(shown_place(each.place.name)) for each in sheet.found)
        names = some_names(list(shown))
        raise BadInput(
            f"{sheet.report.name} names no known room: {names}. If that is a room, add it to the "
            "room list or to [room_aliases]. A zone needs that list. "
            "For one room's file, give --counts ROOM=FILE."
        )
    for place, series, name, rows in sheet.found:
        room = None if rooms.matcher.is_not_ours(place.name) else rooms.of(place)
        if not room or (room.room_id.startswith(ZONE) and series.kind != AIRFLOW):
            unknown = rooms.matcher.match(place.name).unknown
            sheet.outcomes[rows] = RowOutcome.UNKNOWN_PLACE if unknown else RowOutcome.NO_ROOM
            report.unknown_places.update(dict.fromkeys(unknown, len(rows)))
            continue
        sheet.outcomes[rows] = sheet.outcomes[rows].clip(RowOutcome.PLACED)
        possible = possible_values(series.kind, room)
        is_possible = (series.values >= possible.start) & (series.values < possible.stop)
        if (share := 1 - is_possible.mean()) > _FAULTY_SHARE:
            sheet.report.notes.append(
                f"{room.room_id}: {share:.0%} of {quoted(name)} is not from {possible.start:,} to "
                f"{possible.stop - 1:,}, as {series.kind} must be. Check the sensor and its unit."
            )
        is_possible &= share < _BROKEN_SHARE
        is_past = series.at <= latest
        sheet.left_out["impossible"] += int((~is_possible).sum())
        sheet.left_out["in the future"] += int((is_possible & ~is_past).sum())
        sensor = series.sensor or sensor_name(rooms.timetable.merged_room(place.name))
        kept.append(
            series._replace(room_id=room.room_id, sensor=sensor).where(is_possible & is_past)
        )
    return [series for series in kept if len(series.at)]


def _counted_meetings(counted: pd.DataFrame | None) -> Iterator[CountedMeeting]:
    if counted is not None:
        counts = counted["headcount"].tolist(), counted["sensor"].tolist()
        for row, headcount, sensor in zip(as_meetings(counted), *counts, strict=True):
            if row.start_date:
                meeting = row._replace(date=row.start_date, start_date=None, end_date=None)
                yield CountedMeeting(meeting, headcount, sensor)


def _by_room_and_kind(parts: Iterable[Series]) -> Iterator[Series]:
    sensors: dict[tuple[str, Kind], list[Series]] = defaultdict(list)
    for part in parts:
        sensors[part.room_id, part.kind].append(part)
    return (of_the_room(*sensor, own) for sensor, own in sensors.items())


def _report_sheet(sheet: SheetReadings, series: Sequence[Series]) -> None:
    report, has_values = sheet.report, sheet.outcomes >= 0
    report.account(sheet.numbers[has_values], sheet.outcomes[has_values])
    report.notes = list(dict.fromkeys(report.notes))
    for kind in KINDS:
        own = [each for each in series if each.kind == kind]
        if rooms := sorted({each.room_id for each in own}):
            where = ", ".join(rooms) if len(rooms) <= 3 else f"{len(rooms):,} rooms"
            report.notes.append(
                f"{sum(len(each.at) for each in own):,} readings of {kind} in {where}"
            )
    if left_out := +sheet.left_out:
        report.notes.append(
            f"Values left out: {', '.join(f'{n:,} {why}' for why, n in left_out.items())}"
        )
