"""Made-up files in the layouts of real exports, against the readings that lie beside them."""

import pytest

from occupancy.bookings.timetable import Timetable
from occupancy.errors import BadInput
from tests.shared_data import shared
from tests.training.inputs.tables.reading import meetings_of, questions_of, records_of
from training.cli.check import check
from training.inputs.bookings import occurrences


def case(name, ending=".csv"):
    return shared(f"cases/{name}{ending}")


def settings(name):
    return case(name, ".toml").read_text("utf-8")


def test_a_terms_own_year_outranks_the_academic_year():
    terms = records_of(case("academic-year-beats-term")).meetings["term"].tolist()
    assert sorted(terms) == ["2019-fall"] * 2 + ["2020-spring"] * 3


def test_an_area_is_found_by_its_unit():
    rooms = records_of(rooms=case("area-header-unread")).rooms
    assert rooms["901-G01"].area_ft2 == pytest.approx(160.5 / 0.3048**2)


@pytest.mark.parametrize("is_helped", [True, False])
def test_colleagues_meeting_columns_give_each_meeting_its_sections_size(is_helped):
    name = "colleague-csm-columns"
    found = meetings_of(case(name), toml=settings(name) * is_helped)
    assert [each.removesuffix(" 2024-08-21 2024-12-12") for each in found] == [
        "OAKS-106 T 09:00-09:50 30",
        "QUAR-403 MW 13:00-15:30 18",
        "QUAR-403 MWF 16:00-16:50 15",
        "QUAR-407 MWF 11:00-11:50 24",
        "QUAR-407 TR 08:30-09:45 18",
    ]


def test_days_and_courses_are_found_under_unusual_headers():
    meetings = records_of(case("days-header-unread")).meetings
    assert sorted(meetings[["days", "course_number", "section", "enrollment"]].values.tolist()) == [
        ["MR", "1100", "01", 37],
        ["TF", "2010", "01", 22],
        ["TF", "2010", "02", 27],
        ["W", "4020", "01", 72],
    ]


def test_exam_rows_take_their_sections_size_and_dates_take_the_terms_year():
    path = case("exam-rows-dates-header")
    questions, message = questions_of(path)
    assert list(questions) == [f'"{path.name}"']
    assert '"Start - End"' in message
    assert meetings_of(path, toml=f'[files.terms]\n"{path.name}" = "2022-fall"') == [
        "HALL-102 M 18:30-21:30 120 2022-12-12 2022-12-12",
        "HALL-102 MW 15:00-16:15 120 2022-08-24 2022-12-09",
        "HALL-102 R 08:00-11:00 180 2022-12-15 2022-12-15",
        "HALL-102 TR 09:00-10:15 180 2022-08-24 2022-12-09",
        "WEST-107 F 08:30-09:20 17 2022-08-24 2022-12-09",
        "WEST-210 MW 11:30-12:45 25 2022-10-17 2022-12-09",
        "WEST-210 MW 11:30-12:45 33 2022-08-24 2022-10-14",
    ]


def test_exams_without_sizes_beside_sections_are_bookings():
    assert (
        len(records_of(case("days-header-unread"), case("exams-without-enrolment")).meetings) == 4
    )
    rows = records_of(case("exams-without-enrolment")).bookings["exams-without-enrolment"]
    bookings = (b for row in rows.itertuples() if row.room_id for b in occurrences(row, "exam"))
    found = {(b.room_id, str(b.start), b.people) for b in bookings}
    assert found == {
        ("NORTH-2015", "2024-12-17 08:00:00", 0),
        ("NORTH-2015", "2024-12-18 08:00:00", 0),
        ("SOUTH-AUD", "2024-12-19 15:00:00", 0),
    }


def test_faculty_that_holds_instructors_is_not_the_academic_group():
    meetings = records_of(case("instructor-as-group")).meetings
    assert set(meetings["acad_group"]) == {"Geology"}
    assert "Placeholder" not in meetings.to_csv()


def test_lines_in_a_cell_pair_up_with_the_lines_of_each_days_column():
    found = meetings_of(case("multiline-days-merged"))
    assert len(found) == 6
    assert {"QH-259 MWF 10:30-11:20 31", "QH-276 T 10:30-11:20 31"} < set(found)


def test_a_file_without_a_header_is_told_to_add_one():
    with pytest.raises(BadInput, match=r"no header row was found.*Add a first row"):
        records_of(case("no-header-row"))


@pytest.mark.parametrize("is_helped", [True, False])
def test_a_portuguese_export_and_its_room_list_are_read(is_helped):
    name = "one-setting-two-files"
    toml = settings(name) * is_helped
    meetings = records_of(case(name), rooms=case(name, ".rooms.csv"), toml=toml).meetings
    assert (len(meetings), meetings["enrollment"].sum()) == (5, 160)
    assert set(meetings["room_capacity"]) == {50, 60}
    assert sorted(meetings["days"]) == list("FMMTW")


@pytest.mark.parametrize("is_helped", [True, False])
def test_a_room_list_matches_on_whole_ids_despite_its_building_column(is_helped):
    name = "room-list-no-match"
    toml = settings(name) * is_helped
    meetings = records_of(case(name), rooms=case(name, ".rooms.csv"), toml=toml).meetings
    assert set(meetings["room_capacity"]) == {255, 20}


def test_weeks_are_asked_about_and_then_keep_classes_apart():
    name = "week-pattern-duration"
    assert list(questions_of(case(name), toml=settings(name))[0]) == ["week_one"]
    found = meetings_of(case(name), toml=settings(name) + "[files]\nweek_one = 2024-07-22")
    assert found[:3] == [
        "0900-00-G-03 M 09:00-09:50 150 2024-10-28 2024-11-03",
        "0900-00-G-03 M 09:00-09:50 180 2025-01-13 2025-02-16",
        "0900-00-G-03 M 09:00-10:50 200 2024-09-16 2024-10-20",
    ]
    assert [each.split(" ", 1)[1][:27] for each in found[3:]] == [
        *(f"R 11:00-13:50 12 2024-{day}" for day in ("09-30", "10-14", "10-28")),
        *(f"T 15:00-15:50 14 2024-{day}" for day in ("09-23", "10-07", "10-21")),
    ]


def test_the_candidates_for_an_enrolment_are_columns_of_whole_numbers():
    questions, _ = questions_of(case("wrong-suggestion"))
    assert questions["enrollment"].details[:2] == (
        '"Used": 28, 21, 30',
        '"Day10Used": 27, 21, 29',
    )
    assert "TermStart" not in questions["enrollment"].hint
    assert "TermStart" in questions["enrollment"].choices[2:]
    assert len(meetings_of(case("wrong-suggestion"), toml='[columns]\nenrollment = "Used"')) == 5


def test_a_booking_of_a_combined_room_is_one_of_each_part():
    records = records_of(case("combined-rooms"))
    directory = Timetable(rooms=records.rooms).directory
    assert "B05-B06" in directory.booked_as("B05")
    assert "B05-B06" in directory.booked_as("B06")


def test_a_file_of_one_rooms_counts_is_read_once_its_room_is_named(capsys):
    name = "counts-one-room-file"
    check(counts=[f"SCI-10={case(name)}"], campus=case(name, ".toml"))
    assert "Read 5 " in capsys.readouterr().out
