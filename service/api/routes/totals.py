"""Answers for many rooms: a zone, a building or the whole campus; and their run times."""

from typing import Annotated

from fastapi import Path, Query, Request, Response

from occupancy.campus.moments import on_the_clock
from occupancy.campus.rooms import Room
from occupancy.forecast.snapshot import Snapshot
from occupancy.names import slug
from occupancy.ventilation.schedule import NEEDS_TIMEZONE
from service.answers.rooms import clock_text, room_forecast
from service.answers.totals import Total, run_times, total
from service.api import examples
from service.api.csv_responses import CSV_RESPONSE, csv_response, wants_csv
from service.api.schemas.parameters import MomentQuery, moment_or_now
from service.api.schemas.totals import CampusForecast, DaysQuery, Run, RunTimes
from service.monitoring.metrics import count_answers
from service.requests import fields
from service.requests.lookup import find_building, find_zone
from service.requests.problems import Problem
from service.web.access import Access
from service.web.dependencies import CampusSnapshot, Now
from service.web.errors import documented
from service.web.routing import api_router

router = api_router(Access.READ, "Zones and buildings")
ROUTERS = (router,)

_CSV_TOO = CSV_RESPONSE | documented(404)

BuildingName = Annotated[
    str,
    Path(
        max_length=fields.MAX_TEXT,
        description="A building's name or alias.",
        openapi_examples=examples.example(examples.BUILDING),
    ),
]
ZoneName = Annotated[
    str,
    Path(
        max_length=fields.MAX_TEXT,
        description="A zone's name, from the room list.",
        openapi_examples=examples.example(examples.ZONE),
    ),
]


@router.get("/v1/rooms/forecast")
def get_campus_forecast(
    when: Annotated[MomentQuery, Query()], snapshot: CampusSnapshot, now: Now
) -> CampusForecast:
    """Every room's answer in one request, for a supervisor that polls a whole campus."""
    at, planner = moment_or_now(when.at, snapshot, now), snapshot.planner
    answers = [room_forecast(room, at, snapshot) for room in planner.timetable.rooms.values()]
    count_answers(answers)
    return CampusForecast(at=clock_text(at, planner.campus.zone), rooms=answers)


@router.get("/v1/zones/{zone:path}/forecast", responses=documented(404))
def get_zone_forecast(
    zone: ZoneName, when: Annotated[MomentQuery, Query()], snapshot: CampusSnapshot, now: Now
) -> Total:
    """The total of the rooms that the room list puts in a zone, and whether it should run."""
    rooms = find_zone(zone, snapshot)
    return _total(rooms[0].zone, rooms, moment_or_now(when.at, snapshot, now), snapshot)


@router.get("/v1/buildings/{building:path}/forecast", responses=documented(404))
def get_building_forecast(
    building: BuildingName,
    when: Annotated[MomentQuery, Query()],
    snapshot: CampusSnapshot,
    now: Now,
) -> Total:
    """A building's total, and whether any of its air handlers should run."""
    rooms = find_building(building, snapshot)
    return _total(rooms[0].building, rooms, moment_or_now(when.at, snapshot, now), snapshot)


@router.get("/v1/zones/{zone:path}/schedule", response_model=RunTimes, responses=_CSV_TOO)
def get_zone_schedule(
    request: Request,
    zone: ZoneName,
    days: Annotated[DaysQuery, Query()],
    snapshot: CampusSnapshot,
    now: Now,
) -> RunTimes | Response:
    """When a zone's air handler should run, in JSON or CSV.

    It runs in open hours and for every booking, with its lead time and the zone's warm-up, but not
    while all its rooms are closed. A room in doubt adds the open hours and any times of the
    doubt's own. A laboratory, or a fault, runs it at all hours.
    """
    rooms = find_zone(zone, snapshot)
    return _schedule(request, rooms[0].zone, rooms, days, snapshot, now)


@router.get("/v1/buildings/{building:path}/schedule", response_model=RunTimes, responses=_CSV_TOO)
def get_building_schedule(
    request: Request,
    building: BuildingName,
    days: Annotated[DaysQuery, Query()],
    snapshot: CampusSnapshot,
    now: Now,
) -> RunTimes | Response:
    """When any of a building's air handlers should run, in JSON or CSV."""
    rooms = find_building(building, snapshot)
    return _schedule(request, rooms[0].building, rooms, days, snapshot, now)


def _total(name: str, rooms: list[Room], at: int, snapshot: Snapshot) -> Total:
    found = total(name, rooms, at, snapshot)
    count_answers(found["rooms"])
    return found


def _schedule(
    request: Request, name: str, rooms: list[Room], days: DaysQuery, snapshot: Snapshot, now: int
) -> RunTimes | Response:
    zone = snapshot.planner.campus.zone
    if not snapshot.planner.campus.timezone:
        raise Problem(503, NEEDS_TIMEZONE)
    first = days.date or on_the_clock(now, zone).date()
    runs = [
        Run(start=clock_text(start, zone), end=clock_text(end, zone))
        for start, end in run_times(rooms, first, days.days, snapshot)
    ]
    if wants_csv(request, days.format):
        rows = [(name, run["start"], run["end"]) for run in runs]
        return csv_response(f"{slug(name)}-runs-{first}", ("name", "start", "end"), rows)
    return RunTimes(name=name, date=first, days=days.days, runs=runs)
