"""Booking a room, closing rooms, giving them full air, and editing or undoing any of these."""

from dataclasses import replace

from fastapi import Request, Response

from occupancy.bookings.overrides import MAX_OVERRIDE_DAYS, Override
from occupancy.forecast.snapshot import Snapshot
from service.changes.overrides import (
    as_sent_again,
    delete_override,
)
from service.console import lowering
from service.console.alike import alike, just_stored
from service.console.closure_effect import closure_effect
from service.console.formats import Formats, by_number
from service.console.forms import (
    Posted,
    Values,
    errors_by_box,
    filled_in,
    fingerprint,
    log_write,
)
from service.console.override_forms import (
    ID_PREFIX,
    booking_body,
    closure_body,
    content_of,
    first_values,
    full_air_body,
    old_and_new,
    place_box,
)
from service.console.rendering import form_page, page, redirect
from service.console.store_writes import store_override
from service.console.words import described, place_of
from service.console.zone_tests import TEST_PREFIX
from service.requests.lookup import find_room
from service.requests.problems import Problem
from service.state.live import LiveState
from service.state.snapshot_updates import with_overrides_changed
from service.web.access import Access, operator_name
from service.web.dependencies import CampusSnapshot, Live, Now
from service.web.routing import page_router

router, writes = page_router(Access.READ), page_router(Access.WRITE)
ROUTERS = (router, writes)

_MAX_LISTED = 200
_MAX_PAST = 10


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
        own_prefixes=(ID_PREFIX, TEST_PREFIX),
        **just_stored(request, live),
    )


@router.get("/book")
def booking_form(request: Request, live: Live, snapshot: CampusSnapshot, now: Now) -> Response:
    values = first_values(filled_in(request.query_params), now, live)
    return _form(request, "book", values, {}, snapshot)


@writes.post("/book")
def book(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, values: Posted
) -> Response:
    try:
        body = booking_body(values)
        old, booking = old_and_new(body, values, now, live)
    except Problem as problem:
        return _form(request, "book", values, errors_by_box(problem, "room_id"), snapshot)
    if asked := _asked_about_an_edit(request, values, old, booking, now, live):
        return asked
    store_override(request, "book", booking, live)
    path = f"rooms/{booking.room_id}"
    return redirect(request, path, date=body["start"].date(), done="stored", id=booking.id)


@router.get("/close")
def closure_form(request: Request, live: Live, snapshot: CampusSnapshot, now: Now) -> Response:
    values = {"scope": "room"} | first_values(filled_in(request.query_params), now, live)
    return _form(request, "close", values, {}, snapshot)


@writes.post("/close")
def close(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, values: Posted
) -> Response:
    """Show who would lose air by a closure, and store it once that is confirmed."""
    try:
        old, closure = old_and_new(closure_body(values, snapshot), values, now, live)
    except Problem as problem:
        return _form(request, "close", values, errors_by_box(problem, place_box(values)), snapshot)
    closure = as_sent_again(closure, live)
    gone = [old or closure]
    index = with_overrides_changed(snapshot.overrides, gone, [], snapshot.planner.directory)
    effect = closure_effect(closure, now, replace(snapshot, overrides=index))
    confirm = fingerprint(content_of(closure), [(e.room_id, e.item[:3]) for e in effect.losing_air])
    if values.get("confirm") != confirm:
        return page(
            request,
            "confirm_close",
            values=values,
            confirm=confirm,
            alike=alike(closure, live),
            closure=closure,
            place=place_of(closure),
            effect=effect,
        )
    store_override(request, "close", closure, live)
    return redirect(request, "changes", done="stored", id=closure.id)


@router.get("/full-air")
def full_air_form(request: Request, live: Live, snapshot: CampusSnapshot, now: Now) -> Response:
    values = {"scope": "room"} | first_values(filled_in(request.query_params), now, live)
    return _form(request, "full_air", values, {}, snapshot)


@writes.post("/full-air")
def give_full_air(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, values: Posted
) -> Response:
    try:
        old, override = old_and_new(full_air_body(values), values, now, live)
    except Problem as problem:
        return _form(
            request, "full_air", values, errors_by_box(problem, place_box(values)), snapshot
        )
    if asked := _asked_about_an_edit(request, values, old, override, now, live):
        return asked
    store_override(request, "full_air", override, live)
    return redirect(request, "changes", done="stored", id=override.id)


@writes.post("/undo")
def undo(request: Request, live: Live, _: CampusSnapshot, now: Now, values: Posted) -> Response:
    """Delete an override: a closure at once, any other only once that is confirmed."""
    override = live.stored_overrides().get(values.get("id", ""))
    if override is None:
        return redirect(request, "changes", done="gone")
    confirm = fingerprint(override.id, override.made, content_of(override))
    if not override.closed and now < override.end and values.get("confirm") != confirm:
        shown = {"override": override, "lowering": lowering.by_override(override, None, now, live)}
        return page(request, "confirm_undo", values=values, confirm=confirm, **shown)
    delete_override(override.id, operator_name(request), live)
    log_write(request, "undo", id=override.id, place=place_of(override), closed=override.closed)
    if override.closed:
        done = "still_closed" if _is_still_closed(override, live) else "reopened"
    else:
        done = "full_air_ended" if override.full_air else "unbooked"
    return redirect(request, "changes", done=done)


@writes.post("/open")
def open_room(request: Request, live: Live, snapshot: CampusSnapshot, values: Posted) -> Response:
    """Except one room from the closure of its building, or of the campus."""
    closure = live.stored_overrides().get(values.get("id", ""))
    room = find_room(values.get("room_id", ""), snapshot)
    if not (closure and closure.closed and closure.building):
        return redirect(request, f"rooms/{room.room_id}", done="gone")
    opened = replace(closure, excepted=tuple(sorted({*closure.excepted, room.room_id})))
    store_override(request, "open", opened, live)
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
    """The page that asks first, if an edit may lower air. A new override of these kinds cannot."""
    if not old:
        return None
    lowered = lowering.by_override(old, new, now, live)
    show = Formats.of(live.snapshot.planner.campus)
    question = f"Change {described(old, show)} to {described(new, show)}?"
    return lowering.asked_first(request, values, question, lowered, "changes")


def _form(
    request: Request, template: str, values: Values, errors: Values, snapshot: Snapshot
) -> Response:
    return form_page(
        request,
        template,
        values,
        errors,
        room_ids=sorted(snapshot.planner.timetable.rooms, key=by_number),
        buildings=sorted(snapshot.planner.directory.buildings(), key=by_number),
        zones=sorted(snapshot.planner.directory.zones(), key=by_number),
        max_days=MAX_OVERRIDE_DAYS,
    )
