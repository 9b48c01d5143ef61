"""Exams and events, each file a source of its own."""

import datetime as dt

import pytest

from occupancy.bookings.editing import drop_sources
from occupancy.errors import BadInput
from tests.training.inputs.importing.campus import CLASSES, VACANT, sections
from training.inputs.importing.importer import Inputs, store_import

HEADER = "event name,building,room,start date,start time,end date,end time,expected,status"
GALA = "Zq Gala,SCI,101,2025-09-15,18:00,2025-09-15,21:00,200,"
TALK = "Talk,SCI,102,2025-09-19,18:00,2025-09-19,19:00,,"
EXAM_WEEK = '[periods]\nexams = { start = 2025-12-08, end = 2025-12-12, sources = ["exams"] }'
AT = ("SCI-101", "09-15T19:00")


def events(*rows):
    return sections(*rows, header=HEADER)


def test_an_import_of_sections_leaves_the_events_and_the_reverse(campus):
    campus.load(events=events(GALA, TALK))
    assert not campus.load(sections(*CLASSES), as_of="09-09").needs_an_operator
    assert campus.people(*AT) == (200, "booking")
    assert campus.people("SCI-101", "09-15T09:20") == (83, "enrollment")
    assert "zq" not in repr(campus.timetable).lower()
    campus.change(drop_sources, ["events"])
    assert campus.people(*AT) == VACANT


def test_bookings_without_a_size_fill_the_seats_once_and_stay_valid(campus):
    campus.load(events=events(TALK, TALK.replace("18:00", "18:15")))
    forecast = campus.forecast("SCI-102", "09-19T18:30")
    assert forecast[1:] == (60, "booking", ("class_size_unknown",))


@pytest.mark.parametrize(
    ("times", "inside", "outside"),
    [
        ("2025-09-12,22:00,,02:00", "09-13T01:50", "09-13T02:30"),
        ("2025-09-12,18:00,2025-09-13,12:00", "09-13T11:50", "09-13T13:00"),
        ("2025-09-12,09:00,2025-09-21,09:00", "09-17T03:00", "09-21T10:00"),
        ("2025-09-13,,,", "09-13T23:50", "09-14T01:00"),
        ("2025-09-13,20:00,,", "09-13T23:50", "09-13T19:00"),
    ],
)
def test_overnight_long_and_open_ended_bookings_are_placed(campus, times, inside, outside):
    campus.load(events=events(f"Camp,SCI,102,{times},45,"))
    assert campus.people("SCI-102", inside) == (45, "booking")
    assert campus.people("SCI-102", outside) == VACANT


def test_one_source_is_summed_and_across_sources_the_larger_holds(campus):
    first, second = (GALA.replace(",200,", f",{size},") for size in (70, 50))
    campus.load(exams=events(first, second.replace("18:00", "18:30")), events=events(first))
    assert campus.people(*AT) == (120, "booking")


@pytest.mark.parametrize(
    ("size", "expected"),
    [("", (83, "enrollment")), (82, (83, "enrollment")), (150, (150, "booking"))],
)
def test_a_booking_at_a_classs_times_is_that_class_unless_it_is_larger(campus, size, expected):
    campus.load(events=events(f"BIO,SCI,101,2025-09-15,09:00,2025-09-15,09:50,{size},"))
    assert campus.people("SCI-101", "09-15T09:20") == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([], (200, "withdrawn")),
        ([GALA.replace(",200,", ",20,")], (200, "withdrawn")),
        ([GALA + "Cancelled"], VACANT),
        ([GALA.replace("09-15", "09-14")], VACANT),
        ([GALA.replace("09-15", "09-16")], (200, "withdrawn")),
    ],
)
def test_a_booking_that_vanishes_is_held_unless_moved_or_cancelled(campus, rows, expected):
    campus.load(events=events(GALA, TALK))
    campus.load(events=events(*rows, TALK), as_of="09-09")
    assert campus.people(*AT) == expected


def test_a_new_date_of_a_series_does_not_explain_a_lost_one(campus):
    first, second, third = (GALA.replace("09-15", day) for day in ("09-15", "09-22", "09-29"))
    campus.load(events=events(first, second))
    campus.load(events=events(second, third), as_of="09-09")
    assert campus.people(*AT) == (200, "withdrawn")


def test_a_stale_file_makes_fallback_of_its_buildings_on_its_days(campus):
    campus.load(events=events(GALA, GALA.replace("09-15", "10-20")))
    campus.load(sections(*CLASSES), as_of="10-12")
    assert campus.people("SCI-102", "10-14T13:30") == (60, "timetable_stale")
    assert (
        campus.people("HUM-1", "10-14T13:30") == campus.people("SCI-102", "10-21T18:00") == VACANT
    )


def test_a_file_that_is_exported_regularly_covers_the_rest_of_the_term(campus):
    campus.load(events=events(GALA))
    campus.load(events=events(GALA, TALK), as_of="09-09")
    campus.load(sections(*CLASSES), as_of="10-12")
    assert campus.people("SCI-102", "10-21T18:00") == (60, "timetable_stale")


def test_a_periods_gaps_are_vacant_once_its_sources_are_loaded_and_fresh(campus):
    campus.set(tables=EXAM_WEEK)
    campus.load()
    assert campus.people("HUM-1", "12-09T15:00") == (30, "source_not_loaded")
    exams = "room,date,start,end,enrollment\nSCI 101,2025-12-09,09:00,12:00,82\n"
    campus.load(exams=exams, as_of="11-01")
    assert campus.people("HUM-1", "12-09T15:00") == (30, "timetable_stale")
    campus.load(exams=exams, as_of="12-05")
    assert campus.people("SCI-101", "12-09T10:00") == (82, "booking")
    assert campus.people("HUM-1", "12-09T15:00") == VACANT
    assert campus.people("HUM-1", "12-15T15:00") == (30, "outside_term")


def test_a_small_event_does_not_lower_a_term_whose_classes_are_missing(empty):
    empty.load(events=events(GALA.replace(",200,", ",5,")))
    assert empty.people(*AT) == (200, "term_not_loaded")


def test_a_broken_booking_leaves_its_room_in_doubt_on_its_date(campus):
    later = [TALK.replace("09-19", f"09-{day}") for day in (17, 18, 19)]
    campus.load(events=events(GALA.replace("18:00", "1B:00"), *later))
    assert campus.people(*AT) == (200, "unplaced_class")
    assert campus.people("SCI-101", "09-16T19:00") == VACANT


def test_a_file_may_not_take_a_terms_name(campus):
    with pytest.raises(BadInput, match="another kind of source"):
        campus.load(**{"2025-fall": events(GALA)})


def test_the_next_terms_exams_do_not_cover_the_weeks_between(campus):
    campus.load(exams=events(GALA))
    campus.load(exams=events(GALA.replace("09-15", "12-01")), as_of="10-01")
    campus.load(sections(*CLASSES), as_of="11-01")
    assert campus.people("SCI-102", "11-04T18:00") == VACANT
    assert campus.people("SCI-102", "09-15T19:00") == VACANT
    assert campus.people(*AT) == (200, "booking")


def test_a_place_that_may_be_a_known_room_puts_it_in_doubt(campus, capsys):
    campus.load(events="room,date,start,end,size\nScience Auditorium,2025-09-15,18:00,21:00,150\n")
    assert 'SCI-101 = ["Science Auditorium"]' in capsys.readouterr().out
    assert campus.people(*AT) == (200, "unclear_room")
    assert campus.people("SCI-101", "09-15T22:30") == VACANT


def test_a_calendar_file_is_a_source_whose_lost_events_are_held(campus):
    def load(*days):
        event = (
            "BEGIN:VEVENT\nUID:{0}\nLOCATION:SCI 101\nDTSTART:202509{0}T180000\n"
            "DTEND:202509{0}T210000\nEND:VEVENT\n"
        )
        text = f"BEGIN:VCALENDAR\nVERSION:2.0\n{''.join(map(event.format, days))}END:VCALENDAR\n"
        inputs = Inputs(
            bookings=[f"clubs={campus.write('a.ics', text)}"], as_of=dt.date(2025, 9, 8)
        )
        return store_import(inputs, campus.store)

    load(15, 16)
    assert campus.forecast(*AT)[1:3] == (200, "booking")
    assert not load(16).needs_an_operator
    assert "withdrawn" in campus.forecast(*AT).warnings


def test_a_calendar_file_that_goes_on_is_stale_after_its_date_limit(campus):
    for day in (7, 8):
        text = (
            "BEGIN:VCALENDAR\nX-WR-CALDESC:Date limit 2025-09-01 - 2025-09-10\nBEGIN:VEVENT\n"
            f"UID:1\nLOCATION:SCI 101\nDTSTART:20250909T180000\nSUMMARY:{day}\n"
            "END:VEVENT\nEND:VCALENDAR\n"
        )
        path = campus.write("clubs.ics", text)
        store_import(Inputs(bookings=[str(path)], as_of=dt.date(2025, 9, day)), campus.store)
    assert campus.people("SCI-101", "2025-09-10T23:30") == VACANT
    assert campus.people("SCI-101", "2025-09-11T23:30") == (200, "timetable_stale")


def test_a_namesake_on_another_date_does_not_explain_a_lost_booking(campus):
    campus.load(events=events(GALA, TALK))
    namesake = "Zq Gala,HUM,1,2025-11-20,18:00,2025-11-20,19:00,20,"
    campus.load(events=events(namesake, TALK), as_of="09-09")
    assert campus.people(*AT) == (200, "withdrawn")


def test_a_booking_dated_a_year_early_leaves_the_day_that_it_may_mean_in_doubt(campus):
    campus.load(events=events(GALA.replace("2025", "2024").replace("200", "90"), TALK))
    assert campus.people(*AT) == (200, "unplaced_class")
