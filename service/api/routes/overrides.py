"""Bookings and closures. A write is durable before it is answered."""

from typing import Annotated

from fastapi import Body, Path

from occupancy.bookings.overrides import MAX_OVERRIDE_DAYS, Override
from occupancy.forecast.snapshot import Snapshot
from service import fields
from service.answers import clock_text
from service.api import examples
from service.api.access import Access
from service.api.dependencies import CampusSnapshot, Live, find_moment, find_room
from service.api.errors import documented
from service.api.routing import api_router
from service.api.schemas.overrides import OverrideBody, Overrides, StoredOverride
from service.logs import log
from service.problems import Problem, wrong_field
from service.state.live import LiveState

writes = api_router(Access.WRITE, "Overrides")
router = api_router(Access.READ, "Overrides")
ROUTERS = (writes, router)

OverrideId = Annotated[
    str,
    Path(
        max_length=fields.MAX_TEXT,
        pattern=r"^[^\x00-\x1f]+$",
        description="A name of your choice. To use it again replaces the override.",
        openapi_examples=examples.example("example-from-docs"),
    ),
]
_EXAMPLE = examples.example(
    {
        "room_id": examples.ROOM,
        "start": examples.NOW,
        "end": examples.SOON,
        "headcount": examples.CROWD,
    },
    "A booking that raises this room's air for 15 minutes",
)


@writes.put("/v1/overrides/{id}", responses=documented(404, 413))
def put_override(
    id: OverrideId,
    body: Annotated[OverrideBody, Body(openapi_examples=_EXAMPLE)],
    live: Live,
    snapshot: CampusSnapshot,
) -> StoredOverride:
    """Create or replace an override. A booking only raises the answer; a closure lowers it."""
    override = _checked(id, body, snapshot)
    live.database.put_override(override)
    shown = _shown(override, snapshot)
    log("override_put", **shown)
    live.follow_database()
    return shown


@router.get("/v1/overrides")
def get_overrides(live: Live) -> Overrides:
    """Every override, in order of start."""
    return {"overrides": [_shown(each, live.snapshot) for each in _overrides(live).values()]}


@router.get("/v1/overrides/{id}", responses=documented(404))
def get_override(id: OverrideId, live: Live) -> StoredOverride:
    """One override, as it is stored."""
    if override := _overrides(live).get(id):
        return _shown(override, live.snapshot)
    raise _no_such_override()


@writes.delete("/v1/overrides/{id}", status_code=204, responses=documented(404))
def delete_override(id: OverrideId, live: Live) -> None:
    """Remove an override. Its rooms go back to the timetable at once."""
    if not live.database.delete_override(id):
        raise _no_such_override()
    log("override_deleted", id=id)
    live.follow_database()


def _overrides(live: LiveState) -> dict[str, Override]:
    """Caught up first, so that what another worker has just stored is found."""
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
