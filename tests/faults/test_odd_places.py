"""Places and dates as people type them. No room that a row may mean is taken as vacant."""

import pytest

from occupancy.bookings.holds import accept
from tests.faults.test_rows_and_places import (
    CLASS,
    EVENING,
    event_in,
    ics,
    load_calendar,
)
from tests.training.inputs.importing.campus import CLASSES, HEADER, ROOMS, VACANT, sections
from training.inputs.tables.questions import Unanswered

NAMED = "event,date,start,end,expected,room\n"
OTHERS = "".join(f"Talk {n},2025-10-0{n},10:00,11:00,9,HUM 1\n" for n in range(1, 7))


@pytest.fixture
def campus(empty):
    more = [f"2025-fall,GEO,{n},1,F,09:00,09:50,SCI,{n},12" for n in (103, 104)]
    empty.load(sections(*CLASSES, *more), ROOMS + "SCI,103,60\nSCI,104,60\n")
    return empty


def has_air(campus, room, at=EVENING):
    return campus.people(room, at) != VACANT


@pytest.mark.parametrize(
    "place",
    [
        "SCI,Rm 102",
        "SCI,102 Lecture Hall",
        "SCI,101 (overflow 102)",
        "SCI,102A",
        "SCI,101 or 102",
        "SCI,101 to 104",
        "SCI,101-4",
        "HUM,SCI 102",
        "102,SCI",
        "ONLINE,SCI 102",
    ],
)
def test_a_class_in_an_odd_spelling_of_a_listed_room_gives_it_air(campus, place):
    campus.load(sections(*CLASSES, CLASS.replace("SCI,102", place)))
    assert has_air(campus, "SCI-102")


def test_an_unlisted_room_with_a_number_of_its_own_doubts_no_other(campus):
    campus.load(sections(*CLASSES, CLASS.replace("102", "356")))
    assert not any(has_air(campus, f"SCI-{n}") for n in (101, 102, 103, 104))


@pytest.mark.parametrize(
    "place",
    [
        "HUM 1 (overflow in SCI 102)",
        "SCI 101 (overflow 102)",
        "SCI 101 or 102",
        "SCI 101 to 104",
        "SCI 101 thru 103",
        "SCI 101-4",
        "SCI all rooms",
        "SCI 1st floor",
        "SCI 1 02",
        "SCI IO2",
    ],
)
def test_a_table_and_a_calendar_give_air_to_every_room_of_a_place(campus, place):
    load_calendar(campus, ics(16, f"LOCATION:{place}"))
    campus.load(talks=event_in(place))
    assert has_air(campus, "SCI-102") and has_air(campus, "SCI-102", "09-16T19:30")


def test_the_advice_for_a_range_keeps_all_its_rooms(campus, capsys):
    campus.load(events=event_in("SCI 101-103"))
    table, line = capsys.readouterr().out.partition("all of these rooms")[2].splitlines()[1:3]
    campus.set(tables=f"{table}\n{line}")
    campus.load(events=event_in("SCI 101-103"))
    campus.change(accept, ["events"])
    assert [campus.forecast(f"SCI-{n}", EVENING).upper for n in (101, 102, 103)] == [110] * 3


@pytest.mark.parametrize("source", ["class", "booking"])
def test_a_place_that_leaves_not_rooms_is_in_doubt_until_it_is_read(campus, source):
    files = {"text": sections(*CLASSES, CLASS.replace("SCI,102", ",Kline"))}
    if source == "booking":
        files = {"events": event_in("Kline") + "2025-09-02,10:00,11:00,9,HUM 1\n"}
    campus.set(tables='[files]\nnot_rooms = ["Kline"]')
    campus.load(**files)
    assert not has_air(campus, "SCI-102")
    campus.set(tables='[room_aliases]\nSCI-102 = ["Kline"]')
    campus.load()
    assert campus.people("SCI-102", EVENING) == (60, "source_not_loaded")
    campus.load(**files)
    assert campus.forecast("SCI-102", EVENING).upper > 100


@pytest.mark.parametrize(
    "row",
    [
        'Fair,"Sep 13-15, 2025",19:00,21:00,40,SCI 102',
        'Fair,"Sep 13 & 15, 2025",19:00,21:00,40,SCI 102',
        "Fair,15-17 September 2025,19:00,21:00,40,SCI 102",
        "Club,2025-09-08 (weekly),19:00,21:00,40,SCI 102\nTalk,2025-09-02,10:00,11:00,9,HUM 1",
        "Total,2025-09-15,19:00,21:00,40,SCI 102",
        "Fair,2025-09-15,19:00,21:00,40,SCI 101\n,,,,,SCI 102",
        "Fair,2025-09-12,10:00,11:00,40,SCI 102\n,2025-09-15,19:00,21:00,,",
        "Fair,2025-09-12,10:00,11:00,40,SCI 102\nShow,2025-09-15,19:00,21:00,40,ditto",
        "Fair,2052-09-15,19:00,21:00,40,SCI 102",
    ],
)
def test_a_booking_keeps_every_date_and_room_that_it_may_mean(campus, row):
    campus.load(events=f"{NAMED}{row}\n{OTHERS}")
    assert has_air(campus, "SCI-102")


def test_a_bookings_other_weekdays_are_in_doubt(campus):
    campus.load(events="date,days,start,end,size,room\n2025-09-12,MF,19:00,21:00,40,SCI 102\n")
    assert has_air(campus, "SCI-102") and not has_air(campus, "SCI-102", "09-17T19:30")


def test_a_size_that_is_no_plain_number_still_counts_its_people(campus):
    campus.load(events=event_in("SCI 102", "150+") + "2025-09-17,10:00,11:00,9,HUM 1\n" * 4)
    assert campus.forecast("SCI-102", EVENING).upper > 150


def test_a_cancellation_with_a_question_mark_is_none(campus):
    rows = [f"{row},Open" for row in CLASSES]
    campus.load(sections(*rows, f"{CLASS},Cancel?", header=f"{HEADER},status"))
    assert has_air(campus, "SCI-102")


def test_a_new_column_of_the_sheets_own_rooms_is_asked_about(campus):
    rows = [f"{CLASSES[0]},HUM 1", *(f"{row}," for row in CLASSES[1:])]
    with pytest.raises(Unanswered, match="Moved To"):
        campus.load(sections(*rows, header=f"{HEADER},Moved To"))


@pytest.mark.parametrize(
    ("day", "lines"),
    [
        (15, ["LOCATION:See description", "DESCRIPTION:SCI 102"]),
        (15, ["LOCATION:Microsoft Teams Meeting", "DESCRIPTION:In person in SCI 102"]),
        (15, ["LOCATION:HUM 1", "RESOURCES:Projector,SCI 102"]),
        (15, ["LOCATION SCI 102"]),
        ("08", ["LOCATION:SCI 102", "RRULE:FREQ=WEEKLY;UNTIL=20241201T000000"]),
        ("08", ["LOCATION:SCI 102", "RRULE FREQ=WEEKLY"]),
        ("08", ["LOCATION:SCI 102", "RDATE;VALUE=DATE:20250915"]),
    ],
)
def test_an_event_keeps_every_room_and_date_that_it_may_mean(campus, day, lines):
    load_calendar(campus, ics(day, *lines), ics(16, "LOCATION:HUM 1", uid="two"))
    assert has_air(campus, "SCI-102")


def test_a_held_class_that_is_let_go_takes_its_doubts_with_it(campus):
    campus.load(sections(*CLASSES, CLASS.replace("102", "102A")))
    campus.load(sections(*CLASSES), as_of="09-09")
    assert has_air(campus, "SCI-102")
    campus.change(accept, ["2025-fall"])
    assert not has_air(campus, "SCI-102")
