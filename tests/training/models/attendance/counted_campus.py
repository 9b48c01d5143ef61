"""A synthetic term, built in memory: six rooms, each with a counter and classes of 100.

Each room has four classes on Mondays and Wednesdays, and four on Tuesdays and Thursdays.
"""

import datetime as dt
from random import Random

from occupancy.bookings.entry import Entry
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import ONE_DAY, start_of
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.meeting import Meeting
from occupancy.model.fitted import Model
from occupancy.sensors.history import History
from occupancy.sensors.readings import Series
from training.models.attendance.counts import match_counts
from training.models.attendance.from_counts import learn_from_counts

START = dt.date(2025, 8, 25)
CAMPUS = CampusSettings(
    timezone="America/New_York",
    terms={
        "2025-fall": {"start": START, "end": "2025-12-05"},
        "2026-winter": {"start": "2025-12-08", "end": "2026-02-27"},
    },
)
ROOM_IDS = [f"A-{number}" for number in range(6)]
ROOM, UNCOUNTED_ROOM = ROOM_IDS[0], "B-0"
ENROLLED = 100


def monday(week):
    return START + 7 * week * ONE_DAY


def timetable(bookings=(), room_ids=ROOM_IDS):
    rooms = {i: Room(i, *i.split("-"), 120) for i in (*room_ids, UNCOUNTED_ROOM)}
    classes = tuple(
        Entry(
            Meeting(
                120,
                room_id=room_id,
                term="2025-fall",
                course_number=f"{room_id}{days}{hour}",
                days=days,
                start_time=60 * hour,
                end_time=60 * hour + 50,
                enrollment=ENROLLED,
            )
        )
        for room_id in rooms
        for days in ("MW", "TR")
        for hour in (9, 11, 13, 15)
    )
    sources = {
        "2025-fall": Source("2025-fall", "term", START, classes),
        "events": Source("events", "file", START, bookings=tuple(map(Entry, bookings))),
    }
    return Timetable(CAMPUS, rooms, sources)


TIMETABLE = timetable()


def classes_in(week, room_id=ROOM):
    days = (monday(week) + n * ONE_DAY for n in range(7))
    return [meeting for day in days for meeting in TIMETABLE.classes_on(room_id, day)]


def mostly_full(week):
    return 88


def emptying(week):
    """Most come at first, and half from the fourth week on."""
    return max(72 - 8 * week, 48)


def attendees(meeting, usual=mostly_full):
    week = (meeting.date - START).days // 7
    random = Random(f"{meeting.course_number} {meeting.date}")
    return round(random.gauss(usual(week), usual(week) / 22))


def true_readings(room_id, weeks, usual):
    """At a quarter past and a quarter to each hour, with a few people between classes."""
    random = Random(room_id)
    for day in (START + n * ONE_DAY for n in range(7 * weeks)):
        classes = {m.start_time // 60: m for m in TIMETABLE.classes_on(room_id, day)}
        for minute in range(7 * 60 + 15, 21 * 60, 30):
            meeting = classes.get(minute // 60)
            people = attendees(meeting, usual) if meeting else random.choice((0, 0, 0, 1, 2, 3))
            yield day, minute, people


def counts(weeks, usual=mostly_full, counter=None, timetable=TIMETABLE):
    """`counter` gives what ROOM's counter reads, from the weeks gone, the minute and the people."""
    series = []
    for room_id in sorted(set(timetable.rooms) - {UNCOUNTED_ROOM}):
        moments, values = [], []
        for day, minute, people in true_readings(room_id, weeks, usual):
            moments.append(start_of(day, CAMPUS.zone, minute))
            is_faulty = counter and room_id == ROOM
            values.append(counter((day - START).days / 7, minute, people) if is_faulty else people)
        series.append(Series.of(room_id, "headcount", moments, values))
    return match_counts(History(timetable.directory, series=series), timetable)


def model_of(counts, timetable=TIMETABLE):
    learned = learn_from_counts(counts, timetable)
    return Model(
        CAMPUS.quantile,
        attendance=learned.attendance,
        informal=learned.informal,
        doubted_counters=learned.doubted_counters,
    )
