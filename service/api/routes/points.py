"""The BACnet point list."""

from fastapi import Response

from occupancy.spreadsheet import csv_text
from service.api.access import Access
from service.api.dependencies import CampusSnapshot, ServiceSettings
from service.api.routing import api_router
from service.publishing.points import HEARTBEAT, Point, room_points

router = api_router(Access.READ, "Rooms")
ROUTERS = (router,)


@router.get(
    "/v1/bacnet/points.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}}
)
def get_bacnet_points(snapshot: CampusSnapshot, settings: ServiceSettings) -> Response:
    """Every object that `--bacnet` serves, with its type, number and units."""
    timetable = snapshot.planner.timetable
    points = [HEARTBEAT]
    for room_id in sorted(timetable.rooms):
        points += room_points(room_id, timetable.numbers[room_id], settings.bacnet_units)
    rows = ((settings.bacnet_device, *point) for point in points)
    return Response(csv_text(("device", *Point._fields), rows), media_type="text/csv")
