"""Reading iCalendar. Expected times are worked out by hand from RFC 5545."""

import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from occupancy.errors import BadInput
from tests.training.inputs.feeds.campus import NOW, ZONE, at, calendar, event, timetable, vevent
from tests.training.inputs.feeds.servers import PERSONAL
from training.inputs.events import FeedError
from training.inputs.feeds.calendars import read_calendar
from training.inputs.feeds.update import window_at
from training.inputs.importing.importer import Inputs, read_import
from training.inputs.places.matching import PlaceMatcher
from training.inputs.places.placing import file_window, place_events

TIMETABLE = timetable()
MATCHER = PlaceMatcher(TIMETABLE)
WINDOW = window_at(int(NOW.timestamp()), ZONE)
FILE_WINDOW = file_window(NOW.date(), TIMETABLE)
LOCAL = "TZID=America/New_York"


def imported(path):
    result = read_import(Inputs(bookings=[str(path)], as_of=NOW.date()), TIMETABLE)
    return list(result.updates[0].source.bookings)


def placed(body):
    return place_events(read_calendar(body, WINDOW).events, WINDOW, TIMETABLE, MATCHER)


def in_a_room(lines):
    return vevent("UID:1", "LOCATION:SCI 101", *lines.split(" | "))


def spans(*events):
    found = placed(calendar(*events))
    assert found.doubts == []
    bookings = sorted(entry.what for entry in found.entries)
    return [f"{each.start:%m-%d %H:%M} {each.end:%d %H:%M}" for each in bookings]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("DTSTART:20251021T140000Z | DTEND:20251021T150000Z", "10-21 10:00 21 11:00"),
        ("DTSTART:20251021T140000 | DTEND:20251021T150000", "10-21 14:00 21 15:00"),
        (
            "DTSTART;TZID=Pacific Standard Time:20251021T140000 | DURATION:PT1H",
            "10-21 17:00 21 18:00",
        ),
        ("DTSTART;VALUE=DATE:20251021", "10-21 00:00 22 00:00"),
        ("DTSTART;VALUE=DATE:20251021 | DTEND;VALUE=DATE:20251021", "10-21 00:00 22 00:00"),
        ("DTSTART;VALUE=DATE:20251021 | DTEND;VALUE=DATE:20251024", "10-21 00:00 24 00:00"),
        ("DTSTART:20251021T140000", "10-21 14:00 22 00:00"),
        ("DTSTART:20251021T230000 | DTEND:20251021T230000", "10-21 23:00 22 02:00"),
        ("DTSTART:20251001T090000 | DTEND:20251021T090000", "10-01 09:00 21 09:00"),
        ("DTSTART:20251021T140000 | DURATION:PT1H | TRANSP:TRANSPARENT", "10-21 14:00 21 15:00"),
        ("DTSTART:20251021T140000 | DURATION:PT1H | STATUS:TENTATIVE", "10-21 14:00 21 15:00"),
        ("dtstart:20251021T14\r\n 0000 | duration:PT1H", "10-21 14:00 21 15:00"),
        # It begins and ends at 01:30, before and after the clocks go back.
        ("DTSTART:20251102T053000Z | DTEND:20251102T063000Z", "11-02 01:30 02 02:30"),
        (
            "DTSTART:20251021T140000 | DURATION:PT1H | RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30",
            "10-21 14:00 21 15:00",
        ),
    ],
)
def test_times_are_put_on_the_campus_clock(lines, expected):
    assert spans(in_a_room(lines)) == [expected]


@pytest.mark.parametrize("until", ["20251104", "20251104T190000", "20251105T000000Z"])
def test_a_series_keeps_its_clock_and_its_last_day_however_its_end_is_written(until):
    lines = f"DTSTART;{LOCAL}:20251028T190000 | DURATION:PT1H | RRULE:FREQ=WEEKLY;UNTIL={until}"
    assert spans(in_a_room(lines)) == ["10-28 19:00 28 20:00", "11-04 19:00 04 20:00"]


def test_a_floating_series_keeps_its_last_day():
    lines = "DTSTART:20251028T190000 | DURATION:PT1H | RRULE:FREQ=WEEKLY;UNTIL=20251104"
    assert len(spans(in_a_room(lines))) == 2


def test_a_calendars_own_zone_is_followed_unless_it_is_utc():
    series = in_a_room("DTSTART:20251028T140000Z | DURATION:PT1H | RRULE:FREQ=WEEKLY;COUNT=2")
    assert spans("X-WR-TIMEZONE:America/New_York", series)[1] == "11-04 10:00 04 11:00"
    floating = in_a_room("DTSTART:20251028T140000 | DURATION:PT1H")
    assert spans("X-WR-TIMEZONE:UTC", floating) == ["10-28 14:00 28 15:00"]
    assert spans("X-WR-TIMEZONE:America/Chicago", floating) == ["10-28 15:00 28 16:00"]
    assert spans("X-WR-TIMEZONE:../Nowhere", floating) == ["10-28 14:00 28 15:00"]


def test_an_endless_series_with_dates_taken_out_added_moved_and_cancelled():
    series = (
        f"DTSTART;{LOCAL}:20100105T100000 | DURATION:PT1H | RRULE:FREQ=WEEKLY | "
        f"EXDATE;{LOCAL}:20251028T100000 | RDATE;{LOCAL}:20251023T100000"
    )
    moved = vevent(  # it names no place, so it keeps the series'
        "UID:1",
        f"RECURRENCE-ID;{LOCAL}:20251104T100000",
        "DTSTART:20251105T200000Z",
        "DURATION:PT2H",
    )
    cancelled = (
        f"RECURRENCE-ID;{LOCAL}:20251111T100000 | DTSTART;{LOCAL}:20251111T100000 | "
        "STATUS:CANCELLED"
    )
    events = in_a_room(series), moved, in_a_room(cancelled)
    assert spans(*events) == [
        "10-21 10:00 21 11:00",
        "10-23 10:00 23 11:00",
        "11-05 15:00 05 17:00",
        "11-18 10:00 18 11:00",
    ]
    freed = {each.begins[0].day for each in placed(calendar(*events)).cancellations}
    assert freed == {28, 4, 11}


def test_events_that_share_a_uid_all_count_unless_a_later_sequence_has_the_same_start():
    first, second = event(1, "SCI 101", at(1, 9)), event(1, "SCI 101", at(2, 9))
    assert len(spans(first, second)) == 2
    assert spans(first, event(1, "SCI 101", at(1, 9), 30, "SEQUENCE:1")) == ["10-21 09:00 21 09:30"]
    assert not spans(first, event(1, "", at(1, 9), 60, "SEQUENCE:1", "STATUS:CANCELLED"))


def test_attendees_are_no_headcount_but_an_invited_room_is_booked():
    room = 'ATTENDEE;CUTYPE=ROOM;CN="SCI 102":mailto:sci102@example.edu'
    [entry] = placed(calendar(event(1, "Teams", at(1, 9), 60, room, "CATEGORIES:Exam"))).entries
    assert (entry.what.room_id, entry.what.people, entry.what.kind) == ("SCI-102", 0, "exam")


def test_two_calendars_may_give_one_name_to_different_zones():
    def with_offset(offset):
        zone = (
            "BEGIN:VTIMEZONE\r\nTZID:Customized Time Zone\r\nBEGIN:STANDARD\r\n"
            f"DTSTART:16010101T000000\r\nTZOFFSETFROM:{offset}\r\nTZOFFSETTO:{offset}\r\n"
            "END:STANDARD\r\nEND:VTIMEZONE"
        )
        lines = "DTSTART;TZID=Customized Time Zone:20251021T140000 | DURATION:PT1H"
        return spans(zone, in_a_room(lines))

    assert with_offset("-0400") == ["10-21 14:00 21 15:00"]
    assert with_offset("-0700") == ["10-21 17:00 21 18:00"]


@pytest.mark.parametrize(
    ("lines", "flaw", "is_endless"),
    [
        ("DTSTART:20251021T140000 | RRULE:FREQ=SECONDLY", "repeats too often", True),
        ("DTSTART:19900101T000000 | RRULE:FREQ=HOURLY", "repeats too often", True),
        ("DTSTART:20251021T140000 | RRULE:FREQ=MINUTELY;COUNT=2;BYSETPOS=2", "too often", True),
        ("DTSTART:20251021T140000 | RRULE:FREQ=DAILY;INTERVAL=0", "", True),
        ("DTSTART:20251021T140000 | RRULE:FREQ=FORTNIGHTLY", "cannot be read", True),
        ("DTSTART:20251021T140000 | RRULE:FREQ=MINUTELY;UNTIL=20251022", "too often", False),
        ("DTSTART:next Tuesday", "cannot be read", True),
        ("DTEND:20251021T140000", "cannot be read", True),
        ("DTSTART:20251021T140000 | DTEND:late", "cannot be read", False),
        ("DTSTART:20251021T220000 | DTEND:20251021T010000", "ends before it starts", False),
        ("DTSTART:20251021T220000 | DTEND:20251021T010000 | RRULE:FREQ=DAILY", "ends before", True),
        ("DTSTART;TZID=Campus:20251021T140000 | DURATION:PT1H", "time zone", False),
    ],
)
def test_a_flawed_event_puts_its_room_in_doubt_and_spoils_no_other(lines, flaw, is_endless):
    found = placed(calendar(in_a_room(lines), event(2, "SCI 102", at(1, 9))))
    assert {(each.room_id, flaw in each.evidence) for each in found.doubts} == {("SCI-101", True)}
    assert found.doubts[0].first_day <= dt.date(2025, 10, 21) < found.doubts[0].last_day
    assert (max(each.last_day for each in found.doubts) > WINDOW.days[1]) == is_endless
    assert [entry.what.room_id for entry in found.entries] == ["SCI-102"]


def test_a_flawed_event_long_past_doubts_nothing():
    assert spans(in_a_room("DTSTART:20151021T140000 | DTEND:late")) == []


WHOLE = calendar(*(event(n, "SCI 101", at(n, 9)) for n in range(3)))


@given(st.integers(0, len(WHOLE) - 3))
def test_a_calendar_that_is_cut_anywhere_is_refused(length):
    with pytest.raises(FeedError) as refusal:
        read_calendar(WHOLE[:length], WINDOW)
    assert PERSONAL not in str(refusal.value)


@pytest.mark.parametrize(
    "line", [b"BEGIN:VEVENT\r\n", b"END:VEVENT\r\n", b"END:VEVENT\r\nBEGIN:VEVENT\r\n"]
)
def test_a_calendar_whose_events_have_run_together_loses_none_unseen(line):
    try:
        assert placed(WHOLE.replace(line, b"", 1)).doubts
    except FeedError as error:
        assert "damaged" in str(error)


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + WHOLE,
        WHOLE.replace(b"\r\n", b"\n"),
        WHOLE.replace(b"\r\n", b"\r"),
        b"\r\n" + WHOLE.replace(b"\r\n", b" \r\n\r\n"),
        WHOLE.replace(b"Party", b"F\xeate\r\nwith a line that was never folded"),
        calendar(event(0, "SCI 101", at(0, 9))) + WHOLE.replace(b"UID:0", b"STATUS:CANCELLED"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "events.ics").write_bytes(saved)
    assert imported(tmp_path / "events.ics") == placed(WHOLE).entries


def test_a_file_without_places_must_be_named_after_its_room(tmp_path):
    for name in ("events.ics", "SCI-102.ics"):
        (tmp_path / name).write_bytes(calendar(event(1, "", at(1, 9))))
    [entry] = imported(tmp_path / "SCI-102.ics")
    assert entry.what.room_id == "SCI-102"
    with pytest.raises(BadInput, match="name the file after the room"):
        imported(tmp_path / "events.ics")
