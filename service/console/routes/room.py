"""A room's page."""

import datetime as dt
from itertools import chain

from fastapi import Request, Response
from pydantic import TypeAdapter
from typing_extensions import TypedDict

from occupancy.bookings.holds import holds_by_source
from occupancy.campus.moments import ONE_DAY
from occupancy.campus.rooms import Room
from occupancy.forecast.snapshot import Snapshot
from occupancy.forecast.warnings import NOTES
from occupancy.sensors.presence import UNJUDGED
from occupancy.sensors.readings import HAND
from occupancy.sensors.window import Window
from occupancy.ventilation.room import design_air, design_headcount
from service.answers.agenda import agenda
from service.answers.rooms import periods_of
from service.changes import reading_schemas as schemas
from service.changes.readings import take_batch
from service.console import day_charts, reasons
from service.console.alike import just_stored
from service.console.axis import Axis
from service.console.database_reads import measured_and_served
from service.console.decision_forms import unknown_places
from service.console.formats import Formats
from service.console.forms import Day, Posted, Values, errors_by_box, log_write
from service.console.rendering import form_page, redirect
from service.console.timeline import shared_axes, track
from service.requests import fields
from service.requests.bodies import validated
from service.requests.lookup import find_room
from service.requests.problems import Problem, wrong_field
from service.state.live import LiveState
from service.web.access import Access
from service.web.dependencies import CampusSnapshot, Live, Now
from service.web.routing import page_router

router, writes = page_router(Access.READ), page_router(Access.WRITE)
ROUTERS = (router, writes)

_GUESSES = NOTES.keys() - {"withdrawn", "counter_doubted", "co2_stuck", "quiet"}
"""The warnings that have no place of their own on the page."""


class _HandCountForm(TypedDict):
    headcount: fields.People


_HAND_COUNT = TypeAdapter(_HandCountForm)


@router.get("/rooms/{room_id}")
def room_page(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, day: Day, room_id: str
) -> Response:
    return _page(request, find_room(room_id, snapshot), day, live, snapshot, now, {}, {})


@writes.post("/rooms/{room_id}")
def take_hand_count(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, values: Posted, room_id: str
) -> Response:
    """Store the people that someone has just counted in a room."""
    room = find_room(room_id, snapshot)
    try:
        people = validated(_HAND_COUNT, values)["headcount"]
        at = dt.datetime.fromtimestamp(now, dt.UTC)
        reading = schemas.Reading(room_id=room.room_id, at=at, headcount=people, sensor=HAND)
        if take_batch({"counts": [reading]}, live, now).refused:
            raise wrong_field("headcount", f"The room has {room.room_capacity:,} seats.")
    except Problem as problem:
        today = Formats.of(snapshot.planner.campus).date(now)
        errors = errors_by_box(problem, "headcount")
        return _page(request, room, today, live, snapshot, now, values, errors)
    log_write(request, "hand_count", room_id=room.room_id, headcount=people)
    return redirect(request, f"rooms/{room.room_id}", done="counted")


def _page(
    request: Request,
    room: Room,
    day: dt.date,
    live: LiveState,
    snapshot: Snapshot,
    now: int,
    values: Values,
    errors: Values,
) -> Response:
    planner = snapshot.planner
    campus, space = planner.campus, planner.space_on(room.room_id, day)
    axis, today = Axis.whole_day(day, campus.zone), Formats.of(campus).date(now)
    periods, items = periods_of(room, day, snapshot), agenda(room, day, snapshot)
    policy = planner.policies.of(room)
    readings, served = measured_and_served(room, Window(axis.start, axis.end), live, snapshot)
    answers = reasons.as_sent(reasons.explained_day(room, day, snapshot), served)
    limit_ppm, co2 = campus.co2_limit_ppm(space.space_type), readings.get("co2_ppm")
    warnings = (code for period in periods for code in period.forecast.warnings)
    week = [day + (n - day.weekday()) * ONE_DAY for n in range(7)]
    holds = chain.from_iterable(holds_by_source(planner.timetable, today).values())
    tracks = {each: track(room, each, snapshot) for each in week}
    return form_page(
        request,
        "room",
        values,
        errors,
        presence=snapshot.presence.get(room.room_id, UNJUDGED),
        room=room,
        space=space,
        policy=policy,
        day=day,
        axis=axis,
        design_cfm=design_air(space).cfm,
        current=next(
            each for each in reasons.explained_day(room, today, snapshot) if now < each.end
        ),
        items=items,
        air_for=lambda upper: design_headcount(upper, policy.safety_multiplier),
        answers=answers,
        causes=reasons.causes(room, periods),
        notes=[code for code in dict.fromkeys([*warnings, *space.warnings]) if code in _GUESSES],
        is_co2_stuck=room.room_id in snapshot.stuck_co2,
        counter_doubt=planner.model.doubted_counters.get(room.room_id),
        readings=readings,
        people_chart=day_charts.people_chart(
            axis, room.room_capacity, answers, served, readings.get("headcount")
        ),
        co2_chart=day_charts.co2_chart(axis, co2, limit_ppm) if co2 else None,
        limit_ppm=limit_ppm,
        airflow_chart=day_charts.airflow_chart(room.room_id, axis, live, snapshot),
        tracks=tracks,
        week_axes=shared_axes(tracks, campus),
        **just_stored(request, live),
        holds=[hold for hold in holds if room.room_id in hold.room_ids],
        places=[p for p in unknown_places(planner.timetable) if room.room_id in p.may_mean],
        troubles=list(live.troubles),
    )
