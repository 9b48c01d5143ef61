"""Answers for one room, at a moment or through a day, and the list of rooms."""

import datetime as dt
from dataclasses import replace
from typing import Annotated

from fastapi import Body, Query, Request, Response

from occupancy.campus.moments import on_the_clock
from occupancy.forecast.snapshot import Snapshot, day_schedule
from occupancy.spreadsheet import csv_text
from service.answers import RoomForecast, room_forecast, scheduled
from service.api import examples
from service.api.access import Access
from service.api.dependencies import CampusSnapshot, Now, find_moment, find_room
from service.api.errors import documented
from service.api.routing import api_router
from service.api.schemas.parameters import RoomId, When
from service.api.schemas.rooms import Day, RoomQuestion, Rooms, Schedule
from service.metrics import count_answers

questions = api_router(Access.ASK, "Rooms")
router = api_router(Access.READ, "Rooms")
ROUTERS = (questions, router)


@questions.post("/v1/forecast", responses=documented(404, 413))
async def forecast(
    question: Annotated[
        RoomQuestion, Body(openapi_examples=examples.example({"room_id": examples.ROOM}))
    ],
    snapshot: CampusSnapshot,
    now: Now,
) -> RoomForecast:
    """A room's answer at a moment."""
    return _one_room(question["room_id"], question.get("at"), snapshot, now)


@router.get("/v1/rooms/{room_id}/forecast", responses=documented(404))
async def get_forecast(
    room_id: RoomId, when: Annotated[When, Query()], snapshot: CampusSnapshot, now: Now
) -> RoomForecast:
    """The same answer as `POST /v1/forecast`."""
    return _one_room(room_id, when.at, snapshot, now)


@router.get(
    "/v1/rooms/{room_id}/schedule",
    response_model=Schedule,
    responses={200: {"content": {"text/csv": {}}}, **documented(404)},
)
async def get_schedule(
    request: Request,
    room_id: RoomId,
    day: Annotated[Day, Query()],
    snapshot: CampusSnapshot,
    now: Now,
) -> Schedule | Response:
    """A room's day as consecutive periods, in JSON or CSV."""
    room = find_room(room_id, snapshot)
    date = day.date or on_the_clock(now, snapshot.planner.campus.zone).date()
    periods = [scheduled(period, room, snapshot) for period in day_schedule(room, date, snapshot)]
    wants_csv = "text/csv" in request.headers.get("accept", "")
    if day.format == "csv" or (wants_csv and not day.format):
        rows = [[room.room_id, *map(_cell, period.values())] for period in periods]
        return Response(csv_text(["room_id", *periods[0]], rows), media_type="text/csv")
    return Schedule(room_id=room.room_id, date=date, periods=periods)


@router.get("/v1/rooms")
def get_rooms(snapshot: CampusSnapshot) -> Rooms:
    """Every known room, with the space type and area that its airflow is worked from."""
    planner = snapshot.planner
    rooms = [
        replace(room, space_type=space.space_type, area_ft2=round(space.area_ft2, 1))
        for room, space in zip(
            planner.timetable.rooms.values(), planner.spaces.values(), strict=True
        )
    ]
    return Rooms(rooms=rooms)


def _one_room(room_id: str, at: dt.datetime | None, snapshot: Snapshot, now: int) -> RoomForecast:
    room = find_room(room_id, snapshot)
    found = room_forecast(room, find_moment("at", at, snapshot) if at else now, snapshot)
    count_answers([found])
    return found


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        return " ".join(value)
    return str(value).lower() if isinstance(value, bool) else value
