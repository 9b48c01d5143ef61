"""The doubts that keep rooms at design airflow."""

from typing import Annotated

from fastapi import Query

from occupancy.forecast.doubt import Doubt
from occupancy.forecast.snapshot import Snapshot, doubts_from
from occupancy.forecast.warnings import DOUBTS
from service.answers.rooms import clock_text
from service.api.schemas.doubts import Doubts, DoubtsQuery, ListedDoubt
from service.api.schemas.parameters import moment_or_now
from service.requests.lookup import find_building, find_room, find_zone
from service.web.access import Access
from service.web.dependencies import CampusSnapshot, Now
from service.web.errors import documented
from service.web.routing import api_router

router = api_router(Access.READ, "Rooms")
ROUTERS = (router,)


@router.get("/v1/doubts", responses=documented(404))
def get_doubts(
    query: Annotated[DoubtsQuery, Query()], snapshot: CampusSnapshot, now: Now
) -> Doubts:
    """Every doubt that holds now or in the next days, with its rooms, evidence and cure.

    These are the records that the answers rest on. A source that is still fresh is not listed.
    """
    rooms = list(snapshot.planner.timetable.rooms.values())
    for name, find in ((query.building, find_building), (query.zone, find_zone)):
        if name:
            rooms = [room for room in find(name, snapshot) if room in rooms]
    if query.room_id:
        rooms = [room for room in [find_room(query.room_id, snapshot)] if room in rooms]
    at = moment_or_now(query.at, snapshot, now)
    doubts = doubts_from(rooms, at, query.days, snapshot) if rooms else []
    return Doubts(doubts=[_listed(doubt, snapshot) for doubt in doubts])


def _listed(doubt: Doubt, snapshot: Snapshot) -> ListedDoubt:
    zone = snapshot.planner.campus.zone
    return ListedDoubt(
        rooms=doubt.room_ids,
        start=clock_text(doubt.start, zone),
        end=clock_text(doubt.end, zone),
        has_times=doubt.has_times,
        cause=doubt.cause,
        warning=doubt.warning,
        source=doubt.source,
        evidence=doubt.evidence,
        cure=DOUBTS[doubt.warning].cure,
    )
