"""Sensors' readings. A write is durable before it is answered."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from fastapi import Body, Query, Request

from occupancy.errors import BadInput
from occupancy.forecast.snapshot import Snapshot, period_from
from occupancy.sensors.mistimed import clock_complaint
from occupancy.sensors.readings import AIRFLOW, FOREVER, KINDS, Kind, Reading, as_series
from occupancy.sensors.stored import StoredReadings, by_moment
from occupancy.sensors.window import Window
from service.answers.rooms import clock_text
from service.api import examples
from service.api.schemas.parameters import ROOM_ID, DryRun, only_parameters
from service.changes import reading_schemas as schemas
from service.changes.readings import take_batch
from service.logs import log
from service.requests import fields
from service.requests.bodies import BATCH_BYTES
from service.requests.lookup import find_room
from service.requests.problems import MAX_ERRORS, Problem, wrong_field, wrong_fields
from service.state.snapshot_updates import with_readings
from service.web.access import Access, operator_name
from service.web.dependencies import CampusSnapshot, Live, Now
from service.web.errors import documented
from service.web.routing import api_router

writes = api_router(Access.WRITE, "Readings", max_bytes=BATCH_BYTES)
reads = api_router(Access.READ, "Readings")
ROUTERS = (writes, reads)

_EXAMPLE = {
    "counts": [{"room_id": examples.ROOM, "at": examples.NOW, "headcount": examples.CROWD}],
    "dry_run": True,
}

OneRoom = Annotated[
    str,
    Query(
        max_length=fields.MAX_TEXT,
        description=ROOM_ID,
        openapi_examples=examples.example(examples.ROOM),
    ),
]
OneKind = Annotated[Kind | None, Query(description="Only readings of this kind.")]
OneSensor = Annotated[
    str | None, Query(max_length=fields.MAX_TEXT, description="Only readings of this sensor.")
]


def _window(first: dt.date | None, last: dt.date | None, snapshot: Snapshot) -> Window:
    try:
        return Window.of(first, last, snapshot.planner.campus.zone)
    except BadInput as error:
        raise wrong_field("to", str(error)) from None


@writes.post("/v1/counts", responses=documented(413))
def post_counts(
    batch: Annotated[schemas.Readings, Body(openapi_examples=examples.example(_EXAMPLE))],
    live: Live,
    now: Now,
    snapshot: CampusSnapshot,
) -> schemas.Accepted:
    """Up to 10,000 readings of people, CO2, motion, devices or airflow. None lowers a class's air.

    Repeats are harmless. A 422 names the bad readings, and the batch's good ones are stored.
    After a 503 they are not, but they raise the air all the same.
    """
    intake, is_dry = take_batch(batch, live, now), batch.get("dry_run")
    if intake.refused:
        problem = wrong_fields(intake.errors)
        stored = f"Stored {0 if is_dry else intake.accepted} of {len(batch['counts'])} readings."
        raise Problem(problem.status, f"{problem} {stored}", problem.errors)
    accepted = schemas.Accepted(accepted=intake.accepted)
    if intake.mistimed:
        accepted["warnings"] = list(map(clock_complaint, intake.mistimed[:MAX_ERRORS]))
    if is_dry:
        raising = [each for each in intake.readings if each.kind != AIRFLOW]
        accepted["effects"] = _effects(raising, snapshot, now)
    return accepted


@reads.get(
    "/v1/counts",
    responses=documented(404),
    dependencies=[only_parameters("room_id", "from", "to", "kind", "sensor")],
)
def get_counts(
    room_id: OneRoom,
    live: Live,
    snapshot: CampusSnapshot,
    first: schemas.First = None,
    last: schemas.Last = None,
    kind: OneKind = None,
    sensor: OneSensor = None,
) -> schemas.StoredReadings:
    """A room's stored readings, posted or imported. Without `from` and `to`, all of them."""
    window, zone = _window(first, last, snapshot), snapshot.planner.campus.zone
    stored = StoredReadings(live.checked_database(), snapshot.planner.timetable)
    room_id = _known_id(room_id, stored, snapshot)
    series = stored.of_room(room_id, window, (kind,) if kind else KINDS, sensor)
    rows = by_moment([each.where(slice(schemas.MAX_LISTED + 1)) for each in series])
    end = rows[schemas.MAX_LISTED][0] if len(rows) > schemas.MAX_LISTED else FOREVER
    listed: list[Any] = [
        {
            "room_id": room_id,
            "at": clock_text(at, zone),
            **values,
            **({"sensor": name} if name else {}),
        }
        for at, name, values in rows
        if at < end
    ]
    next_from = clock_text(end, zone) if end < FOREVER else ""
    return {"counts": listed, "next_from": next_from}


@writes.delete(
    "/v1/counts",
    responses=documented(404),
    dependencies=[only_parameters("room_id", "from", "to", "kind", "sensor", "dry_run")],
)
def delete_counts(
    request: Request,
    room_id: OneRoom,
    live: Live,
    snapshot: CampusSnapshot,
    first: schemas.First = None,
    last: schemas.Last = None,
    kind: OneKind = None,
    sensor: OneSensor = None,
    dry_run: DryRun = None,
) -> schemas.Deleted:
    """Delete a room's readings. Without `from` and `to`, all of them.

    They stop raising its answer at once, and the next fit no longer learns from them. The record
    of what was served stays as it is.
    """
    window, kinds = _window(first, last, snapshot), (kind,) if kind else KINDS
    stored = StoredReadings(live.checked_database(), snapshot.planner.timetable)
    room_id = _known_id(room_id, stored, snapshot)
    if dry_run:
        chosen = stored.of_room(room_id, window, kinds, sensor)
        return {"deleted": sum(len(each.at) for each in chosen)}
    with live.changing_database():
        deleted = stored.delete(
            room_id, window, kinds, sensor, int(live.clock()), operator_name(request)
        )
    log(
        "readings_deleted",
        room_id=room_id,
        first=first,
        last=last,
        kind=kind,
        sensor=sensor,
        deleted=deleted,
    )
    return {"deleted": deleted}


def _known_id(room_id: str, stored: StoredReadings, snapshot: Snapshot) -> str:
    return stored.known_id(room_id) or find_room(room_id, snapshot).room_id


def _effects(readings: Sequence[Reading], before: Snapshot, now: int) -> list[schemas.Effect]:
    """Each room's answer at its last reading, with and without the readings."""
    planner = before.planner
    counts = with_readings(before.counts, as_series(readings), (), planner.directory, now)
    after = replace(before, counts=counts)
    effects = []
    for room_id, at in dict(sorted(reading[:2] for reading in readings)).items():
        room = planner.timetable.rooms[room_id]
        was, would_be = (period_from(room, at, known) for known in (before, after))
        effects.append(
            schemas.Effect(
                room_id=room_id,
                basis=would_be.forecast.basis,
                design_headcount=would_be.air.design_headcount,
                design_headcount_before=was.air.design_headcount,
            )
        )
    return effects
