"""Where a room may hold people of whom nothing is known, it gets full air."""

import pytest

from occupancy.bookings.holds import accept
from tests.training.inputs.importing.campus import CLASSES, HEADER, VACANT, sections

WIDE = f"{HEADER},enrollment_cap,status,start_date,end_date,component"
SMALL = "2025-fall,MAT,1,1,M,15:00,16:00,SCI,101,2,10,A,,,LEC"
AT = ("SCI-101", "09-15T15:30")


def load(campus, *rows, **options):
    usual = [f"{row},100,A,,,LEC" for row in CLASSES]
    return campus.load(sections(*usual, *rows, header=WIDE), **options)


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ("2025-fall,STA,1,1,M,15:00,16:00,SCI,101,8O,90,A,,,LEC", "unplaced_class"),
        ("2025-fall,STA,1,1,,,,SCI,101,80,90,A,,,LEC", "unplaced_class"),
        ("2025-fall,STA,1,1,M,15:00,16:00,SCI,101,,90,A,,,LEC", "class_size_unknown"),
    ],
)
def test_a_small_class_does_not_hide_a_cross_listed_row_of_unknown_size(empty, other, reason):
    load(empty, SMALL, other)
    assert empty.people(*AT) == (200, reason)


def test_alike_rows_are_summed_unless_a_section_number_proves_a_repeat(empty):
    row = "2025-fall,MAT,1,,M,15:00,16:00,SCI,101,40,50,A,,,LEC"
    load(empty, row, row)
    assert empty.people(*AT) == (81, "enrollment")
    numbered = row.replace("MAT,1,", "MAT,1,1")
    load(empty, numbered, numbered, force=True)
    assert empty.people(*AT) == (41, "enrollment")


@pytest.mark.parametrize("rooms", [None, ""], ids=["listed", "no room list"])
@pytest.mark.parametrize(
    ("place", "more", "reason"),
    [
        (",101", "A,,", "unclear_room"),
        ("SCIENCE,101", "A,,", "unclear_room"),
        ("SCl,101", "A,,", "unclear_room"),
        ("SCI,1O1", "A,,", "unclear_room"),
        ("SCI,101", "A,2024-08-25,2024-12-05", "unplaced_class"),
        ("SCI,101", "X,,", "unclear_status"),
    ],
)
def test_the_room_that_a_row_may_mean_is_in_doubt_at_its_time(empty, rooms, place, more, reason):
    load(empty, f"2025-fall,STA,1,1,M,15:00,16:00,{place},80,90,{more},LEC", rooms=rooms)
    forecast = empty.forecast(*AT)
    assert (forecast.warnings, forecast.upper > 80) == ((reason,), True)
    assert empty.people("SCI-101", "09-15T18:00") == empty.people("HUM-1", AT[1]) == VACANT


def test_dates_a_year_early_leave_doubt_also_where_the_dates_give_the_term(empty):
    rows = [f"{row[10:]},2025-08-25,2025-12-05" for row in CLASSES]
    early = "STA,1,1,M,15:00,16:00,SCI,101,80,2024-08-25,2024-12-05"
    empty.load(sections(*rows, early, header=f"{HEADER[5:]},start_date,end_date"))
    assert empty.people(*AT) == (200, "unplaced_class")


def test_a_cap_of_one_with_no_enrolment_is_a_placeholder(empty):
    load(empty, "2025-fall,STA,1,1,M,15:00,16:00,SCI,101,0,1,A,,,LEC")
    assert empty.people(*AT) == (200, "class_size_unknown")


@pytest.mark.parametrize(
    ("times", "dates", "asked"),
    [
        ("22:00,02:00", "2025-09-12,2025-09-13", ["09-12T23:00", "09-13T01:30"]),
        ("09:00,17:00", "2025-09-13,2025-09-14", ["09-13T10:00", "09-14T16:00"]),
    ],
)
def test_a_row_that_runs_past_midnight_or_for_two_days_is_placed(empty, times, dates, asked):
    load(empty, f"2025-fall,CLUB,1,1,,{times},SCI,101,120,150,A,{dates},LEC")
    assert [empty.people("SCI-101", at) for at in asked] == [(121, "enrollment")] * 2
    assert empty.people(*AT) == VACANT


def test_an_untyped_room_is_a_laboratory_only_in_terms_with_over_a_quarter_labs(empty, capsys):
    empty.set(
        tables="2025-spring = { start = 2025-01-13, end = 2025-05-02 }",
        top="max_timetable_age_days = 400",
    )
    lab = "2025-fall,CHE,5,1,F,14:00,{},SCI,{},20,20,A,,,LAB"
    spring = "2025-spring,ART,5,1,F,14:00,15:00,SCI,102,20,20,A,,,LEC"
    load(empty, lab.format("15:00", 101), lab.format("17:00", 102), spring)
    assert "taken for laboratories: SCI-102\n" in capsys.readouterr().out
    assert empty.people(*AT) == empty.people("SCI-102", "03-04T15:00") == VACANT
    assert empty.people("SCI-102", AT[1]) == (60, "laboratory")


def test_a_new_term_that_lacks_a_group_leaves_its_usual_rooms_in_doubt(empty):
    empty.load(sections(*CLASSES).replace("2025", "2024"), as_of="2024-12-20")
    assert empty.load(sections(*CLASSES[1:])).needs_an_operator
    assert empty.people("SCI-101", "09-15T09:20") == (200, "group_missing")
    assert empty.people("SCI-102", "09-15T09:20") == VACANT
    empty.change(accept, ["2025-fall"])
    assert not empty.load(sections(*CLASSES[1:]), as_of="09-09").needs_an_operator
    assert empty.people("SCI-101", "09-15T09:20") == VACANT
