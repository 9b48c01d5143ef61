"""What vanishes from an export keeps its air. Moves and cancellations free their rooms."""

import pytest

from occupancy.bookings.holds import accept
from occupancy.forecast.snapshot import answer_room
from tests import campuses
from tests.occupancy.forecast.one_room import moment
from tests.training.inputs.importing.campus import CLASSES, HEADER, VACANT, is_short, sections

BIO, *OTHERS = CLASSES
MONDAY = ("SCI-101", "09-15T09:20")


def test_a_dropped_class_is_held_until_it_is_accepted(campus, capsys):
    assert not campus.load(sections(*OTHERS), as_of="09-09").needs_an_operator
    assert (
        "SCI-101: BIO 101, Mon Wed Fri 09:00-09:50, 82 people, no longer listed"
        in capsys.readouterr().out
    )
    assert campus.people(*MONDAY) == (83, "withdrawn")
    assert not campus.load(sections(*OTHERS), as_of="09-10").needs_an_operator
    assert campus.people(*MONDAY) == (83, "withdrawn")
    campus.change(accept, ["2025-fall"])
    assert campus.people(*MONDAY) == VACANT


def test_force_lets_it_go_and_a_whole_export_brings_it_back(campus):
    campus.load(sections(*OTHERS), as_of="09-09")
    campus.load(sections(*CLASSES), as_of="09-10")
    assert campus.people(*MONDAY) == (83, "enrollment")
    assert not campus.load(sections(*OTHERS), as_of="09-11", force=True).needs_an_operator
    assert campus.people(*MONDAY) == VACANT


def test_what_a_partial_export_adds_is_served_at_once(campus):
    evenings = [
        f"2025-fall,CLUB,{n},1,{day},19:00,21:00,SCI,101,150" for n, day in enumerate("MTWRFS")
    ]
    campus.load(sections(*evenings))
    assert campus.people("SCI-101", "09-15T20:00") == (151, "enrollment")
    assert campus.people(*MONDAY) == (83, "withdrawn")


@pytest.mark.parametrize(
    ("enrolled", "expected"),
    [
        ("1", (83, "withdrawn")),
        ("8", (83, "withdrawn")),
        ("", (83, "withdrawn")),
        ("54", (83, "withdrawn")),
        ("55", (65, "enrollment")),  # 82 / 1.3, so that the 30% still covers all who were enrolled
        ("75", (76, "enrollment")),
        ("120", (121, "enrollment")),
    ],
)
def test_a_fall_in_enrolment_is_held_if_it_is_over_a_third(campus, enrolled, expected):
    campus.load(sections(*OTHERS, BIO.replace(",82", f",{enrolled}")))
    assert campus.people(*MONDAY) == expected


def test_small_falls_are_measured_from_the_highest(campus):
    for enrolled in (70, 60, 50):
        campus.load(sections(*OTHERS, BIO.replace(",82", f",{enrolled}")))
    assert campus.people(*MONDAY) == (83, "withdrawn")


def test_a_lost_cross_listed_row_is_held_and_a_cancelled_one_is_not(empty):
    rows = [f"{row},Active" for row in (*CLASSES, BIO.replace("BIO", "ZOO").replace(",82", ",10"))]
    header = f"{HEADER},status"
    empty.load(sections(*rows, header=header))
    empty.load(sections(*rows[:-1], header=header))
    assert empty.people(*MONDAY) == (93, "withdrawn")
    empty.load(sections(*rows[:-1], rows[-1].replace("Active", "Cancelled"), header=header))
    assert empty.people(*MONDAY) == (83, "enrollment")


@pytest.mark.parametrize(
    "row",
    [
        "2025-fall,BIO,101,1,MWF,09:00,09:50,SCI,102,82,Active",
        "2025-fall,BIO,101,1,MWF,15:00,15:50,SCI,101,82,Active",
        "2025-fall,BIO,101,1,TRF,15:00,16:15,HUM,1,82,Active",
        "2025-fall,BIO,101,1,MWF,09:00,09:50,ONLINE,,82,Active",
        "2025-fall,BIO,101,1,MWF,09:00,09:50,SCI,101,82,Cancelled",
        "2025-fall,BIO,101,1,,,,,,0,X",
    ],
)
def test_a_move_or_a_cancellation_frees_the_room(campus, row):
    others = [f"{each},Active" for each in OTHERS]
    assert not campus.load(sections(row, *others, header=f"{HEADER},status")).needs_an_operator
    assert campus.people(*MONDAY) == VACANT


def test_a_room_whose_only_class_moves_is_vacant(campus):
    campus.load(sections(*CLASSES).replace("SCI,102", "SCI,101"))
    assert campus.people("SCI-102", "09-16T13:30") == VACANT


@pytest.mark.parametrize(
    "damaged",
    [
        ("SCI,101", "SCI,10"),
        ("SCI,101", "TBA,"),
        ("SCI,", "SCIENCE,"),
        ("MWF", "WF"),
        ("09:50", "09:10"),
    ],
)
def test_a_damaged_cell_is_no_move(campus, damaged):
    campus.load(sections(BIO.replace(*damaged), *OTHERS))
    assert not is_short(campus.forecast(*MONDAY), 82)


def test_a_class_that_loses_a_weekday_is_not_counted_twice_on_the_others(campus):
    campus.load(sections(BIO.replace("MWF", "WF"), *OTHERS))
    assert campus.forecast("SCI-101", "09-17T09:20").upper == 83


def test_a_move_carries_its_enrolment_along(campus):
    campus.load(sections(*OTHERS, BIO.replace("09:", "15:").replace(",82", ",1")))
    assert campus.people("SCI-101", "09-15T15:20") == (83, "withdrawn")


def test_a_lecture_that_moves_does_not_explain_its_lost_second_meeting(empty):
    second = "2025-fall,BIO,101,1,R,15:00,17:00,SCI,102,50"
    empty.load(sections(*CLASSES, second))
    empty.load(sections(*OTHERS, BIO.replace("09:", "13:")))
    assert empty.people(*MONDAY) == VACANT
    assert empty.people("SCI-102", "09-18T16:00") == (51, "withdrawn")


def test_a_class_that_is_over_may_leave_the_export(empty):
    header, rows = f"{HEADER},start_date,end_date", [f"{row},," for row in CLASSES]
    short = "2025-fall,MAT,1,1,M,18:00,19:00,SCI,102,20,2025-08-25,2025-09-05"
    empty.load(sections(*rows, short, header=header), as_of="09-01")
    assert not empty.load(sections(*rows, header=header)).timetable.sources["2025-fall"].held


def test_an_earlier_export_of_the_same_day_frees_no_room(campus):
    campus.load(sections(*OTHERS, BIO.replace("09:", "15:")))
    campus.load(sections(*CLASSES))
    assert campus.people("SCI-101", "09-15T15:20") == (83, "withdrawn")


def test_no_class_of_a_college_that_an_export_loses_is_short(empty):
    rows = [row for row in campuses.rows(campuses.sections("uvm")) if row["term"] == "2025-fall"]
    names = [*HEADER.split(","), "acad_group"]
    groups = sorted({row["acad_group"] for row in rows}, key=[r["acad_group"] for r in rows].count)
    lost = [row for row in rows if row["acad_group"] == groups[-2]]

    def load(kept):
        lines = (",".join(row.get(name, "") for name in names) for row in kept)
        return empty.load(sections(*lines, header=",".join(names)), rooms="")

    load(rows)
    assert load(row for row in rows if row["acad_group"] != groups[-2]).needs_an_operator
    assert len(lost) > 200
    known = empty.snapshot()
    for row in lost:
        room = known.planner.directory.room(f"{row['building']} {row['room']}")
        at = moment(f"09-{15 + 'MTWRFSU'.index(row['days'][0])}T{row['start_time']}")
        assert not is_short(answer_room(room, at, known).period.forecast, int(row["enrollment"]))


def test_a_move_that_loses_weekdays_is_held(campus):
    campus.load(sections(BIO.replace("MWF", "M").replace("SCI,101", "SCI,102"), *OTHERS))
    assert campus.people("SCI-101", "09-17T09:20") == (83, "withdrawn")
