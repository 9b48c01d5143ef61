"""Decisions, edits and the history."""

import re

import pytest
import time_machine

from occupancy.errors import BadInput
from tests.service.console.reading import answer, confirmed, hidden, main_text, post, rows_of
from tests.service.in_process import in_process
from tests.training.inputs.importing.campus import CLASSES, ROOMS, sections
from training.cli.importing import sources

BOOKING = {"room_id": "SCI-101", "date": "2025-09-09", "start": "18:00", "end": "21:00"}
EVENTS = "room,date,start,end,size\nHUM 1,2025-09-09,12:00,13:00,9\n"
MISSPELT = f"{EVENTS}SCII 101,2025-09-09,22:00,23:00,150\n"


@pytest.fixture
def api(campus):
    with in_process(campus.store.folder) as client:
        yield client


def people(api, room_id="SCI-101", at="09-09T19:00"):
    api.live.follow_store()
    return answer(api, room_id, at)["upper_headcount"]


def undo_form(api):
    """That of the newest line that has one."""
    form = re.search(r'action="[./]*history".*?</form>', api.get("/history").text, re.DOTALL)[0]
    return dict(re.findall(r'name="(\w+)" value="([^"]*)"', form))


def test_a_second_booking_shows_the_first_and_an_edit_replaces_it_after_asking(api):
    post(api, "/book", **BOOKING, headcount="800", reason="Open day")
    (first,) = api.live.overrides
    assert "This also stands: the booking for 800" in main_text(
        post(api, "/book", **BOOKING, headcount="80")
    )
    assert hidden(api.get("/book", params={"id": first}), "id") == first
    question, _ = confirmed(api, "/book", **BOOKING, id=first, headcount="90", reason="Open day")
    assert "Who loses air 1 room gets less air" in question
    assert (len(api.live.overrides), people(api)) == (2, 90)

    lines = [what for _, who, what in rows_of(api.get("/history"), "History") if who == "ops"]
    assert (len(lines), lines[0][:27], lines[0][-8:]) == (
        3,
        "Changed the booking for 800",
        "Open day",
    )
    post(api, "/history", **undo_form(api))
    assert people(api) == 800


def test_a_closure_on_the_wrong_date_is_shown_and_can_be_moved(api):
    closure = {"scope": "room", "room_id": "SCI-101"}
    confirmed(api, "/close", **closure, date="2025-09-09")
    assert "This also stands" in main_text(post(api, "/close", **closure, date="2025-09-10"))
    question, _ = confirmed(api, "/close", **closure, date="2025-09-10", id=min(api.live.overrides))
    assert "BIO 101" in question
    assert [people(api, at=f"09-{day}T09:30") > 50 for day in ("09", "10")] == [True, False]


def test_one_room_is_opened_in_a_closed_campus_and_closing_it_again_asks(api):
    confirmed(api, "/close", scope="campus", date="2025-09-08")
    room = api.get("/rooms/SCI-101")
    assert ("Open this room" in room.text, 'action="../undo"' in room.text) == (True, False)
    post(api, "/open", id=hidden(room, "id"), room_id="SCI-101")
    assert [people(api, each, "09-08T09:40") > 0 for each in ("SCI-101", "HUM-1")] == [True, False]
    question, _ = confirmed(api, "/history", **undo_form(api))
    assert "BIO 101" in question


def test_a_place_is_named_decided_and_undone_without_starving_its_room(api, campus):
    campus.load(events=MISSPELT)
    assert people(api, at="09-09T22:30") == 200
    assert "“SCII 101”" in main_text(api.get("/rooms/SCI-101?date=2025-09-09"))
    post(api, "/place", place="SCII 101", room_id="SCI-101")
    assert people(api, at="09-09T22:30") == 200
    campus.load(events=MISSPELT)
    assert people(api, at="09-09T22:30") == 150
    post(api, "/history", **undo_form(api))
    assert (campus.timetable.decisions, people(api, at="09-09T22:30")) == ((), 150)
    campus.load(events=MISSPELT)
    assert people(api, at="09-09T22:30") >= 150


def test_a_place_that_is_not_ours_is_asked_about_and_doubted_again_when_undone(api, campus):
    campus.load(events=MISSPELT)
    api.live.follow_store()
    question, _ = confirmed(api, "/place", place="SCII 101")
    assert "bring no air to SCI-101" in question
    campus.load(events=MISSPELT)
    api.live.follow_store()
    post(api, "/history", **undo_form(api))
    assert people(api, at="09-09T22:30") == 200


def test_where_campus_toml_speaks_it_wins(api, campus):
    assert post(api, "/settings", timezone="Europe/Oslo").status_code == 422
    post(api, "/place", place="Big Hall", room_id="SCI-101")
    campus.set(tables='[room_aliases]\nHUM-1 = ["Big Hall"]')
    campus.load()
    api.live.follow_store()
    assert campus.timetable.directory.room("Big Hall").room_id == "HUM-1"
    assert "campus.toml overrules it" in main_text(api.get("/history"))


def test_declaring_a_building_complete_asks_and_can_be_undone(empty):
    term = "terms.2025-fall = { start = 2025-08-25, end = 2025-12-05 }"
    empty.write("campus.toml", f'timezone = "America/New_York"\n{term}')
    empty.load(sections(*CLASSES))
    with in_process(empty.store.folder) as api:
        question, _ = confirmed(api, "/settings", **{"complete-SCI": "on"})
        assert "2 rooms get less air" in question
        empty.load(sections(*CLASSES))
        assert [people(api, each, "09-09T03:00") for each in ("SCI-101", "HUM-1")] == [0, 30]
        post(api, "/history", **undo_form(api))
        assert people(api, at="09-09T03:00") == 200


def test_a_dismissed_doubt_is_raised_again_from_the_history(api, campus):
    campus.load(sections(*CLASSES, "2025-fall,STA,200,1,,,,SCI,102,25"))
    api.live.follow_store()
    confirmed(api, "/accept", source="2025-fall", only=hidden(api.get("/sources"), "only"))
    assert people(api, "SCI-102", "09-09T03:00") == 0
    post(api, "/history", **undo_form(api))
    assert people(api, "SCI-102", "09-09T03:00") == 60


def test_cutting_a_booking_asks_though_a_doubt_hides_the_loss_for_now(api):
    far = BOOKING | {"date": "2025-12-20"}
    post(api, "/book", **far, headcount="75")
    (first,) = api.live.overrides
    assert "Are you sure?" in main_text(post(api, "/book", **far, id=first, headcount="7"))
    post(api, "/book", **far, id=first, headcount="76")
    assert api.live.overrides[first].headcount == 76


def test_stretching_a_term_lists_the_losses_of_weeks_ahead(empty):
    empty.write("campus.toml", 'timezone = "America/New_York"\ntimetable_complete = true')
    empty.load(sections(*CLASSES))
    with in_process(empty.store.folder) as api:
        term = {"start-2025-fall": "2025-08-25"}
        confirmed(api, "/settings", **term, **{"end-2025-fall": "2025-12-05"})
        question, _ = confirmed(api, "/settings", **term, **{"end-2025-fall": "2025-12-19"})
        assert "3 rooms get less air" in question


def test_giving_a_place_to_a_room_that_it_is_not_like_asks(api, campus):
    campus.load(events=MISSPELT)
    api.live.follow_store()
    question, _ = confirmed(api, "/place", place="SCII 101", room_id="SCI-102")
    assert "bring no air to SCI-101" in question


def test_an_undone_place_leaves_no_name_in_the_store(api, campus):
    confirmed(api, "/place", place="Private office of Doe")
    post(api, "/history", **undo_form(api))
    assert "Doe" not in repr(campus.timetable)


def test_a_room_with_a_coming_booking_cannot_be_let_go(api, campus):
    campus.load(rooms=f"{ROOMS}HUM,2,30\n")
    api.live.follow_store()
    post(api, "/book", **BOOKING | {"room_id": "HUM-2"}, headcount="25")
    campus.load(rooms=ROOMS)
    asked = post(api, "/accept", source="rooms")
    refused = post(api, "/accept", source="rooms", confirm=hidden(asked, "confirm"))
    assert "HUM-2 has the coming booking" in main_text(refused)
    with time_machine.travel(api.clock()), pytest.raises(SystemExit):
        sources("accept", ["rooms"], store=campus.store.folder)
    with time_machine.travel(api.clock()), pytest.raises(BadInput, match="coming booking"):
        campus.load(rooms=ROOMS, force=True)
    assert "HUM-2" in campus.timetable.rooms


def test_a_zones_test_is_not_said_to_have_come_through_the_api(api, campus):
    campus.load(rooms="building,room,room_capacity,zone\nSCI,101,200,AHU-1\nSCI,102,60,\nHUM,1,30,")
    api.live.follow_store()
    post(api, "/zones/AHU-1")
    ((_, _, _, entered),) = rows_of(api.get("/changes"), "Now and to come")
    assert entered.startswith("Here, by ops")
