"""From what a request names to the thing itself, or to the problem that says why not."""

import datetime as dt
import time

from fastapi import Request

from occupancy.campus.rooms import Room
from occupancy.campus.snapshot import Snapshot
from service.fields import moment
from service.follower import Follower
from service.problems import Problem, unknown, wrong_field

NOT_READY = "No model is loaded. Run `roomcast fit` on this store; until then use design airflow."


def follower_of(request: Request) -> Follower:
    follower: Follower = request.app.state.follower
    return follower


def ready_snapshot(request: Request) -> Snapshot:
    snapshot = follower_of(request).snapshot
    if not snapshot.model_version:
        raise Problem(503, NOT_READY)
    return snapshot


def campus_snapshot(request: Request) -> Snapshot:
    """Rooms are answered even with no model: from enrolment, or else as full."""
    follower = follower_of(request)
    if follower.timetable is None:
        raise Problem(503, NOT_READY)
    return follower.snapshot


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
