"""A room's page."""

import datetime as dt
from collections.abc import Mapping
from contextlib import suppress

from fastapi import Request, Response

from occupancy.campus.moments import ONE_DAY
from occupancy.campus.rooms import Room
from occupancy.errors import StorageError
from occupancy.forecast.snapshot import Snapshot
from occupancy.forecast.warnings import NOTES
from occupancy.sensors.readings import Kind, Series
from occupancy.sensors.record import Served
from occupancy.sensors.stored import StoredReadings
from occupancy.sensors.window import Window
from occupancy.ventilation.room import design_air, design_headcount
from service.answers import periods_of
from service.api.access import Access
from service.api.dependencies import CampusSnapshot, Live, Now, find_room
from service.api.routing import page_router
from service.dashboard import room_day
from service.dashboard.agenda import agenda
from service.dashboard.axis import Axis
from service.dashboard.formats import Formats
from service.dashboard.forms import Day
from service.dashboard.rendering import page
from service.dashboard.timeline import shared_axes, track
from service.state.live import LiveState

router = page_router(Access.READ)
ROUTERS = (router,)

_GUESSES = NOTES.keys() - {"withdrawn", "counter_doubted", "co2_stuck"}
"""The warnings that have no place of their own on the page."""


@router.get("/rooms/{room_id}")
def room_page(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, day: Day, room_id: str
) -> Response:
    room, planner = find_room(room_id, snapshot), snapshot.planner
    campus, space = planner.campus, planner.space_on(room.room_id, day)
    axis, today = Axis.whole_day(day, campus.zone), Formats.of(campus).date(now)
    periods, items = periods_of(room, day, snapshot), agenda(room, day, snapshot)
    policy = planner.policies.of(room)
    answers = room_day.answers(periods, items, policy, campus.is_closed(day))
    readings, served = _measured_and_served(room, Window(axis.start, axis.end), live, snapshot)
    limit_ppm, co2 = campus.co2_limit_ppm(space.space_type), readings.get("co2_ppm")
    warnings = (code for period in periods for code in period.forecast.warnings)
    week = [day + (n - day.weekday()) * ONE_DAY for n in range(7)]
    tracks = {each: track(room, each, snapshot) for each in week}
    return page(
        request,
        "room",
        room=room,
        space=space,
        policy=policy,
        day=day,
        axis=axis,
        design_cfm=design_air(space).cfm,
        current=_answer_now(room, today, now, snapshot),
        items=items,
        air_for=lambda upper: design_headcount(upper, policy.safety_multiplier),
        answers=answers,
        causes=room_day.causes(room, periods),
        notes=[code for code in dict.fromkeys([*warnings, *space.warnings]) if code in _GUESSES],
        is_co2_stuck=room.room_id in snapshot.stuck_co2,
        counter_doubt=planner.model.doubted_counters.get(room.room_id),
        readings=readings,
        people_chart=room_day.people_chart(
            axis, room.room_capacity, answers, served, readings.get("headcount")
        ),
        co2_chart=room_day.co2_chart(axis, co2, limit_ppm) if co2 else None,
        limit_ppm=limit_ppm,
        tracks=tracks,
        week_axes=shared_axes(tracks, campus),
        stored=live.overrides.get(request.query_params.get("id", "")),
        troubles=list(live.troubles),
    )


def _answer_now(room: Room, today: dt.date, now: int, snapshot: Snapshot) -> room_day.Answer:
    periods, items = periods_of(room, today, snapshot), agenda(room, today, snapshot)
    planner = snapshot.planner
    policy, is_closed_day = planner.policies.of(room), planner.campus.is_closed(today)
    answers = room_day.answers(periods, items, policy, is_closed_day)
    return next(each for each in answers if now < each.end)


def _measured_and_served(
    room: Room, window: Window, live: LiveState, snapshot: Snapshot
) -> tuple[Mapping[Kind, Series], list[Served]]:
    """Nothing while the database is failing: the page then shows the plan, and says so."""
    with suppress(StorageError):
        if live.knows_database and "database" not in live.troubles:
            stored = StoredReadings(live.database, snapshot.planner.timetable)
            readings = room_day.by_kind(stored.of_room(room.room_id, window))
            return readings, live.database.record.served(room.room_id, *window)
    return {}, []
