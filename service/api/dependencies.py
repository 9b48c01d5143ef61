"""What routes are handed: the state, the settings and the time; and how names are looked up."""

import datetime as dt
from typing import Annotated

from fastapi import Depends, Request

from occupancy.campus.rooms import Room
from occupancy.forecast.snapshot import Snapshot
from service.fields import moment
from service.problems import Problem, unknown, wrong_field
from service.settings import Settings
from service.state.live import LiveState

NOT_READY = "Nothing is loaded. Run `roomcast fit` on this store; until then use design airflow."


async def _live(request: Request) -> LiveState:
    live: LiveState = request.app.state.live
    return live


async def _settings(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


async def _now(request: Request) -> int:
    return int(request.app.state.clock())


async def _campus_snapshot(request: Request) -> Snapshot:
    live = await _live(request)
    if live.timetable is None:
        raise Problem(503, NOT_READY)
    return live.snapshot


async def _model_snapshot(request: Request) -> Snapshot:
    live = await _live(request)
    if not live.ready:
        raise Problem(503, NOT_READY)
    return live.snapshot


Live = Annotated[LiveState, Depends(_live)]
ServiceSettings = Annotated[Settings, Depends(_settings)]
Now = Annotated[int, Depends(_now)]
"""Seconds since 1970, by the app's clock."""
CampusSnapshot = Annotated[Snapshot, Depends(_campus_snapshot)]
"""503 without a timetable. Rooms are answered even with no model: from enrolment, or as full."""
ModelSnapshot = Annotated[Snapshot, Depends(_model_snapshot)]
"""Also 503 if the store has a model that cannot be loaded."""


def find_room(room_id: str, snapshot: Snapshot) -> Room:
    if room := snapshot.planner.directory.room(room_id):
        return room
    raise Problem(404, unknown("room", room_id, snapshot.planner.timetable.rooms))


def find_moment(field: str, clock: dt.datetime, snapshot: Snapshot) -> int:
    """Seconds since 1970, or a problem that names the field if the campus's clocks skip it."""
    try:
        return moment(clock, snapshot.planner.campus.zone)
    except ValueError as error:
        raise wrong_field(field, str(error)) from None
