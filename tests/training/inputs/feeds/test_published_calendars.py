"""The test calendars that recurring-ical-events publishes, read where they are installed.

Most were exported from real products: Google, Outlook, Thunderbird, Nextcloud and others.
"""

import datetime as dt
from collections import Counter
from pathlib import Path
from zoneinfo import ZoneInfo

import icalendar
import pytest
import recurring_ical_events

from tests.shared_data import unavailable
from training.inputs.events import DayWindow
from training.inputs.feeds.calendars import read_calendar

FOLDER = Path(recurring_ical_events.__file__).parent / "test" / "calendars"
YEARS = DayWindow((dt.date(1999, 1, 1), dt.date(2026, 12, 31)), ZoneInfo("UTC"))
REFUSED = {
    "bad_rrule_missing_until_event": "has a date, time or rule that cannot be read",
    "end_before_start_event": "ends before it starts",
    "issue_132_swapped_start_and_end": "ends before it starts",
    "issue_197_rfc5545_examples": "repeats too often to be a room's booking",
}
"""The last repeats 24 times a day for ever, and is read below for its own month."""
EXTRA = {"issue_75_range_parameter": 1, "issue_148_edge_case_1": 1}
EXTRA |= {"issue_164_duplicated_event": 1, "issue_253_additional_recurrence_id": 1}
"""We keep what the library drops: the day of an UNTIL that is a date, a moved EXDATE, and a changed
occurrence that is older than its series."""


def read(name, window):
    if not FOLDER.exists():
        unavailable("the test calendars of recurring-ical-events")
    events = read_calendar((FOLDER / f"{name}.ics").read_bytes(), window).events
    inside = (e for e in events if e.booking.end > window.start and e.booking.start < window.end)
    return [event for event in inside if not event.is_cancelled]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.ics")))
def test_each_gives_the_occurrences_that_its_publisher_expects_or_a_reason(name):
    events = read(name, YEARS)
    assert {event.flaw for event in events} - {""} == {REFUSED.get(name, "")} - {""}
    if name not in REFUSED:
        whole = icalendar.Calendar.from_ical((FOLDER / f"{name}.ics").read_bytes())
        occurrences = recurring_ical_events.of(whole).between(YEARS.start, YEARS.end)
        held = [each for each in occurrences if each.get("STATUS") != "CANCELLED"]
        expected = Counter(YEARS.clock(each.start) for each in held)
        found = Counter(event.booking.start for event in events)
        assert not expected - found
        assert (found - expected).total() == EXTRA.get(name, 0)


def test_the_examples_of_rfc_5545_give_the_times_that_it_lists():
    """Section 3.8.5.3. The first stops after two, since its UNTIL is 13:00 in New York."""
    day = dt.date(1997, 9, 2)
    events = read("issue_197_rfc5545_examples", DayWindow((day, day), ZoneInfo("America/New_York")))
    minutes = [event.booking.start.hour * 60 + event.booking.start.minute for event in events]
    steps = [(180, 2), (15, 6), (90, 4), (20, 24)]
    assert minutes == [9 * 60 + step * n for step, count in steps for n in range(count)]
