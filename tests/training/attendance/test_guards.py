"""A synthetic term: 24 classes of 80, of whom about half come."""

import datetime as dt
from functools import cache
from random import Random

import pandas as pd
import pytest

from occupancy.bookings.timetable import Term, Timetable
from occupancy.campus.moments import ONE_DAY, start_of
from occupancy.campus.settings.campus import CampusSettings
from occupancy.meeting import Meeting
from occupancy.model.fitted import Model
from training.attendance.counts import sort_counts
from training.attendance.turnout import learn_attendance

START = dt.date(2025, 8, 25)
CAMPUS = CampusSettings(
    timezone="America/New_York",
    terms={
        "2025-fall": {"start": START, "end": "2025-12-05"},
        "2026-winter": {"start": "2025-12-08", "end": "2026-02-27"},
    },
)
CLASSES = tuple(
    Meeting(
        100,
        room_id=f"A-{room}",
        term="2025-fall",
        course_number=f"{room}{hour}",
        days="MW",
        start_time=60 * hour,
        end_time=60 * hour + 50,
        enrollment=80,
    )
    for room in range(6)
    for hour in (9, 11, 13, 15)
)
TIMETABLE = Timetable(CAMPUS, {}, {"2025-fall": Term(CLASSES, START)})


def monday(week):
    return START + 7 * week * ONE_DAY


def readings(weeks, change=lambda meeting, week, people: people):
    """One in each class, and one after it."""
    random, rows = Random(0), []
    for week in range(weeks):
        for day in (monday(week), monday(week) + 2 * ONE_DAY):
            for meeting in CLASSES:
                at = start_of(day, CAMPUS.zone, meeting.start_time + 25)
                people = change(meeting, week, round(random.gauss(40, 3)))
                rows += [(meeting.room_id, at, people, 0), (meeting.room_id, at + 3600, 0, 0)]
    return pd.DataFrame(rows, columns=["room_id", "at", "headcount", "offset"])


@cache
def learned(weeks, *change):
    counts = sort_counts(None, readings(weeks, *change), TIMETABLE)
    return Model(0.95, attendance=learn_attendance(counts.classes, CAMPUS).model)


def forecast(model, day, **changes):
    return model.forecast([CLASSES[0]._replace(date=day, **changes)])[0]


def test_turnout_is_learned():
    found = forecast(learned(8), monday(8))
    assert found.basis == "attendance"
    assert 37 < found.mean < found.upper < 50


def test_a_class_with_no_counts_borrows_with_a_wider_quantile():
    borrowed = forecast(learned(8), monday(8), course_number="999", start_time=17 * 60)
    assert borrowed.warnings == ("attendance_borrowed",)
    assert borrowed.upper >= forecast(learned(8), monday(8)).upper


@pytest.mark.parametrize("day", [START, monday(3) - ONE_DAY, monday(12)])
def test_enrolment_stays_in_the_first_three_weeks_and_once_counts_are_old(day):
    assert forecast(learned(8), day)[1:3] == (81, "enrollment")


def test_a_new_term_after_a_poorly_attended_one_gets_everyone():
    model = learned(15, lambda meeting, week, people: people // 3)
    assert forecast(model, monday(14)).upper < 20
    for week in (15, 18):
        for term in ("2026-winter", ""):
            assert forecast(model, monday(week), term=term)[1:3] == (81, "enrollment")


def test_a_counter_stuck_at_zero_for_a_week_does_not_lower_the_headcount():
    def stuck(meeting, week, people):
        return 0 if week == 8 else people

    assert sort_counts(None, readings(9, stuck), TIMETABLE).dead_days == 12
    assert forecast(learned(9, stuck), monday(9)) == forecast(learned(8), monday(9))


def test_cancelled_classes_lower_the_mean_but_not_the_upper_headcount():
    def cancelled(meeting, week, people):
        return 0 if week == 8 and meeting == CLASSES[0] else people

    held, missed = forecast(learned(9), monday(9)), forecast(learned(9, cancelled), monday(9))
    assert missed.mean < 0.95 * held.mean
    assert missed.upper >= 44  # the 0.9 quantile of the true turnout


def test_attendance_may_exceed_enrolment():
    assert forecast(learned(8, lambda meeting, week, people: people + 55), monday(8)).upper > 95


def test_it_is_not_served_where_later_weeks_keep_outgrowing_it():
    assert learned(8, lambda meeting, week, people: people + 4 * week**2 // 3).attendance is None


def test_a_class_is_counted_by_its_peak_and_not_by_who_came_early():
    start = start_of(START, CAMPUS.zone, 9 * 60)
    minutes = {0: 12, 20: 44, 40: 41, 121: 3, 300: 2}  # the class at 11:00 has no later reading
    rows = [("A-0", start + 60 * minute, people, 0) for minute, people in minutes.items()]
    found = sort_counts(None, pd.DataFrame(rows, columns=readings(1).columns), TIMETABLE)
    assert [each.headcount for each in found.classes] == [44]
