"""The settings page, and deciding what a place or a room is."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from fastapi import Request, Response

from occupancy.bookings.deciding import decide
from occupancy.bookings.timetable import Timetable
from occupancy.campus.decisions import Decision
from occupancy.errors import BadInput
from service.console import lowering
from service.console.decision_forms import (
    NOT_OURS,
    CalendarForm,
    no_laboratory,
    place_decision,
    unknown_places,
)
from service.console.formats import by_number
from service.console.forms import Posted, Values, errors_by_box, log_write
from service.console.rendering import form_page, redirect
from service.console.store_writes import change_timetable
from service.console.words import listed
from service.requests import fields
from service.requests.lookup import find_room
from service.requests.problems import Problem, wrong_field
from service.state.live import LiveState
from service.web.access import Access, operator_name
from service.web.dependencies import CampusSnapshot, Live, Now
from service.web.routing import page_router

router, writes = page_router(Access.READ), page_router(Access.WRITE)
ROUTERS = (router, writes)


@router.get("/settings")
def settings_page(request: Request, snapshot: CampusSnapshot) -> Response:
    form = _calendar_form(snapshot.planner.timetable)
    return form_page(request, "settings", form.values(), {}, calendar=form)


@writes.post("/settings")
def change_settings(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, values: Posted
) -> Response:
    timetable = snapshot.planner.timetable
    form = _calendar_form(timetable)
    try:
        decisions = list(form.decisions(values))
    except Problem as problem:
        errors = errors_by_box(problem, "timezone")
        return form_page(request, "settings", values, errors, calendar=form)
    if not decisions:
        return redirect(request, "settings", done="unchanged")
    asked = _decide(request, live, values, decisions, timetable.rooms, now, "settings")
    return asked or redirect(request, "settings", done="decided")


@writes.post("/place")
def decide_place(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, values: Posted
) -> Response:
    """Say that a place is one of the rooms, or that it is not ours."""
    timetable, place = snapshot.planner.timetable, values.get("place", "")
    if not 0 < len(place) <= fields.MAX_TEXT:
        raise wrong_field("place", "Give the place as its source spells it.")
    known = next((each for each in unknown_places(timetable) if each.name == place), None)
    if (room := timetable.directory.room(place)) and not known:
        raise wrong_field("place", f"It already means {room.room_id}.")
    meant, chosen = list(known.may_mean if known else ()), values.get("room_id", NOT_OURS)
    if chosen != NOT_OURS:
        chosen = find_room(chosen, snapshot).room_id
    others = listed([each for each in meant if each != chosen])
    if chosen == NOT_OURS:
        others = others or "any room that it may mean"
    note = f"Once its source is next read, its bookings bring no air to {others}."
    notes = [note] if others else []
    decisions = [place_decision(place, chosen)]
    asked = _decide(request, live, values, decisions, [*meant, place], now, "sources", *notes)
    return asked or redirect(request, "sources", done="decided" if room else "decided_for_later")


@writes.post("/no-laboratory")
def decide_no_laboratory(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, values: Posted
) -> Response:
    room = find_room(values.get("room_id", ""), snapshot)
    if room.space_type:
        raise wrong_field("room_id", "The room list gives its type. Change it there.")
    note = (
        "It will be set back like a classroom. Be sure that it has no hood, exhaust or chemicals."
    )
    decision, back = no_laboratory(room.room_id), f"rooms/{room.room_id}"
    asked = _decide(request, live, values, [decision], [room.room_id], now, back, note)
    return asked or redirect(request, back, done="decided")


def _calendar_form(timetable: Timetable) -> CalendarForm:
    buildings = sorted(timetable.directory.buildings(), key=by_number)
    return CalendarForm.of(timetable, [*timetable.terms, *timetable.campus.terms], buildings)


def _decide(
    request: Request,
    live: LiveState,
    values: Values,
    decisions: Sequence[Decision],
    room_ids: Iterable[str],
    now: int,
    back: str,
    *notes: str,
) -> Response | None:
    """Store decisions. If they may lower any air, or have notes, ask first."""
    signed = [replace(each, author=operator_name(request), made=now) for each in decisions]
    question = " ".join(each.what for each in signed)

    def change(timetable: Timetable) -> Timetable | Response:
        if overruled := [each for each in signed if each.is_overruled_by(timetable.campus_file)]:
            raise BadInput(f"campus.toml sets {'.'.join(overruled[0].setting)}. Change it there.")
        decided = decide(timetable, signed)
        lowered = lowering.by_timetable(decided, room_ids, now, live)
        return lowering.asked_first(request, values, question, lowered, back, *notes) or decided

    lines = "; ".join(f"`{each.as_toml}`" for each in signed)
    instead = f"add {lines} to campus.toml, and run `roomcast import --campus campus.toml`"
    if not (asked := change_timetable(live, change, instead)):
        log_write(request, "decide", settings=[".".join(each.setting) for each in signed])
    return asked
