"""Answers for a building or a zone."""

from typing import Annotated

from fastapi import Path, Query

from occupancy.campus.rooms import Room
from occupancy.forecast.snapshot import Snapshot
from service import fields
from service.api import examples
from service.api.access import Access
from service.api.dependencies import CampusSnapshot, Now, find_moment
from service.api.errors import documented
from service.api.routing import api_router
from service.api.schemas.parameters import When
from service.metrics import count_answers
from service.problems import Problem, unknown
from service.totals import Total, total

router = api_router(Access.READ, "Zones and buildings")
ROUTERS = (router,)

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


@router.get("/v1/buildings/{building:path}/forecast", responses=documented(404))
async def get_building_forecast(
    building: BuildingName, when: Annotated[When, Query()], snapshot: CampusSnapshot, now: Now
) -> Total:
    """A building's total, and each of its rooms."""
    if rooms := snapshot.planner.directory.building(building):
        return _many_rooms(rooms[0].building, rooms, when, snapshot, now)
    raise Problem(404, unknown("building", building, snapshot.planner.directory.buildings()))


@router.get("/v1/zones/{zone:path}/forecast", responses=documented(404))
async def get_zone_forecast(
    zone: ZoneName, when: Annotated[When, Query()], snapshot: CampusSnapshot, now: Now
) -> Total:
    """The total of the rooms that the room list puts in a zone, and each of them."""
    if rooms := snapshot.planner.directory.zone(zone):
        return _many_rooms(rooms[0].zone, rooms, when, snapshot, now)
    raise Problem(404, unknown("zone", zone, snapshot.planner.directory.zones()))


def _many_rooms(name: str, rooms: list[Room], when: When, snapshot: Snapshot, now: int) -> Total:
    found = total(name, rooms, find_moment("at", when.at, snapshot) if when.at else now, snapshot)
    count_answers(found["rooms"])
    return found
