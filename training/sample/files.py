"""Writes the sample campus's files, counts included."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from zoneinfo import ZoneInfo

from occupancy.campus.clock import format_clock
from occupancy.campus.weekdays import DAYS
from occupancy.errors import BadInput
from occupancy.spreadsheet import csv_text
from training.sample.campus import SampleRoom, SampleTerm, Section, rooms, sections, terms_until

ZONE = ZoneInfo("America/New_York")
COUNTED_DAYS = 70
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
    rows = [
        (*each[:8], format_clock(each.start_time), format_clock(each.end_time), *each[10:])
        for own in by_room.values()
        for each in own
    ]
    counts = (
        row
        for room in every_room[:counted_rooms]
        for row in _readings(room, by_room[room], calendar, today, seed)
    )
    files = {
        "campus.toml": _settings(calendar),
        "sections.csv": csv_text(Section._fields, sorted(rows)),
        "rooms.csv": csv_text(SampleRoom._fields, every_room),
        "counts.csv": csv_text(("timestamp", "building", "room", "headcount"), counts),
    }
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


def _settings(calendar: Sequence[SampleTerm]) -> str:
    terms = [f"{term.name} = {{ start = {term.start}, end = {term.end} }}" for term in calendar]
    return "\n".join(
        [_MARK, f'timezone = "{ZONE}"', "timetable_complete = true", "", "[terms]", *terms, ""]
    )


def _readings(
    room: SampleRoom,
    own: Sequence[Section],
    calendar: Sequence[SampleTerm],
    today: dt.date,
    seed: int,
) -> Iterator[tuple[object, ...]]:
    """Every half hour. Turnout falls through a term, and a few people study between classes."""
    random = Random(f"{seed} {room} counts")
    keenness = {(each.days, each.start_time): random.uniform(0.45, 0.85) for each in own}
    for day in (today - dt.timedelta(back) for back in range(COUNTED_DAYS, 0, -1)):
        term = max(
            (t for t in calendar if t.start <= day), key=lambda t: t.start, default=calendar[0]
        )
        fading = 0.85 ** ((day - term.start).days / 7)
        classes: Counter[tuple[int, int]] = Counter()
        for each in own:
            if each.term == term.name and DAYS[day.weekday()] in each.days:
                usual = keenness[each.days, each.start_time]
                share = (usual + (0.95 - usual) * fading) * random.lognormvariate(0, 0.08)
                classes[each.start_time, each.end_time] += round(each.enrollment * share)
        for minute in range(6 * 60 + 15, 23 * 60, 30):
            present = [n for (start, end), n in classes.items() if start <= minute < end]
            idle = (
                round(random.expovariate(0.5))
                if 480 < minute < 1200 and random.random() < 0.3
                else 0
            )
            yield f"{day}T{format_clock(minute)}", room.building, room.room, sum(present or [idle])
