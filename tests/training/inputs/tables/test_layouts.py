"""The ways in which timetables lay out their meetings, and the cells that once were misread."""

import datetime as dt

import pytest

from occupancy.errors import BadInput
from tests.training.inputs.tables.files import table
from tests.training.inputs.tables.reading import meetings_of, records_of, saved
from training.inputs.bookings import occurrences

PLAIN = "SCI-10 MWF 13:15-14:05 20"
FALL = " 2024-08-26 2024-12-06"
ONE_CELL = {"days": None, "start_time": None, "end_time": None, "building": None, "room": None}
MANY = [{"room": str(100 + n), "Instructor": "Placeholder A"} for n in range(60)]


def read(folder, *changes, **options):
    return meetings_of(saved(folder, table(*changes)), **options)


@pytest.mark.parametrize(
    "change",
    [
        {"room": "10 / Zoom"},
        {"room": "Online & 10"},
        {"room": "SCI 10"},
        {"days": "Mon;Wed;Fri"},
        {"room": "1.00E+01"},
        {"building": None, "Building Name": "Science Hall", "Building Code": "SCI"},
        {"room": "sci-10"},
        {"days": "Monday, Wednesday and Friday"},
        {"days": "Seg, Qua, Sex"},
        {"days": "LXV"},
        {"days": "Mo/Mi/Fr"},
        {"days": "月水金"},
        {"days": None, "Qx": "lundi mercredi vendredi"},
        {"days": None} | dict(zip("LMIJVS", ("L", "", "I", "", "V", ""), strict=True)),
        {"start_time": "13h15", "end_time": "14.05 Uhr"},
        {"start_time": "1899-12-30 13:15:00", "end_time": "1900-01-01 14:05:00"},
        {"start_time": None, "end_time": None, "Qb": "14:05", "Qa": "13:15"},
        {"start_time": None, "end_time": None, "Qa": "1315", "Qb": "1405"},
        {"end_time": None, "Qx": "14:05"},
        {"end_time": None, "Duration": "0:50"},
        {"end_time": None, "Duration": "50"},
        {"end_time": None, "Qx": "50 min"},
        {"enrollment": None, "Enrolled/Capacity": "20/25"},
        {"enrollment": None, "Matriculados": "20", "Vagas": "25"},
        {"enrollment": None, "Planned Size": "20"},
        {"Exam Date": "2024-12-16", "Last Updated": "2024-08-19", "Credits": "1-12"},
    ],
)
def test_another_layout_gives_the_same_meeting(tmp_path, change):
    assert read(tmp_path, change) == [PLAIN]


@pytest.mark.parametrize(
    "change",
    [
        {"Start_Date": "Sep", "Meeting_Dates": "08/26/2024 - 12/06/2024"},
        {"Date (MM/DD)": "08/26-12/06"},
        {"Dates": "Aug 26 - Dec 6, 2024"},
        {"Qx": "26 ago 2024", "Qy": "6 dic 2024"},
        {"Start": "2024-08-26", "End": "2024-12-06"},
        ONE_CELL
        | {"Meeting Patterns": "2024-08-26 - 2024-12-06 | MWF | 1:15 PM - 2:05 PM | SCI 10"},
        ONE_CELL | {"Qx": "MWF | 1:15 p.m. - 2:05 p.m. | 08/26/2024 - 12/06/2024 | SCI 10 - Lab"},
        ONE_CELL | {"Qx": "08/26/24-12/06/24 Lecture Mon, Wed, Fri 1:15PM - 2:05PM, SCI, Room 10"},
        ONE_CELL | {"Qx": "08/26/24 12/06/24 SCI 10 LEC MWF 01:15PM-02:05PM"},
        ONE_CELL | {"Location": "MWF 13:15-14:05 SCI 10 (08/26/2024-12/06/2024) Placeholder"},
    ],
)
def test_dates_are_found_however_they_are_laid_out(tmp_path, change):
    assert read(tmp_path, change) == [PLAIN + FALL]


@pytest.mark.parametrize(
    "change",
    [
        ONE_CELL | {"Meetings": "MWF 13:15-14:05 SCI 10, R 9:00-11:00 SCI 11"},
        ONE_CELL | {"Meetings": "MWF | 13:15-14:05 | SCI 10\n\nR | 9:00-11:00 | SCI 11"},
        {
            "days": "MWF | R",
            "start_time": "13:15 | 9:00",
            "end_time": "14:05 | 11:00",
            "room": "10 | 11",
        },
        {"Lab Days": "R", "Lab Time": "9:00-11:00", "Lab Room": "11"},
        {"days.1": "R", "start_time.1": "9:00", "end_time.1": "11:00", "room.1": "11"},
        {
            "days": "MWF\nR",
            "start_time": "13:15\n9:00",
            "end_time": "14:05\n11:00",
            "room": "10\n11",
        },
    ],
)
def test_a_rows_second_meeting_is_not_lost(tmp_path, change):
    assert read(tmp_path, change) == [PLAIN, "SCI-11 R 09:00-11:00 20"]


def test_headers_that_come_twice_are_two_meetings(tmp_path):
    text = "Enrolled,Days,Time,Room,Days,Time,Room\n20,MWF,13:15-14:05,SCI 10,R,9-11am,SCI 11\n"
    assert meetings_of(saved(tmp_path, text)) == [PLAIN, "SCI-11 R 09:00-11:00 20"]


def test_days_whose_initials_repeat_are_told_apart_by_their_order(tmp_path):
    text = "Enrolled,M,T,W,T,F,S,S,Time,Room\n20,,,,X,,,X,9:00-10:00,SCI 10\n"
    assert meetings_of(saved(tmp_path, text)) == ["SCI-10 RU 09:00-10:00 20"]


def test_each_days_column_may_hold_its_times(tmp_path):
    text = (
        "Inscritos;Lunes;Martes;Miércoles;Jueves;Viernes;Salón\n20;7:00-9:00;;;11:00-13:00;;SCI 10"
    )
    found = meetings_of(saved(tmp_path, text))
    assert found == ["SCI-10 M 07:00-09:00 20", "SCI-10 R 11:00-13:00 20"]


@pytest.mark.parametrize("between", [", ", "; ", "\n"])
def test_a_list_of_dates_is_a_meeting_on_each(tmp_path, between):
    found = read(tmp_path, {"days": None, "Dates": between.join(["2024-09-02", "2024-09-17"])})
    assert found == [
        "SCI-10 M 13:15-14:05 20 2024-09-02 2024-09-02",
        "SCI-10 T 13:15-14:05 20 2024-09-17 2024-09-17",
    ]


@pytest.mark.parametrize("weeks", ["1-3, 5", "w1-w3,w5", "1;2;3;5", "1110100000"])
def test_weeks_become_dates(tmp_path, weeks):
    found = read(tmp_path, {"Weeks": weeks}, toml="[files]\nweek_one = 2024-09-04")
    assert found == [f"{PLAIN} 2024-09-02 2024-09-22", f"{PLAIN} 2024-09-30 2024-10-06"]


def test_the_date_of_a_report_does_not_make_every_class_a_single_one(tmp_path):
    rows = [{"Date": "2024-08-19"}, {"Date": "2024-08-19", "days": "TR"}]
    assert read(tmp_path, *rows) == [PLAIN, "SCI-10 TR 13:15-14:05 20"]


def test_a_report_grouped_by_room_names_each_room_once(tmp_path):
    rooms = ["10", "", "", "11", "", ""]
    rows = [{"room": room, "days": day} for room, day in zip(rooms, "MTWMTW", strict=True)]
    assert [each[:6] for each in read(tmp_path, *rows)] == ["SCI-10"] * 3 + ["SCI-11"] * 3


def test_an_event_under_a_small_class_does_not_take_its_size(tmp_path):
    blank = dict.fromkeys(("term", "subject", "course_number", "section", "enrollment"), "")
    rows = [{"enrollment": 3, "Title": "Rocks"}, blank | {"days": "R", "Title": "Open day"}]
    assert read(tmp_path, *rows)[1] == "SCI-10 R 13:15-14:05 0"


@pytest.mark.parametrize(
    ("change", "room_ids"),
    [
        ({"building": None, "room": "Remote Sensing Lab"}, {"REMOTE-SENSING-LAB"}),
        ({"building": "Distance Education Center"}, {"DISTANCE-EDUCATION-CENTER-10"}),
        ({"building": None, "room": "Distance Education Center"}, {"DISTANCE-EDUCATION-CENTER"}),
        ({"building": None, "room": "SCI 102 / Zoom"}, {"SCI-102"}),
        ({"building": None, "room": "320 Quarry Hall [QH]"}, {"QUARRY-HALL-320"}),
        ({"building": None, "room": "SCI10  ART215  ONLINE"}, {"SCI-10", "ART-215"}),
        ({"building": None, "room": "SCI 10/ART 215"}, {"SCI-10", "ART-215"}),
        ({"building": None, "room": "ONLINE SCI10"}, {"SCI-10"}),
        ({"building": None, "room": "COB2 LL102"}, {"COB2-LL102"}),
        ({"building": "NAT"}, {"NAT-10"}),
        ({"building": "№ 5"}, {"NO-5-10"}),
        ({"building": None, "room": "Gym"}, {"GYM"}),
        ({"building": None, "room": "SCI 10, ART 215"}, {"SCI-10", "ART-215"}),
        ({"building": None, "room": "Hall 2, Room 12"}, {"HALL-2-12"}),
    ],
)
def test_a_room_is_kept_under_its_own_name(tmp_path, change, room_ids):
    assert {each.split()[0] for each in read(tmp_path, change)} == room_ids


@pytest.mark.parametrize("gap", [1, 40])
def test_stray_quotation_marks_that_swallow_rows_are_refused(tmp_path, gap):
    lines = table(*MANY).replace('"', "").splitlines()
    lines[10] = lines[10].replace("BIO", '"BIO')
    lines[10 + gap] = lines[10 + gap].replace("BIO", 'BIO"')
    with pytest.raises(BadInput, match="row 11: a quotation mark") as raised:
        records_of(saved(tmp_path, "\n".join(lines)))
    assert "Placeholder" not in str(raised.value)


@pytest.mark.parametrize("nowhere", [{"building": "", "room": ""}, {"room": "ONLINE"}])
def test_a_file_without_rooms_does_not_stop_the_others(tmp_path, nowhere):
    files = [saved(tmp_path, table({})), saved(tmp_path, table(nowhere), "online.csv")]
    assert meetings_of(*files) == [PLAIN]
    with pytest.raises(BadInput, match="No section has a room and a time"):
        records_of(files[1])


def test_a_room_list_that_matches_no_room_is_refused(tmp_path):
    rooms = saved(tmp_path, "Building,Room,Seats\nScience Hall,10,40\n", "rooms.csv")
    with pytest.raises(BadInput, match=r"matches no room.*SCIENCE-HALL-10.*SCI-10"):
        records_of(saved(tmp_path, table({})), rooms=rooms)


def test_an_event_of_25live_continues_past_midnight(tmp_path):
    text = (
        "Event Name,Date,Event Start,Event End,Location,Expected Head Count\n"
        "Placeholder's party,2024-09-20,9:00 PM,cont,SCI 10,80\n"
        "Placeholder's party,2024-09-21,cont,2:00 AM,SCI 10,80\n"
    )
    table = records_of(saved(tmp_path, text, "events.csv")).bookings["events"]
    found = [b for row in table.itertuples() for b in occurrences(row, "event")]
    assert [(f"{b.start:%d %H:%M}", f"{b.end:%d %H:%M}", b.people) for b in found] == [
        ("20 21:00", "21 00:00", 80),
        ("21 00:00", "21 02:00", 80),
    ]
    assert "Placeholder" not in table.to_csv()


def test_an_afternoon_without_its_pm_is_not_read_as_night(tmp_path):
    records = records_of(saved(tmp_path, table({"start_time": "2:00", "end_time": "3:15"}, *MANY)))
    assert records.unplaced["room_id"].tolist() == ["SCI-10"]


@pytest.mark.parametrize(
    "moments", ["2024-09-21T00:30:00Z,2024-09-20T22:00-04:00", "45555.854166667,45555.916666667"]
)
def test_a_moment_is_put_on_the_campus_clock(tmp_path, moments):
    path = saved(tmp_path, f"Room,Start,End\nSCI 10,{moments}\n")
    records = records_of(bookings=[path], toml='timezone = "America/New_York"')
    (booking,) = occurrences(next(records.bookings["sections"].itertuples()), "event")
    assert f"{booking.start:%d %H:%M} {booking.end:%d %H:%M}" == "20 20:30 20 22:00"


def test_a_room_with_a_class_of_unknown_size_is_not_sized_by_a_small_one(tmp_path):
    rows = [{"enrollment": 3}, {"enrollment": "", "days": "R", "section": 2}]
    assert records_of(saved(tmp_path, table(*rows))).rooms["SCI-10"].room_capacity > 50


def test_the_dates_of_a_few_short_classes_hold_for_no_other(tmp_path):
    dates = ["2024-08-26 - 2024-09-20", "", "", "2024-10-14 - 2024-11-08", "", ""]
    rows = [{"room": 10 + n, "Dates": cell} for n, cell in enumerate(dates)]
    assert sum("2024" in each for each in read(tmp_path, *rows)) == 2


def test_a_second_table_with_more_columns_does_not_hide_the_first(tmp_path):
    second = table({"room": "11", "campus": "North"}).replace('"campus"', "campus")
    first = table({}).replace("\n", ",\n")
    assert len(meetings_of(saved(tmp_path, first + second))) == 2


def test_classes_whose_times_are_not_understood_are_not_taken_for_a_room_list(tmp_path):
    text = "Qa,Room,Room Capacity\n" + "".join(f"P{n},SCI 10,40\n" for n in range(5))
    with pytest.raises(BadInput, match="enrollment"):
        records_of(saved(tmp_path, text))


def test_a_half_term_with_a_code_of_its_own_belongs_to_its_term(tmp_path):
    whole = {"term": "SP2026", "start_date": "2026-01-20", "end_date": "2026-05-15"}
    half = whole | {"term": "SP2026P1", "end_date": "2026-03-06", "room": 11}
    assert set(records_of(saved(tmp_path, table(whole, half))).meetings["term"]) == {"2026-spring"}


def test_named_rooms_are_a_list_where_each_is_a_room_of_its_own(tmp_path):
    cells = {"M": "Great Hall", "T": "Sports Cage", "W": "Great Hall, Sports Cage"}
    found = read(tmp_path, *({"building": None, "room": c, "days": d} for d, c in cells.items()))
    assert [each.split()[0] for each in found] == ["GREAT-HALL"] * 2 + ["SPORTS-CAGE"] * 2


def test_a_terms_last_dates_in_january_do_not_load_the_spring(tmp_path):
    days = [dt.date(2024, 9, 2) + dt.timedelta(weeks=week) for week in range(20)]
    rows = [{"term": None, "days": None, "Date": day} for day in days]
    assert set(records_of(saved(tmp_path, table(*rows))).meetings["term"]) == {"2024-fall"}


def test_a_number_sign_beside_a_subject_is_the_courses_number(tmp_path):
    text = "Subj,#,Enrolled,Days,Time,Room\nGEO,110,20,MWF,13:15-14:05,SCI 10\n"
    assert records_of(saved(tmp_path, text)).meetings["course_number"].tolist() == ["110"]


def test_a_room_list_may_number_its_rows_and_call_its_seats_a_cap(tmp_path):
    rooms = records_of(saved(tmp_path, "#,Name,Cap\n1,SCI 10,30\n2,SCI 11,45\n")).rooms
    assert {i: room.room_capacity for i, room in rooms.items()} == {"SCI-10": 30, "SCI-11": 45}
