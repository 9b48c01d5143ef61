"""Booking a room, closing rooms, giving them full air, and undoing any of these."""

import datetime as dt
from dataclasses import replace
from typing import Literal, NotRequired

from fastapi import Request, Response
from pydantic import TypeAdapter
from typing_extensions import TypedDict

from occupancy.bookings.overrides import EVERY_BUILDING, MAX_OVERRIDE_DAYS, Override
from occupancy.campus.moments import ONE_DAY
from occupancy.forecast.snapshot import Snapshot
from occupancy.meeting import MINUTES_A_DAY
from service import fields
from service.api.access import Access, operator_name
from service.api.dependencies import CampusSnapshot, Live, Now, find_room
from service.api.routing import page_router
from service.bodies import validated
from service.dashboard.agenda import place_of
from service.dashboard.effects import closure_effect
from service.dashboard.formats import Formats
from service.dashboard.forms import (
    Posted,
    Values,
    errors_by_box,
    filled_in,
    fingerprint,
    log_write,
)
from service.dashboard.rendering import page, redirect
from service.dashboard.timeline import by_number
from service.overrides import OverrideBody, checked_override, delete_override, put_override
from service.problems import Problem, wrong_field

router, writes = page_router(Access.READ), page_router(Access.WRITE)
ROUTERS = (router, writes)

_MAX_LISTED = 200
_MAX_PAST = 10


class _BookingForm(TypedDict):
    room_id: fields.Text
    date: fields.Date
    start: fields.StartTime
    end: fields.EndTime
    headcount: fields.Seats


class _DaysForm(TypedDict):
    scope: Literal["room", "zone", "building", "campus"]
    room_id: NotRequired[fields.Text]
    zone: NotRequired[fields.Text]
    building: NotRequired[fields.Text]
    excepted: NotRequired[str]
    date: fields.Date
    last_date: NotRequired[fields.Date]
    start: NotRequired[fields.StartTime]
    end: NotRequired[fields.EndTime]


_BOOKING, _DAYS = TypeAdapter(_BookingForm), TypeAdapter(_DaysForm)


@router.get("/changes")
def changes_page(request: Request, live: Live, _: CampusSnapshot, now: Now) -> Response:
    stored = sorted(live.stored_overrides().values(), key=lambda each: (each.start, each.id))
    coming = [each for each in stored if now < each.end]
    return page(
        request,
        "changes",
        coming=coming[:_MAX_LISTED],
        unlisted=len(coming[_MAX_LISTED:]),
        past=[each for each in reversed(stored) if each.end <= now][:_MAX_PAST],
        stored=live.overrides.get(request.query_params.get("id", "")),
    )


@router.get("/book")
def booking_form(request: Request, snapshot: CampusSnapshot, now: Now) -> Response:
    return _form(request, "book", _offered(request, now, snapshot), {}, snapshot)


@writes.post("/book")
def book(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, values: Posted
) -> Response:
    """Store a booking. It only ever raises air, so nothing is confirmed first."""
    try:
        body = _booking(validated(_BOOKING, values))
        booking = _checked(body, now, snapshot)
    except Problem as problem:
        return _form(request, "book", values, errors_by_box(problem, "room_id"), snapshot)
    log_write(request, "book", **put_override(booking, operator_name(request), live))
    path = f"rooms/{booking.room_id}"
    return redirect(request, path, date=body["start"].date(), done="stored", id=booking.id)


@router.get("/close")
def closure_form(request: Request, snapshot: CampusSnapshot, now: Now) -> Response:
    values = {"scope": "room"} | _offered(request, now, snapshot)
    return _form(request, "close", values, {}, snapshot)


@writes.post("/close")
def close(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, values: Posted
) -> Response:
    """Show who would lose air by a closure, and store it once that is confirmed."""
    try:
        form = validated(_DAYS, values)
        body = _over_days(form)
        body["closed"] = True
        if "building" in body:
            body["except"] = _room_ids(form.get("excepted", ""), snapshot)
        closure = _checked(body, now, snapshot)
    except Problem as problem:
        return _form(request, "close", values, errors_by_box(problem, _box(values)), snapshot)
    live.checked_database()
    effect = closure_effect(closure, now, snapshot)
    confirm = fingerprint(closure.id, [(each.room_id, each.item[:3]) for each in effect.losing_air])
    if values.get("confirm") != confirm:
        shown = {"closure": closure, "place": place_of(closure), "effect": effect}
        return page(request, "confirm_close", values=values, confirm=confirm, **shown)
    log_write(request, "close", **put_override(closure, operator_name(request), live))
    return redirect(request, "changes", done="stored", id=closure.id)


@router.get("/full-air")
def full_air_form(request: Request, snapshot: CampusSnapshot, now: Now) -> Response:
    values = {"scope": "room"} | _offered(request, now, snapshot)
    return _form(request, "full_air", values, {}, snapshot)


@writes.post("/full-air")
def give_full_air(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, values: Posted
) -> Response:
    try:
        body = _over_days(validated(_DAYS, values))
        body["full_air"] = True
        override = _checked(body, now, snapshot)
    except Problem as problem:
        return _form(request, "full_air", values, errors_by_box(problem, _box(values)), snapshot)
    log_write(request, "full_air", **put_override(override, operator_name(request), live))
    return redirect(request, "changes", done="stored", id=override.id)


@writes.post("/undo")
def undo(request: Request, live: Live, _: CampusSnapshot, now: Now, values: Posted) -> Response:
    """Delete an override: a closure at once, any other only once that is confirmed."""
    override = live.stored_overrides().get(values.get("id", ""))
    if override is None:
        return redirect(request, "changes", done="gone")
    confirm = fingerprint(
        override.id,
        override.made,
        place_of(override),
        override.headcount,
        override.start,
        override.end,
    )
    if not override.closed and now < override.end and values.get("confirm") != confirm:
        return page(request, "confirm_undo", values=values, confirm=confirm, booking=override)
    delete_override(override.id, live)
    log_write(request, "undo", id=override.id, place=place_of(override), closed=override.closed)
    done = "reopened" if override.closed else "full_air_ended" if override.full_air else "unbooked"
    return redirect(request, "changes", done=done)


def _offered(request: Request, now: int, snapshot: Snapshot) -> Values:
    """A form's first values: today, and whatever the link gives."""
    today = Formats.of(snapshot.planner.campus).date(now)
    return {"date": str(today)} | filled_in(request.query_params)


def _form(
    request: Request, template: str, values: Values, errors: Values, snapshot: Snapshot
) -> Response:
    return page(
        request,
        template,
        422 if errors else 200,
        values=values,
        errors=errors,
        room_ids=sorted(snapshot.planner.timetable.rooms, key=by_number),
        buildings=sorted(snapshot.planner.directory.buildings(), key=by_number),
        zones=sorted(snapshot.planner.directory.zones(), key=by_number),
        max_days=MAX_OVERRIDE_DAYS,
    )


def _booking(form: _BookingForm) -> OverrideBody:
    start, end = _at(form["date"], form["start"]), _at(form["date"], form["end"])
    if end == start:
        raise wrong_field("end", "It must differ from the start.")
    end += ONE_DAY * (end < start)
    return {"room_id": form["room_id"], "start": start, "end": end, "headcount": form["headcount"]}


def _over_days(form: _DaysForm) -> OverrideBody:
    first, last = form["date"], form.get("last_date", form["date"])
    if last < first:
        raise wrong_field("last_date", "It is before the first day.")
    if (last - first).days >= MAX_OVERRIDE_DAYS:
        limit = f"It lasts {MAX_OVERRIDE_DAYS} days at most"
        raise wrong_field(
            "last_date", f"{limit}. To close for longer, use `closed` in campus.toml."
        )
    start, end = _at(first, form.get("start", 0)), _at(last, form.get("end") or MINUTES_A_DAY)
    if end <= start:
        raise wrong_field("end", "It must be after the start.")
    body = OverrideBody(start=start, end=end)
    if form["scope"] == "campus":
        body["building"] = EVERY_BUILDING
    elif form["scope"] == "building":
        if form.get("building", EVERY_BUILDING) == EVERY_BUILDING:
            raise wrong_field("building", "Choose a building.")
        body["building"] = form["building"]
    elif form["scope"] == "zone":
        if "zone" not in form:
            raise wrong_field("zone", "Choose a zone.")
        body["zone"] = form["zone"]
    elif "room_id" in form:
        body["room_id"] = form["room_id"]
    else:
        raise wrong_field("room_id", "Fill this in.")
    return body


def _box(values: Values) -> str:
    """The box that names the place."""
    return scope if (scope := values.get("scope", "")) in ("zone", "building") else "room_id"


def _room_ids(names: str, snapshot: Snapshot) -> list[str]:
    try:
        return [find_room(name, snapshot).room_id for name in names.split(",") if name.strip()]
    except Problem as problem:
        raise wrong_field("excepted", str(problem)) from None


def _at(day: dt.date, minute: str | int) -> dt.datetime:
    return dt.datetime.combine(day, dt.time()) + dt.timedelta(minutes=int(minute))


def _checked(body: OverrideBody, now: int, snapshot: Snapshot) -> Override:
    """Check a form's override. Its id comes from its content, so sent twice it is stored once."""
    if not snapshot.planner.campus.timezone:
        raise wrong_field("date", "Set `timezone` in campus.toml first, or no time is certain.")
    unnamed = checked_override("", body, snapshot)
    if unnamed.end <= now:
        raise wrong_field("date", "That time is already over.")
    return replace(unnamed, id=f"console-{fingerprint(replace(unnamed, known=frozenset()))}")
