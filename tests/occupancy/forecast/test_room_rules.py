"""The rules of a room's answer. Expected values are worked out by hand from docs/rooms.md."""

import datetime as dt
from dataclasses import replace

import pytest

from occupancy.forecast.snapshot import day_schedule
from occupancy.meeting import NO_TIME
from tests.occupancy.forecast.one_room import (
    DATABASE_DOWN,
    ROOM,
    answer,
    booking,
    meeting,
    moment,
    people,
    snapshot,
)

NINE = meeting("MWF", "09:00", "09:50", 40)
VACANT, NOBODY = (6, "vacant"), (0, "vacant")


def test_overlapping_classes_are_summed_moment_by_moment():
    known = snapshot(meeting("M", "09:00", "10:00", 20), meeting("M", "09:30", "11:00", 30))
    uppers = [people(known, f"09-08T{at}")[0] for at in ("09:00", "09:45", "10:10")]
    assert uppers == [20, 50, 30]


def test_air_starts_a_lead_time_before_a_class_and_lingers_after_it():
    found = [people(snapshot(NINE), f"09-08T{at}") for at in ("08:44", "08:45", "09:59", "10:00")]
    assert found == [VACANT, (40, "enrollment"), (40, "enrollment"), VACANT]


def test_a_changeover_of_twenty_minutes_never_dips():
    known = snapshot(NINE, meeting("M", "10:10", "11:00", 45))
    uppers = {people(known, f"09-08T09:{minute}")[0] for minute in range(45, 60)}
    assert uppers == {40, 45}


def test_the_larger_class_holds_across_a_short_gap():
    known = snapshot(NINE, meeting("M", "10:00", "10:50", 10), meeting("M", "11:00", "12:00", 55))
    uppers = [people(known, f"09-08T{at}")[0] for at in ("09:55", "10:00", "10:45", "10:55")]
    assert uppers == [40, 10, 55, 55]


def test_one_class_ending_does_not_switch_off_the_next():
    known = snapshot(meeting("M", "09:00", "10:00", 20), meeting("M", "10:00", "11:00", 15))
    assert people(known, "09-08T10:10") == (15, "enrollment")


def test_a_class_that_spans_midnight_holds_into_the_next_day():
    known = snapshot(meeting("F", "22:00", "01:30", 25))
    assert [people(known, f"11-29T{at}")[0] for at in ("00:00", "01:29")] == [25, 25]
    assert people(known, "09-13T01:40") == NOBODY


def test_lead_time_reaches_back_over_midnight():
    assert people(snapshot(meeting("T", "00:05", "01:00", 25)), "09-08T23:55")[0] == 25


def test_a_sections_own_dates_outrank_its_terms():
    late = NINE._replace(start_date=dt.date(2025, 10, 20), end_date=dt.date(2025, 12, 19))
    assert people(snapshot(late), "09-08T09:00") == VACANT
    assert people(snapshot(late), "12-01T09:00") == (40, "enrollment")
    assert answer(snapshot(late), "12-15T09:00").period.is_in_use


def test_a_one_off_booking_is_held_on_its_date_alone():
    day = dt.date(2025, 9, 13)
    known = snapshot(meeting("", "10:00", "12:00", 50, start_date=day, end_date=day))
    assert [people(known, f"{each}T11:00")[0] for each in ("09-13", "09-20")] == [50, 6]


def test_a_closed_day_has_nobody_but_those_booked_on_it():
    day = dt.date(2025, 11, 26)
    booked = meeting("W", "14:00", "15:00", 12, start_date=day, end_date=day)
    known = snapshot(NINE, booked, closed=[["2025-11-24", "2025-11-28"]])
    assert people(known, "11-26T09:00") == NOBODY
    assert people(known, "11-26T14:00") == (12, "enrollment")


def test_a_swapped_day_runs_the_other_weekdays_classes():
    known = snapshot(NINE, meeting("T", "13:00", "14:00", 20), follows={"2025-10-14": "M"})
    assert [people(known, f"10-14T{at}")[0] for at in ("09:00", "13:00")] == [40, 6]


def test_informal_use_applies_only_in_open_hours():
    found = [people(snapshot(NINE), f"09-09T{at}") for at in ("06:59", "07:00", "21:59", "22:00")]
    assert found == [NOBODY, VACANT, VACANT, NOBODY]


@pytest.mark.parametrize(
    ("known", "at", "reason"),
    [
        (snapshot(NINE, timetable_complete=False), "09-09", "timetable_incomplete"),
        (snapshot(NINE, timetable_complete=["HUM"]), "09-09", "timetable_incomplete"),
        (snapshot(NINE), "12-09", "outside_term"),
        (snapshot(NINE), "03-04", "term_not_loaded"),
        (snapshot(NINE, max_timetable_age_days=14), "09-16", "timetable_stale"),
        (snapshot(NINE._replace(room_id="SCI-102")), "09-09", "no_classes_in_term"),
        (snapshot(NINE, NINE._replace(start_time=NO_TIME)), "09-09", "unplaced_class"),
        (snapshot(NINE, doubtful=[ROOM.room_id]), "09-09", "unplaced_class"),
        (snapshot(NINE, timezone=None), "09-09", "timezone_not_set"),
        (replace(snapshot(NINE), faults=DATABASE_DOWN), "09-09", "database_unavailable"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_doubtful_gap_gets_every_seat_and_says_why(known, at, reason):
    assert people(known, f"{at}T15:00") == (60, reason)
    assert answer(known, f"{at}T15:00").period.occupied


def test_a_timetable_is_fresh_on_its_last_allowed_day():
    assert people(snapshot(NINE, max_timetable_age_days=14), "09-15T15:00") == VACANT


@pytest.mark.parametrize(
    ("known", "reason"),
    [
        (snapshot(NINE, NINE._replace(start_time=NO_TIME)), "unplaced_class"),
        (snapshot(NINE, doubtful=[ROOM.room_id]), "unplaced_class"),
        (snapshot(NINE, max_timetable_age_days=3), "timetable_stale"),
        (replace(snapshot(NINE), faults=DATABASE_DOWN), "database_unavailable"),
    ],
)
def test_doubt_outranks_a_class(known, reason):
    assert people(known, "09-08T09:00") == (60, reason)


def test_a_class_above_the_seats_keeps_its_size_under_doubt():
    known = snapshot(meeting("M", "09:00", "10:00", 90), doubtful=[ROOM.room_id])
    assert answer(known, "09-08T09:00").period.forecast[1:] == (
        90,
        "enrollment",
        ("unplaced_class",),
    )


def test_a_laboratory_is_not_set_back_unless_allowed():
    lab = replace(ROOM, space_type="laboratory")
    for at in ("09-08T09:00", "09-08T03:00"):
        period = answer(snapshot(NINE, room=lab), at).period
        assert (period.forecast.basis, period.air.design_headcount) == ("fallback", 60)
    assert people(snapshot(NINE, room=lab, set_back_labs=True), "09-08T03:00") == NOBODY


def test_a_booking_with_no_enrolment_is_of_unknown_size_not_empty():
    assert people(snapshot(NINE._replace(enrollment=0)), "09-08T09:00")[0] == 60


def test_a_booking_override_only_raises():
    small, large = (
        snapshot(NINE, overrides=[booking("09-08T09:00", "09-08T12:00", n)]) for n in (8, 70)
    )
    assert people(small, "09-08T09:10") == (40, "enrollment")
    assert people(small, "09-08T11:00") == (8, "override")
    assert people(large, "09-08T09:10") == people(large, "09-08T08:45") == (70, "override")
    assert people(large, "09-08T12:00") == VACANT


def test_a_small_booking_does_not_lower_a_fallback():
    known = snapshot(NINE, overrides=[booking("12-09T09:00", "12-09T12:00", 8)])
    assert people(known, "12-09T10:00") == (60, "outside_term")


def test_a_closure_lowers_but_yields_to_a_booking_and_to_a_count():
    closure = booking("09-08T00:00", "09-09T00:00")
    others = {"overrides": [closure, booking("09-08T14:00", "09-08T15:00", 9)]}
    known = snapshot(NINE, **others, counts=[("09-08T09:20", 4)])
    assert people(known, "09-08T09:10") == (0, "override")
    assert people(known, "09-08T09:25") == (4, "live_count")
    assert people(known, "09-08T14:10") == (9, "override")


def test_a_fresh_count_raises_for_fifteen_minutes_and_never_lowers():
    known = snapshot(NINE, counts=[("09-08T09:05", 0), ("09-08T09:20", 55), ("09-08T09:25", 0)])
    found = [people(known, f"09-08T{at}")[0] for at in ("09:10", "09:20", "09:34", "09:35")]
    assert found == [40, 55, 55, 40]


def test_an_answer_is_valid_until_the_next_change_or_for_fifteen_minutes():
    assert answer(snapshot(NINE), "09-08T08:40").valid_until == moment("09-08T08:45")
    assert answer(snapshot(NINE), "09-08T13:00").valid_until == moment("09-08T13:15")


def test_minutes_to_the_next_class_look_a_week_ahead():
    asked = ("09-08T08:00", "09-08T09:10", "09-12T10:00", "12-20T10:00")
    waits = [answer(snapshot(NINE), at).minutes_to_next_class for at in asked]
    assert waits == [60, 0, 71 * 60, 10_080]


@pytest.mark.parametrize(
    ("term", "before", "after"),
    [
        ("2025-spring", "03-07T14:00Z", "03-10T13:00Z"),
        ("2025-fall", "10-31T13:00Z", "11-03T14:00Z"),
    ],
)
def test_classes_keep_their_wall_clock_time_across_a_clock_change(term, before, after):
    known = snapshot(NINE._replace(term=term), lead_minutes=0, linger_minutes=0)
    for at in (before, after):
        assert people(known, at) == (40, "enrollment")
        assert answer(known, at.replace(":00Z", ":50Z")).period.forecast.basis == "vacant"


@pytest.mark.parametrize(("day", "hours"), [(dt.date(2025, 3, 9), 23), (dt.date(2025, 11, 2), 25)])
def test_the_day_of_a_clock_change_is_covered_whole(day, hours):
    periods = day_schedule(ROOM, day, snapshot(NINE))
    assert sum(period.end - period.start for period in periods) == hours * 3600


def test_a_class_in_the_repeated_hour_is_ventilated_both_times():
    known = snapshot(meeting("U", "01:10", "01:50", 20))
    assert [people(known, f"11-02T01:30{offset}")[0] for offset in ("-04:00", "-05:00")] == [20, 20]


@pytest.mark.parametrize(
    ("space_type", "booked", "basis", "cfm"),
    [
        ("classroom", 61, "fallback", 3000),
        ("classroom", 250, "override", 3250 + 120),
        ("laboratory", 250, "fallback", 3250 + 180),
    ],
)
def test_a_booking_never_turns_a_fallback_into_less_air(space_type, booked, basis, cfm):
    room = replace(ROOM, space_type=space_type, area_ft2=1000, design_outdoor_air_cfm=3000)
    known = snapshot(NINE, room=room, overrides=[booking("12-09T14:00", "12-09T15:00", booked)])
    period = answer(known, "12-09T14:30").period
    assert (period.forecast.basis, period.air.cfm) == (basis, pytest.approx(cfm))


def test_air_above_design_airflow_never_comes_with_fewer_people_than_seats():
    """With 45 people the area's 30% tips it over: 59 x 7.5 + 117 cfm, against 450 + 90."""
    nine = meeting("M", "09:00", "10:00", 45)
    known = snapshot(nine, doubtful=[ROOM.room_id], area_multiplier=1.3)
    air = answer(known, "09-08T09:00").period.air
    assert (air.design_headcount, air.people_cfm, air.cfm) == (60, 450, pytest.approx(559.5))
