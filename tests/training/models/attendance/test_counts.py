import datetime as dt

import pytest

from occupancy.bookings.booking import Booking
from occupancy.campus.moments import start_of
from occupancy.sensors.history import History
from occupancy.sensors.readings import CountedMeeting, Series
from tests.training.models.attendance.counted_campus import CAMPUS, ROOM, START, timetable
from training.models.attendance.counts import match_counts


def matched(people_by_minute, *bookings, meetings=()):
    """Minutes are from 09:00 on the term's first day, when a class of 100 starts."""
    moments = [start_of(START, CAMPUS.zone, 9 * 60 + minute) for minute in people_by_minute]
    series = Series.of(ROOM, "headcount", moments, list(people_by_minute.values()))
    booked = timetable(bookings)
    return match_counts(History(booked.directory, series=[series], meetings=meetings), booked)


def booking(start, end, people, kind="event"):
    times = (dt.datetime.combine(START, dt.time.fromisoformat(each)) for each in (start, end))
    return Booking(ROOM, *times, people, kind)


def test_a_class_is_counted_by_its_peak_and_not_by_who_came_early():
    found = matched({0: 12, 20: 44, 40: 41, 121: 3, 300: 2})  # at 11:00, no later reading
    assert [each.headcount for each in found.classes] == [44]


def test_neither_the_class_before_nor_a_glitch_makes_a_class_look_full():
    (counted,) = matched({0: 95, 15: 40, 25: 99, 35: 41, 70: 0}).classes
    assert (counted.headcount, counted.steady_turnout) == (99, 0.41)


def test_readings_that_do_not_change_around_a_class_have_not_moved():
    found = matched({-60: 0, 25: 80, 70: 30, 145: 30, 200: 30})
    assert [each.moved for each in found.classes] == [True, False]


def test_a_booked_evening_is_not_informal_use():
    readings = {-60: 3, 540: 110, 600: 112, 720: 2}
    assert matched(readings).idle_hours[ROOM].headcounts.tolist() == [3, 110, 112, 2]
    hours = matched(readings, booking("18:00", "20:00", 120)).idle_hours[ROOM]
    assert (hours.hours.tolist(), hours.headcounts.tolist()) == ([8, 21], [3, 2])


@pytest.mark.parametrize(
    ("booked", "counted"),
    [
        (booking("09:00", "11:00", 20, "exam"), []),
        (booking("09:00", "09:50", 300), []),
        (booking("09:00", "09:50", 100, "class"), [20]),
    ],
    ids=["an exam", "a larger event", "the class itself"],
)
def test_a_class_teaches_no_turnout_while_something_else_is_booked(booked, counted):
    assert [each.headcount for each in matched({-60: 0, 25: 20}, booked).classes] == counted


def test_a_day_of_zeros_and_ones_teaches_no_informal_use():
    assert not len(matched({-60: 1, 70: 0, 500: 1}).idle_hours[ROOM].days)


@pytest.mark.parametrize(("surveyed", "agreements"), [(45, []), (90, [False])])
def test_a_table_of_meetings_can_doubt_a_counter_but_never_prove_it(surveyed, agreements):
    readings = {-60: 0, 25: 40, 70: 0}
    (sensed,) = matched(readings).classes
    days = (START, START + dt.timedelta(weeks=1))
    rows = [CountedMeeting(sensed.meeting._replace(date=day), surveyed) for day in days]
    found = matched(readings, meetings=rows)
    assert [(e.headcount, e.steady_turnout) for e in found.classes] == [
        (surveyed, 0.4),
        (surveyed, 0),
    ]
    assert [each.agrees for each in found.checks.get(ROOM, ())] == agreements
