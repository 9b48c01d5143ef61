import pytest
from playwright.sync_api import expect, sync_playwright

from tests.running import WRITE_KEY, program
from tests.service.console.browsing import READ_KEY, sign_in, site

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def keyless_page(browser):
    """It fails a test whose pages throw, break their security policy, or leave the prefix."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.on("response", lambda reply: reply.status == 502 and faults.append(reply.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def page(keyless_page):
    """An operator's browser, which is given the read key, and the write key when it asks again."""
    keyless_page.typed = sign_in(keyless_page, READ_KEY, WRITE_KEY)
    return keyless_page


@pytest.fixture
def served(campus):
    """That campus on Monday 2025-09-08 at 09:30."""
    with site(campus.store.folder) as running:
        yield running
