"""Room lists, names and combined rooms."""

from dataclasses import replace

import pytest

from occupancy.bookings.editing import rename_room
from occupancy.bookings.overrides import Override
from occupancy.errors import BadInput
from occupancy.ventilation.room import design_air
from tests.occupancy.forecast.one_room import moment
from tests.training.inputs.importing.campus import CLASSES, HEADER, ROOMS, VACANT, sections

EVENING = "09-15T19:00"
RENAMED = sections(*CLASSES).replace("SCI", "CURIE")


def book(campus, room_id):
    start, end = moment("09-15T18:00"), moment("09-15T21:00")
    campus.overrides = [Override("gala", room_id, start, end, 200, False)]


def test_a_room_list_that_raises_the_seats_raises_the_full_room(empty):
    rows = [f"{row},60" for row in (*CLASSES, "2025-fall,,,,M,19:00,20:00,SCI,101,0")]
    text = sections(*rows, header=f"{HEADER},room_capacity")
    empty.load(text, rooms="")
    assert empty.people("SCI-101", EVENING) == (60, "class_size_unknown")
    empty.load(rooms=ROOMS)
    assert empty.people("SCI-101", EVENING) == (200, "class_size_unknown")
    empty.load(text, as_of="09-09")
    assert empty.people("SCI-101", EVENING) == (200, "class_size_unknown")


def test_a_fixed_headcount_needs_no_timetable_and_only_rises(empty):
    empty.set(complete="false")
    rooms = "building,room,seats,fixed_headcount,design_outdoor_air_ls\nADM,1,,3,47.2\nADM,2,9,,\n"
    empty.load(rooms=rooms, events="room,date,start,end,size\nADM 1,2025-09-15,18:00,21:00,12\n")
    assert empty.people("ADM-1", "12-24T10:00") == (3, "fixed")
    assert empty.people("ADM-1", EVENING) == (12, "booking")
    assert empty.people("ADM-2", EVENING) == (9, "timetable_incomplete")
    planner = empty.snapshot().planner
    design = design_air(planner.spaces["ADM-1"]).cfm
    assert design == pytest.approx(100, abs=0.1)


@pytest.mark.parametrize("force", [False, True])
def test_a_booking_follows_a_building_that_is_renamed_without_a_word(campus, capsys, force):
    book(campus, "SCI-101")
    campus.load(RENAMED, rooms=ROOMS.replace("SCI", "CURIE"), force=force)
    assert "roomcast rooms rename SCI-101 CURIE-101" in capsys.readouterr().out
    assert campus.forecast("CURIE-101", EVENING)[1:3] == (200, "override")
    assert campus.people("SCI-101", "09-15T15:00") == (200, "room_renamed")


def test_an_alias_renames_a_building_with_its_bookings_and_numbers(campus):
    book(campus, "SCI-101")
    number = campus.timetable.numbers["SCI-101"]
    campus.set(tables='[aliases]\nCURIE = ["SCI"]')
    assert not campus.load(RENAMED).needs_an_operator
    assert (
        campus.people("SCI-101", EVENING)
        == campus.people("CURIE-101", EVENING)
        == (200, "override")
    )
    assert campus.timetable.numbers["CURIE-101"] == number
    assert "SCI-101" not in campus.timetable.rooms


def test_a_renamed_room_keeps_everything_and_files_may_use_either_id(campus):
    book(campus, "SCI-101")
    number = campus.timetable.numbers["SCI-101"]
    campus.change(rename_room, "sci 101", "SCI-1010")
    for text in (sections(*CLASSES), sections(*CLASSES).replace("SCI,101", "SCI,1010")):
        assert not campus.load(text).timetable.sources["2025-fall"].held
        assert campus.people("SCI-101", "09-15T09:20") == (83, "enrollment")
        assert campus.people("SCI-1010", EVENING) == (200, "override")
    timetable = campus.timetable
    assert (timetable.rooms["SCI-1010"].room_capacity, timetable.numbers["SCI-1010"]) == (
        200,
        number,
    )


def test_renaming_after_the_files_did_merges_the_two(campus):
    campus.load(RENAMED)
    campus.change(rename_room, "SCI-101", "CURIE-101")
    assert campus.people("SCI-101", "09-15T09:20") == (83, "enrollment")
    assert campus.timetable.rooms["CURIE-101"].room_capacity == 200


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("SCI-1O1", "A-1", "Did you mean"),
        ("SCI-101", "SCI-102", "another room"),
        ("HUM-1", "-", "new id"),
    ],
)
def test_a_rename_that_cannot_be_meant_is_refused(campus, old, new, words):
    with pytest.raises(BadInput, match=words):
        campus.change(rename_room, old, new)


def test_an_alias_names_a_room_in_files_and_in_requests(campus):
    campus.set(tables='[room_aliases]\nSCI-101 = ["Science Auditorium"]')
    campus.load(events="room,date,start,end,size\nScience Auditorium,2025-09-15,18:00,21:00,150\n")
    assert campus.people("science auditorium", EVENING) == (150, "booking")
    assert len(campus.timetable.rooms) == 3


@pytest.mark.parametrize(
    ("whole", "tables"),
    [
        ("101/102", ""),
        ("101-102", ""),
        ("Hall", '[combined_rooms]\n"SCI Hall" = ["SCI-101", "102"]'),
    ],
)
def test_a_booking_of_a_combined_room_is_one_of_each_part(empty, whole, tables):
    empty.set(tables=tables)
    empty.load(sections(*CLASSES, f"2025-fall,MAT,1,1,M,18:30,20:00,SCI,{whole},230"))
    assert [empty.people(f"SCI-{n}", EVENING) for n in (101, 102)] == [(231, "enrollment")] * 2
    assert empty.people("HUM-1", EVENING) == VACANT
    assert len(empty.timetable.directory.building("SCI")) == 2


def test_a_room_list_with_both_rooms_shows_that_nothing_was_renamed(campus):
    campus.load(RENAMED, force=True)
    assert campus.people("SCI-101", "09-15T15:00") == (200, "room_renamed")
    campus.load(rooms=f"{ROOMS}CURIE,101,90\n")
    assert campus.people("SCI-101", "09-15T15:00") == VACANT


def test_a_combined_rooms_parts_may_be_bare_numbers_but_must_be_rooms(empty):
    twin = sections(*CLASSES, "2025-fall,MAT,1,1,M,18:30,20:00,Twin,Hall,55")
    empty.set(tables='[combined_rooms]\n"Twin Hall" = ["101", "SCI-120"]')
    with pytest.raises(BadInput, match=r'"SCI-120".*Did you mean'):
        empty.load(twin)
    empty.set(tables='[combined_rooms]\n"Twin Hall" = ["101", "102"]')
    empty.load(twin)
    assert empty.people("SCI-102", EVENING) == (56, "enrollment")


def test_an_alias_settles_an_unclear_room_once_its_file_is_imported_again(campus):
    campus.load(
        events=(events := "room,date,start,end,size\nScience 101,2025-09-15,18:00,21:00,150")
    )
    assert campus.people("SCI-101", EVENING) == (200, "unclear_room")
    campus.set(tables='[room_aliases]\nSCI-101 = ["Science 101"]')
    assert campus.load() and campus.forecast("SCI-101", EVENING).basis == "fallback"
    campus.load(events=events)
    assert campus.people("SCI-101", EVENING) == (150, "booking")


def test_a_combined_room_that_no_file_names_can_be_booked(campus):
    campus.set(tables='[combined_rooms]\nBallroom = ["SCI-101", "SCI-102"]')
    campus.load()
    campus.load(rooms=ROOMS)
    book(campus, "Ballroom")
    assert campus.people("SCI-102", EVENING) == (200, "override")
    assert campus.timetable.rooms["BALLROOM"].room_capacity == 260


def test_a_room_whose_cell_repeats_its_building_answers_under_both_ids(campus):
    def as_format_1_read_it(timetable):
        room = replace(timetable.rooms["SCI-102"], room_id="SCI-SCI-9", room="SCI 9")
        numbers = timetable.numbers | {room.room_id: 7}
        return replace(timetable, rooms=timetable.rooms | {room.room_id: room}, numbers=numbers)

    campus.change(as_format_1_read_it)
    campus.load(sections(*CLASSES, "2025-fall,MAT,1,1,M,18:30,20:00,SCI,SCI 9,50"))
    assert (
        campus.people("SCI-SCI-9", EVENING) == campus.people("SCI-9", EVENING) == (51, "enrollment")
    )
    assert campus.timetable.numbers["SCI-9"] == 7
    assert campus.timetable.directory.room("SCI SCI 101").room_id == "SCI-101"


def test_a_room_that_the_list_loses_stays_in_its_zone_until_forced(empty, capsys):
    zoned = "building,room,seats,zone\nSCI,101,200,AHU-1\nSCI,102,60,AHU-1\nHUM,1,30,\n"
    empty.set(tables="[zones.AHU-11]")
    empty.load(sections(*CLASSES), rooms=f"{zoned}SCI,300,90,AHU-1\n")
    assert empty.load(rooms=zoned).needs_an_operator
    out = capsys.readouterr().out
    assert "SCI-300: the room, no longer listed" in out
    assert "[zones.AHU-11] has no room in the room list. Did you mean AHU-1?" in out
    assert empty.load(rooms=zoned).needs_an_operator
    assert len(empty.timetable.directory.zone("AHU-1")) == 3
    empty.load(rooms=zoned, force=True)
    assert len(empty.timetable.directory.zone("AHU-1")) == 2


def test_a_range_of_rooms_takes_in_those_between(campus):
    campus.load(rooms=f"{ROOMS}SCI,103,40\n")
    campus.load(events="room,date,start,end,size\nSCI 101-103,2025-09-15,18:00,21:00,90\n")
    assert campus.people("SCI-102", EVENING) == (91, "unclear_room")
