"""Measured airflow on the pages: beside what was asked, and in a zone's test."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from occupancy.audit.campus import rooms_of, verdict_on_test
from occupancy.bookings.overrides import Override
from occupancy.errors import StorageError
from occupancy.forecast.snapshot import Snapshot
from occupancy.names import match_key
from occupancy.sensors.readings import AIRFLOW
from occupancy.sensors.stored import StoredReadings
from occupancy.sensors.window import Window
from service.console.axis import Axis
from service.console.chart import Chart, Step, summed
from service.console.formats import Formats
from service.state.live import LiveState

TEST_SECONDS = 30 * 60
TEST_PREFIX = "airflow-test-"
"""A test is a call for full air whose id begins so."""


class ZoneTest(NamedTuple):
    override: Override
    verdict: str
    """Empty while it runs."""
    reason: str


def airflow_chart(place: str, axis: Axis, live: LiveState, snapshot: Snapshot) -> Chart | None:
    """A room's or a zone's measured airflow on a day, over what the record says was asked."""
    window, unit = Window(axis.start, axis.end), Formats.of(snapshot.planner.campus).in_unit
    with suppress(StorageError):
        if not live.knows_database or "database" in live.troubles:
            return None
        stored = StoredReadings(live.database, snapshot.planner.timetable)
        if not len((flows := stored.measured(place, AIRFLOW, window)).at):
            return None
        asked = summed(
            Step(each.start, each.end, unit(each.answer.outdoor_air_cfm))
            for room in rooms_of(place, snapshot.planner)
            for each in live.database.record.served(room.room_id, *window)
        )
        flows = flows._replace(values=np.rint(flows.values * unit(1)).astype(int))
        chart = Chart(axis, max([flows.values.max(), *(step.height for step in asked)]))
        chart.area("air", asked)
        chart.dots("measured", flows)
        return chart
    return None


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
