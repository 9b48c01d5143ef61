"""Bookings and closures. A write is durable before it is answered."""

from operator import attrgetter
from typing import Annotated

from fastapi import Body, Path, Request

from service.api import examples
from service.api.schemas.parameters import DryRun
from service.changes import overrides
from service.changes.override_schemas import Overrides, StoredOverride
from service.changes.overrides import OverrideBody
from service.requests import fields
from service.web.access import Access, operator_name
from service.web.dependencies import CampusSnapshot, Live
from service.web.errors import documented
from service.web.routing import api_router

writes = api_router(Access.WRITE, "Overrides")
router = api_router(Access.READ, "Overrides")
deletes = api_router(Access.WRITE, "Overrides")
ROUTERS = (writes, router, deletes)
"""In the order of /docs: make an override, find it and delete it."""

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
    "A booking of this room for 15 minutes",
)


@writes.put("/v1/overrides/{id}", responses=documented(404, 413))
def put_override(
    id: OverrideId,
    body: Annotated[OverrideBody, Body(openapi_examples=_EXAMPLE)],
    request: Request,
    live: Live,
    snapshot: CampusSnapshot,
    dry_run: DryRun = None,
) -> StoredOverride:
    """Create or replace an override. Only a closure lowers an answer.

    Run the example without `dry_run`, and ask for the room's forecast: its `basis` is `override`.
    """
    override = overrides.as_sent_again(overrides.checked_override(id, body, snapshot), live)
    if dry_run:
        return overrides.shown(override, snapshot)
    return overrides.put_override(override, operator_name(request), live)


@router.get("/v1/overrides")
def get_overrides(live: Live) -> Overrides:
    """Every override, in order of start."""
    stored = sorted(live.stored_overrides().values(), key=attrgetter("start", "id"))
    return {"overrides": [overrides.shown(each, live.snapshot) for each in stored]}


@router.get("/v1/overrides/{id}", responses=documented(404))
def get_override(id: OverrideId, live: Live) -> StoredOverride:
    """One override, as it is stored. The example finds PUT's, once that is really made."""
    if override := live.stored_overrides().get(id):
        return overrides.shown(override, live.snapshot)
    raise overrides.no_such_override()


@deletes.delete("/v1/overrides/{id}", status_code=204, responses=documented(404))
def delete_override(id: OverrideId, request: Request, live: Live, dry_run: DryRun = None) -> None:
    """Remove an override. Its rooms go back to the timetable at once."""
    if not dry_run:
        overrides.delete_override(id, operator_name(request), live)
