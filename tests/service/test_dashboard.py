"""Every page, in headless Chromium."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.running import program

PAGES = ("/", "/rooms/SCI-101?date=2025-11-10", "/try?room_capacity=60", "/report")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def page(browser):
    """It fails a test whose pages reach off loopback, or throw."""
    page, faults = browser.new_page(), []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith("http://127.0.0.1:"), refuse)
    page.on("pageerror", lambda error: faults.append(error))
    yield page
    page.close()
    assert faults == []


def test_the_campus_page_shows_each_rooms_answer_and_leads_to_it(page, small):
    page.goto(f"{small.base_url}/")
    row = page.get_by_role("row").filter(has_text="SCI-LAB1")
    expect(row).to_contain_text("laboratories are not set back")
    expect(row.get_by_role("cell", name="32", exact=True)).to_be_visible()
    row.get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("=AHU<b>2")


def test_a_rooms_day_is_a_chart_and_a_table(page, sample):
    page.goto(f"{sample.base_url}{PAGES[1]}")
    for name in ("design", "seats", "enrolment", "forecast", "counts"):
        expect(page.locator(f".plot path.{name}")).to_have_count(2)
    periods = sample.get("/v1/rooms/SCI-101/schedule?date=2025-11-10").json()["periods"]
    expect(page.get_by_role("row")).to_have_count(len(periods) + 1)
    page.get_by_role("link", name="Day after").click()
    expect(page.get_by_role("heading", name="Tuesday 11 November 2025")).to_be_visible()


def test_a_class_can_be_tried_by_keyboard_alone(page, sample):
    page.goto(f"{sample.base_url}/")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    page.get_by_label("Room", exact=True).press_sequentially("<i>nowhere")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text('There is no room "<i>nowhere"')
    page.get_by_label("Seats").press_sequentially("60")
    page.get_by_label("Enrolment").press_sequentially("39")
    page.keyboard.press("Enter")
    expect(page.locator(".tiles")).to_contain_text("52 design headcount")


def test_the_report_opens_with_a_verdict_and_holds_its_plots(page, sample):
    page.goto(f"{sample.base_url}/")
    page.get_by_role("link", name="Model report").click()
    expect(page.locator(".verdict")).to_contain_text("The forecasts held")
    expect(page.locator("details", has_text="The nine models").get_by_role("row")).to_have_count(10)
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3


@pytest.mark.parametrize("path", PAGES)
def test_a_page_fits_a_phone(page, sample, path):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"{sample.base_url}{path}")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_api_page_runs_an_example_with_nothing_from_a_cdn(page, sample):
    page.goto(f"{sample.base_url}/docs")
    page.get_by_text("/v1/forecast", exact=True).click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("design_headcount")
