"""The campus of `roomcast sample` and `demo`, which shows every feature on any day of the year.

A few things in it are wrong on purpose, so that the console has something to point out.
"""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from occupancy.campus.moments import ONE_DAY
from occupancy.spreadsheet import csv_text
from training.sample.campus import SampleRoom, SampleTerm, Section, rooms, sections, terms_until
from training.sample.events import (
    AUDITORIUM,
    CONFERENCE_ROOM,
    EXAM_DAYS,
    SizedEvent,
    calendar_text,
    exam_week,
    sized_events,
)
from training.sample.files import sections_text, settings_text, write_files
from training.sample.sensor_readings import Count, co2_from, counts_in
from training.sample.weather import write_weather

TERMS = 6
MIN_DAYS_INTO_TERM = 35
"""By then the counters have had time to prove themselves, and one to fail."""
MIN_DAYS_OF_CLASSES_LEFT = 7

COUNTED_BUILDING = "SCI"
FAILING_COUNTER = "SCI-202"
UNBOOKED_EVENING = "SCI-103"
STUFFY_ROOM = "HUM-101"
STUCK_CO2_SENSOR = "HUM-201"
SOUND_SENSORS = "ENG-101"
OFFICE = SampleRoom("ADM", "110", 6, "ADM-AHU-1", "office", 600)
OFFICE_HEADCOUNT = 4

_CO2_DAYS = 14
_CO2_MINUTES = 10
_TERMS_WITH_BOOKINGS = 4
_COUNT_COLUMNS = ("timestamp", "building", "room", "headcount", "co2_ppm", "motion")
_MORE_SETTINGS = f"""
[aliases]
ENG = ["Engineering Hall"]

[room_aliases]
SCI-102 = ["{AUDITORIUM}"]

[zones.SCI-AHU-1]
warm_up_minutes = 30

[zones.HUM-AHU-2]
stop_when_vacant = true
min_off_minutes = 60

[energy]
system = "vav"
# These prices and carbon factors are only examples. Put in your own before you quote a saving.
prices = {{ electricity_kwh = 0.12, gas_therm = 1.10 }}
kg_co2 = {{ electricity_kwh = 0.35, gas_therm = 5.3 }}
"""

ByRoom = Mapping[SampleRoom, Sequence[Section]]


def write_showcase(folder: Path, now: dt.datetime) -> None:
    """Write the sample's files, with readings up to `now` on the campus's wall clock."""
    today = now.date()
    calendar = terms_around(today)
    by_room = {room: list(sections(room, calendar, seed=0)) for room in rooms(buildings=4)}
    booked = calendar[-_TERMS_WITH_BOOKINGS:]
    events = sized_events(booked[0].start, exam_week(booked[-1])[1], today)
    listed = [(*room, "") for room in (*by_room, CONFERENCE_ROOM)] + [(*OFFICE, OFFICE_HEADCOUNT)]
    files = {
        "campus.toml": _settings(calendar, booked),
        "sections.csv": sections_text(by_room.values()),
        "rooms.csv": csv_text((*SampleRoom._fields, "fixed_headcount"), listed),
        "counts.csv": csv_text(_COUNT_COLUMNS, _readings(by_room, calendar, now)),
        "calendar.ics": calendar_text(booked, by_room, today),
        "events.csv": csv_text(SizedEvent._fields, events),
        "weather.epw": "",  # so that a file that is not the sample's is refused
    }
    write_files(folder, files)
    write_weather(folder / "weather.epw")


def withdraw_an_event(folder: Path) -> None:
    """Take today's retreat out of events.csv. The next import holds it."""
    header, _, *others = (folder / "events.csv").read_text("utf-8").splitlines()
    write_files(folder, {"events.csv": "\n".join([header, *others, ""])})


def terms_around(today: dt.date) -> list[SampleTerm]:
    """Terms with an exam week after each, moved by as few days as put today well inside one."""
    for days in sorted(range(-60, 60), key=abs):
        shift = days * ONE_DAY
        terms = [
            SampleTerm(term.name, term.start + shift, term.end + shift - EXAM_DAYS * ONE_DAY)
            for term in terms_until(today - shift, TERMS)
        ]
        gone, left = (today - terms[-1].start).days, (terms[-1].end - today).days
        if gone >= MIN_DAYS_INTO_TERM and left >= MIN_DAYS_OF_CLASSES_LEFT:
            break
    return terms


def _settings(calendar: Sequence[SampleTerm], booked: Sequence[SampleTerm]) -> str:
    age = "max_timetable_age_days = 120  # nobody exports the sample again; the default is 14"
    periods = [
        f'exams-{term.name} = {{ start = {first}, end = {last}, sources = ["calendar"] }}'
        for term in booked
        for first, last in [exam_week(term)]
    ]
    return "\n".join([settings_text(calendar, age), "[periods]", *periods, _MORE_SETTINGS])


def _readings(
    by_room: ByRoom, calendar: Sequence[SampleTerm], now: dt.datetime
) -> Iterator[tuple[object, ...]]:
    for room, own in by_room.items():
        room_id = f"{room.building}-{room.room}"
        if room.building == COUNTED_BUILDING:
            for count in counts_in(room, own, calendar, now.date(), seed=0):
                if count.time <= now:
                    yield *_where(count, room), _counted(room_id, count, now), "", ""
        elif room_id in (STUFFY_ROOM, STUCK_CO2_SENSOR, SOUND_SENSORS):
            all_day = range(0, 24 * 60, _CO2_MINUTES)
            counts = [
                count
                for count in counts_in(room, own, calendar, now.date(), 0, all_day)
                if now - _CO2_DAYS * ONE_DAY < count.time <= now
            ]
            cfm = room.room_capacity * (4.5 if room_id == STUFFY_ROOM else 10)
            for count, ppm in zip(counts, co2_from(room, counts, cfm, _CO2_MINUTES), strict=True):
                is_stuck = room_id == STUCK_CO2_SENSOR and now - count.time < ONE_DAY
                yield *_where(count, room), "", 2000 if is_stuck else ppm, int(count.people > 0)


def _where(count: Count, room: SampleRoom) -> tuple[str, str, str]:
    return f"{count.time:%Y-%m-%dT%H:%M}", room.building, room.room


def _counted(room_id: str, count: Count, now: dt.datetime) -> int:
    """What a counter reports. One has stuck, and one saw an evening that nobody booked."""
    days_ago = (now.date() - count.time.date()).days
    if room_id == FAILING_COUNTER and days_ago <= 12:
        return 2
    if room_id == UNBOOKED_EVENING and days_ago == 3 and count.time.hour in (21, 22):
        return 35
    return count.people
