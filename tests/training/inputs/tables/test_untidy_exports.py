"""Made-up files with the faults of real ones: each is read right, asked about or refused."""

import datetime as dt

import pytest

from occupancy.campus.clock import format_clock
from occupancy.errors import BadInput
from tests.training.inputs.tables.reading import (
    meetings_in,
    meetings_of,
    questions_of,
    records_of,
    saved,
)

NO_SIZES = '[columns]\nenrollment = ""'
NEW_YORK = 'timezone = "America/New_York"'


def bookings_of(folder, text, toml=""):
    table = records_of(bookings=[saved(folder, text, "events.csv")], toml=toml).bookings["events"]
    return [
        f"{row.room_id} {dt.date.fromordinal(row.start_date)} {format_clock(row.start_time)} "
        f"{dt.date.fromordinal(row.end_date)} {format_clock(row.end_time)}"
        for row in table.itertuples()
        if not row.is_cancelled
    ]


@pytest.mark.parametrize(
    ("cell", "rooms"),
    [
        ("Art &amp; Design 12", ["ART-DESIGN-12"]),
        ("['NH 101', 'SCI Atrium']", ["NH-101", "SCI-ATRIUM"]),
        ("North Hall 101Quarry Hall 12", ["NORTH-HALL-101", "QUARRY-HALL-12"]),
        ("North Hall 101Arranged ARR", ["NORTH-HALL-101"]),
        ("Block 10 Suite 12", ["BLOCK-10-SUITE-12"]),
        ("MON:NH 101; WED 2PM:NH 102", ["NH-101", "NH-102"]),
        ("JVS::28", ["JVS-28"]),
        ("영B01/충104", ["영B-01", "충104"]),
        ("MON:101", ["MON-101"]),
    ],
)
def test_a_cell_gives_the_rooms_that_it_names(tmp_path, cell, rooms):
    rows = [["Days", "Time", "Loc", "Enrolled"], ["MW", "9:00-9:50", cell, 20]]
    found = meetings_of(saved(tmp_path, rows))
    assert found == [f"{room} MW 09:00-09:50 20" for room in rooms]


def test_ranges_of_dates_that_run_together_keep_their_ends(tmp_path):
    rows = [["Term", "Dates", "Days", "Time", "Room", "Enrolled"]]
    for dates, room in (("08/25-12/1310/06-10/20", "A 1"), ("08/25-12/13", "A 2")):
        rows.append(["Fall 2025", dates, "M", "9:00-9:50", room, 9])
    assert meetings_of(saved(tmp_path, rows))[:2] == [
        "A-1 M 09:00-09:50 9 2025-08-25 2025-12-13",
        "A-1 M 09:00-09:50 9 2025-10-06 2025-10-20",
    ]


def test_a_time_on_no_day_is_used_and_the_time_of_export_is_not(tmp_path):
    text = (
        "days,timeStart,timeEnd,room,enrolled,dateTimeRetrieved\n"
        "M,1900-01-01T18:35:00.000Z,1900-01-01T21:20:00.000Z,NH 1,9,2025-04-11T23:18:58.798Z"
    )
    assert meetings_of(saved(tmp_path, text), toml=NEW_YORK) == ["NH-1 M 18:35-21:20 9"]


def test_cells_with_times_never_pass_for_rooms(tmp_path):
    rows = [["Course", "Meetings"], *[[f"BIO {n}", "XX,ZZ,9:00 - 9:50,NH 10"] for n in (1, 2, 3)]]
    with pytest.raises(BadInput):
        records_of(saved(tmp_path, rows), toml=NO_SIZES)


def timetable_twice(header, values):
    rows = [["Course", "Days", "Time", "Room", "Enrolled", header]]
    for copy, value in enumerate(values):
        rows += [
            [
                f"BIO {copy + 1}{n:02}",
                "MW",
                f"{9 + n % 5}:00-{9 + n % 5}:50",
                f"NH {n // 5}",
                9,
                value,
            ]
            for n in range(40)
        ]
    return rows


def test_a_column_that_explains_double_bookings_is_asked_about(tmp_path):
    path = saved(tmp_path, timetable_twice("Block", ["first", "second"]))
    questions, text = questions_of(path)
    assert list(questions) == ["ignore_columns"]
    assert '"Block" tells apart the 100% of classes that share their room and time' in text
    assert len(meetings_of(path, toml='[files]\nignore_columns = ["Block"]')) == 40


def test_codes_with_years_under_a_header_about_terms_are_terms(tmp_path):
    path = saved(tmp_path, timetable_twice("year_term", [20263, 20265]))
    terms = '[files.terms]\n"20263" = "2025-fall"\n"20265" = "2026-spring"'
    assert len(questions_of(path)[0]) == 2
    assert len(meetings_of(path, toml=terms)) == 80


def test_many_initials_under_faculty_are_not_kept(tmp_path):
    rows = [["Faculty", "Days", "Time", "Room", "Enrolled"]]
    rows += [
        [f"Q{letter}Z", "M", "9:00-9:50", f"NH {letter}1", 9] for letter in map(chr, range(65, 91))
    ]
    assert set(records_of(saved(tmp_path, rows)).meetings["acad_group"]) == {""}


@pytest.mark.parametrize(
    ("headers", "cells", "doubted"),
    [
        ("Days[0],Days[1],Room", ["M,W,NH 1", "T,R,NH 2"], "Days[0]"),
        ("Days,Room,Spill Room", ["M,NH 1,NH 2", "T,NH 2,"], "Spill Room"),
        ("Days,Room,Time Zone", ["M,NH 1,UTC", "T,NH 2,UTC"], "Time Zone"),
    ],
)
def test_a_column_that_may_move_a_meeting_is_not_passed_over(tmp_path, headers, cells, doubted):
    text = "\n".join([f"{headers},Time,Enrolled", *(f"{row},9:00-9:50,9" for row in cells)])
    questions, _ = questions_of(saved(tmp_path, text), toml=NEW_YORK)
    assert doubted in questions["ignore_columns"].hint


def test_a_class_at_six_without_am_or_a_zero_is_broken(tmp_path):
    text = "Days,Start,End,Room,Enrolled\nM,6:00,8:50,A 1,9\nM,06:00,08:50,A 2,9\n"
    records = records_of(saved(tmp_path, text + "T,13:00,14:00,A 3,9\nT,7:00,8:00,A 4,9"))
    assert [meeting[:3] for meeting in meetings_in(records)] == ["A-2", "A-3", "A-4"]
    assert list(records.unplaced["room_id"]) == ["A-1"]


@pytest.mark.parametrize("times", ["2:00-4:00", "7:00-9:00", "11:30-1:30", "2-4"])
def test_a_booking_that_may_be_am_or_pm_is_refused(tmp_path, times):
    with pytest.raises(BadInput, match="no AM or PM"):
        bookings_of(tmp_path, f"Room,Date,Time\nNH 1,2026-09-15,{times}")


@pytest.mark.parametrize(
    ("headers", "cells", "until"),
    [
        ("Date,Time", "2026-09-15,18:00-1:30", "2026-09-15 01:30"),
        ("Date,Time", '"Tuesday, September 15, 2026",6-9pm', "2026-09-15 21:00"),
        ("Date,End Date,Time", "2026-09-15,2026-09-17,18:00-21:00", "2026-09-17 21:00"),
        ("Event Begins,Event Finishes", "2026-09-15 18:00,2026-09-17 12:00", "2026-09-17 12:00"),
        ("Start (UTC),End (UTC)", "2026-09-15 22:00,2026-09-16 01:00", "2026-09-15 21:00"),
        ("Date,Time,Time Zone", "2026-09-15,6-9pm,America/New_York", "2026-09-15 21:00"),
        ("Date,Time,Status", "2026-09-15,6-9pm,Cancellation requested", "2026-09-15 21:00"),
        ("Date,Time,Repeats", "2026-09-15,6-9pm,No", "2026-09-15 21:00"),
    ],
)
def test_a_booking_keeps_its_whole_span(tmp_path, headers, cells, until):
    found = bookings_of(tmp_path, f"Room,{headers}\nNH 1,{cells}", NEW_YORK)
    assert found == [f"NH-1 2026-09-15 18:00 {until}"]


def test_times_in_utc_need_the_campuss_zone(tmp_path):
    with pytest.raises(BadInput, match="needs `timezone`"):
        bookings_of(tmp_path, "Room,Start (UTC),End (UTC)\nA 1,2026-09-15 22:00,2026-09-15 23:00")


def test_an_overflow_room_is_booked_too(tmp_path):
    found = bookings_of(tmp_path, "Room,Date,Time,Overflow Room\nNH 1,2026-09-15,6-9pm,NH 2")
    assert [booking[:4] for booking in found] == ["NH-1", "NH-2"]


def test_a_booking_that_repeats_is_asked_about(tmp_path):
    text = "Room,Date,Time,Recurrence,Until\nNH 1,2026-09-15,6-9pm,Weekly,2026-12-01"
    questions, _ = questions_of(bookings=[saved(tmp_path, text)])
    assert set(questions) == {"end_date", "ignore_columns"}


def test_a_building_that_spells_days_stays_with_its_room_beside_a_date(tmp_path):
    rows = [["Meetings", "Enrolled"], ["2025-12-11 15:00 - 18:00 WF 12", 9]]
    assert meetings_of(saved(tmp_path, rows)) == ["WF-12 R 15:00-18:00 9 2025-12-11 2025-12-11"]


def test_a_departments_code_tells_cross_listed_courses_apart(tmp_path):
    rows = [["Dept", "Number", "Section", "Meetings", "Enrolled"]]
    rows += [[code, 240, 1, "MW 9:00-9:50 NH 12", 9] for code in ("BIO", "CHEM")]
    assert meetings_of(saved(tmp_path, rows)) == ["NH-12 MW 09:00-09:50 18"]


@pytest.mark.parametrize("header", ["Max/Cap", "Enr/Total"])
def test_a_ratio_is_no_number_of_people(tmp_path, header):
    rows = [["Room", "Meetings", "Enrolled", header]]
    rows += [[f"NH 1{n}", "MW 9:00-9:50", 9, ratio] for n, ratio in enumerate((1, 1, 0.75))]
    assert meetings_of(saved(tmp_path, rows)) == [f"NH-1{n} MW 09:00-09:50 9" for n in range(3)]


def test_a_facility_is_the_room_beside_a_location_that_is_the_campus(tmp_path):
    rows = [
        ["Location", "Facil ID", "Meetings", "Tot Enrl"],
        ["CITY", "NH12", "MW 9:00-9:50", 9],
    ]
    assert meetings_of(saved(tmp_path, rows)) == ["NH-12 MW 09:00-09:50 9"]


@pytest.mark.parametrize("place", ["Main Campus", "Unknown room", "RMT RMT"])
def test_a_placeholder_is_no_room(tmp_path, place):
    rows = [["Room", "Meetings", "Enrolled"]]
    rows += [[room, "MW 9:00-9:50", 9] for room in ("NH 12", "NH 13", place)]
    assert meetings_of(saved(tmp_path, rows)) == [f"NH-{n} MW 09:00-09:50 9" for n in (12, 13)]


@pytest.mark.parametrize("cell", ["MW mornings NH 30", "MW NH 30", "TBA NH 30", "MW TBA NH 30"])
def test_a_meeting_whose_times_are_not_known_keeps_its_room(tmp_path, cell):
    rows = [["Meetings", "Enrolled"], [cell, 50]]
    rows += [[f"MW 9:00-9:50 NH 1{n}", 9] for n in range(5)]
    records = records_of(saved(tmp_path, rows))
    assert len(meetings_in(records)) == 5
    assert list(records.unplaced["room_id"]) == ["NH-30"]


def test_u_is_sunday_after_s_and_t_where_it_also_stands_alone(tmp_path):
    rows = [["Room", "Days", "Time", "Enrolled"]]
    rows += [[f"NH 1{n}", days, "9:00-9:50", 9] for n, days in enumerate(("SU", "U", "TR", "MTU"))]
    found = meetings_of(saved(tmp_path, rows))
    assert [meeting.split()[1] for meeting in found] == ["SU", "U", "TR", "MTU"]
