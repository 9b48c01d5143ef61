"""The whole app inside the test's own process, on a clock that the test sets."""

import datetime as dt
from contextlib import contextmanager

from fastapi.testclient import TestClient

from service.app import create_app
from service.settings import Settings
from service.state.live import new_state
from tests.running import WRITE_KEY

MONDAY_MORNING = "2025-09-08T09:30-04:00"
"""In the small campus's first class of the day on which its timetable was exported."""


class Clock:
    """Stands still until it is moved."""

    def __init__(self, now):
        self.set(now)

    def __call__(self):
        return self.seconds

    def set(self, now):
        self.seconds = dt.datetime.fromisoformat(now).timestamp()

    def advance(self, **length):
        self.seconds += dt.timedelta(**length).total_seconds()


@contextmanager
def in_process(store, now=MONDAY_MORNING, **settings):
    """A client of the app, with its `clock` and its `live` state."""
    settings, clock = Settings(**{"store": store, "write_key": WRITE_KEY} | settings), Clock(now)
    live = new_state(settings, clock)
    with TestClient(create_app(settings, live), base_url="http://localhost") as client:
        client.clock, client.live = clock, live
        yield client
