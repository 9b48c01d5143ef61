"""Answers for one room, at a moment or through a day, and the list of rooms."""

import datetime as dt
from collections.abc import Sequence
from typing import Annotated

from fastapi import Body, Query, Request, Response

from occupancy.campus.moments import on_the_clock
from occupancy.campus.rooms import Room
from occupancy.forecast.snapshot import Snapshot
from occupancy.ventilation.room import Space, design_air
from service.answers.agenda import Item, agenda
from service.answers.rooms import RoomForecast, ScheduledPeriod, room_forecast, room_schedule
from service.api import examples
from service.api.csv_responses import CSV_RESPONSE, csv_response, wants_csv
from service.api.schemas.parameters import MomentQuery, RoomId, moment_or_now
from service.api.schemas.rooms import DayQuery, RoomFacts, RoomQuestion, Rooms, Schedule
from service.monitoring.metrics import count_answer
from service.requests.lookup import find_room
from service.web.access import Access
from service.web.dependencies import CampusSnapshot, Now, SnapshotAndNow
from service.web.errors import documented
from service.web.routing import api_router

questions = api_router(Access.ASK, "Rooms")
router = api_router(Access.READ, "Rooms")
ROUTERS = (questions, router)


@questions.post("/v1/forecast", responses=documented(404, 413))
async def forecast(
    question: Annotated[
        RoomQuestion, Body(openapi_examples=examples.example({"room_id": examples.ROOM}))
    ],
    snapshot_and_now: SnapshotAndNow,
) -> RoomForecast:
    """A room's answer at a moment."""
    return _one_room(question["room_id"], question.get("at"), *snapshot_and_now)


@router.get("/v1/rooms/{room_id}/forecast", responses=documented(404))
async def get_forecast(
    room_id: RoomId, when: Annotated[MomentQuery, Query()], snapshot_and_now: SnapshotAndNow
) -> RoomForecast:
    """The same answer as `POST /v1/forecast`."""
    return _one_room(room_id, when.at, *snapshot_and_now)


@router.get(
    "/v1/rooms/{room_id}/schedule",
    response_model=Schedule,
    responses=CSV_RESPONSE | documented(404),
)
async def get_schedule(
    request: Request,
    room_id: RoomId,
    day: Annotated[DayQuery, Query()],
    snapshot: CampusSnapshot,
    now: Now,
) -> Schedule | Response:
    """A room's day as consecutive periods, in JSON or CSV."""
    room = find_room(room_id, snapshot)
    date = day.date or on_the_clock(now, snapshot.planner.campus.zone).date()
    periods = room_schedule(room, date, snapshot)
    if wants_csv(request, day.format):
        items = [item for item in agenda(room, date, snapshot) if item.gets_air]
        rows = [
            [room.room_id, *map(_csv_cell, each.values()), _booked_in(each, items)]
            for each in periods
        ]
        return csv_response(f"{room.room_id}-{date}", ["room_id", *periods[0], "booked"], rows)
    return Schedule(room_id=room.room_id, date=date, periods=periods)


@router.get("/v1/rooms")
def get_rooms(snapshot: CampusSnapshot, now: Now) -> Rooms:
    """Every known room, with what its airflow is worked from and the sources that cover it."""
    planner = snapshot.planner
    today = on_the_clock(now, planner.campus.zone).date()
    rooms = []
    for room_id, room in planner.timetable.rooms.items():
        sources = [source.label for source in planner.coverage.covering(room, today)]
        rooms.append(_facts(room, planner.space_on(room_id, today), sources))
    return Rooms(rooms=rooms)


def _booked_in(period: ScheduledPeriod, items: Sequence[Item]) -> str:
    """The names of the classes and bookings that get air in a period."""
    start, end = (
        dt.datetime.fromisoformat(each).timestamp() for each in (period["start"], period["end"])
    )
    names = (
        e.name for e in items if e.air and max(e.start, e.air.start) < end and start < e.air.end
    )
    return "; ".join(dict.fromkeys(names))


def _facts(room: Room, space: Space, sources: list[str]) -> RoomFacts:
    return RoomFacts(
        room_id=room.room_id,
        building=room.building,
        room=room.room,
        campus=room.campus,
        zone=room.zone,
        room_capacity=room.room_capacity,
        seats_estimated=room.seats_estimated,
        space_type=space.space_type,
        area_ft2=round(space.area_ft2, 1),
        hosts_labs=room.hosts_labs,
        design_outdoor_air_cfm=round(design_air(space).cfm, 1),
        minimum_outdoor_air_cfm=round(room.minimum_outdoor_air_cfm, 1),
        bms_point=room.bms_point,
        has_fixed_headcount=room.fixed_headcount is not None,
        fixed_headcount=room.fixed_headcount or 0,
        weekly_hours=room.weekly_hours,
        avg_enrollment=room.avg_enrollment,
        sources=sources,
    )


def _one_room(room_id: str, at: dt.datetime | None, snapshot: Snapshot, now: int) -> RoomForecast:
    room = find_room(room_id, snapshot)
    found = room_forecast(room, moment_or_now(at, snapshot, now), snapshot)
    count_answer(found)
    return found


def _csv_cell(value: object) -> object:
    if isinstance(value, tuple):
        return " ".join(value)
    return str(value).lower() if isinstance(value, bool) else value
