"""Each cause of full air, with its evidence and its cure, on the first page and the room's."""

import datetime as dt
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import pytest
from playwright.sync_api import expect

from occupancy.bookings.source import Source
from occupancy.forecast.warnings import DOUBTS
from tests.occupancy.forecast.one_room import moment
from tests.running import until
from tests.service.console.browsing import site
from tests.training.inputs.importing.campus import CLASSES, HEADER, ROOMS, sections

WIDE = f"{HEADER},enrollment_cap,status"
EXAMS = '[periods]\nexams = { start = 2025-12-08, end = 2025-12-12, sources = ["exams"] }'


def usual(campus):
    campus.load(sections(*CLASSES))


def with_row(row, as_of="09-08"):
    rows = [*(f"{each},100,A" for each in CLASSES), f"2025-fall,STA,7,1,{row}"]
    return lambda campus: campus.load(sections(*rows, header=WIDE), as_of=as_of)


def with_settings(**settings):
    return lambda campus: (campus.set(**settings), usual(campus))


def with_rooms(rooms):
    return lambda campus: campus.load(sections(*CLASSES), rooms)


def without_a_time_zone(campus):
    campus.write("campus.toml", "[terms]\n2025-fall = { start = 2025-08-25, end = 2025-12-05 }")
    usual(campus)


def without_a_group(campus):
    campus.load(sections(*CLASSES).replace("2025", "2024"), as_of="2024-12-20")
    campus.load(sections(*CLASSES[1:]))


def renamed(campus):
    usual(campus)
    campus.load(sections(*CLASSES).replace("SCI", "CURIE"), ROOMS.replace("SCI", "CURIE"))


def unseen_by_a_feed(campus):
    usual(campus)
    today, rooms = dt.date(2025, 9, 8), frozenset({"SCI-101"})
    days, synced = (today, dt.date(2025, 10, 8)), moment("09-08T09:00")
    feed = Source(
        "events", "feed", today, days=days, synced=synced, earlier_rooms=rooms, unseen_rooms=rooms
    )
    campus.change(lambda table: replace(table, sources=table.sources | {"events": feed}))


def damaged(campus):
    usual(campus)
    campus.load(sections(*CLASSES), as_of="09-09")
    (campus.store.timetables.folder / "2/timetable.joblib").write_text("damaged")


def unstored(campus):
    usual(campus)
    campus.store.unstored.mark(["events"])


class Case(NamedTuple):
    set_up: object
    evidence: str
    cure: str
    day: str = "2025-09-08"
    room: str = "SCI-101"


CASES = {
    "timezone_not_set": Case(without_a_time_zone, "no class can be placed", "Set timezone"),
    "timetable_incomplete": Case(
        with_settings(complete='["HUM"]'), "does not declare SCI complete", "timetable_complete"
    ),
    "outside_term": Case(usual, "2025-fall ended on Fri 5 Dec 2025", "[terms]", "2025-12-15"),
    "term_not_loaded": Case(
        with_settings(tables="2026-spring = { start = 2026-01-12, end = 2026-05-01 }"),
        "2026-spring runs from Mon 12 Jan 2026",
        "Import its export",
        "2026-01-19",
    ),
    "source_not_loaded": Case(
        with_settings(tables=EXAMS), "exams may book", "roomcast sync", "2025-12-09"
    ),
    "timetable_stale": Case(
        usual,
        "“2025-fall” was exported on Mon 8 Sep 2025, and is trusted up to Mon 22 Sep 2025",
        "Import a new export",
        "2025-09-29",
    ),
    "hidden_from_feed": Case(unseen_by_a_feed, "reply of events", "account see it"),
    "unplaced_class": Case(with_row(",,,SCI,101,80,90,A"), "STA 7", "Correct the row"),
    "unclear_room": Case(with_row("M,15:00,16:00,SCI,1O1,80,90,A"), "1O1", "[room_aliases]"),
    "unclear_status": Case(with_row("M,15:00,16:00,SCI,101,80,90,X"), "STA 7", "in words"),
    "group_missing": Case(without_a_group, "no classes of BIO", "Import the whole export"),
    "room_renamed": Case(renamed, "just as CURIE-101 came in", "roomcast rooms rename"),
    "no_classes_in_term": Case(
        with_rooms(f"{ROOMS}SCI,103,40\n"),
        "No source has ever named it",
        "fixed_headcount",
        room="SCI-103",
    ),
    "laboratory": Case(
        with_rooms("building,room,room_capacity,space_type\nSCI,101,200,laboratory\n"),
        "Listed as a laboratory",
        "set_back_labs",
    ),
    "class_size_unknown": Case(
        with_row("M,15:00,16:00,SCI,101,0,1,A"), "STA 7, 15:00\N{EN DASH}16:00", "Give an enrolment"
    ),
    "no_enrollment_model": Case(
        with_row("M,15:00,16:00,SCI,101,,90,A"), "STA 7, 15:00\N{EN DASH}16:00", "Fit a past term"
    ),
    "database_unavailable": Case(usual, "had a database, which is gone", "Restore the database"),
    "timetable_unavailable": Case(damaged, "The service's log", "Restore the store"),
    "update_not_stored": Case(unstored, "“events” is not in the store", "free some space"),
    "fault": Case(usual, "forecast_failed", "See the log"),
}


@contextmanager
def serving_with(code, campus, monkeypatch):
    case, folder = CASES[code], campus.store.folder
    case.set_up(campus)
    if code == "database_unavailable":
        with site(folder) as first:
            until(lambda: first.live.knows_database)
        first.live.database.close()
        for file in folder.glob("roomcast.db*"):
            file.unlink()
    if code == "fault":
        monkeypatch.setattr("occupancy.forecast.planner.booked_classes", lambda *_: 1 / 0)
    with site(folder, f"{case.day}T09:30-04:00") as served:
        yield served


def test_every_cause_has_a_case_and_a_heading():
    """A room that was removed has no page, and a design day needs no attention."""
    assert {*CASES, "room_removed", "trial"} == set(DOUBTS)


@pytest.mark.parametrize("code", CASES)
def test_a_cause_comes_with_its_evidence_and_cure(page, empty, monkeypatch, code):
    case = CASES[code]
    with serving_with(code, empty, monkeypatch) as served:
        page.goto(served.url)
        concern = page.get_by_role("article").filter(has_text=DOUBTS[code].heading)
        for words in (case.evidence, case.cure, "at full air"):
            expect(concern).to_contain_text(words)
        concern.get_by_role("link", name="Show the rooms").click()
        page.get_by_role("table").get_by_role("link", name=case.room).click()
        expect(page.get_by_role("heading", level=1)).to_contain_text(case.room)
        for words in (case.evidence, case.cure, "Full air"):
            expect(concern).to_contain_text(words)


def test_causes_are_ranked_by_the_air_that_they_cost(page, empty):
    """With 1,000 ft2 and 200 seats, design is 1,560 cfm, of which 60 is for the floor."""
    rooms = "building,room,room_capacity,area_ft2\nSCI,101,200,1000\nSCI,102,60,900\nHUM,1,30,600\n"
    empty.set(complete='["SCI"]')
    empty.load(sections(CLASSES[0], *CLASSES[3:], "2025-fall,STA,7,1,,,,SCI,101,9"), rooms)
    with site(empty.store.folder) as served:
        page.goto(served.url)
    headings = page.get_by_role("article").get_by_role("heading").all_inner_texts()
    assert headings == [DOUBTS[each].heading for each in ("unplaced_class", "timetable_incomplete")]
    cost = 1560 - 60 - 7.5 * 83 * 50 / (15 * 60)
    expect(page.get_by_role("article").first).to_contain_text(f"about {cost:,.0f} cfm")


def test_with_every_room_at_full_air_no_saving_is_claimed(page, served):
    page.goto(served.url)
    tiles = page.locator(".tiles")
    expect(tiles).to_contain_text("% less air")
    served.clock.advance(days=21)
    page.reload()
    sent = sum(
        room["outdoor_air_cfm"] for room in served.api.get("v1/rooms/forecast").json()["rooms"]
    )
    for words in ("No saving", "2 rooms", "2 of 3", f"{sent:,.0f} cfm"):
        expect(tiles).to_contain_text(words)
