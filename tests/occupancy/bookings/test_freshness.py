"""When a source's age stops mattering."""

import datetime as dt

import pytest

from occupancy.bookings.freshness import freshness
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import start_of
from occupancy.campus.settings.campus import CampusSettings

SPRING_EXAMS = Source(
    "exams", "file", dt.date(2025, 4, 1), days=(dt.date(2025, 5, 5), dt.date(2025, 5, 9))
)
FALL_PERIOD = {"start": dt.date(2025, 12, 8), "end": dt.date(2025, 12, 12), "sources": ["exams"]}


@pytest.mark.parametrize(
    ("periods", "today", "is_past"),
    [
        ({}, dt.date(2025, 5, 9), False),
        ({}, dt.date(2025, 5, 10), True),
        ({"exams": FALL_PERIOD}, dt.date(2025, 12, 12), False),
        ({"exams": FALL_PERIOD}, dt.date(2025, 12, 13), True),
    ],
)
def test_a_file_is_past_after_its_days_and_every_period_that_names_it(periods, today, is_past):
    campus = CampusSettings(periods=periods)
    timetable = Timetable(campus, {}, {"exams": SPRING_EXAMS})
    assert freshness(SPRING_EXAMS, timetable, start_of(today, campus.zone)).is_past == is_past
