"""Each page in Chromium, behind a read key and a prefix: accessible, narrow, and only text."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.service.console.browsing import accessibility_faults, faults_on_a_phone, site
from tests.service.console.troubled import MARKUP, troubled_site

MENU = ["Campus", "Zones", "Book or close", "Sources", "Audit", "Savings", "Try a class"]
PAGES = {
    "": "Needs attention",
    "rooms?cause=unplaced_class": "SCI-102",
    "rooms/SCI-101": "Highest CO₂",
    "rooms/SCI-LAB": MARKUP.upper(),
    "rooms/IMG-SRC-X-CENTER-FOR-INTERDISCIPLINARY-ENGINEERING-1001": "1,200 seats",
    "rooms/SCI-101/readings": "15 readings",
    "zones": MARKUP,
    "zones/IMG-SRC-X-2": "should run",
    "buildings/SCI": "Close this building",
    "changes": MARKUP,
    "book": "Until",
    "close": "Last day",
    "full-air?scope=zone": "What gets full air",
    "sources": "CHE 201",
    "upload": "Registrar's exports",
    "settings": "campus.toml sets the time zone",
    "history": MARKUP,
    "audit": "Shortfalls",
    "commissioning": MARKUP,
    "savings": "Money saved",
    f"try?room_id={MARKUP}": MARKUP,
    "try?room_id=SCI-LAB&enrollment=10": "is a laboratory",
    "no/such/page": "There is no page at this address",
}
CONFIRMATIONS = {
    "close?scope=campus": "See what this would do",
    "changes": "Undo HUM-1",
    "sources": "Accept what 2025-fall has lost",
    "rooms/SCI-101/readings": "Delete these readings",
}


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    with troubled_site(tmp_path_factory.mktemp("troubled")) as served:
        yield served


def check(page):
    assert page.get_by_label("Pages", exact=True).get_by_role("link").all_inner_texts()[:7] == MENU
    assert page.locator("img[src=x]").count() == 0
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert faults_on_a_phone(page) == []
    assert accessibility_faults(page) == []


@pytest.mark.parametrize("path", PAGES)
def test_a_page_is_accessible_fits_a_phone_and_keeps_text_as_text(page, troubled, path):
    page.goto(troubled.url + path)
    expect(page.get_by_role("main")).to_contain_text(PAGES[path], ignore_case=True)
    check(page)


@pytest.mark.parametrize("path", CONFIRMATIONS)
def test_so_is_a_confirmation(page, troubled, path):
    page.goto(troubled.url + path)
    page.get_by_role("button", name=CONFIRMATIONS[path]).click()
    expect(page.get_by_role("button", name="Yes,")).to_be_visible()
    check(page)


def test_the_first_page_is_accessible_on_a_phone_too(page, troubled):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(troubled.url)
    assert accessibility_faults(page) == []


def test_so_is_the_report_with_its_plots(page, sample_store, tmp_path):
    with site(
        shutil.copytree(sample_store, tmp_path / "store"), "2025-11-12T10:00-05:00"
    ) as served:
        page.goto(f"{served.url}report")
    assert page.evaluate("[...document.images].map(each => each.naturalWidth > 0)") == [True] * 5
    # axe takes a minute over the hundreds of coefficients, which are all alike.
    page.evaluate("document.querySelectorAll('tr:nth-child(n+4)').forEach(each => each.remove())")
    check(page)


def test_an_empty_store_says_how_to_begin_and_then_shows_the_campus(page, empty):
    page.clock.install()
    with site(empty.store.folder) as served:
        assert page.goto(served.url).status == 503
        expect(page.get_by_role("main")).to_contain_text("roomcast fit export.xlsx")
        check(page)
        empty.load()
        served.live.follow_store()
        page.clock.run_for(30_000)
        expect(page.get_by_role("heading", name="Needs attention")).to_be_visible()


def test_every_link_stays_under_the_prefix_and_leads_somewhere(page, troubled):
    links = set()
    for path in PAGES:
        page.goto(troubled.url + path)
        links.update(page.evaluate("[...document.links].map(each => each.href.split('#')[0])"))
    links -= {troubled.url + "no/such/page", troubled.url + "try?room_id=%3Cimg%20src=x%3E"}
    assert len(links) > 50
    assert [link for link in links if not troubled.api.get(link).is_success] == []
