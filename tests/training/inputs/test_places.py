import tomllib
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.training.inputs.feeds.campus import timetable
from training.inputs.places.advice import advice_on_places
from training.inputs.places.matching import PlaceMatch, PlaceMatcher
from training.inputs.report import UnknownPlace

SETTINGS = """
[aliases]
SCI = ["Science Hall"]
[room_aliases]
SCI-101 = ["Newton Auditorium"]
[files]
not_rooms = ["SCI 101B", "Gym"]
"""
MATCHER = PlaceMatcher(timetable(SETTINGS))


def rooms(place):
    """The rooms that are booked, and those that are in doubt."""
    match = MATCHER.match(place)
    doubted = {room_id for unknown in match.unknown for room_id in unknown.may_mean}
    return " ".join(sorted(match.room_ids)), " ".join(sorted(doubted))


@pytest.mark.parametrize(
    ("place", "booked"),
    [
        ("sci-0101", "SCI-101"),
        ("SCI101", "SCI-101"),
        ("Science Hall, Room 101", "SCI-101"),
        ("Room 101, Science Hall", "SCI-101"),
        ("Rm. 102 Science Hall", "SCI-102"),
        ("Science Hall (SCI) 102", "SCI-102"),
        ("newton auditorium, 5 College St", "SCI-101"),
        ("Main Campus-SCI-1-102 (40)", "SCI-102"),
        ("SCI 102 (Seminar Room)", "SCI-102"),
        ("SCI 102 / Zoom", "SCI-102"),
        ("Microsoft Teams Meeting; SCI 102; https://example.edu/j/101", "SCI-102"),
        ("L/L CM 115", "L-L-CM-115"),
        ("SCI 101; COM 251", "COM-251 SCI-101"),
        ("SCI 101 COM 251", "COM-251 SCI-101"),
        ("SCI 101\nCASE134", "CASE-134 SCI-101"),
        ("Science Hall Rooms 101, 102 and 103", "SCI-101 SCI-102 SCI-103"),
        ("SCI 102/103", "SCI-102 SCI-103"),
        ("SCI 102, CASE 134 & 221A", "CASE-134 CASE-221A SCI-102"),
        ("SCI 101, Gym 102", "SCI-101"),
        ("SCI 103, 12 College St, Burlington", "SCI-103"),
        ("SCI 103, 101 College St, COM 251", "COM-251 SCI-103"),
        ("SCI 102/3", "SCI-102 SCI-103"),
        ("CASE 134, 221 A", "CASE-134 CASE-221A"),
    ],
)
def test_a_place_books_every_room_that_it_names(place, booked):
    assert rooms(place) == (booked, "")


@pytest.mark.parametrize(
    ("place", "booked", "doubted"),
    [
        ("SCI 1O2", "", "SCI-102"),
        ("SCI 102A", "", "SCI-102"),
        ("CASE 221", "", "CASE-221A"),
        ("CASE 143", "", "CASE-134"),
        ("SCI 1002", "", "SCI-102"),
        ("SIC 102", "", "SCI-102"),
        ("SCII 102", "", "SCI-102"),
        ("Sci. Bldg 102", "SCI-102", ""),
        ("Communications Building, Room 251", "", "COM-251"),
        ("Room 251", "", "COM-251"),
        ("Newtons Auditorum", "", "SCI-101"),
        ("Science Auditorium", "", "SCI-101"),
        ("We meet in the Newton Auditorium tonight", "", "SCI-101"),
        ("CASE 221B & A", "CASE-221A", ""),
        ("Science Hall", "", "SCI-101 SCI-102 SCI-103"),
        ("Michigan East", "", "FCS-MICHIGAN-EAST"),
        ("COM 251, SCI 1O2", "COM-251", "SCI-102"),
        ("COM 251 SCI 1O2", "COM-251", "SCI-102"),
        ("SCI 101-103", "SCI-101 SCI-103", "SCI-102"),
    ],
)
def test_a_near_miss_puts_the_rooms_that_it_may_mean_in_doubt(place, booked, doubted):
    assert rooms(place) == (booked, doubted)


@pytest.mark.parametrize("place", ["SCI 310", "SCI Atrium", "Boathouse 102", "Soccer field"])
def test_another_place_is_reported_and_doubts_nothing(place):
    assert MATCHER.match(place) == PlaceMatch((), (UnknownPlace(place, ()),))


@pytest.mark.parametrize(
    "place", ["", "Online", "TBA", "https://example.edu/j/101?pwd=x", "sci 101b", "Gym 101"]
)
def test_no_place_and_not_rooms_are_passed_over(place):
    assert MATCHER.match(place) == PlaceMatch()


def test_a_near_miss_stands_whatever_the_places_other_name():
    for other in ("Online", "Boathouse", "Gym"):
        assert MATCHER.match("SCI 1O2", other).unknown == (UnknownPlace("SCI 1O2", ("SCI-102",)),)


def test_the_offered_lines_settle_the_places_when_pasted():
    places = ["SCI 1O2", 'The "Old" Boathouse\\', "Newtons Auditorum", "COM 251; CASE 221\x1b"]
    unknown = Counter(each for place in places for each in MATCHER.match(place).unknown)
    lines = list(advice_on_places(unknown, timetable(SETTINGS)))
    pasted = "\n".join(line for line in lines if line.startswith("  [") or " = [" in line)
    assert tomllib.loads(pasted)["room_aliases"]["SCI-101"] == [
        "Newton Auditorium",
        "Newtons Auditorum",
    ]
    settled = PlaceMatcher(timetable(pasted))
    assert [settled.match(place) for place in places] == [
        PlaceMatch(("SCI-102",)),
        PlaceMatch(),
        PlaceMatch(("SCI-101",)),
        PlaceMatch(("COM-251", "CASE-221A")),
    ]


@given(st.text(), st.text())
def test_whatever_surrounds_a_rooms_name_it_is_booked(before, after):
    assert "COM-251" in MATCHER.match(f"{before}; COM 251; {after}").room_ids
