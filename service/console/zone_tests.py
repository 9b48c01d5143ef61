"""A zone's test: half an hour of full air, and the verdict on whether that air arrived."""

from typing import NamedTuple

from occupancy.audit.campus import verdict_on_test
from occupancy.bookings.overrides import Override
from occupancy.errors import StorageError
from occupancy.forecast.snapshot import Snapshot
from occupancy.names import match_key
from service.state.live import LiveState

TEST_SECONDS = 30 * 60
TEST_PREFIX = "airflow-test-"
"""A test is a call for full air whose id begins so."""


class ZoneTest(NamedTuple):
    override: Override
    verdict: str
    """Empty while it runs."""
    reason: str


def latest_test(zone: str, live: LiveState, snapshot: Snapshot, now: int) -> ZoneTest | None:
    tests = (each for each in live.overrides.values() if each.id.startswith(TEST_PREFIX))
    own = [each for each in tests if match_key(each.zone) == match_key(zone)]
    if not (test := max(own, key=lambda each: each.start, default=None)):
        return None
    if now < test.end:
        return ZoneTest(test, "", "")
    try:
        found = verdict_on_test(
            live.checked_database(), snapshot.planner, zone, test.start, test.end
        )
    except StorageError:
        return ZoneTest(test, "unknown", "The database cannot be read.")
    return ZoneTest(test, *found)
