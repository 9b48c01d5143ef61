"""Writes a plain synthetic campus of any size: sections, rooms, counts and settings."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from zoneinfo import ZoneInfo

from occupancy.campus.clock import format_clock
from occupancy.campus.moments import ONE_DAY
from occupancy.errors import BadInput
from occupancy.spreadsheet import csv_text
from training.sample.campus import SampleRoom, SampleTerm, Section, rooms, sections, terms_until
from training.sample.sensor_readings import counts_in

ZONE = ZoneInfo("America/New_York")
_MARK = "# The synthetic sample campus of Roomcast."


def write_sample(
    folder: Path,
    today: dt.date,
    buildings: int = 4,
    terms: int = 6,
    counted_rooms: int = 8,
    seed: int = 0,
) -> None:
    calendar, every_room = terms_until(today, terms), list(rooms(buildings))
    by_room = {room: list(sections(room, calendar, seed)) for room in every_room}
    counts = (
        (f"{count.time:%Y-%m-%dT%H:%M}", room.building, room.room, count.people)
        for room in every_room[:counted_rooms]
        for count in counts_in(room, by_room[room], calendar, today - ONE_DAY, seed)
    )
    files = {
        "campus.toml": settings_text(calendar),
        "sections.csv": sections_text(by_room.values()),
        "rooms.csv": csv_text(SampleRoom._fields, every_room),
        "counts.csv": csv_text(("timestamp", "building", "room", "headcount"), counts),
    }
    write_files(folder, files)


def sections_text(by_room: Iterable[Sequence[Section]]) -> str:
    rows = [
        (*each[:8], format_clock(each.start_time), format_clock(each.end_time), *each[10:])
        for own in by_room
        for each in own
    ]
    return csv_text(Section._fields, sorted(rows))


def settings_text(calendar: Sequence[SampleTerm], *more: str) -> str:
    """The text of campus.toml. `more` has further settings that belong to no table."""
    terms = [f"{term.name} = {{ start = {term.start}, end = {term.end} }}" for term in calendar]
    top = [_MARK, f'timezone = "{ZONE}"', "timetable_complete = true", *more]
    return "\n".join([*top, "", "[terms]", *terms, ""])


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    """Write each text under its name. Only an earlier sample is ever overwritten."""
    try:
        settings = folder / "campus.toml"
        is_ours = settings.exists() and settings.read_bytes().startswith(_MARK.encode())
        if not is_ours and (taken := [name for name in files if (folder / name).exists()]):
            raise BadInput(f"{folder / taken[0]} is not the sample's. Choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).write_text(text, "utf-8", newline="")
    except OSError as error:
        raise BadInput(f"{folder} cannot be written to: {error.strerror}.") from None
