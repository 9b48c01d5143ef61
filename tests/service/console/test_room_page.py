"""A room's day: each booking by name, each answer with its reason, and charts that agree."""

import pytest
from playwright.sync_api import expect

from tests.sensing import every, serve_for
from tests.service.console.browsing import site
from tests.training.inputs.importing.campus import CLASSES, sections

TO = "\N{EN DASH}"
LABORATORY = "building,room,room_capacity,space_type\nSCI,101,200,laboratory\n"


def rows(page, table):
    found = page.locator(f'table[aria-label="{table}"] tbody tr')
    return [" ".join(text.split()) for text in found.all_text_contents()]


def put(served, name, start, end, **use):
    times = {"start": f"2025-09-08T{start}", "end": f"2025-09-08T{end}"}
    served.api.put(f"v1/overrides/{name}", json={"room_id": "SCI-101", **times, **use})


def test_equal_classes_stay_apart_and_lead_time_is_explained(page, empty):
    empty.load(sections(CLASSES[0], "2025-fall,BIO,102,1,M,10:00,10:50,SCI,101,82"))
    with site(empty.store.folder) as served:
        readings = every(10, "2025-09-08T09:10", 2, headcount=71, co2_ppm=1100)
        served.api.post("v1/counts", json={"counts": readings})
        page.goto(f"{served.url}rooms/SCI-101")
    alike = "2025-fall 82 enrolled Everyone enrolled"
    assert rows(page, "Bookings") == [
        f"BIO 101 09:00{TO}09:50 {alike} 08:45 108 people 71 1,100",
        f"BIO 102 10:00{TO}10:50 {alike} 09:45 108 people {TO} {TO}",
    ]
    assert [row.split(" 83 ")[0] for row in rows(page, "Every answer of the day")[2:7]] == [
        f"08:45{TO}09:00 Class Ahead of BIO 101",
        f"09:00{TO}09:50 Class BIO 101",
        f"09:50{TO}10:00 Class Ahead of BIO 102",
        f"10:00{TO}10:50 Class BIO 102",
        f"10:50{TO}11:00 Class After BIO 102",
    ]
    expect(page.get_by_role("main")).to_contain_text("Air starts 15 minutes early, the lead time")


def test_under_full_air_classes_bookings_and_closures_are_each_shown_and_named(page, empty):
    exams = "room,date,start,end,size\nSCI 101,2025-09-08,18:00,21:00,150\n"
    empty.load(sections(*CLASSES), LABORATORY, evening=exams)
    with site(empty.store.folder) as served:
        put(served, "talk", "14:00", "15:00", headcount=30)
        put(served, "repairs", "10:30", "12:00", closed=True)
        page.goto(f"{served.url}rooms/SCI-101")
        beginnings = [
            f"BIO 101 09:00{TO}09:50 2025-fall",
            f"Closed 10:30{TO}12:00 An operator",
            f"CHE 201 Set aside by a closure 11:00{TO}11:50",
            f"Booked 14:00{TO}15:00 An operator",
            f"Event 18:00{TO}21:00 evening 150 expected",
        ]
        found = rows(page, "Bookings")
        assert [
            row[: len(start)] for row, start in zip(found, beginnings, strict=True)
        ] == beginnings
        page.goto(f"{served.url}try?room_id=SCI-101&enrollment=10")
        sent = served.api.get("v1/rooms/SCI-101/forecast").json()["outdoor_air_cfm"]
    expect(page.get_by_role("status")).to_contain_text(f"it would be sent {sent:,.0f} cfm")


@pytest.mark.parametrize("day", ["2025-03-09", "2025-11-02", "2025-11-09"])
def test_the_chart_agrees_with_the_table_when_the_clocks_change(page, campus, day):
    with site(campus.store.folder, "2025-03-01T12:00-05:00") as served:
        times = {"start": f"{day}T12:00", "end": f"{day}T16:00"}
        served.api.put("v1/overrides/a", json={"room_id": "SCI-101", "headcount": 300, **times})
        page.goto(f"{served.url}rooms/SCI-101?date={day}")
    plot = page.locator(".plot")
    block, level = (plot.locator(each).bounding_box() for each in (".block", "path.air"))
    noon, four = (plot.locator(".hours").get_by_text(h).bounding_box()["x"] for h in ("12", "16"))
    assert f"12:00{TO}16:00" in rows(page, "Bookings")[0]
    assert (block["x"], block["x"] + block["width"]) == pytest.approx((noon, four), abs=1)
    assert level["x"] + level["width"] == pytest.approx(four, abs=2)


def test_the_record_is_drawn_where_a_later_import_tells_another_story(page, campus, served):
    serve_for(served, minutes=30)
    page.goto(f"{served.url}rooms/SCI-101")
    expect(page.locator(".frame path.recorded")).to_have_count(0)
    campus.load(sections(CLASSES[0].replace(",82", ",150"), *CLASSES[1:]))
    served.live.follow_store()
    page.reload()
    expect(page.locator(".frame path.recorded")).to_have_count(1)


def test_a_buildings_page_shows_the_total_and_the_runs_that_the_api_gives(page, served):
    page.goto(f"{served.url}zones")
    page.get_by_role("link", name="SCI").click()
    total = served.api.get("v1/buildings/SCI/forecast").json()["outdoor_air_cfm"]
    expect(page.locator(".tile").first).to_contain_text(f"{total:,.0f} cfm")
    expect(page.get_by_role("img", name=f"Runs 07:00{TO}22:00")).to_have_count(7)
