"""Invents the sample's exams and clubs as a calendar, and its events as a table with sizes."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from random import Random
from typing import NamedTuple

from icalendar import Calendar, Event

from occupancy.campus.moments import ONE_DAY, days_from
from training.sample.campus import SampleRoom, SampleTerm, Section
from training.sample.files import ZONE

EXAM_DAYS = 7
CONFERENCE_ROOM = SampleRoom("ADM", "200", 30, "ADM-AHU-1", "conference", 750)
AUDITORIUM = "Science Auditorium"
"""The calendar's name for SCI-102, which campus.toml gives as an alias."""
MISTYPED_ROOM = "BUS 2O1"
"""With the letter O, so that BUS-201 is in doubt."""

_EXAM_HOURS = (8, 11, 14, 17)
_EVERY_DAY = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
# Title, place, weekdays, hour and minutes.
_CLUBS = (
    ("Film society", AUDITORIUM, _EVERY_DAY, 21, 120),
    ("Debating", "HUM 102, HUM 103", ("TU", "TH", "SA"), 21, 90),
    ("Robotics, through the night", "Engineering Hall, Room 201", ("FR",), 21, 600),
    ("Careers advice", "Online", ("WE",), 12, 60),
    ("Case competition", MISTYPED_ROOM, _EVERY_DAY, 8, 780),
)


class SizedEvent(NamedTuple):
    event: str
    date: dt.date
    start_time: str
    end_time: str
    building: str
    room: str
    expected_headcount: int


def exam_week(term: SampleTerm) -> tuple[dt.date, dt.date]:
    return term.end + ONE_DAY, term.end + EXAM_DAYS * ONE_DAY


def calendar_text(
    terms: Sequence[SampleTerm], by_room: Mapping[SampleRoom, Sequence[Section]], today: dt.date
) -> str:
    calendar = Calendar({"PRODID": "-//Roomcast//Synthetic sample//EN", "VERSION": "2.0"})
    for number, event in enumerate([*_clubs(terms, today), *_exams(terms, by_room)]):
        event.add("UID", f"sample-{number}")
        event.add("DTSTAMP", dt.datetime.combine(today, dt.time(), dt.UTC))
        calendar.add_component(event)
    return str(calendar.to_ical().decode())


def sized_events(first: dt.date, last: dt.date, today: dt.date) -> Iterator[SizedEvent]:
    """A meeting and a talk every day. The first is a retreat, which takes all of today."""
    room = CONFERENCE_ROOM
    yield SizedEvent("Staff retreat", today, "07:00", "22:00", room.building, room.room, 24)
    for day in days_from(first, last):
        random = Random(f"{day} events")
        if day != today:
            people = random.randrange(6, 25)
            yield SizedEvent("Committee", day, "10:00", "11:30", room.building, room.room, people)
        people = random.randrange(40, 130, 10)
        yield SizedEvent("Guest lecture", day, "16:45", "17:45", "ENG", "101", people)


def _clubs(terms: Sequence[SampleTerm], today: dt.date) -> Iterator[Event]:
    for title, place, weekdays, hour, minutes in _CLUBS:
        first, last = terms[0].start, exam_week(terms[-1])[1]
        if place == MISTYPED_ROOM:
            first, last = today, today + 2 * ONE_DAY
        first = next(day for day in days_from(first, last) if _EVERY_DAY[day.weekday()] in weekdays)
        event = _event(title, place, first, hour, minutes)
        until = dt.datetime.combine(last, dt.time(23, 59), ZONE).astimezone(dt.UTC)
        event.add("RRULE", {"FREQ": "WEEKLY", "BYDAY": list(weekdays), "UNTIL": until})
        yield event


def _exams(
    terms: Sequence[SampleTerm], by_room: Mapping[SampleRoom, Sequence[Section]]
) -> Iterator[Event]:
    """An exam for each large class, in its own room."""
    for term, (room, own) in product(terms, by_room.items()):
        large = [each for each in own if each.term == term.name and each.enrollment >= 25]
        slots = list(product(days_from(*exam_week(term)), _EXAM_HOURS))
        Random(f"{term} {room}").shuffle(slots)
        for section, (day, hour) in zip(large, slots, strict=False):
            title = f"{section.subject} {section.course_number} final"
            event = _event(title, f"{room.building} {room.room}", day, hour, 120)
            event.add("CATEGORIES", ["Exam"])
            yield event


def _event(title: str, place: str, day: dt.date, hour: int, minutes: int) -> Event:
    event = Event({"SUMMARY": title})
    event.add("LOCATION", place)
    event.add("DTSTART", dt.datetime.combine(day, dt.time(hour), ZONE))
    event.add("DURATION", dt.timedelta(minutes=minutes))
    return event
