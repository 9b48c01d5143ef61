"""Which rows become which meetings, in which rooms."""

import datetime as dt

import pytest

from occupancy.errors import BadInput
from tests.training.inputs.tables.files import broken_rows, read, slots, table
from training.inputs.records import as_meetings

MANY = [{"room": str(100 + n), "course_number": str(200 + n)} for n in range(40)]


def test_cross_listed_sections_are_summed_under_the_first_course(tmp_path):
    rows = [("GEO", 0, 5), ("BIO", 20, 25), ("CHE", 4, 5)]
    text = table(*({"subject": s, "enrollment": n, "enrollment_cap": cap} for s, n, cap in rows))
    (found,) = as_meetings(read(tmp_path, text).meetings)
    assert (found.subject, found.enrollment, found.enrollment_cap) == ("BIO", 24, 35)


def test_a_row_repeated_for_each_instructor_counts_once(tmp_path):
    records = read(tmp_path, table({"Instructor": "A"}, {"Instructor": "B"}))
    assert slots(records) == ["SCI-10 MWF 13:15-14:05 20"]
    assert (records.report.files[0].placed, records.report.notes[0][:13]) == (2, "Counted once,")


@pytest.mark.parametrize(("groups", "people"), [(1, 40), (40, 20)])
def test_a_repeated_group_total_counts_once_only_where_that_is_plain(tmp_path, groups, people):
    rows = [row | {"subject": s, "enrollment_cap": 30} for row in MANY[:groups] for s in "AB"]
    assert set(read(tmp_path, table(*rows)).meetings["enrollment"]) == {people}


@pytest.mark.parametrize(
    "parts",
    [
        [{"Ptrm": "A"}, {"Ptrm": "B"}],
        [
            {"start_date": "2024-08-26", "end_date": "2024-10-11"},
            {"start_date": "2024-10-14", "end_date": "2024-12-06"},
        ],
    ],
)
def test_different_parts_of_a_term_are_not_summed(tmp_path, parts):
    text = table(parts[0], parts[1] | {"section": "2", "enrollment": 15})
    assert sorted(read(tmp_path, text).meetings["enrollment"]) == [15, 20]


def test_rows_that_hold_no_class_are_left_out_and_counted(tmp_path):
    nowhere = [{"building": name, "room": ""} for name in ("TBA", "ONLINE", "ARR")]
    untimed = {"room": "11", "start_time": "TBA", "end_time": "TBA"}
    records = read(tmp_path, table({}, *nowhere, untimed, {"room": "12", "Status": "Cancelled"}))
    assert slots(records) == ["SCI-10 MWF 13:15-14:05 20"]
    assert records.report.left_out == {"no room": 3, "no time": 1, "cancelled": 1}
    assert records.unplaced["room_id"].tolist() == ["SCI-11"]


def test_a_few_broken_rows_are_reported_and_their_rooms_doubted(tmp_path):
    records = read(tmp_path, table({"start_time": "25:10"}, *MANY))
    (message,) = broken_rows(records)
    assert 'sections.csv, row 2: "start_time" is "25:10": it is not a time of day' in message
    assert records.unplaced["room_id"].tolist() == ["SCI-10"]


def test_many_broken_rows_stop_the_work(tmp_path):
    with pytest.raises(BadInput, match="5 of 45 rows cannot be read"):
        read(tmp_path, table(*[{"enrollment": "-3"}] * 5, *MANY))


def test_a_row_with_shifted_cells_doubts_every_room(tmp_path):
    records = read(tmp_path, table(*MANY) + "2024-fall,BIO,1,1,M,W,09:00,10:00,SCI,7,20\n")
    assert records.unplaced[["term", "room_id"]].values.tolist() == [["2024-fall", ""]]


def test_the_room_list_gives_seats_whatever_the_leading_zeros(tmp_path):
    rooms = 'Bldg,Room,Capacity,Room Type,Sq Ft\nsci,010,75.0,LAB,"1,200"\n'
    (room,) = read(tmp_path, table({}), rooms=rooms).rooms.values()
    assert (room.room_capacity, room.space_type, room.area_ft2) == (75, "laboratory", 1200)


@pytest.mark.parametrize(
    ("areas", "first", "fault"),
    [
        (["1.200", "800,5"], 1200, ""),
        (["1 200,5", "800"], 1200.5, ""),
        (["812.345", "800.5"], 812.345, ""),
        (["1.200", "800"], 0, "thousands or decimals"),
        (["1.2", "800"], 0, "too small"),
    ],
)
def test_an_area_is_never_read_a_thousand_times_too_small(tmp_path, areas, first, fault):
    lines = [f"SCI;{10 + n};60;{area}" for n, area in enumerate(areas + areas[1:] * 3)]
    records = read(tmp_path, table({}), rooms="\n".join(["building;room;seats;sq ft", *lines]))
    assert records.rooms["SCI-10"].area_ft2 == first
    assert [fault in each for each in broken_rows(records)] == [True] * bool(fault)


@pytest.mark.parametrize("placeholder", ["0", "999", "", "N/A"])
def test_unknown_seats_are_estimated_on_the_high_side(tmp_path, placeholder):
    (room,) = read(tmp_path, table({"room_capacity": placeholder})).rooms.values()
    assert (room.room_capacity, room.seats_estimated) == (24, True)


def test_where_campuses_share_a_room_id_the_campus_goes_in_front(tmp_path):
    text = table({"campus": "North"}, {"campus": "South"}, {"campus": "South", "room": "11"})
    assert set(read(tmp_path, text).rooms) == {"NORTH-SCI-10", "SOUTH-SCI-10", "SCI-11"}


@pytest.mark.parametrize(
    ("term", "as_of", "settled"),
    [
        ("2024-fall", None, True),
        ("2099-fall", None, False),
        ("2024-fall", dt.date(2024, 8, 25), False),
        ("2024-fall", dt.date(2024, 8, 26), True),
    ],
)
def test_enrolment_is_settled_from_a_terms_first_day(tmp_path, term, as_of, settled):
    terms = {"2024-fall": {"start": "2024-08-26", "end": "2024-12-06"}}
    records = read(tmp_path, table({"term": term}), as_of=as_of, terms=terms)
    assert records.meetings["settled"].tolist() == [settled]


@pytest.mark.parametrize("enrolments", [[0, 20], [5, 6]])
def test_a_half_registered_term_is_never_settled(tmp_path, enrolments):
    late = [row | {"enrollment": enrolments[n % 2]} for n, row in enumerate(MANY)]
    records = read(tmp_path, table(*(row | {"term": "2023-fall"} for row in MANY), *late))
    assert list(records.unsettled) == ["2024-fall"]


@pytest.mark.parametrize("header", ["Credits", "Units", "Hrs"])
def test_credits_that_are_partly_ranges_are_not_taken_for_weeks(tmp_path, header):
    cells = ["3", "1 to 18", "4", "1 to 6", "3", "0"]
    rows = ({"room": 10 + at, header: cell} for at, cell in enumerate(cells))
    assert len(slots(read(tmp_path, table(*rows)))) == len(cells)


def test_a_campus_whose_classes_are_mostly_cross_listed_is_read_without_a_question(tmp_path):
    rows = [
        {"room": room, "subject": subject, "Rm Cap Request": request}
        for room in range(100, 140)
        for subject, request in (("BIO", 25), ("ZOO", 40))
    ]
    assert len(slots(read(tmp_path, table(*rows)))) == 40


@pytest.mark.parametrize("header", ["design cfm", "design ls", "minimum cfm", "minimum ls"])
def test_airflows_that_may_all_be_in_thousands_are_refused(tmp_path, header):
    rooms = f"building;room;seats;{header}\nSCI;10;60;1.037\nSCI;11;90;2.150"
    with pytest.raises(BadInput, match=r'"1\.037": its point may mark thousands or decimals'):
        read(tmp_path, table({}), rooms=rooms)


@pytest.mark.parametrize(("other", "first"), [("412.375", 85.125), ("980,5", 85125)])
def test_another_airflow_shows_what_a_point_means(tmp_path, other, first):
    rooms = f"building;room;seats;design cfm\nSCI;10;60;85.125\nSCI;11;90;{other}"
    assert read(tmp_path, table({}), rooms=rooms).rooms["SCI-10"].design_outdoor_air_cfm == first
