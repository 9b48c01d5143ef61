"""What the forms and addresses do with bad input, without a browser."""

import html
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.running import AS_WRITER
from tests.service.in_process import in_process

AS_BROWSER = {"Accept": "text/html"}
BOOKING = {
    "room_id": "SCI-101",
    "date": "2025-09-09",
    "start": "18:00",
    "end": "21:00",
    "headcount": "9",
}
CLOSURE = {"scope": "room", "room_id": "SCI-101", "date": "2025-09-09"}
WRITES = ("/book", "/close", "/undo", "/accept", "/rooms/SCI-101/readings")


@pytest.fixture
def api(campus):
    with in_process(campus.store.folder) as client:
        yield client


def errors(reply):
    found = re.findall(r'<p class="error" id="(\w+)-note">(.*?)</p>', reply.text)
    return {box: html.unescape(message) for box, message in found}


@pytest.mark.parametrize(
    ("path", "change", "box", "message"),
    [
        ("/book", {"headcount": ""}, "headcount", "Fill this in"),
        ("/book", {"headcount": "many"}, "headcount", "Give a whole number"),
        ("/book", {"headcount": "0"}, "headcount", "Give at least 1"),
        ("/book", {"headcount": "8000"}, "headcount", "200 seats"),
        ("/book", {"date": "0025-09-09"}, "date", "Give a year"),
        ("/book", {"date": "2024-09-09"}, "date", "already over"),
        ("/book", {"end": "18:00"}, "end", "must differ"),
        ("/book", {"start": "00:00", "end": "00:00"}, "end", "must differ"),
        ("/book", {"date": "2026-03-08", "start": "02:30"}, "start", "The clocks skip"),
        ("/close", {"room_id": ""}, "room_id", "Fill this in"),
        ("/close", {"scope": "building"}, "building", "Choose a building"),
        ("/close", {"scope": "building", "building": "*"}, "building", "Choose a building"),
        ("/close", {"scope": "building", "building": "SCl"}, "building", "Did you mean SCI"),
        ("/close", {"scope": ""}, "scope", "Fill this in"),
        ("/close", {"last_date": "2026-09-09"}, "last_date", "31 days at most"),
        ("/close", {"last_date": "2025-09-08"}, "last_date", "before the first"),
        ("/close", {"start": "18:00", "end": "06:00"}, "end", "after the start"),
    ],
)
def test_a_wrong_box_is_named_and_nothing_is_stored(api, path, change, box, message):
    form = (BOOKING if path == "/book" else CLOSURE) | change
    reply = api.post(path, data=form, headers=AS_WRITER)
    assert (reply.status_code, list(errors(reply)), api.live.overrides) == (422, [box], {})
    assert message in errors(reply)[box]


def test_a_booking_past_midnight_ends_next_day_and_twice_is_once(api):
    for _ in range(2):
        api.post("/book", data=BOOKING | {"end": "01:00"}, headers=AS_WRITER).raise_for_status()
    (stored,) = api.get("/v1/overrides").json()["overrides"]
    assert stored["end"] == "2025-09-10T01:00:00-04:00"


def test_a_confirmation_holds_only_for_the_closure_that_was_shown(api):
    asked = api.post("/close", data=CLOSURE, headers=AS_WRITER)
    confirm = {"confirm": re.search(r'name="confirm" value="(\w+)"', asked.text)[1]}
    api.post("/close", data=CLOSURE | confirm | {"scope": "campus"}, headers=AS_WRITER)
    assert api.live.overrides == {}
    api.post("/close", data=CLOSURE | confirm, headers=AS_WRITER)
    assert [each.room_id for each in api.live.overrides.values()] == ["SCI-101"]


@pytest.mark.parametrize("path", WRITES)
def test_every_write_needs_the_write_key_and_this_site(api, path):
    assert api.post(path, data=BOOKING).status_code == 401
    elsewhere = AS_WRITER | {"Sec-Fetch-Site": "cross-site"}
    assert api.post(path, data=BOOKING, headers=elsewhere).status_code == 403


def test_no_other_site_may_frame_a_page(api):
    assert "frame-ancestors 'self'" in api.get("/close").headers["content-security-policy"]


def test_without_a_write_key_a_form_says_how_to_turn_writes_on(campus):
    with in_process(campus.store.folder, write_key="") as api:
        page = api.get("/book").text
    assert "ROOMCAST_WRITE_KEY" in page
    assert "<button" not in page


def test_accepting_gives_up_on_a_store_that_is_busy(api, campus, monkeypatch):
    monkeypatch.setattr("service.console.store_writes._LOCK_WAIT_SECONDS", 0)
    with campus.store.locked():
        reply = api.post("/accept", data={"source": "2025-fall"}, headers=AS_WRITER)
    assert (reply.status_code, "roomcast sources accept" in reply.text) == (503, True)


@pytest.mark.parametrize("query", ["room_id=SCI-1O1", "room_id=SCI-1O1&room_capacity=60"])
def test_a_mistyped_room_to_try_is_marked_under_its_own_label(api, query):
    reply = api.get(f"/try?{query}")
    assert list(errors(reply)) == ["room_id"]
    assert "Did you mean SCI-101" in errors(reply)["room_id"]


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/rooms/SCI-101?date=25-09-08", 422, "like 2025-09-08"),
        ("/rooms/SCI-101?date=0025-09-08", 422, "Show this page for today"),
        ("/rooms/SCI-1O1", 404, "Did you mean SCI-101"),
        ("/rooms", 200, "SCI-102"),
        ("/zones/nowhere", 404, "There is no zone"),
        ("/dashboard", 404, "Go to the campus page"),
        ("/undo", 405, "Go to the campus page"),
        ("/audit?from=2031-01-01&to=2031-01-02", 422, "in the future"),
        ("/savings/case", 404, "roomcast savings"),
    ],
)
def test_any_address_gives_a_page_with_a_way_on(api, path, status, words):
    reply = api.get(path, headers=AS_BROWSER)
    assert (reply.status_code, words in reply.text) == (status, True)
    assert 'aria-label="Pages"' in reply.text


TEXTS = st.one_of(
    st.text(max_size=12),
    st.sampled_from(["SCI-101", "campus", "24:00", "1972-01-01", "2199-12-31", "2025-11-02T01:30"]),
    st.integers().map(str),
)
NAMES = [
    *BOOKING,
    *CLOSURE,
    "q",
    "page",
    "only",
    "cause",
    "first",
    "last",
    "from",
    "to",
    "done",
    "id",
]
PATHS = ["/", "/rooms/SCI-101", "/buildings/SCI", "/changes", "/try", "/audit", *WRITES]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.sampled_from(PATHS), st.dictionaries(st.sampled_from(NAMES), TEXTS, max_size=2))
def test_no_text_in_any_box_makes_a_page_fail(api, path, boxes):
    assert api.get(path, params=boxes).status_code < 500
    if path in WRITES:
        assert api.post(path, data=BOOKING | CLOSURE | boxes, headers=AS_WRITER).status_code < 500
