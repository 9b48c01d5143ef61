"""The first page: what else needs attention, the timeline, and keeping itself current."""

import re

import pytest
from playwright.sync_api import expect

from tests.running import until
from tests.sensing import every
from tests.service.console.browsing import site
from tests.service.console.troubled import troubled_site
from tests.service.in_process import in_process
from tests.training.inputs.importing.campus import CLASSES, sections


def shown_rooms(page):
    return page.locator(".timeline th[scope=row]")


def rooms_in(reply):
    return re.findall(r'<th scope="row"><a class="id" href="[^"]*">([^<]*)', reply.text)


def test_what_may_lack_air_comes_first_and_each_concern_has_its_evidence(page, tmp_path):
    with troubled_site(tmp_path) as served:
        until(lambda: "still being checked" not in served.api.get("").text)
        page.goto(served.url)
    concerns = page.get_by_role("article")
    expect(concerns.first).to_contain_text("SCI-101 1,900 ppm at 09:30, against a limit of 1,600")
    for heading, words in {
        "More people than air": "130 people were counted, with air for",
        "CO₂ went over the limit": "up to 1,900 ppm",
        "CO₂ sensors that seem stuck": "HUM-1",
        "Held bookings": "“2025-fall” has dropped or shrunk 1 booking",
        "Doubted people counters": "SCI-102 Since Mon 1 Sep 2025: It has read 2",
    }.items():
        expect(concerns.filter(has_text=heading)).to_contain_text(words)


def test_high_co2_is_an_alarm_in_a_room_that_is_at_full_air_already(served):
    served.clock.advance(days=21)
    readings = every(1, "2025-09-29T09:25", 1, co2_ppm=2500)
    served.api.post("v1/counts", json={"counts": readings}).raise_for_status()
    assert "2,500 ppm at 09:25" in served.api.get("").text


def test_a_source_is_named_before_it_goes_stale_and_after(served):
    until(lambda: "Nothing needs attention" in served.api.get("").text)
    served.clock.advance(days=13)
    assert "“2025-fall” is trusted for another 38 hours" in served.api.get("").text
    served.clock.advance(days=2)
    assert "“2025-fall” is 15 days old" in served.api.get("").text


def test_the_timeline_is_searched_as_one_types_and_shows_any_date(page, served):
    page.goto(served.url)
    search = page.get_by_role("searchbox")
    for text, rooms in {"sci 1": ["SCI-101", "SCI-102"], "art110": ["HUM-1"], "zz": []}.items():
        search.fill(text)
        expect(shown_rooms(page)).to_have_text(rooms)
    expect(search).to_be_focused()
    search.fill("102")
    expect(page.get_by_role("img", name="Nothing booked")).to_be_visible()
    page.get_by_role("link", name="Day after").click()
    expect(page.get_by_role("img", name="GEO 310, 30 enrolled")).to_be_visible()
    expect(shown_rooms(page)).to_have_text(["SCI-102"])
    page.get_by_label("Date").fill("2025-09-13")
    expect(page.get_by_role("heading", name="Saturday 13 September 2025")).to_be_visible()


def test_it_refreshes_by_itself_keeps_the_focus_and_says_when_it_cannot(page, served):
    page.clock.install()
    page.goto(served.url)
    row = page.get_by_role("row").filter(has_text="SCI-102")
    row.get_by_role("link").focus()
    crowd = every(1, "2025-09-08T09:29", 1, "SCI-102", headcount=50)
    served.api.post("v1/counts", json={"counts": crowd}).raise_for_status()
    expect(row).to_contain_text("Empty")
    page.clock.run_for(30_000)
    expect(row).to_contain_text("Raised")
    expect(row.get_by_role("link")).to_be_focused()
    served.stop()
    page.clock.run_for(30_000)
    expect(page.get_by_role("alert")).to_contain_text("out of date")


def test_search_works_without_scripts(browser, campus):
    page = browser.new_page(java_script_enabled=False)
    with site(campus.store.folder, read_key="") as served:
        page.goto(served.url)
        page.get_by_role("searchbox").fill("hum")
        page.keyboard.press("Enter")
        expect(shown_rooms(page)).to_have_text(["HUM-1"])
    page.close()


def test_rooms_keep_their_order_whatever_their_state_and_come_a_page_at_a_time(empty):
    rows = [f"2025-fall,BIO,{n},1,M,09:00,09:50,{'AB'[n % 2]},{n},20" for n in range(1, 71)]
    empty.load(sections(*rows), rooms="")
    order = [f"A-{n}" for n in range(2, 71, 2)] + [f"B-{n}" for n in range(1, 71, 2)]
    with in_process(empty.store.folder) as api:
        assert rooms_in(api.get("/")) + rooms_in(api.get("/?page=2")) == order
        empty.set(complete='["A"]')
        empty.load()
        api.live.follow_store()
        assert rooms_in(api.get("/")) == order[:60]
        assert rooms_in(api.get("/?only=full")) == order[35:]
        assert rooms_in(api.get("/?only=booked&date=2025-09-09")) == []


@pytest.mark.parametrize(
    "path",
    [
        "",
        "rooms/SCI-101",
        "zones",
        "buildings/SCI",
        "savings",
        "report",
        "try?room_id=SCI-101&enrollment=82",
    ],
)
def test_one_setting_turns_every_airflow_into_litres_a_second(empty, path):
    empty.set(top='airflow_unit = "L/s"', complete='["SCI"]')
    empty.load(sections(*CLASSES))
    with in_process(empty.store.folder) as api:
        page = api.get(f"/{path}").text
        sent = api.get("/v1/rooms/SCI-101/forecast").json()["outdoor_air_ls"]
    assert ("L/s" in page, "cfm" in page, "ft²" in page) == (True, False, False)
    if "SCI" in path or not path:
        assert f"{sent:,.0f}\N{NO-BREAK SPACE}L/s" in page
