"""A publisher inside the test's own event loop, on a clock that the test sets."""

import asyncio
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from types import SimpleNamespace

from occupancy.campus.settings.trial import TrialSettings
from occupancy.forecast.planner import Planner
from service.monitoring.publisher_health import Health
from service.settings import Settings
from service.state.live import new_state
from tests.service.in_process import Clock

BEFORE_CLASS = "2025-09-08T08:30-04:00"
"""In the small campus, SCI-101 is vacant: 6 people, so 8. Its class of 40 gets 52 from 08:45."""
IN_CLASS = "2025-09-08T09:00-04:00"


def loaded(store, now=BEFORE_CLASS):
    live = new_state(Settings(store=store), Clock(now))
    live.follow_store()
    live.follow_database()
    return live


def begin_a_design_day(live):
    """Put SCI on trial, with a lot that gives Monday 2025-09-08 to plain design."""
    planner = live.snapshot.planner
    trial = TrialSettings(buildings=["SCI"], start="2025-09-08", seed=0)
    assert trial.draws_design("SCI", trial.start)
    timetable = replace(
        planner.timetable, campus=planner.campus.model_copy(update={"trial": trial})
    )
    live.snapshot = replace(live.snapshot, planner=Planner(timetable, planner.model))


@asynccontextmanager
async def publisher(module, live, **settings):
    health = Health()
    task = asyncio.create_task(
        module.serve(Settings(store=live.store.folder, **settings), live, health)
    )
    try:
        yield SimpleNamespace(health=health, task=task)
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
        await asyncio.sleep(0)
