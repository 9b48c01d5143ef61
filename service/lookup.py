"""From what a request names to the thing itself, or to the problem that says why not."""

import datetime as dt
import time

from fastapi import Request

from occupancy.campus.rooms import Room
from occupancy.forecast.snapshot import Snapshot
from service.fields import moment
from service.problems import Problem, unknown, wrong_field
from service.state.live import LiveState

NOT_READY = "No model is loaded. Run `roomcast fit` on this store; until then use design airflow."


def state_of(request: Request) -> LiveState:
    live: LiveState = request.app.state.live
    return live


def ready_snapshot(request: Request) -> Snapshot:
    snapshot = state_of(request).snapshot
    if not snapshot.model_version:
        raise Problem(503, NOT_READY)
    return snapshot


def campus_snapshot(request: Request) -> Snapshot:
    """Rooms are answered even with no model: from enrolment, or else as full."""
    live = state_of(request)
    if live.timetable is None:
        raise Problem(503, NOT_READY)
    return live.snapshot


def find_room(room_id: str, snapshot: Snapshot) -> Room:
    if room := snapshot.planner.directory.room(room_id):
        return room
    raise Problem(404, unknown("room", room_id, snapshot.planner.timetable.rooms))


def find_moment(field: str, clock: dt.datetime | None, snapshot: Snapshot) -> int:
    """Now, unless a time is given."""
    try:
        return moment(clock, snapshot.planner.campus.zone) if clock else int(time.time())
    except ValueError as error:
        raise wrong_field(field, str(error)) from None
