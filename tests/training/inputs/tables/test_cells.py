"""The ways in which registrars spell days, times, rooms, terms and headers."""

import pytest

from occupancy.errors import BadInput
from tests.training.inputs.tables.files import read, slots, table
from training.inputs.tables.columns.headers import match_header

PLAIN = ["SCI-10 MWF 13:15-14:05 20"]
ONE_CELL = {"days": None, "start_time": None, "end_time": None}


def days_of(folder, cells, **settings):
    text = table(*({"days": cell, "room": str(at)} for at, cell in enumerate(cells, 1)))
    return [slot.split()[1] for slot in slots(read(folder, text, **settings))]


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["M W F", " T  R  "], ["MWF", "TR"]),
        (["TuTh", "MoWeFr", "Su"], ["TR", "MWF", "U"]),
        (["M-F", "T Th", "Mon, Wed"], ["MTWRF", "TR", "MW"]),
        (["NYNYNYN", "NNYNYNN"], ["MWF", "TR"]),
        (["YNYNYNN", "NYNYNNN"], ["MWF", "TR"]),
        (["TH", "TTH"], ["R", "TR"]),
        (["TH", "H"], ["TR", "R"]),
        (["SU", "SA"], ["U", "S"]),
        (["SU", "TR"], ["SU", "TR"]),
    ],
)
def test_days_are_decided_from_the_whole_column(tmp_path, cells, days):
    assert days_of(tmp_path, cells) == days


def test_days_that_can_mean_two_things_ask_and_the_answer_works(tmp_path):
    with pytest.raises(BadInput, match=r'\[files\]\nth_means = .* or "TR"'):
        days_of(tmp_path, ["TH", "MW"])
    assert days_of(tmp_path, ["TH", "MW"], files={"th_means": "TR"}) == ["TR", "MW"]


@pytest.mark.parametrize(
    "change",
    [
        {"start_time": "1315", "end_time": "1405"},
        {"start_time": "1:15 PM", "end_time": "02:05:00 PM"},
        {"start_time": "0.552083333", "end_time": "0.586805556"},
        {"start_time": None, "end_time": None, "Time": "0115-0205PM"},
        ONE_CELL | {"Days & Times": "MoWeFr 1:15PM - 2:05PM"},
        {"days": None, "Mon": "Y", "Tue": "N", "Wed": "Y", "Thu": "", "Fri": "Y"},
        {"building": None, "room": "SCI 10"},
        {"building": None, "room": "sci10"},
        {"enrollment": "20.0"},
        {"enrollment": "1900-01-20"},
    ],
)
def test_another_spelling_gives_the_same_meeting(tmp_path, change):
    assert slots(read(tmp_path, table(change))) == PLAIN


def test_one_pm_serves_both_times_across_noon(tmp_path):
    text = table(ONE_CELL | {"Meetings": "W 1145-0110PM"}, ONE_CELL | {"Meetings": "R 7pm-9:40pm"})
    assert slots(read(tmp_path, text)) == ["SCI-10 R 19:00-21:40 20", "SCI-10 W 11:45-13:10 20"]


@pytest.mark.parametrize(
    "change",
    [
        {"Meetings": "M 9am-10am; R 2pm-3pm", "room": "NH 388; Minor Hall 125"},
        {"room": None, "Days1": "M 9am-10am", "Room1": "NH 388"}
        | {"Days2": "R 2pm-3pm", "Room2": "Minor Hall 125"},
        {"room": None, "First Days": "M 9am-10am", "First Room": "NH 388"}
        | {"Second Days": "R 2pm-3pm", "Second Room": "Minor Hall 125"},
    ],
)
def test_several_patterns_in_a_row_are_one_meeting_each(tmp_path, change):
    found = slots(read(tmp_path, table(ONE_CELL | {"building": None} | change)))
    assert found == ["MINOR-HALL-125 R 14:00-15:00 20", "NH-388 M 09:00-10:00 20"]


@pytest.mark.parametrize(
    ("term", "name"),
    [("1248", "a.csv"), ("202409", "a.csv"), ("Fall 2024", "a.csv"), (None, "2024 Fall.csv")],
)
def test_a_term_is_read_from_a_code_words_or_the_files_name(tmp_path, term, name):
    assert read(tmp_path, table({"term": term}), name).meetings["term"].tolist() == ["2024-fall"]


def test_a_term_code_that_is_not_plain_asks(tmp_path):
    with pytest.raises(BadInput, match=r'\[files.terms\]\n"202410" ='):
        read(tmp_path, table({"term": "202410"}))


def test_dates_that_can_be_read_two_ways_ask(tmp_path):
    with pytest.raises(BadInput, match="date_order"):
        read(tmp_path, table({"start_date": "09/03/2024", "end_date": "12/06/2024"}))


def test_level_comes_from_the_course_number_by_a_settable_threshold(tmp_path):
    text = table({"course_number": "450"})
    assert read(tmp_path, text).meetings["level"].tolist() == ["undergraduate"]
    records = read(tmp_path, text, files={"graduate_from": 400})
    assert records.meetings["level"].tolist() == ["graduate"]
    assert "graduate from 400" in records.report.files[0].notes[0]


@pytest.mark.parametrize(
    ("field", "headers"),
    {
        "enrollment": "SSBSECT_ENRL, Tot Enrl, Enrollment Count, Active Students, Day10_Enroll",
        "enrollment_cap": "SSBSECT_MAX_ENRL, Cap Enrl, Section Capacity, Maximum Enrollment",
        "start_time": "SSRMEET_BEGIN_TIME, Mtg Start, START TIME, Event Start Time",
        "building": "SSRMEET_BLDG_CODE, Bldg, Building Name",
        "room": "SSRMEET_ROOM_CODE, Facility ID, Location(s), Room #",
        "term": "STRM, Academic Period, Semester",
    }.items(),
)
def test_the_usual_systems_headers_are_known(field, headers):
    assert {match_header(header).field for header in headers.split(", ")} == {field}


def test_two_columns_that_could_be_the_enrolment_ask(tmp_path):
    text = table({"enrollment": None, "Current Enrollment": "20", "Census Enrollment": "18"})
    with pytest.raises(BadInput, match=r'\[columns\]\nenrollment = .*"Current Enrollment"'):
        read(tmp_path, text)
    assert slots(read(tmp_path, text, columns={"enrollment": "current enrollment"})) == PLAIN


@pytest.mark.parametrize(
    ("seats", "field"), [((30, 30, 60, 60), "room_capacity"), ((25, 30, 40, 55), "enrollment_cap")]
)
def test_seats_are_the_rooms_only_if_they_stay_with_the_room(tmp_path, seats, field):
    rows = zip("1122", "MTMT", seats, strict=True)
    records = read(tmp_path, table(*({"room": r, "days": d, "Seats": n} for r, d, n in rows)))
    assert records.report.files[0].columns[field] == "Seats"
