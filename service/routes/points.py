"""The BACnet point list."""

from fastapi import APIRouter, Request, Response

from occupancy.spreadsheet import csv_text
from service.lookup import campus_snapshot
from service.publishing.points import HEARTBEAT, Point, room_points

router = APIRouter(tags=["Rooms"])


@router.get(
    "/v1/bacnet/points.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}}
)
def get_bacnet_points(request: Request) -> Response:
    """Every object that `--bacnet` serves, with its type, number and units."""
    timetable, settings = campus_snapshot(request).planner.timetable, request.app.state.settings
    points = [HEARTBEAT]
    for room_id in sorted(timetable.rooms):
        points += room_points(room_id, timetable.numbers[room_id], settings.bacnet_units)
    rows = ((settings.bacnet_device, *point) for point in points)
    return Response(csv_text(("device", *Point._fields), rows), media_type="text/csv")
