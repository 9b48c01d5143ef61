"""A place that is half `TBA` may be any known room that its other half fits."""

import pytest

from tests.training.inputs.importing.campus import CLASSES, VACANT, Campus, sections

AT = "2025-09-09T16:30"
ROOM_IDS = ("SCI-101", "SCI-102", "HUM-1")
HALVES = [
    ("SCI,TBA", ["SCI-101", "SCI-102"]),
    ("Science Hall,Room TBD", ["SCI-101", "SCI-102"]),
    ("sci,To be announced", ["SCI-101", "SCI-102"]),
    ("TBA,101", ["SCI-101"]),
    ("TBA,TBA", []),
    ("TBA,", []),
    ("ONLINE,TBA", []),
    ("GYM,TBA", []),
    ("TBA,999", []),
]


@pytest.fixture
def campus(tmp_path):
    campus = Campus(tmp_path)
    campus.set(tables='[aliases]\nSCI = ["Science Hall"]')
    return campus


def a_class(place, times="16:00,17:15"):
    return sections(*CLASSES, f"2025-fall,LAW,500,1,TR,{times},{place},55")


def a_booking(place, end="17:15"):
    rows = [f"HUM,1,2025-09-{day:02},20:00,21:00,5" for day in range(8, 14)]
    header = "building,room,date,start_time,end_time,expected"
    return sections(*rows, f"{place},2025-09-09,16:00,{end},55", header=header)


def in_doubt(campus, at=AT):
    return [room for room in ROOM_IDS if campus.people(room, at) != VACANT]


@pytest.mark.parametrize("rooms", [None, ""], ids=["listed", "only in the sections"])
@pytest.mark.parametrize(("place", "meant"), HALVES)
def test_a_class_doubts_the_rooms_that_it_may_be_in(campus, place, meant, rooms):
    campus.load(a_class(place), rooms=rooms)
    assert in_doubt(campus) == meant
    assert all(campus.people(room, AT)[1] == "unclear_room" for room in meant)
    assert in_doubt(campus, "2025-09-10T16:30") == []


@pytest.mark.parametrize(("place", "meant"), HALVES)
def test_a_booking_does_too(campus, place, meant):
    campus.load(sections(*CLASSES), events=a_booking(place))
    assert in_doubt(campus) == meant


def test_a_broken_booking_does_too(campus):
    campus.load(sections(*CLASSES), events=a_booking("SCI,TBA", end="25:61"))
    assert in_doubt(campus) == ["SCI-101", "SCI-102"]


def test_a_class_without_a_time_either_doubts_nothing(campus):
    campus.load(a_class("SCI,TBA", times="TBA,TBA"))
    assert in_doubt(campus) == []


def test_not_rooms_settles_it(campus):
    campus.set(tables='[files]\nnot_rooms = ["SCI TBA"]')
    campus.load(a_class("SCI,TBA"), events=a_booking("SCI,TBA"))
    assert in_doubt(campus) == []


def test_both_halves_may_share_a_cell(campus):
    campus.load(
        a_class("SCI,TBA").replace("building,", "").replace("SCI,", "SCI ").replace("HUM,", "HUM ")
    )
    assert in_doubt(campus) == ["SCI-101", "SCI-102"]
