"""A page says what the answers say."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.sensing import every, post, sense, serve_for
from tests.service.console import reading
from tests.service.console.browsing import site
from tests.service.console.reading import answer, confirmed, main_text, rows_of
from tests.service.in_process import in_process
from tests.training.inputs.importing.campus import CLASSES, sections

ROOMS = """\
building,room,room_capacity,zone,design_outdoor_air_cfm
SCI,101,200,AHU-1,600
SCI,102,60,AHU-1,370
SCI,BOTH,260,AHU-1,
HUM,1,30,AHU-2,
"""
SETTINGS = """\
combined_rooms.SCI-BOTH = ["SCI-101", "SCI-102"]
room_aliases.HUM-1 = ["Old Library Annex"]
zones.AHU-1.stop_when_vacant = true
"""
UNPRINTED_TABLES = """[...document.querySelectorAll("table")].filter(each =>
    getComputedStyle(each.rows[0]).display != "table-row"
    || each.closest("details")?.offsetHeight < each.offsetHeight).length"""
MORE = ["2025-fall,HIS,110,1,MW,09:00,10:15,HUM,1,4", "2025-fall,MUS,700,1,M,16:00,17:00,SCI,101,2"]


@pytest.fixture
def api(empty):
    empty.set(top=SETTINGS)
    empty.load(sections(*CLASSES, *MORE), ROOMS)
    with in_process(empty.store.folder) as client:
        yield client


def reasons(api, room_id="SCI-101"):
    rows = rows_of(api.get(f"/rooms/{room_id}"), "Every answer of the day")
    return {row[0]: row[2] for row in rows}


def close(api, **form):
    return confirmed(api, "/close", scope="room", room_id="SCI-101", date="2025-09-08", **form)


def test_in_a_closure_only_what_gets_air_is_credited(api):
    close(api)
    reading.post(
        api, "/book", room_id="SCI-101", date="2025-09-08", start="11:00", end="12:00", headcount=12
    )
    assert "CHE 201" not in " ".join(reasons(api).values())
    assert "booking" in reasons(api)["11:00\N{EN DASH}12:00"].lower()


def test_after_a_delayed_opening_the_air_starts_when_the_closure_ends(api):
    close(api, end="11:20")
    (row,) = (r for r in rows_of(api.get("/rooms/SCI-101"), "Bookings") if "CHE 201" in r[0])
    assert row[5] == "11:20"
    assert [answer(api, "SCI-101", f"09-08T11:{m}")["upper_headcount"] for m in (19, 20)] == [0, 41]


def test_undoing_one_of_two_closures_says_that_the_other_holds(api):
    close(api)
    close(api, start="10:00")
    done = reading.post(api, "/undo", id=min(api.live.overrides))
    assert "another closure still holds" in main_text(done)


def test_the_halves_follow_a_combined_rooms_closure_and_list_its_readings(api):
    confirmed(api, "/close", scope="room", room_id="SCI-BOTH", date="2025-09-08")
    assert answer(api, "SCI-101", "09-08T11:10")["upper_headcount"] == 0
    post(api, *every(1, "2025-09-08T09:20", 1, "SCI-BOTH", headcount=77))
    assert rows_of(api.get("/rooms/SCI-102/readings"), "Readings")[0][1:] == ["SCI-BOTH", "77"]


def test_a_zone_has_one_design_airflow_and_says_which_room_starts_a_run(api):
    assert rows_of(api.get("/zones"), "Zones")[0][5] == "970 cfm"
    page = main_text(api.get("/zones/AHU-1?date=2025-09-09"))
    assert "Design airflow is 970 cfm" in page
    assert ", for SCI-101." in page
    assert ", for SCI-102." in page


def test_drop_in_air_is_not_put_down_to_a_class_that_ended_hours_ago(api):
    late = " ".join(why for times, why in reasons(api).items() if times >= "13")
    assert ("MUS 700" in late, "CHE 201" in late) == (True, False)


def test_a_sensors_rise_that_has_ended_is_shown_as_it_was_sent(api):
    api.clock.set("2025-09-08T22:30-04:00")
    serve_for(api, minutes=1)
    sense(api, "SCI-102", headcount=30)
    api.live.follow_database()
    api.live._follow_answers()
    serve_for(api, minutes=50)
    rows = rows_of(api.get("/rooms/SCI-102"), "Every answer of the day")
    assert [row[0][:5] for row in rows if row[1] == "Raised by a sensor"] == ["22:31"]
    assert "for a sensor in SCI-102" in main_text(api.get("/zones/AHU-1"))


def test_readings_come_in_pages(api):
    post(api, *every(1, "2025-09-08T01:00", 250, co2_ppm=500))
    pages = [api.get(f"/rooms/SCI-101/readings?page={number}") for number in (1, 2)]
    assert [len(rows_of(each, "Readings")) for each in pages] == [200, 50]
    assert "Later readings" in pages[0].text


@pytest.mark.parametrize(
    ("text", "found"),
    [("his 110", "1 room for"), ("library", "1 room for"), ("SCI-1O1", "Did you mean SCI-101")],
)
def test_a_search_finds_or_suggests(api, text, found):
    assert found in main_text(api.get("/rooms", params={"q": text}))


def test_downloads_are_named_and_name_their_classes(api):
    room, zone = (
        api.get(f"/v1/{path}/schedule?date=2025-09-08&format=csv")
        for path in ("rooms/SCI-101", "zones/AHU-1")
    )
    assert room.headers["Content-Disposition"].endswith("SCI-101-2025-09-08.csv")
    assert "AHU-1" in zone.headers["Content-Disposition"]
    assert "BIO 101" in room.text


def test_trying_a_class_tells_of_a_new_course_too_few_seats_and_a_doubt(store):
    asked = {"room_id": "SCI-101", "subject": "ZZZ", "course_number": "999"}
    with in_process(store) as api:
        assert "course's past" not in main_text(api.get("/try", params=asked))
        assert "850 people are enrolled" in api.get("/try", params=asked | {"enrollment": 850}).text
        doubted = api.get("/try", params=asked | {"enrollment": 5, "date": "2026-07-01"})
        sent = api.get("/v1/rooms/SCI-101/forecast?at=2026-07-01T12:00").json()["outdoor_air_cfm"]
        assert f"it would be sent {sent:,.0f} cfm" in main_text(doubted)


def test_a_page_is_renewed_around_a_date_that_is_being_typed(page, served):
    page.clock.install()
    page.goto(f"{served.url}rooms/SCI-101")
    (box := page.locator("input[type=date]")).focus()
    served.clock.advance(minutes=100)
    page.clock.run_for(30_000)
    expect(page.locator(".tiles")).to_contain_text("CHE 201")
    expect(box).to_be_focused()


def test_the_welcome_page_of_any_address_gives_way_to_its_own(page, empty):
    page.clock.install()
    with site(empty.store.folder) as served:
        page.goto(f"{served.url}sources")
        empty.load(sections(*CLASSES))
        served.live.follow_store()
        page.clock.run_for(30_000)
        expect(page.get_by_role("heading", name="In use")).to_be_visible()


def test_a_zones_charts_line_up(page, served):
    page.goto(f"{served.url}buildings/SCI")
    noons = page.locator(".hours").get_by_text("12", exact=True).all()
    lefts = [each.bounding_box()["x"] for each in noons]
    assert (len(lefts), max(lefts) - min(lefts) < 2) == (3, True)


def test_the_reports_verdict_is_on_the_first_screen_and_it_prints_whole(
    page, sample_store, tmp_path
):
    with site(shutil.copytree(sample_store, tmp_path / "s"), "2025-11-12T10:00-05:00") as served:
        page.goto(f"{served.url}report")
        expect(page.locator(".sureness .verdict")).to_be_in_viewport(ratio=1)
        page.set_viewport_size({"width": 700, "height": 1000})  # a sheet of A4 within its margins
        for path in ("report", "audit", "savings"):
            page.goto(served.url + path)
            for media in ("screen", "print"):  # an emulation does not outlast its page
                page.emulate_media(media=media)
            assert page.evaluate(UNPRINTED_TABLES) == 0, path
