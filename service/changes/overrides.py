"""Checks and stores the overrides that operators enter, by the API or on a page."""

from dataclasses import replace
from math import ceil
from typing import Annotated, Required

from pydantic import Field, StrictBool, with_config
from typing_extensions import TypedDict

from occupancy.bookings.overrides import (
    EVERY_BUILDING,
    MAX_OVERRIDE_DAYS,
    Override,
    in_place_of,
    with_what_is_known,
)
from occupancy.campus.moments import ONE_DAY, SECONDS_A_DAY, on_the_clock, start_of
from occupancy.campus.settings.campus import MAX_CLOSED_TERM_DAYS
from occupancy.forecast.snapshot import Snapshot
from service.answers.rooms import clock_text
from service.changes.override_schemas import StoredOverride
from service.logs import log
from service.requests import fields
from service.requests.lookup import find_building, find_moment, find_room, find_zone
from service.requests.problems import Problem, wrong_field
from service.state.live import LiveState

_EXCEPT = Field(max_length=1000, description="The rooms that a building's closure leaves open.")
_ExceptedRooms = TypedDict(
    "_ExceptedRooms", {"except": Annotated[list[fields.Text] | None, _EXCEPT]}, total=False
)


@with_config(fields.STRICT)
class OverrideBody(_ExceptedRooms, total=False):
    """A booking with `headcount`, a closure with `"closed": true`, or `"full_air": true`."""

    room_id: Annotated[fields.Text | None, Field(description="The room's id or alias.")]
    building: Annotated[
        fields.Text | None,
        Field(description="For a closure or full air: a building, or `*` for all."),
    ]
    zone: Annotated[fields.Text | None, Field(description="For full air: a zone.")]
    start: Required[
        Annotated[
            fields.DateAndTime,
            Field(description="Like `2025-09-13T09:00`: campus time, unless it has an offset."),
        ]
    ]
    end: Required[
        Annotated[
            fields.DateAndTime,
            Field(description="At most 31 days on. A closure takes at most 14 of a term."),
        ]
    ]
    headcount: Annotated[
        fields.People | None,
        Field(description="The people expected: at most ten times the seats, plus 100."),
    ]
    closed: Annotated[
        StrictBool | None,
        Field(
            description="True sets aside what is booked now. Later bookings, and sensors, raise."
        ),
    ]
    full_air: Annotated[
        StrictBool | None, Field(description="True gives design airflow, and runs the fans.")
    ]
    reason: Annotated[fields.Text | None, Field(description="Why, for the history.")]
    id: Annotated[fields.Text, Field(description="If it is given, the same as in the path.")]


def put_override(override: Override, author: str, live: LiveState) -> StoredOverride:
    """Create or replace an override. It blocks until the override is on disk and is served."""
    live.put_override(replace(override, author=author, made=int(live.clock())))
    stored = shown(override, live.snapshot)
    log("override_put", **stored)
    return stored


def as_sent_again(override: Override, live: LiveState) -> Override:
    """The override to store in place of any with its id.

    A closure that replaces another sets aside nothing that the first one left alone.
    """
    earlier = live.stored_overrides().get(override.id) if override.closed else None
    if earlier and earlier.closed:
        return in_place_of(earlier, override, live.snapshot.planner.timetable)
    return override


def delete_override(override_id: str, author: str, live: LiveState) -> None:
    if not live.delete_override(override_id, author):
        raise no_such_override()
    log("override_deleted", id=override_id)


def shown(override: Override, snapshot: Snapshot) -> StoredOverride:
    """An override as the API gives it, in campus time."""
    zone = snapshot.planner.campus.zone
    return {
        "id": override.id,
        "room_id": override.room_id,
        "building": override.building,
        "zone": override.zone,
        "start": clock_text(override.start, zone),
        "end": clock_text(override.end, zone),
        "headcount": override.headcount,
        "closed": override.closed,
        "full_air": override.full_air,
        "except": list(override.excepted),
        "reason": override.reason,
    }


def no_such_override() -> Problem:
    return Problem(404, "There is no override with this id. GET /v1/overrides lists them.")


def checked_override(override_id: str, body: OverrideBody, snapshot: Snapshot) -> Override:
    """The override that a request describes, or the problem with it. Nothing is stored."""
    if body.get("id", override_id) != override_id:
        raise wrong_field("id", "It differs from the id in the path. Leave it out.")
    closed, full_air = bool(body.get("closed")), bool(body.get("full_air"))
    headcount = body.get("headcount")
    is_booking = bool(headcount) or (headcount == 0 and not (closed or full_air))
    if closed + full_air + is_booking != 1:
        raise wrong_field(
            "headcount", 'Give a `headcount`, `"closed": true` or `"full_air": true`.'
        )
    (start, end), reason = _span(body, snapshot), body.get("reason") or ""
    unplaced = Override(
        override_id, "", start, end, headcount or 0, closed, full_air=full_air, reason=reason
    )
    override = _placed(unplaced, body, snapshot)
    if not closed:
        return replace(override, reached=tuple(override.room_ids(snapshot.planner.directory)))
    _check_closure(override, snapshot)
    return with_what_is_known(override, snapshot.planner.timetable)


def _placed(override: Override, body: OverrideBody, snapshot: Snapshot) -> Override:
    """The override, with the room, building or zone that the request names, spelt as stored."""
    room_name, building, zone = body.get("room_id"), body.get("building"), body.get("zone")
    if sum(map(bool, (room_name, building, zone))) != 1:
        raise wrong_field("room_id", "Give one of `room_id`, `building` and `zone`.")
    if body.get("except") and not (override.closed and building):
        raise wrong_field("except", "Only the closure of a building, or of `*`, takes it.")
    if zone:
        if not override.full_air:
            raise wrong_field("zone", "Only full air may name a zone.")
        return replace(override, zone=find_zone(zone, snapshot)[0].zone)
    if building:
        if not (override.closed or override.full_air):
            raise wrong_field("building", "A booking names one room. Book each, or give full air.")
        if building != EVERY_BUILDING:
            building = find_building(building, snapshot)[0].building
        excepted = {find_room(name, snapshot).room_id for name in body.get("except") or ()}
        return replace(override, building=building, excepted=tuple(sorted(excepted)))
    room = find_room(room_name or "", snapshot)
    if override.headcount > room.max_people:
        limit = f"The room has {room.room_capacity} seats. Give at most {room.max_people}."
        raise wrong_field("headcount", limit)
    return replace(override, room_id=room.room_id)


def _span(body: OverrideBody, snapshot: Snapshot) -> tuple[int, int]:
    for field in ("start", "end"):
        if body[field].tzinfo is None and not snapshot.planner.campus.timezone:
            raise wrong_field(field, "Give it an offset, or set `timezone` in campus.toml.")
    start = find_moment("start", body["start"], snapshot)
    end = find_moment("end", body["end"], snapshot)
    if end <= start:
        raise wrong_field("end", "It must be after `start`.")
    if end - start > MAX_OVERRIDE_DAYS * SECONDS_A_DAY:
        raise wrong_field("end", f"An override lasts {MAX_OVERRIDE_DAYS} days at most.")
    return start, end


def _check_closure(closure: Override, snapshot: Snapshot) -> None:
    """Refuse a closure that could take air from the wrong hours, or from much of a term."""
    timetable, campus = snapshot.planner.timetable, snapshot.planner.campus
    if closure.building and not campus.timezone:
        raise wrong_field("building", "Set `timezone` in campus.toml first, or close each room.")
    undated = {term.label: days for term, days in timetable.calendar.undated_terms}
    for name, (first, last) in (undated | campus.term_dates).items():
        start = max(closure.start, start_of(first, campus.zone))
        end = min(closure.end, start_of(last + ONE_DAY, campus.zone))
        taken = on_the_clock(end, campus.zone) - on_the_clock(start, campus.zone)
        if taken > MAX_CLOSED_TERM_DAYS * ONE_DAY:
            days = f"It takes {ceil(taken / ONE_DAY)} days of {name}"
            raise wrong_field("end", f"{days}; a closure takes at most {MAX_CLOSED_TERM_DAYS}.")
