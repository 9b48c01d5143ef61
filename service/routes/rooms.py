"""Answers for a room, a building or a zone at a moment, and for a room's day."""

import datetime as dt
from dataclasses import replace
from typing import Annotated, Literal, NotRequired
from urllib.parse import parse_qsl

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import BaseModel, Field, with_config
from pydantic_core import to_json
from typing_extensions import TypedDict

from occupancy.campus.rooms import Room
from occupancy.forecast.snapshot import Snapshot, day_schedule
from occupancy.spreadsheet import csv_text
from service import fields
from service.answers import RoomForecast, ScheduledPeriod, Total, room_forecast, scheduled, total
from service.lookup import campus_snapshot, find_moment, find_room
from service.metrics import count_answers
from service.problems import Problem, unknown
from service.wire import EXAMPLE_BUILDING, EXAMPLE_ROOM, EXAMPLE_ZONE, Body, json_response

router = APIRouter(tags=["Rooms"])

RoomId = Annotated[str, Path(max_length=fields.MAX_TEXT, examples=[EXAMPLE_ROOM])]


@with_config(fields.STRICT)
class RoomQuestion(TypedDict):
    """`at` is now unless given, and campus time unless it has an offset."""

    room_id: fields.Text
    at: NotRequired[fields.DateAndTime | None]


class When(BaseModel, extra="forbid"):
    at: fields.DateAndTime | None = Field(None, description="Now, unless like 2025-09-08T10:30")


class Day(BaseModel, extra="forbid"):
    date: fields.Date | None = Field(None, description="Today, unless like 2025-09-08")
    format: Literal["json", "csv"] | None = Field(None, description="Or send Accept: text/csv")


class Schedule(TypedDict):
    room_id: str
    date: dt.date
    periods: list[ScheduledPeriod]


class Rooms(TypedDict):
    rooms: list[Room]


_QUESTION = Body(RoomQuestion, {"room_id": EXAMPLE_ROOM})
_ROOM_SCHEMA = {"type": "string", "maxLength": fields.MAX_TEXT, "examples": [EXAMPLE_ROOM]}
_IN_THE_URL = {
    "parameters": [
        {"name": "room_id", "in": "path", "required": True, "schema": _ROOM_SCHEMA},
        {"name": "at", "in": "query", "schema": When.model_json_schema()["properties"]["at"]},
    ]
}


@router.post("/v1/forecast", response_model=RoomForecast, openapi_extra=_QUESTION.openapi)
async def forecast(request: Request) -> Response:
    """A room's answer at a moment."""
    return _one_room(await _QUESTION.receive(request), request)


@router.get("/v1/rooms/{room_id}/forecast", response_model=RoomForecast, openapi_extra=_IN_THE_URL)
async def get_forecast(request: Request) -> Response:
    """The same answer as POST /v1/forecast."""
    query = dict(parse_qsl(request.scope["query_string"].decode("latin-1"), True))
    return _one_room(to_json(query | request.path_params), request)


@router.get(
    "/v1/rooms/{room_id}/schedule",
    response_model=Schedule,
    responses={200: {"content": {"text/csv": {}}}},
)
async def get_schedule(request: Request, room_id: RoomId, day: Annotated[Day, Query()]) -> Response:
    """A room's day as consecutive periods, in JSON or CSV."""
    snapshot = campus_snapshot(request)
    room = find_room(room_id, snapshot)
    date = day.date or dt.datetime.now(snapshot.planner.campus.zone).date()
    periods = [scheduled(period, room, snapshot) for period in day_schedule(room, date, snapshot)]
    wants_csv = "text/csv" in request.headers.get("accept", "")
    if day.format == "csv" or (wants_csv and not day.format):
        rows = [[room.room_id, *map(_cell, period.values())] for period in periods]
        return Response(csv_text(["room_id", *periods[0]], rows), media_type="text/csv")
    return json_response(Schedule(room_id=room.room_id, date=date, periods=periods))


@router.get("/v1/buildings/{building:path}/forecast", response_model=Total)
async def get_building_forecast(
    request: Request,
    building: Annotated[str, Path(max_length=fields.MAX_TEXT, examples=[EXAMPLE_BUILDING])],
    when: Annotated[When, Query()],
) -> Response:
    """A building's total, and each of its rooms."""
    snapshot = campus_snapshot(request)
    if rooms := snapshot.planner.directory.building(building):
        return _many_rooms(rooms[0].building, rooms, when.at, snapshot)
    raise Problem(404, unknown("building", building, snapshot.planner.directory.buildings()))


@router.get("/v1/zones/{zone:path}/forecast", response_model=Total)
async def get_zone_forecast(
    request: Request,
    zone: Annotated[str, Path(max_length=fields.MAX_TEXT, examples=[EXAMPLE_ZONE])],
    when: Annotated[When, Query()],
) -> Response:
    """The total of the rooms that the room list puts in a zone, and each of them."""
    snapshot = campus_snapshot(request)
    if rooms := snapshot.planner.directory.zone(zone):
        return _many_rooms(rooms[0].zone, rooms, when.at, snapshot)
    raise Problem(404, unknown("zone", zone, snapshot.planner.directory.zones()))


@router.get("/v1/rooms", response_model=Rooms)
def get_rooms(request: Request) -> Response:
    """Every known room, with the space type and area that its airflow is worked from."""
    planner = campus_snapshot(request).planner
    rooms = [
        replace(room, space_type=space.space_type, area_ft2=round(space.area_ft2, 1))
        for room, space in zip(
            planner.timetable.rooms.values(), planner.spaces.values(), strict=True
        )
    ]
    return json_response(Rooms(rooms=rooms))


def _one_room(content: bytes, request: Request) -> Response:
    question, snapshot = _QUESTION.parse(content), campus_snapshot(request)
    room = find_room(question["room_id"], snapshot)
    found = room_forecast(room, find_moment("at", question.get("at"), snapshot), snapshot)
    count_answers([found])
    return json_response(found)


def _many_rooms(
    name: str, rooms: list[Room], at: dt.datetime | None, snapshot: Snapshot
) -> Response:
    found = total(name, rooms, find_moment("at", at, snapshot), snapshot)
    count_answers(found["rooms"])
    return json_response(found)


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        return " ".join(value)
    return str(value).lower() if isinstance(value, bool) else value
