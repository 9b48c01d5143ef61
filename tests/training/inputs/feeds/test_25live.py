import datetime as dt
import json
from dataclasses import replace

import pytest

from occupancy.bookings.entry import Entry
from occupancy.bookings.source import Source
from occupancy.meeting import Meeting
from tests.training.inputs.feeds.campus import NOW, Campus, at, feed
from tests.training.inputs.feeds.servers import PASSWORD, PERSONAL, answering, reservation

LONG_LIVED = "complete = true\nmax_age_hours = 1000"


@pytest.fixture
def campus(tmp_path, live):
    return Campus(tmp_path, feed(live.url, "25live", more=LONG_LIVED))


def test_one_request_covers_yesterday_to_thirty_days_ahead(campus, live):
    live.reservations = [reservation(1, "SCI 101", at(30, 19), expected_count=100)]
    assert campus.sync().summary == "1 booking in 1 room, to 2025-11-19"
    assert live.requests[0].query == {"start_dt": "20251019", "end_dt": "20251119"}
    assert campus.people("SCI-101", at(30, 19)) == ("booking", 100)
    assert campus.people("SCI-101", at(30, 3)) == ("vacant", 0)
    assert campus.people("SCI-101", at(31, 3)) == ("fallback", 200)


@pytest.mark.parametrize(
    ("name", "formal", "room_id"),
    [
        ("COM 251 - Studio", "", "COM-251"),
        ("CASE134", "", "CASE-134"),
        ("CASE 221_A", "", "CASE-221A"),
        ("FCS Michigan  East", "", "FCS-MICHIGAN-EAST"),
        ("BOS-0042", "SCI 102 Seminar Room", "SCI-102"),
    ],
)
def test_rooms_are_found_as_25live_spells_them(campus, live, name, formal, room_id):
    live.reservations = [reservation(1, name, at(1, 19), formal=formal, expected_count=12)]
    assert campus.sync().notes == ()
    assert campus.people(room_id, at(1, 19)) == ("booking", 12)


@pytest.mark.parametrize(
    ("kind", "expected", "registered", "people"),
    [
        ("Meeting", "", "", 40),
        ("Meeting", 0, 0, 40),
        ("Meeting", 1, 0, 40),  # typed to get past the form
        ("Meeting", 9999, 0, 40),
        ("Meeting", "25", 0, 25),
        ("Meeting", 10, 30, 30),
        ("Meeting", 90, 0, 90),
        ("Meeting", "", 3, 40),  # three have signed up so far
        ("Meeting", "", 70, 70),
        ("Section", "", 18, 18),
        ("Meeting", -5, "many", 40),
    ],
)
def test_a_size_is_believed_or_else_fills_the_seats(
    campus, live, kind, expected, registered, people
):
    sizes = {"expected_count": expected, "registered_count": registered, "event_type_name": kind}
    live.reservations = [reservation(1, "SCI 102", at(1, 19), **sizes)]
    campus.sync()
    assert campus.people("SCI-102", at(1, 19)) == ("booking", people)


def test_only_cancelled_reservations_are_dropped(campus, live):
    live.reservations = [
        reservation(1, "SCI 101", at(1, 1), state_name="Tentative"),
        reservation(2, "SCI 102", at(1, 1), state=99),
        reservation(3, "SCI 102", at(1, 3), state="99"),
        reservation(4, "SCI 103", at(1, 1), state_name="Cancelled"),
    ]
    assert campus.sync().summary.startswith("1 booking in 1 room")
    assert campus.people("SCI-101", at(1, 1)) == ("booking", 200)


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_booking_across_midnight_counts_once_and_two_in_a_slot_are_summed(campus, live, has_ids):
    live.reservations = [
        reservation(1, "SCI 101", at(-1, 22), 12 * 60, expected_count=50),
        reservation(3, "SCI 102", at(1, 9), expected_count=15),
        reservation(5, "SCI 102", at(1, 9), expected_count=15),
    ]
    for each in [] if has_ids else live.reservations:
        del each["reservation_id"], each["event"]["event_id"]
    campus.sync()
    assert campus.people("SCI-101", NOW) == ("booking", 50)
    assert campus.people("SCI-102", at(1, 9)) == ("booking", 30)


def test_set_up_is_ventilated_and_offsets_are_followed_over_a_clock_change(campus, live):
    start = at(14, 4).astimezone(dt.UTC)
    live.reservations = [reservation(1, "SCI 101", start, setup=60, expected_count=80)]
    campus.sync()
    answers = [campus.people("SCI-101", at(14, hour, 30))[1] for hour in range(2, 7)]
    assert answers == [0, 80, 80, 80, 0]


def test_a_feed_that_repeats_a_class_keeps_its_forecast_and_a_larger_event_holds(campus, live):
    campus.set(
        "[terms]\n2025-fall = { start = 2025-08-25, end = 2025-12-05 }\n"
        + feed(live.url, "25live", more=LONG_LIVED)
    )
    times = {"term": "2025-fall", "days": "TR", "start_time": 600, "end_time": 675}
    sizes = {"room_capacity": 200, "enrollment": 60, "enrollment_cap": 150, "settled": True}
    meeting = Meeting(room_id="SCI-101", **times, **sizes)
    term = Source("2025-fall", "term", NOW.date(), (Entry(meeting),))
    campus.change(lambda stored: replace(stored, sources={term.name: term}))
    copy = {"event_type_name": "Section", "expected_count": 150, "registered_count": 60}
    live.reservations = [
        reservation(1, "SCI 101", at(1, 10), 75, setup=5, **copy),
        reservation(2, "SCI 101", at(3, 10), 75, expected_count=180),
    ]
    campus.sync()
    assert campus.people("SCI-101", at(1, 10)) == ("enrollment", 61)
    assert campus.people("SCI-101", at(3, 10)) == ("booking", 180)


def test_rooms_that_a_public_view_hides_are_never_vacant(campus, live):
    live.reservations, live.spaces = [reservation(1, "SCI 101", at(1, 19))], ["SCI 101", "SCI 102"]
    assert "SCI-103" in campus.sync().notes[0]
    assert campus.people("SCI-102", at(1, 3)) == ("vacant", 0)
    assert campus.forecast("SCI-103", at(1, 3)).warnings[0] == "hidden_from_feed"
    live.spaces = None
    campus.sync(1)
    assert campus.people("SCI-103", at(1, 3)) == ("fallback", 40)
    live.spaces = ["SCI 101", "SCI 102", "SCI 103"]
    campus.sync(1)
    assert campus.people("SCI-103", at(1, 3)) == ("vacant", 0)


def test_a_room_that_becomes_hidden_is_not_vacant_for_having_had_bookings(campus, live):
    others = [reservation(day, "SCI 101", at(day, 19)) for day in range(1, 9)]
    live.reservations = [*others, *(reservation(20 + d, "SCI 102", at(d, 9)) for d in (0, 1))]
    live.spaces = ["SCI 101", "SCI 102"]
    campus.sync()
    live.reservations, live.spaces = others, ["SCI 101"]
    campus.sync(4)
    assert campus.forecast("SCI-102", at(1, 9)).warnings[0] == "hidden_from_feed"


def test_a_reservation_with_broken_times_puts_only_its_room_in_doubt(campus, live):
    good, broken = reservation(1, "SCI 101", at(1, 19)), reservation(2, "SCI 102", at(1, 19))
    broken["reservation_start_dt"] = broken["event"]["event_start_dt"] = "TBA"
    body = json.dumps({"space_reservations": {"space_reservation": [good, broken]}}).encode()
    live.fault = answering(b")]}',\n" + body)
    assert "SCI-102" in campus.sync().notes[0]
    assert campus.people("SCI-102", at(9, 3)) == ("fallback", 40)
    assert campus.people("SCI-101", at(9, 3)) == ("vacant", 0)


def test_a_first_page_alone_is_refused(campus, live):
    page = {"page_count": 3, "space_reservation": [reservation(1, "SCI 101", at(1, 19))]}
    live.fault = answering(json.dumps({"space_reservations": page}).encode())
    assert "first of several pages" in campus.sync().summary
    assert campus.timetable.sources == {}


def test_no_password_title_or_name_is_stored(campus, live):
    live.reservations = [
        reservation(2, "SCI 101", at(1, 19)),
        reservation(4, f"SCI 1O2 ({PERSONAL})", at(1, 19)),
    ]
    campus.sync()
    stored = campus.stored_text()
    assert "unclear_room" in stored
    assert PERSONAL not in stored
    assert PASSWORD not in stored
