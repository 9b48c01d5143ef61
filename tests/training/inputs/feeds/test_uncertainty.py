"""A feed whose places, times, list of rooms or settings can no longer be taken as they were."""

from dataclasses import replace

import pytest

from occupancy.forecast.planner import Planner
from tests.training.inputs.feeds.campus import SEATS, Campus, at, calendar, event, feed, vevent
from tests.training.inputs.feeds.servers import answering, reservation

LONG_LIVED = "complete = true\nmax_age_hours = 999"
GALA = at(1, 3)


def gala(place, number=99, start=GALA):
    return reservation(number, place, start, expected_count=180)


@pytest.fixture
def campus(tmp_path, live):
    """Twenty bookings in SCI 102, and last a gala in SCI 101."""
    live.reservations = [reservation(n, "SCI 102", at(n, 9)) for n in range(1, 21)]
    live.reservations.append(gala("SCI 101"))
    return Campus(tmp_path, feed(live.url, "25live", more=LONG_LIVED))


def test_a_renamed_room_keeps_its_bookings_and_is_in_doubt_for_new_ones(campus, live):
    campus.sync()
    live.reservations[-1:] = [gala("Smith Auditorium"), gala("Smith Auditorium", 98, at(9, 19))]
    assert campus.sync(1).held == 1
    assert campus.people("SCI-101", GALA)[1] >= 180
    campus.sync(force=True)
    assert campus.forecast("SCI-101", GALA).warnings == ("unclear_room",)
    for hours in (1, 4 * 24):
        assert '  SCI-101 = ["Smith Auditorium"]' in campus.sync(hours).notes
        assert campus.forecast("SCI-101", at(9, 19)).warnings == ("unclear_room",)
    assert "`roomcast sync`" in campus.timetable.sources["events"].doubts[0].evidence
    assert "smith" not in campus.stored_text().lower()


def test_a_room_that_is_renamed_within_a_list_keeps_its_booking(campus, live):
    live.reservations[-1] = gala("SCI 102; SCI 101")
    campus.sync()
    live.reservations[-1] = gala("SCI 102; Smith Auditorium")
    campus.sync(1)
    assert campus.people("SCI-101", GALA) == ("booking", 180)


def test_a_feeds_only_room_may_be_renamed(campus, live):
    live.reservations = [gala("SCI 101")]
    campus.sync()
    live.reservations = [gala("Smith Auditorium", start=at(2, 19))]
    assert '  SCI-101 = ["Smith Auditorium"]' in campus.sync(1).notes
    assert campus.forecast("SCI-101", at(2, 19)).warnings == ("unclear_room",)


@pytest.mark.parametrize(
    ("cure", "people"),
    [('[room_aliases]\nSCI-101 = ["Great Hall"]', 180), ('[files]\nnot_rooms = ["Great Hall"]', 0)],
)
def test_a_lost_alias_holds_its_bookings_until_the_place_is_settled(campus, live, cure, people):
    settings = feed(live.url, "25live", more=LONG_LIVED)
    live.reservations[-1] = gala("Great Hall")
    campus.set(settings + '[room_aliases]\nSCI-101 = ["Great Hall"]')
    campus.sync()
    campus.set(settings)
    assert campus.sync(1).held == 1
    campus.set(settings + cure)
    assert campus.sync(1).held == 0
    assert campus.people("SCI-101", GALA)[1] == people


@pytest.mark.parametrize(
    ("place", "people"), [(None, 180), ("TBA", 180), ("Online", 0), ("Microsoft Teams Meeting", 0)]
)
def test_only_a_plain_move_away_frees_a_room(campus, live, place, people):
    campus.sync()
    live.reservations[-1]["spaces"] = place and {"space_name": place}
    campus.sync(1)
    assert campus.people("SCI-101", GALA)[1] == people


@pytest.mark.parametrize("spaces", [None, ["SCI 101", "SCI 102", "SCI 103"]])
def test_unbooked_rooms_are_not_vacant_until_the_list_of_spaces_answers(campus, live, spaces):
    def fail_spaces(request):
        (answering(status=503) if "spaces.json" in request.path else live.answer)(request)

    live.fault, live.spaces = fail_spaces, spaces
    outcome = campus.sync()
    assert outcome.has_failed
    assert "spaces.json failed: it answered 503" in outcome.summary
    assert campus.forecast("SCI-103", GALA).warnings[0] == "hidden_from_feed"
    assert campus.people("SCI-102", GALA) == ("vacant", 0)
    for live.fault in (None, fail_spaces):
        campus.sync(1)
        assert "hidden_from_feed" not in campus.forecast("SCI-103", GALA).warnings


def test_a_building_that_returns_is_seen_again(campus, live):
    others = live.reservations
    whole = [*others, *(reservation(50 + n, "CASE 134", at(n, 9)) for n in range(1, 8))]
    live.spaces = [" ".join(name) for name in SEATS]
    for live.reservations, basis in ((whole, "vacant"), (others, "fallback"), (whole, "vacant")):
        campus.sync(1)
        assert campus.people("CASE-221A", GALA)[0] == basis


@pytest.mark.parametrize(
    "lines",
    [
        "DTSTART:20251021T220000 DTEND:20251021T010000",
        "DTSTART:20251014T220000 DTEND:20251014T010000 RRULE:FREQ=WEEKLY",
        "DTSTART;TZID=Campus:20251021T220000 DTEND;TZID=Campus:20251022T010000",
        "DTSTART:20251021T220000 DTEND:late",
    ],
)
def test_a_flawed_event_is_also_in_doubt_at_its_likely_times(tmp_path, server, lines):
    server.body = calendar(vevent("UID:1", "LOCATION:SCI 101", *lines.split()))
    campus = Campus(tmp_path, feed(server.url))
    campus.sync()
    planner = Planner(campus.timetable, campus.store.served_model(campus.timetable))
    periods = [(d.start, d.end) for d in planner.doubts("SCI-101", GALA.date()) if d.has_times]
    assert (at(1, 21, 45).timestamp(), at(2, 1, 10).timestamp()) in periods
    assert campus.people("SCI-101", at(1, 12)) == ("fallback", 200)


def test_a_stored_feed_that_the_settings_no_longer_name_is_reported(campus, live):
    campus.sync()
    campus.set(feed(live.url, "25live", name="renamed"))
    assert "`roomcast sources drop events`" in campus.sync(1).notes[0]


@pytest.mark.parametrize("change", ["url", "url_env", "room", "timezone"])
def test_a_changed_feed_is_fetched_whole(tmp_path, server, monkeypatch, change):
    server.body, server.headers = calendar(event(1, "", GALA)), {"ETag": '"v1"'}
    server.fault = lambda r: r.send(b"", 304) if r.headers["If-None-Match"] else server.answer(r)
    monkeypatch.setenv("ADDRESS", f"{server.url}/first")
    address = 'url_env = "ADDRESS"' if change == "url_env" else f'url = "{server.url}/first"'
    settings = f'[feeds.events]\nkind = "icalendar"\n{address}\nroom = "SCI-101"\n'
    campus = Campus(tmp_path, settings)
    campus.sync()
    assert campus.sync(0.1).summary == "not modified"
    if change == "url_env":
        monkeypatch.setenv("ADDRESS", f"{server.url}/second")
    elif change == "timezone":
        west = campus.timetable.campus.model_copy(update={"timezone": "America/Chicago"})
        campus.change(lambda stored: replace(stored, campus=west))
    else:
        old, new = ("first", "second") if change == "url" else ("SCI-101", "SCI-102")
        campus.set(settings.replace(old, new))
    assert campus.sync(0.1).summary.startswith("1 booking")
