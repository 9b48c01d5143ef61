"""Each write, in Chromium, behind a read key and a prefix."""

import logging
import re

import pytest
from playwright.sync_api import expect

from tests.running import WRITE_KEY
from tests.sensing import every
from tests.service.console.browsing import READ_KEY, sign_in, site
from tests.training.inputs.importing.campus import CLASSES, ROOMS, sections


@pytest.fixture
def logged(caplog):
    caplog.set_level(logging.INFO, "roomcast")
    return lambda: [
        (each.facts["action"], each.facts["operator"])
        for each in caplog.records
        if each.message == "console_write"
    ]


def air_for(served, room, at):
    answer = served.api.get(f"v1/rooms/{room}/forecast", params={"at": f"2025-{at}"}).json()
    return answer["design_headcount"]


def fill(page, **boxes):
    for label, text in boxes.items():
        page.get_by_label(label.replace("_", " "), exact=True).fill(text)


def tab_to(page, name):
    """Press Tab until the focus is on something with this text or label."""
    named = "(e => e.labels?.[0]?.innerText ?? e.textContent)(document.activeElement).trim()"
    for _ in range(60):
        page.keyboard.press("Tab")
        if re.match(rf"{name}\b", page.evaluate(named)):
            return
    raise AssertionError(f"Tab never reaches {name}")


def press(page, name):
    tab_to(page, name)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_a_room_is_booked_by_keyboard_on_a_phone_and_the_booking_undone(page, served, logged):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(served.url)
    press(page, "Book a room")
    for box, keys in {"Room": "sci 102", "People": "50", "From": "0600P", "Until": "0900P"}.items():
        tab_to(page, box)
        page.keyboard.type(keys)
    assert page.typed == [READ_KEY]
    press(page, "Book")
    assert page.typed == [READ_KEY, WRITE_KEY]
    expect(page.get_by_role("status")).to_contain_text("Booked SCI-102 for 50 people")
    assert air_for(served, "SCI-102", "09-08T17:50") == 65
    press(page, "Undo")
    assert air_for(served, "SCI-102", "09-08T19:00") == 65
    press(page, "Yes, undo")
    assert air_for(served, "SCI-102", "09-08T19:00") == 8
    assert logged() == [("book", "ops"), ("undo", "ops")]


def test_a_wrong_box_is_marked_and_the_rest_is_kept(page, served):
    page.goto(f"{served.url}book")
    fill(page, Room="SCI-1O1", People="50", From="18:00", Until="21:00")
    page.get_by_role("button", name="Book").click()
    room = page.get_by_label("Room", exact=True)
    expect(room).to_be_focused()
    expect(room).to_have_attribute("aria-invalid", "true")
    assert "Did you mean SCI-101" in page.locator("#room_id-note").inner_text()
    expect(page.get_by_label("Until")).to_have_value("21:00")
    assert served.live.overrides == {}


@pytest.mark.parametrize(
    ("scope", "losing", "closed"),
    [
        ("A room", "2 classes and bookings, with about 124 people", ["SCI-101"]),
        ("A building", "2 classes and bookings", ["SCI-101", "SCI-102"]),
        ("The whole campus", "3 classes and bookings", ["SCI-101", "SCI-102", "HUM-1"]),
    ],
)
def test_a_closure_asks_first_and_is_undone_at_once(page, served, logged, scope, losing, closed):
    def without_air():
        rooms = ("SCI-101", "SCI-102", "HUM-1")
        return [room for room in rooms if not air_for(served, room, "09-10T09:30")]

    page.goto(f"{served.url}close")
    page.get_by_label(scope).check()
    if scope == "A room":
        fill(page, Room="SCI-101")
    elif scope == "A building":
        page.get_by_label("Building", exact=True).select_option("SCI")
    fill(page, First_day="2025-09-10")
    press(page, "See what this would do")
    expect(page.get_by_role("main")).to_contain_text(losing)
    expect(page.get_by_role("row").filter(has_text="BIO 101")).to_contain_text("82 enrolled")
    assert without_air() == []
    press(page, "Yes, close")
    expect(page.get_by_role("status")).to_contain_text("Wed 10 Sep 2025, all day")
    assert without_air() == closed
    press(page, "Undo")
    assert without_air() == []
    assert logged() == [("close", "ops"), ("undo", "ops")]


def test_a_closure_warns_of_people_who_are_there_or_may_be_and_of_laboratories(page, empty):
    rooms = ROOMS.replace("capacity", "capacity,space_type").replace("60", "60,laboratory")
    empty.set(complete='["SCI"]')
    empty.load(sections(*CLASSES), rooms)
    with site(empty.store.folder) as served:
        served.api.post("v1/counts", json={"counts": every(1, "2025-09-08T09:25", 1, motion=True)})
        for query, warnings in {
            "scope=campus": ("Sensors find people now in SCI-101", "keeps its full air: SCI-102"),
            "room_id=HUM-1": ("cannot be sure who uses 1 room",),
            "room_id=SCI-102": ("It lowers a laboratory's air",),
        }.items():
            page.goto(f"{served.url}close?{query}")
            page.get_by_role("button", name="See what").click()
            for words in warnings:
                expect(page.get_by_role("main")).to_contain_text(words)


def test_a_class_that_arrives_during_the_question_makes_it_ask_again(page, campus, served):
    page.goto(f"{served.url}close?room_id=SCI-102")
    page.get_by_role("button", name="See what").click()
    expect(page.get_by_role("main")).to_contain_text("No class or booking")
    campus.load(events="room,date,start,end,size\nSCI 102,2025-09-08,18:00,21:00,55\n")
    served.live.follow_store()
    page.get_by_role("button", name="Yes, close").click()
    expect(page.get_by_role("alert")).to_contain_text("Something changed")
    assert served.live.overrides == {}


def test_held_bookings_are_accepted_only_as_they_were_shown(page, campus, served, logged):
    campus.load(sections(*CLASSES[1:]), as_of="09-09")
    served.live.follow_store()
    page.goto(served.url)
    press(page, "Review them")
    press(page, "Accept what 2025-fall has lost")
    expect(page.get_by_role("row").filter(has_text="BIO 101")).to_contain_text("No longer listed")
    campus.load(sections(*CLASSES[2:]), as_of="09-10")
    press(page, "Yes, accept")
    expect(page.get_by_role("alert")).to_contain_text("Something changed")
    expect(page.get_by_role("main")).to_contain_text("2 holds, for 122 people")
    assert air_for(served, "SCI-101", "09-15T09:30") == 108
    press(page, "Yes, accept")
    expect(page.get_by_role("main")).to_contain_text("Nothing is held")
    assert air_for(served, "SCI-101", "09-15T09:30") == 26
    assert logged() == [("accept", "ops")]


def test_one_hold_and_one_doubt_are_each_settled_alone(page, campus, served):
    campus.load(sections(*CLASSES[2:], "2025-fall,ART,499,1,,TBA,TBA,HUM,1,1"), as_of="09-09")
    served.live.follow_store()
    for name in ("BIO 101", "ART 499"):
        page.goto(f"{served.url}sources")
        page.get_by_role("row").filter(has_text=name).get_by_role("button").click()
        expect(page.get_by_role("row").filter(has_text="CHE 201")).to_have_count(0)
        press(page, "Yes, accept")
        expect(page.get_by_role("row").filter(has_text="CHE 201")).to_have_count(1)
        expect(page.get_by_role("row").filter(has_text=name)).to_have_count(0)
    assert air_for(served, "SCI-101", "09-15T09:30") == 26
    assert air_for(served, "SCI-101", "09-15T11:30") == 54


def test_bad_readings_are_deleted_but_not_one_that_came_since(page, served, logged):
    bad = [
        *every(5, "2025-09-08T09:15", 3, headcount=900),
        *every(1, "2025-09-08T09:20", 1, co2_ppm=700),
    ]
    served.api.post("v1/counts", json={"counts": bad}).raise_for_status()
    page.goto(f"{served.url}rooms/SCI-101")
    press(page, "List or delete readings")
    page.get_by_label("Sensor").select_option("People")
    press(page, "Delete these readings")
    assert air_for(served, "SCI-101", "09-08T09:30") == 1170
    served.api.post("v1/counts", json={"counts": every(1, "2025-09-08T09:30", 1, headcount=100)})
    press(page, "Yes, delete")
    assert air_for(served, "SCI-101", "09-08T09:30") == 130
    left = served.api.get("v1/counts?room_id=SCI-101").json()["counts"]
    assert [each.get("co2_ppm") or each["headcount"] for each in left] == [700, 100]
    assert logged() == [("delete_readings", "ops")]


def test_the_read_key_alone_changes_nothing_and_the_page_says_why(keyless_page, served):
    page = keyless_page
    sign_in(page, READ_KEY)
    page.goto(f"{served.url}book?room_id=SCI-101&headcount=9&start=18:00&end=19:00")
    page.get_by_role("button", name="Book").click()
    expect(page.get_by_role("alert")).to_contain_text("the write key as the password")
    assert served.live.overrides == {}


def test_another_sites_form_cannot_use_a_remembered_key(page, served, tmp_path):
    """The other site is a second service of this test's, whose page is given a form."""
    page.goto(f"{served.url}close?scope=campus")
    page.get_by_role("button", name="See what").click()
    form = page.locator("form").evaluate("form => (form.action = location.href, form.outerHTML)")
    with site(tmp_path / "other") as other:
        page.goto(other.url.replace("roomcast/", "roomcast/healthz"))
        page.set_content(form)
        page.get_by_role("button", name="Yes, close").click()
    expect(page.get_by_role("alert")).to_contain_text("another site")
    assert served.live.overrides == {}


def test_a_building_is_given_full_air_and_that_is_undone(page, served, logged):
    page.goto(f"{served.url}changes")
    page.get_by_role("link", name="Give full air").click()
    page.get_by_label("A building").check()
    page.get_by_label("Building", exact=True).select_option("SCI")
    page.get_by_role("button", name="Give full air").click()
    expect(page.get_by_role("status")).to_contain_text("Full air in all of SCI")
    expect(page.get_by_role("table")).to_contain_text("by ops")
    assert air_for(served, "SCI-102", "09-08T23:00") == 60
    page.goto(f"{served.url}rooms/SCI-102")
    expect(page.locator(".tiles")).to_contain_text("An operator's call for full air")
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Yes, undo the call for full air").click()
    expect(page.get_by_role("status")).to_contain_text("is undone")
    assert air_for(served, "SCI-102", "09-08T23:00") == 0
    assert logged() == [("full_air", "ops"), ("undo", "ops")]


def test_the_campus_is_closed_except_for_one_room(page, served):
    page.goto(f"{served.url}close?scope=campus")
    fill(page, Except="sci 101")
    page.get_by_role("button", name="See what this would do").click()
    page.get_by_role("button", name="Yes, close the whole campus except SCI-101").click()
    expect(page.get_by_role("status")).to_contain_text("Closed the whole campus except SCI-101")
    assert [air_for(served, room, "09-08T09:40") for room in ("SCI-101", "HUM-1")] == [108, 0]
