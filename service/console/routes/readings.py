"""A room's stored readings, and deleting the bad ones."""

import datetime as dt
from collections.abc import Sequence
from typing import Annotated, NamedTuple, NotRequired

from fastapi import Query, Request, Response
from pydantic import TypeAdapter
from typing_extensions import TypedDict

from occupancy.campus.moments import start_of
from occupancy.campus.rooms import Room
from occupancy.forecast.snapshot import Snapshot
from occupancy.sensors.readings import KINDS, Kind, Series
from occupancy.sensors.stored import StoredReadings, by_moment
from occupancy.sensors.window import Window
from service.console.formats import Formats
from service.console.forms import (
    Day,
    Posted,
    Values,
    errors_by_box,
    filled_in,
    fingerprint,
    log_write,
)
from service.console.rendering import form_page, page, redirect
from service.requests import fields
from service.requests.bodies import validated
from service.requests.lookup import find_moment, find_room
from service.requests.problems import Problem, wrong_field
from service.web.access import Access, operator_name
from service.web.dependencies import CampusSnapshot, Live, Now
from service.web.routing import page_router

router, writes = page_router(Access.READ), page_router(Access.WRITE)
ROUTERS = (router, writes)

_ROWS_A_PAGE = 200


class _ChoiceForm(TypedDict):
    first: fields.DateAndTime
    last: fields.DateAndTime
    kind: NotRequired[Kind]
    sensor: NotRequired[fields.Text]


class _Choice(NamedTuple):
    window: Window
    kinds: tuple[Kind, ...]
    sensor: str | None


_FORM = TypeAdapter(_ChoiceForm)


@router.get("/rooms/{room_id}/readings")
def readings_page(
    request: Request,
    live: Live,
    snapshot: CampusSnapshot,
    day: Day,
    room_id: str,
    page: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    room = find_room(room_id, snapshot)
    values = _whole_day(day, snapshot) | filled_in(request.query_params)
    try:
        choice = _choice(values, snapshot)
    except Problem as problem:
        return _listing(request, room, values, [], errors_by_box(problem, "first"))
    stored = StoredReadings(live.checked_database(), snapshot.planner.timetable)
    wholes = snapshot.planner.directory.wholes_of(room.room_id)
    shared = [each for whole in wholes for each in stored.of_room(whole, *choice)]
    return _listing(request, room, values, stored.of_room(room.room_id, *choice), {}, page, shared)


@writes.post("/rooms/{room_id}/readings")
def delete_readings(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, values: Posted, room_id: str
) -> Response:
    """Show which readings would go, and delete them once confirmed. Later ones are spared."""
    room, show = find_room(room_id, snapshot), Formats.of(snapshot.planner.campus)
    try:
        window, kinds, sensor = _choice(values, snapshot)
    except Problem as problem:
        return _listing(request, room, values, [], errors_by_box(problem, "first"))
    stored = StoredReadings(live.checked_database(), snapshot.planner.timetable)
    series = stored.of_room(room.room_id, window, kinds, sensor)
    if not series:
        return _listing(request, room, values, [], {})
    newest = max(int(each.at[-1]) for each in series)
    confirm = fingerprint(room.room_id, kinds, sensor, window.start, _count(series))
    if values.get("confirm") != confirm:
        if window.end > now:  # a sensor that is still sending would outrun every confirmation
            values["last"] = dt.datetime.fromtimestamp(newest, show.zone).isoformat()
        shown = {"room": room, "series": series, "count": _count(series), "newest": newest}
        return page(request, "confirm_delete", values=values, confirm=confirm, **shown)
    with live.changing_database():
        deleted = stored.delete(room.room_id, window, kinds, sensor, now, operator_name(request))
    facts = {"room_id": room.room_id, "first": values["first"], "last": values["last"]}
    log_write(request, "delete_readings", **facts, kinds=kinds, sensor=sensor, deleted=deleted)
    day = show.date(newest)
    return redirect(request, f"rooms/{room.room_id}", date=day, done="deleted")


def _whole_day(day: dt.date, snapshot: Snapshot) -> Values:
    show = Formats.of(snapshot.planner.campus)
    return {"first": show.field(start_of(day, show.zone)), "last": f"{day}T23:59"}


def _choice(values: Values, snapshot: Snapshot) -> _Choice:
    """The readings that a form selects. A last time with no offset includes its whole minute."""
    form = validated(_FORM, values)
    start = find_moment("first", form["first"], snapshot)
    end = find_moment("last", form["last"], snapshot) + (1 if form["last"].tzinfo else 60)
    if end <= start:
        raise wrong_field("last", "It is before the start.")
    kinds = (form["kind"],) if "kind" in form else KINDS
    return _Choice(Window(start, end), kinds, form.get("sensor"))


def _count(series: list[Series]) -> int:
    return sum(len(each.at) for each in series)


def _listing(
    request: Request,
    room: Room,
    values: Values,
    own: list[Series],
    errors: Values,
    number: int = 1,
    shared: Sequence[Series] = (),
) -> Response:
    """A page of a room's readings. `shared` are its combined rooms', which are only listed."""
    named = (each._replace(sensor=f"{each.room_id} {each.sensor}".strip()) for each in shared)
    series, last = [*own, *named], number * _ROWS_A_PAGE
    rows = by_moment([each.where(slice(last + 1)) for each in series])
    return form_page(
        request,
        "readings",
        values,
        errors,
        room=room,
        rows=rows[last - _ROWS_A_PAGE : last],
        number=number,
        has_more=len(rows) > last,
        wholes=list(dict.fromkeys(each.room_id for each in shared)),
        kinds=[kind for kind in KINDS if any(each.kind == kind for each in series)],
        has_names=any(each.sensor for each in series),
        count=_count(own),
    )
