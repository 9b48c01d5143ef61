"""Booking a room, closing rooms, giving them full air, and editing or undoing any of these."""

import datetime as dt
from dataclasses import replace
from itertools import count
from typing import Literal, NotRequired

from fastapi import Request, Response
from pydantic import TypeAdapter
from typing_extensions import TypedDict

from occupancy.bookings.overrides import EVERY_BUILDING, MAX_OVERRIDE_DAYS, Override
from occupancy.campus.moments import ONE_DAY, SECONDS_A_DAY
from occupancy.forecast.snapshot import Snapshot
from occupancy.meeting import MINUTES_A_DAY
from service.changes.overrides import (
    OverrideBody,
    as_sent_again,
    checked_override,
    delete_override,
    put_override,
)
from service.console import lowering
from service.console.airflow import TEST_PREFIX
from service.console.effects import alike, closure_effect, just_stored
from service.console.formats import Formats
from service.console.forms import (
    Posted,
    Values,
    errors_by_box,
    filled_in,
    fingerprint,
    log_write,
)
from service.console.rendering import page, redirect
from service.console.timeline import by_number
from service.console.words import described, place_of
from service.requests import fields
from service.requests.bodies import validated
from service.requests.lookup import find_room
from service.requests.problems import Problem, wrong_field
from service.state.live import LiveState
from service.state.snapshot_updates import with_overrides_changed
from service.web.access import Access, operator_name
from service.web.dependencies import CampusSnapshot, Live, Now
from service.web.routing import page_router

router, writes = page_router(Access.READ), page_router(Access.WRITE)
ROUTERS = (router, writes)

_ID_PREFIX = "console-"
_MAX_LISTED = 200
_MAX_PAST = 10
_GONE = "What you meant to edit has been undone."


class _BookingForm(TypedDict):
    room_id: fields.Text
    date: fields.Date
    start: fields.StartTime
    end: fields.EndTime
    headcount: fields.Seats
    reason: NotRequired[fields.Text]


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
    reason: NotRequired[fields.Text]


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
        own_prefixes=(_ID_PREFIX, TEST_PREFIX),
        **just_stored(request, live),
    )


@router.get("/book")
def booking_form(request: Request, live: Live, snapshot: CampusSnapshot, now: Now) -> Response:
    return _form(request, "book", _offered(request, now, live), {}, snapshot)


@writes.post("/book")
def book(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, values: Posted
) -> Response:
    try:
        body = _booking(validated(_BOOKING, values))
        old, booking = _checked(body, values, now, live)
    except Problem as problem:
        return _form(request, "book", values, errors_by_box(problem, "room_id"), snapshot)
    if asked := _asked_about_an_edit(request, values, old, booking, now, live):
        return asked
    log_write(request, "book", **put_override(booking, operator_name(request), live))
    path = f"rooms/{booking.room_id}"
    return redirect(request, path, date=body["start"].date(), done="stored", id=booking.id)


@router.get("/close")
def closure_form(request: Request, live: Live, snapshot: CampusSnapshot, now: Now) -> Response:
    return _form(request, "close", {"scope": "room"} | _offered(request, now, live), {}, snapshot)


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
        old, closure = _checked(body, values, now, live)
    except Problem as problem:
        return _form(request, "close", values, errors_by_box(problem, _box(values)), snapshot)
    closure = as_sent_again(closure, live)
    gone = [old or closure]
    index = with_overrides_changed(snapshot.overrides, gone, [], snapshot.planner.directory)
    effect = closure_effect(closure, now, replace(snapshot, overrides=index))
    confirm = fingerprint(_content(closure), [(e.room_id, e.item[:3]) for e in effect.losing_air])
    if values.get("confirm") != confirm:
        shown = {"closure": closure, "place": place_of(closure), "effect": effect}
        return page(
            request,
            "confirm_close",
            values=values,
            confirm=confirm,
            alike=alike(closure, live),
            **shown,
        )
    log_write(request, "close", **put_override(closure, operator_name(request), live))
    return redirect(request, "changes", done="stored", id=closure.id)


@router.get("/full-air")
def full_air_form(request: Request, live: Live, snapshot: CampusSnapshot, now: Now) -> Response:
    values = {"scope": "room"} | _offered(request, now, live)
    return _form(request, "full_air", values, {}, snapshot)


@writes.post("/full-air")
def give_full_air(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, values: Posted
) -> Response:
    try:
        body = _over_days(validated(_DAYS, values))
        body["full_air"] = True
        old, override = _checked(body, values, now, live)
    except Problem as problem:
        return _form(request, "full_air", values, errors_by_box(problem, _box(values)), snapshot)
    if asked := _asked_about_an_edit(request, values, old, override, now, live):
        return asked
    log_write(request, "full_air", **put_override(override, operator_name(request), live))
    return redirect(request, "changes", done="stored", id=override.id)


@writes.post("/undo")
def undo(request: Request, live: Live, _: CampusSnapshot, now: Now, values: Posted) -> Response:
    """Delete an override: a closure at once, any other only once that is confirmed."""
    override = live.stored_overrides().get(values.get("id", ""))
    if override is None:
        return redirect(request, "changes", done="gone")
    confirm = fingerprint(override.id, override.made, _content(override))
    if not override.closed and now < override.end and values.get("confirm") != confirm:
        shown = {"booking": override, "lowering": lowering.by_override(override, None, now, live)}
        return page(request, "confirm_undo", values=values, confirm=confirm, **shown)
    delete_override(override.id, operator_name(request), live)
    log_write(request, "undo", id=override.id, place=place_of(override), closed=override.closed)
    done = "full_air_ended" if override.full_air else "unbooked"
    if override.closed:
        done = "still_closed" if _is_still_closed(override, live) else "reopened"
    return redirect(request, "changes", done=done)


@writes.post("/open")
def open_room(request: Request, live: Live, snapshot: CampusSnapshot, values: Posted) -> Response:
    """Except one room from the closure of its building, or of the campus."""
    closure = live.stored_overrides().get(values.get("id", ""))
    room = find_room(values.get("room_id", ""), snapshot)
    if not (closure and closure.closed and closure.building):
        return redirect(request, f"rooms/{room.room_id}", done="gone")
    opened = replace(closure, excepted=tuple(sorted({*closure.excepted, room.room_id})))
    log_write(request, "open", **put_override(opened, operator_name(request), live))
    is_closed = _is_still_closed(replace(closure, building="", room_id=room.room_id), live)
    day = Formats.of(snapshot.planner.campus).date(max(closure.start, int(live.clock())))
    return redirect(
        request, f"rooms/{room.room_id}", date=day, done="still_closed" if is_closed else "opened"
    )


def _is_still_closed(closure: Override, live: LiveState) -> bool:
    return any(
        each.start < closure.end and closure.start < each.end for each in alike(closure, live)
    )


def _asked_about_an_edit(
    request: Request, values: Values, old: Override | None, new: Override, now: int, live: LiveState
) -> Response | None:
    """A new booking or call for full air only raises air. A changed one may lower it."""
    if not old:
        return None
    lowered = lowering.by_override(old, new, now, live)
    show = Formats.of(live.snapshot.planner.campus)
    question = f"Change {described(old, show)} to {described(new, show)}?"
    return lowering.asked_first(request, values, question, lowered, "changes")


def _offered(request: Request, now: int, live: LiveState) -> Values:
    """A form's first values: those of the override to edit; or today, and what the link gives."""
    show, given = Formats.of(live.snapshot.planner.campus), filled_in(request.query_params)
    if "id" not in given:
        return {"date": str(show.date(now))} | given
    if not (old := live.stored_overrides().get(given["id"])):
        raise Problem(404, _GONE)
    (date, start), (last_date, end) = (show.field(each).split("T") for each in (old.start, old.end))
    if old.closed or old.full_air:
        last_date, start, end = (
            str(show.date(old.end - 1)),
            *(t * (t != "00:00") for t in (start, end)),
        )
    elif old.end - old.start >= SECONDS_A_DAY:
        raise Problem(409, "It lasts a day or more, so change it through the API, or undo it.")
    is_campus = old.building == EVERY_BUILDING
    scope = "room" if old.room_id else "zone" if old.zone else "campus" if is_campus else "building"
    places = {"room_id": old.room_id, "zone": old.zone, "building": old.building * (not is_campus)}
    times = {"date": date, "start": start, "last_date": last_date, "end": end}
    facts = {
        "headcount": str(old.headcount),
        "excepted": ", ".join(old.excepted),
        "reason": old.reason,
    }
    return filled_in({"id": old.id, "scope": scope} | places | times | facts)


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
    return {
        "room_id": form["room_id"],
        "start": start,
        "end": end,
        "headcount": form["headcount"],
        "reason": form.get("reason", ""),
    }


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
    body = OverrideBody(start=start, end=end, reason=form.get("reason", ""))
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


def _checked(
    body: OverrideBody, values: Values, now: int, live: LiveState
) -> tuple[Override | None, Override]:
    """The override that a form edits, if any, and the form's own.

    A new one's id comes from its content, so sent twice it is stored once.
    """
    if not live.snapshot.planner.campus.timezone:
        raise wrong_field("date", "Set the time zone in Settings first, or no time is certain.")
    new, stored = checked_override("", body, live.snapshot), live.stored_overrides()
    if new.end <= now:
        raise wrong_field("date", "That time is already over.")
    if "id" in values:
        if not (old := stored.get(values["id"])) or old.closed != new.closed:
            raise wrong_field("date", _GONE)
        return old, replace(new, id=old.id)
    ids = (f"{_ID_PREFIX}{fingerprint(_content(new), attempt)}" for attempt in count())
    free = next(each for each in ids if _content(stored.get(each, new)) == _content(new))
    return None, replace(new, id=free)


def _content(override: Override) -> Override:
    return replace(override, id="", known=frozenset(), reached=(), author="", made=0)
