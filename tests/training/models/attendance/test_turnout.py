from functools import cache

import pytest

from occupancy.campus.moments import ONE_DAY
from tests.training.models.attendance.counted_campus import (
    ENROLLED,
    ROOM_IDS,
    START,
    UNCOUNTED_ROOM,
    classes_in,
    counts,
    emptying,
    model_of,
    monday,
    timetable,
)

EVERYONE = (ENROLLED + 1, "enrollment")
FIRST_CLASS = classes_in(0)[0]


@cache
def learned(weeks, usual=emptying, counter=None):
    return model_of(counts(weeks, usual, counter))


def forecast(model, day, **changes):
    return model.forecast([FIRST_CLASS._replace(date=day, **changes)])[0]


def test_turnout_is_learned():
    found = forecast(learned(8), monday(8))
    assert (found.basis, found.warnings) == ("attendance", ())
    assert 45 < found.mean < found.upper < 58  # 48 come, give or take 2


def test_a_class_with_no_counts_borrows_with_a_wider_quantile():
    borrowed = forecast(learned(8), monday(8), course_number="999", start_time=17 * 60)
    assert borrowed.warnings == ("attendance_borrowed",)
    assert borrowed.upper > forecast(learned(8), monday(8)).upper


@pytest.mark.parametrize("day", [START, monday(3) - ONE_DAY, monday(12)])
def test_enrolment_stays_in_the_first_three_weeks_and_once_counts_are_old(day):
    assert forecast(learned(8), day)[1:3] == EVERYONE


def test_two_rooms_are_served_from_the_fifth_week():
    two_rooms = timetable(room_ids=ROOM_IDS[:2])
    model = model_of(counts(4, emptying, timetable=two_rooms), two_rooms)
    assert forecast(model, monday(4)).basis == "attendance"


def test_a_room_without_a_counter_borrows_only_from_five_rooms_or_more():
    assert forecast(learned(8), monday(8), room_id=UNCOUNTED_ROOM).basis == "attendance"
    four_rooms = timetable(room_ids=ROOM_IDS[:4])
    model = model_of(counts(8, emptying, timetable=four_rooms), four_rooms)
    assert forecast(model, monday(8)).basis == "attendance"
    assert forecast(model, monday(8), room_id=UNCOUNTED_ROOM)[1:3] == EVERYONE


def test_no_room_borrows_where_one_room_is_not_covered_by_the_others():
    model = learned(8, counter=lambda weeks, minute, people: 88 + people % 5 if people > 9 else 0)
    assert not model.doubted_counters
    assert forecast(model, monday(8), room_id=UNCOUNTED_ROOM)[1:3] == EVERYONE


def test_a_room_that_the_fit_did_not_know_never_borrows():
    assert forecast(learned(8), monday(8), room_id="RENAMED-1")[1:3] == EVERYONE


def test_a_poorly_attended_term_keeps_a_quarter_and_the_next_term_gets_everyone():
    model = learned(15, lambda week: max(round(70 * 0.85**week), 12))
    assert forecast(model, monday(14))[1:3] == (25, "attendance")
    for week in (15, 18):
        for term in ("2026-winter", ""):
            assert forecast(model, monday(week), term=term)[1:3] == EVERYONE


def test_cancelled_classes_lower_the_mean_but_not_the_upper_headcount():
    def cancelled(weeks, minute, people):
        return 0 if weeks == 7 and minute // 60 == 9 else people

    held, missed = (
        forecast(learned(8), monday(8)),
        forecast(learned(8, counter=cancelled), monday(8)),
    )
    assert missed.mean < 0.95 * held.mean
    assert missed.upper >= 51  # the 0.9 quantile of the true turnout


def test_attendance_may_exceed_enrolment():
    assert forecast(learned(6, lambda week: 115), monday(6)).upper > 115


def test_it_is_not_served_where_later_weeks_keep_outgrowing_it():
    assert learned(7, lambda week: 20 * 1.35**week).attendance is None
