"""Counts and overrides. A write is durable before it is answered."""

from typing import Annotated, NotRequired

from fastapi import APIRouter, Path, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import StrictBool, with_config
from typing_extensions import TypedDict

from occupancy.bookings.overrides import MAX_OVERRIDE_DAYS, Override
from occupancy.forecast.snapshot import Snapshot
from service import fields
from service.answers import clock_text
from service.counts import READINGS, accept_counts
from service.logs import log
from service.lookup import campus_snapshot, find_moment, find_room, state_of
from service.problems import Problem, wrong_field
from service.wire import EXAMPLE_ROOM, Body

router = APIRouter(tags=["Counts and overrides"])

OverrideId = Annotated[
    str, Path(max_length=fields.MAX_TEXT, pattern=r"^[^\x00-\x1f]+$", examples=["open-day"])
]


@with_config(fields.STRICT)
class OverrideBody(TypedDict):
    """A booking, with `headcount`, or a closure, with `"closed": true`. At most 31 days."""

    room_id: fields.Text
    start: fields.DateAndTime
    end: fields.DateAndTime
    headcount: NotRequired[fields.People | None]
    closed: NotRequired[StrictBool | None]
    id: NotRequired[fields.Text]


class StoredOverride(TypedDict):
    id: str
    room_id: str
    start: str
    end: str
    headcount: int
    closed: bool


class Overrides(TypedDict):
    overrides: list[StoredOverride]


class Accepted(TypedDict):
    accepted: int


_OVERRIDE = Body(
    OverrideBody,
    {
        "room_id": EXAMPLE_ROOM,
        "start": "2025-09-13T09:00",
        "end": "2025-09-13T17:00",
        "headcount": 80,
    },
)


@router.post("/v1/counts", openapi_extra=READINGS.openapi)
async def post_counts(request: Request) -> Accepted:
    """Up to 10,000 measured counts. A refused batch stores nothing, and repeats are harmless."""
    content = await READINGS.receive(request)
    campus_snapshot(request)
    keep_days = request.app.state.settings.keep_counts_days
    return {
        "accepted": await run_in_threadpool(accept_counts, content, state_of(request), keep_days)
    }


@router.put("/v1/overrides/{id}", openapi_extra=_OVERRIDE.openapi)
async def put_override(request: Request, id: OverrideId) -> StoredOverride:
    """Create or replace an override. A booking only raises the answer; a closure lowers it."""
    body = _OVERRIDE.parse(await _OVERRIDE.receive(request))
    live, snapshot = state_of(request), campus_snapshot(request)
    override = _checked(id, body, snapshot)
    await run_in_threadpool(live.database.put_override, override)
    shown = _shown(override, snapshot)
    log("override_put", **shown)
    await run_in_threadpool(live.follow_database)
    return shown


@router.get("/v1/overrides")
def get_overrides(request: Request) -> Overrides:
    """Every override, in order of start."""
    snapshot = state_of(request).snapshot
    return {"overrides": [_shown(each, snapshot) for each in _overrides(request).values()]}


@router.get("/v1/overrides/{id}")
def get_override(request: Request, id: OverrideId) -> StoredOverride:
    if override := _overrides(request).get(id):
        return _shown(override, state_of(request).snapshot)
    raise _no_such_override()


@router.delete("/v1/overrides/{id}", status_code=204)
def delete_override(request: Request, id: OverrideId) -> Response:
    live = state_of(request)
    if not live.database.delete_override(id):
        raise _no_such_override()
    log("override_deleted", id=id)
    live.follow_database()
    return Response(status_code=204)


def _overrides(request: Request) -> dict[str, Override]:
    """Caught up first, so that what another worker has just stored is found."""
    live = state_of(request)
    if "database" not in live.troubles:
        live.follow_database()
    if not live.snapshot.events_known:
        raise Problem(503, "The database has not been reached yet. Ask again later.")
    return live.overrides


def _checked(override_id: str, body: OverrideBody, snapshot: Snapshot) -> Override:
    room = find_room(body["room_id"], snapshot)
    start = find_moment("start", body["start"], snapshot)
    end = find_moment("end", body["end"], snapshot)
    headcount, closed = body.get("headcount"), bool(body.get("closed"))
    if body.get("id", override_id) != override_id:
        raise wrong_field("id", "It differs from the id in the path. Leave it out.")
    if end <= start:
        raise wrong_field("end", "It must be after `start`.")
    if end - start > MAX_OVERRIDE_DAYS * 86_400:
        raise wrong_field("end", f"An override lasts {MAX_OVERRIDE_DAYS} days at most.")
    if headcount if closed else headcount is None:
        raise wrong_field("headcount", 'Give either a `headcount` or `"closed": true`.')
    return Override(override_id, room.room_id, start, end, headcount or 0, closed)


def _shown(override: Override, snapshot: Snapshot) -> StoredOverride:
    zone = snapshot.planner.campus.zone
    return StoredOverride(
        id=override.id,
        room_id=override.room_id,
        start=clock_text(override.start, zone),
        end=clock_text(override.end, zone),
        headcount=override.headcount,
        closed=override.closed,
    )


def _no_such_override() -> Problem:
    return Problem(404, "There is no override with this id. GET /v1/overrides lists them.")
