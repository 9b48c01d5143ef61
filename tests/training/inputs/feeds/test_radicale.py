"""Against a real calendar server."""

import httpx
import pytest

from tests.training.inputs.feeds.campus import Campus, at, calendar, event, feed, vevent
from tests.training.inputs.feeds.servers import PASSWORD, PERSONAL, USERNAME, radicale

ACCOUNT = (
    f'complete = true\nmax_age_hours = 999\nusername = "{USERNAME}"\npassword_env = "FEED_PASSWORD"'
)
WEEKLY = vevent(
    "UID:club",
    "LOCATION:SCI 102\\, SCI 103",
    "DTSTART;TZID=America/New_York:20250902T230000",
    "DURATION:PT2H",
    "RRULE:FREQ=WEEKLY",
    "EXDATE;TZID=America/New_York:20251028T230000",
)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with radicale(tmp_path_factory.mktemp("radicale")) as url:
        yield url


@pytest.fixture
def owner(home, request):
    """A client that edits a new calendar."""
    url = f"{home}/{request.node.name}/"
    with httpx.Client(base_url=url, auth=(USERNAME, PASSWORD), trust_env=False) as client:
        client.request("MKCALENDAR", "").raise_for_status()
        client.put("club.ics", content=calendar(WEEKLY)).raise_for_status()
        yield client


def test_a_calendar_is_followed_as_it_is_edited(tmp_path, owner):
    campus = Campus(tmp_path, feed(owner.base_url, more=ACCOUNT))
    assert campus.sync().summary == "8 bookings in 2 rooms, to 2025-11-19"
    assert campus.people("SCI-103", at(16, 0, 30)) == ("booking", 40)
    assert campus.people("SCI-103", at(9, 0, 30)) == ("vacant", 0)

    versions = campus.store.timetables.numbers()
    assert campus.sync(1).summary.endswith(("unchanged", "not modified"))
    assert campus.store.timetables.numbers() == versions

    for hour in (2, 4):
        owner.put("talk.ics", content=calendar(event("talk", "SCI 101", at(3, hour))))
        campus.sync(1)
    assert [campus.people("SCI-101", at(3, hour))[1] for hour in (2, 4)] == [0, 200]
    owner.delete("talk.ics")
    assert campus.sync(1).summary.endswith("1 deleted")
    assert campus.people("SCI-101", at(3, 4)) == ("vacant", 0)
    assert PERSONAL not in campus.stored_text()


def test_a_wrong_password_or_an_emptied_calendar_changes_nothing(tmp_path, owner, monkeypatch):
    campus = Campus(tmp_path, feed(owner.base_url, more=ACCOUNT))
    campus.sync()
    before = campus.timetable
    owner.delete("club.ics")
    assert "lists no bookings" in campus.sync(1).summary
    monkeypatch.setenv("FEED_PASSWORD", "last-years")
    assert "401 Unauthorized" in campus.sync(1).summary
    assert campus.timetable == before
