"""Replays a real table of counted classes week by week, in process, for tests and benchmarks."""

import datetime as dt
from collections import defaultdict
from math import ceil

from occupancy.bookings.timetable import Timetable
from occupancy.campus.clock import parse_clock
from occupancy.meeting import Meeting
from occupancy.model.fitted import Model
from occupancy.sensors.history import History
from occupancy.sensors.readings import CountedMeeting
from tests import campuses
from tests.shared_data import shared
from training.models.attendance.counts import match_counts
from training.models.attendance.from_counts import learn_from_counts

FIRST_FORECAST_WEEK = 4
UNSW_START = dt.date(2017, 7, 24)


def unsw():
    return counted_rows(shared("data/counts/unsw.csv"))


def counted_rows(path):
    return [
        CountedMeeting(
            Meeting(
                int(row["room_capacity"]),
                room_id=row["room"],
                acad_group=row["acad_group"],
                level=row["level"].lower(),
                component=row["component"].lower(),
                start_time=parse_clock(row["start_time"]),
                end_time=parse_clock(row["end_time"]),
                enrollment=int(row["enrollment"]),
                date=dt.date.fromisoformat(row["date"]),
            ),
            int(row["headcount"]),
        )
        for row in campuses.rows(path)
    ]


def weeks_gone(row):
    return (row.meeting.date - UNSW_START).days / 7


def as_read_by(counter, room_id, rows):
    """The rows, with one room's counts as a faulty counter would have read them."""
    return [
        row._replace(headcount=counter(weeks_gone(row), row.meeting.start_time, row.headcount))
        if row.meeting.room_id == room_id
        else row
        for row in rows
    ]


def hand_counts(rows, chosen=slice(-3, None)):
    """Some of each room's classes of ten or more, by default the last three, as hand counts."""
    rooms = defaultdict(list)
    for row in rows:
        rooms[row.meeting.room_id] += [row._replace(sensor="hand")] * (row.headcount >= 10)
    return [row for own in rooms.values() for row in own[chosen]]


def counts_of(rows):
    timetable = Timetable()
    return match_counts(History(timetable.directory, meetings=rows), timetable)


def replay(rows, read=None, first_week=FIRST_FORECAST_WEEK, by_hand=lambda earlier: []):
    """Each true row, with its forecast by a model of what was `read` in the weeks before."""
    replayed = []
    for week in sorted({int(weeks_gone(row)) for row in rows if weeks_gone(row) >= first_week}):
        earlier = [row for row in read or rows if weeks_gone(row) < week]
        learned = learn_from_counts(counts_of(earlier + by_hand(earlier)), Timetable())
        model = Model(
            0.95, attendance=learned.attendance, doubted_counters=learned.doubted_counters
        )
        asked = [row for row in rows if int(weeks_gone(row)) == week]
        replayed += zip(asked, model.forecast([row.meeting for row in asked]), strict=True)
    return replayed


def is_short(people, forecast):
    return people > ceil(forecast.upper * 13 / 10)
