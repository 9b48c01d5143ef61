"""Checks and stores the bookings and closures that operators enter, by the API or on a page."""

from typing import Annotated, Required

from pydantic import Field, StrictBool, with_config
from typing_extensions import TypedDict

from occupancy.bookings.overrides import EVERY_BUILDING, MAX_OVERRIDE_DAYS, Override
from occupancy.campus.moments import SECONDS_A_DAY
from occupancy.forecast.snapshot import Snapshot
from service import fields
from service.answers import clock_text
from service.api.dependencies import find_building, find_moment, find_room
from service.api.schemas.overrides import StoredOverride
from service.logs import log
from service.problems import Problem, wrong_field
from service.state.live import LiveState


@with_config(fields.STRICT)
class OverrideBody(TypedDict, total=False):
    """A booking of a room, with `headcount`, or a closure, with `"closed": true`."""

    room_id: Annotated[fields.Text | None, Field(description="The room's id or alias.")]
    building: Annotated[
        fields.Text | None,
        Field(description="For a closure, in place of `room_id`: a building, or `*` for all."),
    ]
    start: Required[
        Annotated[
            fields.DateAndTime,
            Field(description="Like `2025-09-13T09:00`: campus time, unless it has an offset."),
        ]
    ]
    end: Required[
        Annotated[fields.DateAndTime, Field(description="At most 31 days after `start`.")]
    ]
    headcount: Annotated[
        fields.People | None,
        Field(description="The people expected: at most ten times the seats, plus 100."),
    ]
    closed: Annotated[
        StrictBool | None,
        Field(
            description="True sets the timetable aside. Sensors and booking overrides still raise."
        ),
    ]
    id: Annotated[fields.Text, Field(description="If it is given, the same as in the path.")]


def put_override(override_id: str, body: OverrideBody, live: LiveState) -> StoredOverride:
    """Create or replace an override. It blocks until the override is on disk and is served."""
    snapshot = live.snapshot
    override = checked_override(override_id, body, snapshot)
    live.put_override(override)
    stored = shown(override, snapshot)
    log("override_put", **stored)
    return stored


def delete_override(override_id: str, live: LiveState) -> None:
    if not live.delete_override(override_id):
        raise no_such_override()
    log("override_deleted", id=override_id)


def shown(override: Override, snapshot: Snapshot) -> StoredOverride:
    """An override as the API gives it, in campus time."""
    zone = snapshot.planner.campus.zone
    return StoredOverride(
        id=override.id,
        room_id=override.room_id,
        building=override.building,
        start=clock_text(override.start, zone),
        end=clock_text(override.end, zone),
        headcount=override.headcount,
        closed=override.closed,
    )


def no_such_override() -> Problem:
    return Problem(404, "There is no override with this id. GET /v1/overrides lists them.")


def checked_override(override_id: str, body: OverrideBody, snapshot: Snapshot) -> Override:
    """The override that a request describes, or the problem with it. Nothing is stored."""
    if body.get("id", override_id) != override_id:
        raise wrong_field("id", "It differs from the id in the path. Leave it out.")
    room_name, building_name = body.get("room_id") or "", body.get("building") or ""
    if bool(room_name) == bool(building_name):
        raise wrong_field("room_id", "Give either a `room_id` or a `building`.")
    start, end = _span(body, snapshot)
    headcount, closed = _headcount_and_closed(body)
    if closed and not snapshot.planner.campus.timezone:
        _check_closure_without_timezone(body)

    if building_name:
        if not closed:
            raise wrong_field("building", "Only a closure may name a building. Book each room.")
        building = _building(building_name, snapshot)
        return Override(override_id, "", start, end, 0, closed, building=building)
    room = find_room(room_name, snapshot)
    if headcount > room.max_people:
        limit = f"The room has {room.room_capacity} seats. Give at most {room.max_people}."
        raise wrong_field("headcount", limit)
    return Override(override_id, room.room_id, start, end, headcount, closed)


def _span(body: OverrideBody, snapshot: Snapshot) -> tuple[int, int]:
    start = find_moment("start", body["start"], snapshot)
    end = find_moment("end", body["end"], snapshot)
    if end <= start:
        raise wrong_field("end", "It must be after `start`.")
    if end - start > MAX_OVERRIDE_DAYS * SECONDS_A_DAY:
        raise wrong_field("end", f"An override lasts {MAX_OVERRIDE_DAYS} days at most.")
    return start, end


def _check_closure_without_timezone(body: OverrideBody) -> None:
    """Refuse a closure that could take air from the wrong hours, or from a laboratory."""
    if body.get("building"):
        raise wrong_field("building", "Set `timezone` in campus.toml first, or close each room.")
    for field in ("start", "end"):
        if body[field].tzinfo is None:
            raise wrong_field(field, "Give it an offset, or set `timezone` in campus.toml.")


def _headcount_and_closed(body: OverrideBody) -> tuple[int, bool]:
    headcount, closed = body.get("headcount"), bool(body.get("closed"))
    says_both = closed and bool(headcount)
    says_neither = not closed and headcount is None
    if says_both or says_neither:
        raise wrong_field("headcount", 'Give either a `headcount` or `"closed": true`.')
    return headcount or 0, closed


def _building(name: str, snapshot: Snapshot) -> str:
    """The building's own name."""
    return name if name == EVERY_BUILDING else find_building(name, snapshot)[0].building
